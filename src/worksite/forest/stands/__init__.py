"""Tree lists: reading, completing and generating them."""
