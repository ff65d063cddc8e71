"""A site's limit, apart from the code that needs the simulator."""

MAX_MACHINES = 8
