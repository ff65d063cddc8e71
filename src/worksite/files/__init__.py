"""Tolerant reading of users' tables, and atomic writing. Private."""
