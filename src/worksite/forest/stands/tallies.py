"""Rows that each stand for several trees, as in a stand table by diameter class."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import is_missing, readings
from worksite.files.table import MAX_ROWS, Table, quote
from worksite.files.words import words
from worksite.forest.stands.columns import POSITIONS, Column, Found, unused
from worksite.forest.stands.generator import HECTARE
from worksite.forest.stands.headings import bare, names_a_class
from worksite.forest.stands.lookalikes import OTHER_MEASURE
from worksite.timber.species_names import is_species_name

_ACRES_PER_HECTARE = 2.471054
_NUMBER_OR_COUNT = ("n", "no", "nr", "num", "number")
_FEWEST_CLASSES, _MOST_CLASSES = 3, 200
_COUNTING = {"count", "trees", "stems", "tally", "antal", "antall", "anzahl"}  # as one word of a name


class TreeCounts(NamedTuple):
    counts: NDArray[np.int64]  # for each row
    area: float | None = None  # m² that they stand on


def by_species(table: Table, found: Found) -> tuple[Table, Found]:
    """A table with a column of counts for each species, as one with a row for each."""
    if found.keys() & {"species", "genus", *POSITIONS}:
        return table, found
    named = [index for index in unused(table, found) if is_species_name(table.names[index])]
    columns = [index for index in named if all(is_missing(cell) or readings(cell) for cell in table.cells(index))]
    if not columns or (len(columns) == 1 and set(table.cells(columns[0])) <= {"0", "1"}):  # That is a yes or no.
        return table, found
    kept = [(row, index) for row, cells in enumerate(table.rows) for index in columns if not is_missing(cells[index])]
    if not 0 < len(kept) <= MAX_ROWS:
        raise InputError(f"{table.path} has {len(kept):,} counts of trees. It must have from 1 to {MAX_ROWS:,}.")
    rows = [[*table.rows[row], table.names[index], table.rows[row][index]] for row, index in kept]
    names = ["" if index in columns else name for index, name in enumerate(table.names)]
    long = replace(
        table,
        names=(*names, "the headings", "their columns"),
        units=(*table.units, "", ""),
        rows=rows,
        lines=[table.lines[row] for row, _ in kept],
    )
    return long, found | {"species": Column(len(names), ""), "count": Column(len(names) + 1, "", chosen=True)}


def read_tally(table: Table, found: Found, has_positions: bool, may_ask: bool, notes: list[str]) -> TreeCounts:
    """Without `may_ask`, the user has said that no column is a count."""
    single = TreeCounts(np.ones(len(table.rows), dtype=np.int64))
    if column := found.get("count"):
        values = _counts(table, column)
        if not column.chosen and (_numbers_the_rows(values) or (values == 1).all()):
            return single
        if has_positions and not column.chosen:
            raise _count_or_not(table, column.index, "in a list that gives positions")
        return TreeCounts(_whole(table, values, notes, ""))
    for field, scale in (("per_ha", 1.0), ("per_acre", _ACRES_PER_HECTARE)):
        if (column := found.get(field)) and not has_positions and may_ask:
            values = scale * _counts(table, column)
            if column.chosen or np.ptp(values) > 0:  # One figure for all is the stand's density, or each tree's weight.
                return TreeCounts(_whole(table, values, notes, ", on one hectare"), HECTARE)
    is_by_class = "dbh" in found and names_a_class(table.names[found["dbh"].index])
    is_in_steps = "dbh" in found and _are_classes(table.cells(found["dbh"].index))
    for index in unused(table, found) if may_ask and not has_positions else ():
        cells = table.cells(index)
        is_named_so = bare(name := table.names[index]) in _NUMBER_OR_COUNT or _COUNTING.intersection(words(name))
        may_count = is_in_steps and all(map(str.isdigit, cells)) and not OTHER_MEASURE.search(bare(name))
        if (is_named_so or is_by_class or may_count) and all(map(readings, cells)):
            values = table.numbers(index)
            if not _numbers_the_rows(values, gaps=True) and (values != 1).any():
                raise _count_or_not(table, index, "or be something else")
    return single


def _are_classes(cells: list[str]) -> bool:
    """They rise in even steps, as measured diameters never do."""
    values = [found[0].value for cell in cells[: _MOST_CLASSES + 1] if (found := readings(cell.partition("-")[0]))]
    steps = np.diff(values)
    return _FEWEST_CLASSES <= len(values) == len(cells) and steps[0] > 0 and bool((steps == steps[0]).all())


def _counts(table: Table, column: Column) -> NDArray[np.float64]:
    values = table.numbers(column.index)
    for row in np.flatnonzero(~(values >= 0))[:1].tolist():
        raise InputError(f"{table.place(row, column.index)} is not a number of trees. Write 0 or more.")
    return values


def _numbers_the_rows(values: NDArray[np.float64], gaps: bool = False) -> bool:
    """They count up from 1, perhaps anew for each plot. With `gaps`, a few may be missing."""
    steps = np.diff(values)
    if gaps:
        return len(values) > 1 and bool(np.mean((steps == 1) | (values[1:] == 1) & (steps < 0)) > 0.5)
    return len(values) > 3 and values[0] == 1 and bool((steps == 1).all())


def _count_or_not(table: Table, index: int, doubt: str) -> InputError:
    name = table.names[index]
    return InputError(
        f"{table.path}: {quote(name)} may count the trees of each row, {doubt}. "
        f"Give --columns count=NAME if it counts them, and --columns count= if each row is one tree."
    )


def _whole(table: Table, values: NDArray[np.float64], notes: list[str], where: str) -> NDArray[np.int64]:
    """Fractions are carried on to the next row, so that the total is kept."""
    if not 1 <= values.sum() <= MAX_ROWS:
        raise InputError(f"{table.path} counts {values.sum():,.0f} trees. It must have from 1 to {MAX_ROWS:,}.")
    counts = np.diff(np.rint(np.cumsum(values)), prepend=0).astype(np.int64)
    notes.append(f"The {len(values):,} rows count {counts.sum():,} trees{where}.")
    return counts
