"""Which column of a tree list holds what, and in which unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from worksite.errors import InputError
from worksite.files.columns import stated_unit
from worksite.files.numbers import is_missing, readings
from worksite.files.table import Table, quote, quoted
from worksite.files.unit_names import UNIT_WORDS
from worksite.files.words import words
from worksite.forest.stands.headings import FIELDS, UNITS, bare, ranks, split_unit
from worksite.timber.species_names import is_species_name

POSITIONS = ("x", "y", "lon", "lat", "wkt", "azimuth", "distance")
THICKNESSES = ("dbh", "radius", "girth")
_TELLING = (*POSITIONS, *THICKNESSES, "height", "species", "count", "cut", "plot")  # of a header
_ONE_NEEDED = ("x", "y", *THICKNESSES, "height", "species", "cut", "plot", "count")  # Of others, the first will do.
_SAMPLE = 200  # rows that are looked at
_MOST_NAMED = 30  # columns in one message
_USUAL = {"x": "x or easting", "y": "y or northing", "dbh": "dbh, diameter or d"}


@dataclass(frozen=True)
class Column:
    index: int
    unit: str  # as the file states it; "" if it does not
    chosen: bool = False  # by the user


Found = dict[str, Column]  # by field


def check_choices(chosen: Mapping[str, str]) -> None:
    for field in chosen:
        if field not in FIELDS:
            raise InputError(f"--columns: {quote(field)} is not a field. The fields are {', '.join(FIELDS)}.")


def count_recognised(cells: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many fields a row would name if it were the header."""
    named = {field for cell in cells for field in ranks(cell)}
    return sum(bool(_named(cells, chosen[field])[0]) if chosen.get(field) else field in named for field in _TELLING)


def find_columns(table: Table, chosen: Mapping[str, str]) -> Found:
    """The column of each field that has one. `chosen` maps a field to NAME or NAME:UNIT, or to "" to ignore it."""
    found = {field: _pick(table, field, name) for field, name in chosen.items() if name}
    taken = [column.index for column in found.values()]
    if len(set(taken)) < len(taken):
        raise InputError("--columns gives one column for two fields.")
    ignored = {*chosen, *(POSITIONS if wants_no_positions(chosen) else ())}
    for field in FIELDS:
        is_settled = field in ignored or (field in THICKNESSES and not found.keys().isdisjoint(THICKNESSES))
        if not is_settled and (column := _recognise(table, field, taken)):
            found[field] = column
    if "species" not in chosen and found.keys().isdisjoint(("species", "genus")):
        found |= _species_by_cells(table, found)
    _settle_axes(table, found)
    if found.keys().isdisjoint(THICKNESSES):
        raise _missing(table, "dbh")
    for index in () if "height" in found or "height" in chosen else unused(table, found):
        if ranks(re.split(r"[(\[]", table.names[index])[0]).get("height") == 0:
            raise InputError(
                f"{table.path}: the unit of {quote(table.names[index])} is not known. Give it as in "
                "--columns height=NAME:dm (or ft, cm, m), or ignore the column with --columns height=."
            )
    return {field: found[field] for field in FIELDS if field in found}


def wants_no_positions(chosen: Mapping[str, str]) -> bool:
    return chosen.get("x") == chosen.get("y") == ""


def unused(table: Table, found: Found) -> list[int]:
    taken = {column.index for column in found.values()}
    return [index for index, name in enumerate(table.names) if name and index not in taken]


def _species_by_cells(table: Table, found: Found) -> Found:
    """Under whatever heading: the column with the most kinds of tree, of those in which most cells name one."""
    kinds = {}
    for index in unused(table, found):
        cells = [row[index] for row in table.rows[:_SAMPLE] if row[index]]
        named = [cell for cell in cells if not any(map(str.isdigit, cell)) and is_species_name(cell)]
        if 2 * len(named) > len(cells):
            kinds[index] = len(set(named))
    return {"species": Column(max(kinds, key=kinds.__getitem__), "")} if kinds else {}


def _settle_axes(table: Table, found: Found) -> None:
    """One coordinate alone is a mistake. `e` and `n` are coordinates only as a pair: `n` may be a tree's number."""
    axes = [axis for axis in "xy" if axis in found]
    letters = [axis for axis in axes if not found[axis].chosen and bare(table.names[found[axis].index]) in ("e", "n")]
    if len(axes) == len(letters) == 1:
        del found[axes[0]]
    elif len(axes) == 1:
        raise _missing(table, "y" if "x" in found else "x")
    elif len(letters) == 1 and not any(found[axis].chosen for axis in axes):
        raise InputError(
            f"{table.path}: it is not clear that {quote(table.names[found[letters[0]].index])} holds {letters[0]}. "
            f"{_offer(table)} Name the column with --columns {letters[0]}=NAME."
        )


def _missing(table: Table, field: str) -> InputError:
    return InputError(
        f"{table.path} has no column for {field}, such as {_USUAL[field]}. {_offer(table)} "
        f"Name it with --columns {field}=NAME."
    )


def _named(names: Sequence[str], choice: str) -> tuple[list[int], str]:
    """The columns that a user's choice names, and the unit that it gives."""
    name, _, unit = choice.rpartition(":")
    if unit not in UNITS or not name or choice in names:
        name, unit = choice, ""
    exact = [index for index, other in enumerate(names) if other == name]
    wanted = words(name)
    return exact or [index for index, other in enumerate(names) if wanted and words(other) == wanted], unit


def _pick(table: Table, field: str, choice: str) -> Column:
    matches, unit = _named(table.names, choice)
    if len(matches) != 1:
        count = "several columns" if matches else "no column"
        raise InputError(f"{table.path} has {count} named {quote(choice)}, given for {field}. {_offer(table)}")
    return Column(matches[0], unit or _stated_unit(table, matches[0]), chosen=True)


def _recognise(table: Table, field: str, taken: Sequence[int]) -> Column | None:
    tiers = {
        index: tier
        for index, name in enumerate(table.names)
        if index not in taken and (tier := ranks(name).get(field)) is not None
    }
    if not tiers:
        return None
    best = [index for index, tier in tiers.items() if tier == min(tiers.values())]
    if field == "species":  # A name is surer than a number.
        best = [index for index in best if not any(map(readings, set(table.cells(index))))] or best
    if field in _ONE_NEEDED and any(row[index] != row[best[0]] for index in best[1:] for row in table.rows):
        names = [table.names[index] for index in best]
        fix = f"Choose with --columns {field}=NAME." if len(set(names)) == len(names) else "Rename one of them."
        raise InputError(f"{table.path}: {field} could be in {' or '.join(map(quote, names))}. {fix}")
    return column_at(table, best[0])


def column_at(table: Table, index: int) -> Column:
    return Column(index, _stated_unit(table, index))


def _stated_unit(table: Table, index: int) -> str:
    name, unit = split_unit(table.names[index])
    return stated_unit(table, index, unit) or _unit_beside(table, name)


def _unit_beside(table: Table, name: str) -> str:
    """That in a column such as dbh_unit."""
    for index, heading in enumerate(table.names):
        if bare(heading) in (f"{name}unit", f"{name}units", f"unit{name}"):
            units = sorted({UNIT_WORDS.get(cell.lower(), cell) for cell in table.cells(index) if not is_missing(cell)})
            if len(units) > 1:
                raise InputError(f"{table.path}: {quote(heading)} has several units. Convert all rows to one.")
            return "".join(units)
    return ""


def _offer(table: Table) -> str:
    return f"Its columns are {quoted([name for name in table.names if name], _MOST_NAMED)}."
