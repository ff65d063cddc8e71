"""Tables of coordinates: path queries, and people with their goals."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.table import Table, quote, read_table
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Array

Names = Mapping[str, tuple[str, ...]]  # each column's other names, in small letters and without punctuation

GOAL_X, GOAL_Y = (tuple(f"{word}{axis}" for word in ("g", "goal", "to", "end", "target")) for axis in "xy")
START_X, START_Y = (tuple(f"{word}{axis}" for word in ("s", "start", "from", "")) for axis in "xy")
_QUERIES = {"sx": START_X, "sy": START_Y, "gx": GOAL_X, "gy": GOAL_Y}
_WITH_UNIT = re.compile(r"(.*?)(?:\s*[(\[]\s*(.*?)\s*[)\]]|[_ ](mm|cm|m|km|ft))?", re.DOTALL)
_IN_SI = {
    "": 1.0,
    "m": 1.0,
    "mm": 0.001,
    "cm": 0.01,
    "dm": 0.1,
    "km": 1000.0,
    "ft": 0.3048,
    "m/s": 1.0,
    "km/h": 1 / 3.6,
}


def read_queries(path: Path, say: Callable[[str], None]) -> tuple[Array, Array]:
    """Starts and goals."""
    _, columns = read_columns(path, _QUERIES, {}, say)
    return np.column_stack([columns["sx"], columns["sy"]]), np.column_stack([columns["gx"], columns["gy"]])


def read_columns(
    path: Path, required: Names, optional: Names, say: Callable[[str], None]
) -> tuple[Table, dict[str, Array]]:
    """In SI units. An optional value that is missing is NaN."""
    wanted = {**required, **optional}

    def recognised(cells: Sequence[str]) -> int:
        return sum(any(_split(cell)[0] in names for cell in cells) for names in wanted.values())

    table, columns = read_table(path, recognised), {}
    for field, names in wanted.items():
        found = [place for place, name in enumerate(table.names) if _split(name)[0] in names]
        if len(found) > 1:
            first, second = (quote(table.names[place]) for place in found[:2])
            raise InputError(f"{path} has two columns for {field}: {first} and {second}. Remove or rename one.")
        if not found and field in required:
            has = ", ".join(map(quote, table.names[:12]))
            raise InputError(f"{path} has no column {field}. It needs {', '.join(required)}, and has {has}.")
        columns[field] = _values(table, found[0], field in required) if found else np.full(len(table.rows), np.nan)
    for note in table.notes:
        say(f"{path}: {note}")
    return table, columns


def _split(header: str) -> tuple[str, str]:
    """Its bare name, and its unit."""
    parts = _WITH_UNIT.fullmatch(header.strip().lower())
    assert parts
    return re.sub(r"[\W_]", "", parts[1]), parts[2] or parts[3] or ""


def _values(table: Table, column: int, is_required: bool) -> Array:
    unit = re.sub(r"^met(er|re)s?$", "m", _split(table.names[column])[1] or table.units[column].lower())
    if unit not in _IN_SI:
        known = ", ".join(filter(None, _IN_SI))
        raise InputError(f"{table.path}: the unit of {quote(table.names[column])} is not one of {known}.")
    values = table.numbers(column, unit) * _IN_SI[unit]
    for row in np.flatnonzero((np.isnan(values) & is_required) | (abs(values) > FURTHEST))[:1].tolist():
        raise InputError(f"{table.place(row, column)} must be a number between {-FURTHEST:g} and {FURTHEST:g}.")
    return values
