"""Scenes, and the loop that runs any simulation in real time. Private, apart from the names that `worksite` exports."""
