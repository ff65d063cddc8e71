"""Species and stem form, with no physics. Private."""
