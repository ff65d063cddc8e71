"""Users' text in the cells of a CSV file."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(words: str) -> str:
    """With an apostrophe in front if a spreadsheet would take it for a formula."""
    return "'" + words if words.startswith(_FORMULA_STARTS) else words
