"""Which release this is. Recordings name the one that made them, since only that can simulate them again."""

RELEASE = "0.2.0"
FIRST_RELEASE = "0.1.0"  # Its recordings name none.
