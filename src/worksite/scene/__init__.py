"""Scenes, and the loop that runs any simulation in real time."""
