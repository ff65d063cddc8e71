"""A forest with machines and people in it: seats, roads, saving and restoring. Private."""
