"""People who find their own way: avoidance, goals, doors and walking bodies. Private, apart from `add_people`."""
