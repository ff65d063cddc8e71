"""Terrain: reading, filling and generating it. Private."""
