"""A device's path from a CSV file of t, x, y and z, and optionally grab."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.table import Table, read_table
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Array

_NAMES = ("t", "x", "y", "z")
_UNITS = {"t": {"": 1.0, "s": 1.0, "ms": 1e-3}, "x": {"": 1.0, "m": 1.0, "cm": 1e-2, "mm": 1e-3}}
_SHORTEST = 1e-8  # s between two rows


def _meaning(heading: str) -> tuple[str, str]:
    """A column's name, and its unit."""
    found = re.fullmatch(r"([a-z]+)(?:[ _]+([a-z]+)|\s*[(\[]\s*([a-z]+)\s*[)\]])?", heading.strip().lower())
    return ("t" if found[1] == "time" else found[1], found[2] or found[3] or "") if found else ("", "")


def _recognised(cells: Sequence[str]) -> int:
    return len({_meaning(cell)[0] for cell in cells} & set(_NAMES))


def read_path(path: Path) -> Array:
    """Rows of t, x, y, z and grab, in seconds and metres."""
    table = read_table(path, _recognised)
    names = [_meaning(heading)[0] for heading in table.names]
    for name in _NAMES:
        if names.count(name) != 1:
            raise InputError(f"{path} needs one column each of t, x, y and z, and has {names.count(name)} of {name}.")
    columns = [_numbers(table, names.index(name)) for name in _NAMES]
    grabs = np.nan_to_num(table.numbers(names.index("grab"))) if "grab" in names else np.zeros(len(table.rows))
    if len(early := np.flatnonzero(np.diff(columns[0]) < _SHORTEST)):
        raise InputError(f"{table.place(early[0] + 1, names.index('t'))} is no later than the row above.")
    return np.column_stack([*columns, grabs != 0])


def _numbers(table: Table, column: int) -> Array:
    name, unit = _meaning(table.names[column])
    unit, units = unit or table.units[column].lower(), _UNITS["t" if name == "t" else "x"]
    if unit not in units:
        known = ", ".join(filter(None, units))
        raise InputError(f"{table.path}: the column {table.names[column]!r} must be in one of {known}.")
    values = table.numbers(column, unit) * units[unit]
    if len(wrong := np.flatnonzero(~(np.abs(values) < (1e12 if name == "t" else FURTHEST / 2)))):
        raise InputError(f"{table.place(wrong[0], column)} is missing, or too large.")
    return values
