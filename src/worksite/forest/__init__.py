"""Stands, the ground under them, and the stems and slash that they are cut into. Private."""
