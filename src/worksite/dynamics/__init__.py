"""The world and its implicit step. Private, apart from the names that `worksite` exports."""
