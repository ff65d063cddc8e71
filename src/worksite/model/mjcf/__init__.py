"""Reads MJCF: MuJoCo compiles the file, and its model is converted to ours."""
