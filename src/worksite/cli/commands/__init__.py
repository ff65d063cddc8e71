"""One file for each command. It defines the function of its own name, and imports what it needs when it runs."""
