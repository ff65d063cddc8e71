"""What a study adds to a tree list: its plots, and the trees that are to be cut."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import is_missing, readings
from worksite.files.table import Table, quote

_YES = {
    "yes",
    "y",
    "true",
    "t",
    "x",
    "cut",
    "fell",
    "remove",
    "ja",
    "j",
    "kyllä",
    "oui",
    "wahr",
    "sant",
    "tosi",
    "vrai",
}
_NO = {
    "no",
    "n",
    "false",
    "f",
    "keep",
    "leave",
    "nej",
    "nei",
    "nein",
    "ei",
    "non",
    "falsch",
    "falskt",
    "epätosi",
    "faux",
}
_MOST_NAMED = 20


def rows_of_plot(path: Path, plots: Sequence[str], wanted: str | None, notes: list[str]) -> list[int]:
    """`plots` has each row's plot. A plot's name is matched in any case, and 7 is also 7.0."""
    names = list(dict.fromkeys(plots))
    offer = ", ".join(map(quote, names[:_MOST_NAMED])) + ", …" * (len(names) > _MOST_NAMED)
    if wanted is None:
        if len(names) > 1:
            notes.append(f"Took all {len(names):,} plots together. --plot picks one of {offer}.")
        return list(range(len(plots)))
    like = {wanted} if wanted in names else {name for name in names if _plain(name) == _plain(wanted.strip())}
    if not like:
        raise InputError(f"{path} has no plot {quote(wanted)}. Its plots are {offer}.")
    rows = [row for row, name in enumerate(plots) if name in like]
    notes.append(f"Took plot {quote(wanted)}: {len(rows):,} of {len(plots):,} rows.")
    return rows


def _plain(name: str) -> str | float:
    return found[0].value if len(found := readings(name)) == 1 else name.casefold()


def read_cut(table: Table, column: int) -> NDArray[np.bool_]:
    """An empty cell leaves its tree standing."""
    marks = []
    for row, cells in enumerate(table.rows):
        mark = _plain(cells[column])
        if mark not in (0, 1) and mark not in _YES | _NO and not is_missing(cells[column]):
            raise InputError(
                f"{table.place(row, column)} does not say whether to cut the tree. Write 1 or yes, and 0, no or "
                "nothing. If the column means something else, give --columns cut= to ignore it."
            )
        marks.append(mark == 1 or mark in _YES)
    return np.array(marks, dtype=np.bool_)
