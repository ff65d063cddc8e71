"""Exact line drawings and shaded pictures. docs/drawing.md describes the method."""
