"""Robot cells: programs, and checking them. Private, apart from what `worksite` exports."""
