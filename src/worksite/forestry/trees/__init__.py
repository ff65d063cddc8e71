"""Trees as bodies: their form, their collision levels, and what cutting makes of them."""
