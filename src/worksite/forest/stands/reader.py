"""Reading a stand from a tree list."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.layers import is_layer, read_layer
from worksite.files.sidecars import sidecars
from worksite.files.table import Table, listed, quote, quoted, read_table
from worksite.files.text import read_text
from worksite.forest.stands.columns import (
    POSITIONS,
    Found,
    check_choices,
    count_recognised,
    find_columns,
    unused,
    wants_no_positions,
)
from worksite.forest.stands.heights import fill_heights
from worksite.forest.stands.lookalikes import paired_columns, refuse_lookalikes
from worksite.forest.stands.positions import position_fields, read_positions
from worksite.forest.stands.production import read_production
from worksite.forest.stands.scatter import scatter, spread
from worksite.forest.stands.spacing import FARTHEST_MOVE, CrowdedError, separate
from worksite.forest.stands.species import read_species
from worksite.forest.stands.stand import MAX_SPAN, Stand
from worksite.forest.stands.status import latest_rows, standing_rows
from worksite.forest.stands.study import read_cut, rows_of_plot
from worksite.forest.stands.tallies import by_species, read_tally
from worksite.forest.stands.units import DBH_UNITS, read_diameters, read_heights
from worksite.forest.stands.us_inventory import with_us_units
from worksite.ground.coordinates import System
from worksite.ground.grid import Grid
from worksite.timber.species import Species
from worksite.timber.species_codes import given_species
from worksite.timber.stanford.elements import is_stanford
from worksite.timber.taper import BREAST_HEIGHT, Taper

_MOST_NAMED = 10  # columns in one note
_MAX_PRJ_BYTES = 100_000


def read_stand(
    path: Path,
    *,
    columns: Mapping[str, str] | None = None,
    dbh_unit: str | None = None,
    plot: str | None = None,
    seed: int = 0,
    layer: str | None = None,
    crs: str | None = None,
    species: Mapping[str, str] | None = None,
    ground: Grid | None = None,
) -> Stand:
    """The trees of a table, a workbook, a map layer or an .hpr, in metres.

    The keywords are the flags of `worksite stand`. Trees without positions are placed from the `seed`.
    The system of the `ground` is theirs if they have none, and is preferred to a UTM zone.
    """
    chosen, meanings = columns or {}, given_species(species)
    check_choices(chosen)
    system = System.named(crs, "--crs") if crs else _system_beside(path)
    if is_stanford(path):
        if any(chosen.values()) or dbh_unit or layer:
            raise InputError(f"--columns, --dbh-unit and --layer describe a table, and {path} is XML.")
        return read_production(path, plot, seed, meanings, system, ground, placed=wants_no_positions(chosen))
    if dbh_unit is not None and (dbh_unit := dbh_unit.lower()) not in DBH_UNITS:
        raise InputError(f"--dbh-unit: {quote(dbh_unit)} is not a choice. The choices are {', '.join(DBH_UNITS)}.")
    table = (read_layer if is_layer(path) else read_table)(path, partial(count_recognised, chosen=chosen), layer)
    notes: list[str] = []
    table, found = _mapped(table, chosen, system, notes)
    table, numbers = _standing_trees(table, found, chosen, plot, notes)

    dbh = read_diameters(table, found, dbh_unit, notes)
    kept = _usable_rows(table, ~np.isnan(dbh), notes)
    table, numbers, dbh = table.only(kept.tolist()), numbers[kept], dbh[kept]
    height = np.full(len(dbh), np.nan)
    if "height" in found:
        imperial = (dbh_unit or (found["dbh"].unit if "dbh" in found else "")) == "in"
        height = read_heights(table, found["height"], dbh, imperial, notes)
    x, y, *systems = read_positions(table, found, dbh, system, ground, notes)
    known = ~np.isnan(x + y)
    if known.any():
        _check_span(table, np.flatnonzero(known), x[known], y[known])
    elif not wants_no_positions(chosen):
        refuse_lookalikes(table, found, dbh)
    kinds = read_species(table, found, meanings, notes)
    height = _complete_heights(kinds, dbh, height, notes)
    cut = read_cut(table, found["cut"].index) if "cut" in found else None

    counts, area = read_tally(table, found, bool(known.any()), chosen.get("count") != "", notes)
    rows = np.repeat(np.arange(len(dbh)), counts)  # each tree's
    x, y = (x[rows], y[rows]) if known.any() else scatter(len(rows), seed, notes)
    trees = Stand(
        x,
        y,
        dbh[rows],
        height[rows],
        numbers[rows] if counts.max() == 1 else np.arange(1, len(rows) + 1),
        tuple(kinds[row] for row in rows),
    )
    trees = _separated(table, rows, spread(replace(trees, area=area)), notes)
    if cut is not None:
        cut = cut[rows]
        notes.append(f"{np.count_nonzero(cut):,} of {len(cut):,} trees are marked to be cut.")
    return replace(
        trees, notes=tuple(notes), cut=cut, placed=not known.any(), system=systems[0], file_system=systems[1]
    )


def _system_beside(path: Path) -> System | None:
    """A GIS saves a table with a .csvt and a .prj. A .prj alone may be that of a grid of the same name."""
    beside = sidecars(path, (".csvt", ".prj")) if path.suffix.lower() == ".csv" else {}
    return System.named(read_text(beside[".prj"], _MAX_PRJ_BYTES), str(beside[".prj"])) if len(beside) == 2 else None


def _mapped(table: Table, chosen: Mapping[str, str], system: System | None, notes: list[str]) -> tuple[Table, Found]:
    """The columns to read, and a note that names them."""
    table, found = by_species(table, find_columns(table, chosen))
    if not found.keys() & {"x", "y"} and not chosen.keys() & set(POSITIONS):
        found = paired_columns(table, found) | found
    read = position_fields(table, found, system)
    shown = {field: column for field, column in found.items() if field not in POSITIONS or field in read}
    used = ", ".join(f"{field} = {quote(table.names[column.index])}" for field, column in shown.items())
    others = [table.names[index] for index in unused(table, shown)]
    notes += [f"Columns: {used}." + f" Not used: {quoted(others, _MOST_NAMED)}." * bool(others), *table.notes]
    return table, with_us_units(table, found, notes)


def _standing_trees(
    table: Table, found: Found, chosen: Mapping[str, str], plot: str | None, notes: list[str]
) -> tuple[Table, NDArray[np.int64]]:
    """The rows of one plot's last survey that are trees, and their numbers in the whole table."""
    if "plot" not in found and plot is not None:
        raise InputError(f"{table.path} has no plot column for --plot. Name one with --columns plot=NAME.")
    rows = np.arange(len(table.rows))
    if "plot" in found:
        rows = rows[rows_of_plot(table.path, table.cells(found["plot"].index), plot, notes)]
    rows = rows[latest_rows(table.only(rows.tolist()), found, notes)]
    rows = rows[standing_rows(table.only(rows.tolist()), found, chosen, notes)]
    return table.only(rows.tolist()), rows + 1


def _usable_rows(table: Table, has_dbh: NDArray[np.bool_], notes: list[str]) -> NDArray[np.int64]:
    if lines := [table.lines[row] for row in np.flatnonzero(~has_dbh)]:
        notes.append(
            f"Left out {len(lines):,} of {len(has_dbh):,} rows with no diameter: {listed(table.row_word, lines)}."
        )
    kept = np.flatnonzero(has_dbh).astype(np.int64)
    if not len(kept):
        raise InputError(f"{table.path} has no row with a diameter. {notes[0]}")
    return kept


def _check_span(table: Table, kept: NDArray[np.int64], x: NDArray[np.float64], y: NDArray[np.float64]) -> None:
    if max(np.ptp(x), np.ptp(y)) > MAX_SPAN:
        far = int(np.argmax(np.hypot(x - np.median(x), y - np.median(y))))
        raise InputError(
            f"{table.path}: the trees span {np.ptp(x):,.0f} by {np.ptp(y):,.0f} m, and the limit is {MAX_SPAN:,.0f} m. "
            f"The farthest is on {table.row_word} {table.lines[kept[far]]}, at {x[far]:.1f}, {y[far]:.1f}. "
            "Correct it, pick a --plot, name their --crs, or give their unit as in --columns x=NAME:cm,y=NAME:cm."
        )


def _complete_heights(
    species: tuple[Species, ...], dbh: NDArray[np.float64], height: NDArray[np.float64], notes: list[str]
) -> NDArray[np.float64]:
    if too_low := np.count_nonzero(height <= BREAST_HEIGHT):
        notes.append(f"Set aside heights of {BREAST_HEIGHT} m or less ({too_low:,}): a tree with a dbh is taller.")
        height = np.where(height > BREAST_HEIGHT, height, np.nan)
    missing = np.count_nonzero(np.isnan(height))
    if missing == len(height):
        notes.append("Estimated every height from the diameter, by Näslund's curve for a typical boreal site.")
    elif missing:
        notes.append(f"Estimated {missing:,} of {len(height):,} heights by Näslund's curve, fitted to the others.")
    return fill_heights(species, dbh, height)


def _separated(table: Table, rows: NDArray[np.int64], trees: Stand, notes: list[str]) -> Stand:
    """`rows` has each tree's."""
    x, y, forms = trees.x, trees.y, zip(trees.species, trees.dbh.tolist(), trees.height.tolist(), strict=True)
    radius = np.array([Taper(*form).diameter(0.0) / 2 for form in forms])
    try:
        new_x, new_y = separate(x, y, radius)
    except CrowdedError as error:
        raise InputError(
            f"{table.at(rows[error.index])}: so many stems stand here that there is no room "
            f"within {FARTHEST_MOVE:g} m. Check that x and y are each tree's position in metres, not the plot's."
        ) from None
    moves = np.hypot(new_x - x, new_y - y)
    if moved := np.count_nonzero(moves):
        notes.append(
            f"Moved {moved:,} of {len(x):,} stems, by at most {moves.max():.2f} m, "
            "because they shared a position or overlapped."
        )
    return replace(trees, x=new_x, y=new_y)
