"""Whole runs, put together from the layers below. Private, apart from what `worksite` exports."""
