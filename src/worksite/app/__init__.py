"""Whole runs, put together from the layers below. Private."""
