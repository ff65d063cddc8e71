"""A table's columns by name, as numbers in SI units or as yes and no."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import is_missing, readings
from worksite.files.table import Table, quote, quoted, read_table
from worksite.files.unit_names import UNIT_WORDS, Units, split_measure
from worksite.files.words import words

SECONDS_PER: Units = {"s": 1.0, "ms": 0.001}
SPEEDS: Units = {"m/s": 1.0, "km/h": 1 / 3.6}
_HEADING = re.compile(
    rf"(.*?)(?:[(\[]([^()\[\]]*)[)\]]|[_ /](?:in )?({'|'.join(map(re.escape, UNIT_WORDS))}))?", re.DOTALL
)
_LONGEST_HEADING = 100  # characters that are looked at
_MOST_NAMED = 12  # columns in one message
_YES = "yes y true t x ja j kyllä oui wahr sant tosi vrai"
_NO = "no n false f nej nei nein ei non falsch falskt epätosi faux"


@dataclass(frozen=True)
class Columns:
    table: Table
    places: dict[str, int]  # of the fields that it has

    def require(self, fields: Collection[str]) -> None:
        if missing := [field for field in fields if field not in self.places]:
            needs, has = ", ".join(fields), quoted(self.table.names, _MOST_NAMED)
            raise InputError(f"{self.table.path} has no column {missing[0]}. It needs {needs}, and has {has}.")

    def measures(self, field: str, units: Units, largest: float, default: float | None = None) -> NDArray[np.float64]:
        """In SI units, which hold where the file states none. Without a default, no value may be missing."""
        if default is not None and field not in self.places:
            return np.full(len(self.table.rows), default)
        table, column = self.table, self.places[field]
        unit = stated_unit(table, column, _split(table.names[column])[1])
        if unit and unit not in units:
            known = ", ".join(units)
            raise InputError(f"{table.path}: the unit of {quote(table.names[column])} must be one of {known}.")
        given, scale = table.numbers(column, unit), units.get(unit, 1.0)
        for row in np.flatnonzero((np.isnan(given) & (default is None)) | (abs(given) > largest / scale))[:1].tolist():
            raise InputError(f"{table.place(row, column)} must be a number between {-largest:g} and {largest:g}.")
        return np.nan_to_num(given * scale, nan=default or 0.0)

    def texts(self, field: str) -> list[str]:
        return self.table.cells(self.places[field])

    @property
    def unused(self) -> str:
        """The other columns' names, for a note."""
        others = [name for place, name in enumerate(self.table.names) if name and place not in self.places.values()]
        return quoted(others, _MOST_NAMED)


def read_columns(path: Path, fields: Mapping[str, Collection[str]]) -> Columns:
    """`fields` has the names that each goes by, in small letters and without punctuation."""

    def recognised(cells: Sequence[str]) -> int:
        headings = {_split(cell)[0] for cell in cells}
        return sum(not headings.isdisjoint(names) for names in fields.values())

    table, places = read_table(path, recognised), {}
    for field, names in fields.items():
        found = [place for place, name in enumerate(table.names) if _split(name)[0] in names]
        if len(found) > 1:
            first, second = (quote(table.names[place]) for place in found[:2])
            raise InputError(f"{path} has two columns for {field}: {first} and {second}. Remove or rename one.")
        if found:
            places[field] = found[0]
    return Columns(table, places)


def _split(heading: str) -> tuple[str, str]:
    """Its bare name, and its unit."""
    parts = _HEADING.fullmatch(heading[:_LONGEST_HEADING].strip().lower())
    assert parts
    unit = (parts[2] or parts[3] or "").strip()
    return "".join(words(parts[1])), UNIT_WORDS.get(unit, unit)


def stated_unit(table: Table, column: int, in_name: str) -> str:
    """That in the column's name, in the row under it or after each number. Empty if there is none."""
    in_row = table.units[column].lower()
    in_row = UNIT_WORDS.get(in_row, in_row)
    if in_name and in_row and in_name != in_row:
        raise InputError(
            f"{table.path}: {quote(table.names[column])} has {quote(in_row)} under it. Correct one of the units."
        )
    return in_name or in_row or _unit_in_cells(table, column)


def _unit_in_cells(table: Table, column: int) -> str:
    cells = ((row, cells[column]) for row, cells in enumerate(table.rows) if not is_missing(cells[column]))
    if unit := split_measure(next(cells, (0, ""))[1])[1]:
        for row, cell in cells:
            if cell[-1].isdigit():
                raise InputError(
                    f"{table.place(row, column)} has no unit, and others are in {unit}. Put it in the heading."
                )
    return unit


def yes_or_no(cell: str) -> bool | None:
    """An empty cell says no. None if it says neither."""
    if found := readings(cell):
        return {0.0: False, 1.0: True}.get(found[0].value)
    if cell.casefold() in _YES.split():
        return True
    return False if is_missing(cell) or cell.casefold() in _NO.split() else None
