"""Scores, from what physically happened."""
