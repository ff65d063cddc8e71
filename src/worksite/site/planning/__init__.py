"""Lays out a job's roads, and marks its thinning, with no physics."""
