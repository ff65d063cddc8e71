"""Hints for a forwarder: where the work is, and the next move towards it."""
