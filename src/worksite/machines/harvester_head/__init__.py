"""The harvester head: a tool that grips, tilts, feeds, delimbs and saws."""
