"""What a study adds to a tree list: its plots, and the trees that are to be cut."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.columns import yes_or_no
from worksite.files.numbers import plain
from worksite.files.table import Table, quote, quoted

_ORDERS = {"cut": True, "fell": True, "remove": True, "keep": False, "leave": False}
_MOST_NAMED = 20


def rows_of_plot(path: Path, plots: Sequence[str], wanted: str | None, notes: list[str]) -> list[int]:
    """`plots` has each row's plot. A plot's name is matched in any case, and 7 is also 7.0."""
    names = list(dict.fromkeys(plots))
    offer = quoted(names, _MOST_NAMED)
    if wanted is None:
        if len(names) > 1:
            notes.append(f"Took all {len(names):,} plots together. --plot picks one of {offer}.")
        return list(range(len(plots)))
    like = {wanted} if wanted in names else {name for name in names if plain(name) == plain(wanted.strip())}
    if not like:
        raise InputError(f"{path} has no plot {quote(wanted)}. Its plots are {offer}.")
    rows = [row for row, name in enumerate(plots) if name in like]
    notes.append(f"Took plot {quote(wanted)}: {len(rows):,} of {len(plots):,} rows.")
    return rows


def read_cut(table: Table, column: int) -> NDArray[np.bool_]:
    """An empty cell leaves its tree standing."""
    marks = []
    for row, cells in enumerate(table.rows):
        if (mark := _ORDERS.get(cells[column].casefold(), yes_or_no(cells[column]))) is None:
            raise InputError(
                f"{table.place(row, column)} does not say whether to cut the tree. Write 1 or yes, and 0, no or "
                "nothing. If the column means something else, give --columns cut= to ignore it."
            )
        marks.append(mark)
    return np.array(marks, dtype=np.bool_)
