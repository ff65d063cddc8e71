"""The `worksite` command, one file for each subcommand. Private."""
