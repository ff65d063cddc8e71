"""The automatic operator, who works through the same controls as a person."""
