"""Worksite."""
