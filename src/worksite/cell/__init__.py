"""Robot cells: programs, and checking them."""
