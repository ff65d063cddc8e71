"""Users' text in the cells of a CSV file."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(words: str) -> str:
    """With an apostrophe in front if a spreadsheet would take it for a formula."""
    return "'" + words if words.startswith(_FORMULA_STARTS) else words


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """A table in which text stays text, and what is None or absent is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in map(row.get, columns))
    return text.getvalue()
