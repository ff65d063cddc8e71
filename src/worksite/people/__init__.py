"""People who find their own way: avoidance, goals, doors and walking bodies."""
