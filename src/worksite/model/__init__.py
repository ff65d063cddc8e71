"""Machines as trees of links and primitives, and their rigid-body algorithms. Private."""
