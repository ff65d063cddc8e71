"""Exact line drawings and shaded pictures; docs/drawing.md has the method. Private, apart from `Drawing`."""
