"""Vectors, shapes and the box tree. Private, apart from the names that `worksite` exports."""
