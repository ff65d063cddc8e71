"""Reading a stand from a tree list."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.table import Table, listed, quote, quoted, read_table
from worksite.files.xml import starts_as_xml
from worksite.forestry.stands.columns import Column, check_choices, count_recognised, find_columns
from worksite.forestry.stands.heights import fill_heights
from worksite.forestry.stands.production import read_production
from worksite.forestry.stands.scatter import scatter
from worksite.forestry.stands.spacing import FARTHEST_MOVE, CrowdedError, separate
from worksite.forestry.stands.stand import MAX_SPAN, Stand
from worksite.forestry.stands.study import read_cut, rows_of_plot
from worksite.forestry.stands.units import DBH_UNITS, read_diameters, read_heights, read_positions
from worksite.timber.species import Species
from worksite.timber.species_names import assign_species, species_in_file_name
from worksite.timber.taper import BREAST_HEIGHT, Taper

_FEWEST_AT_ONE_PLACE = 10  # Fewer may be the stems of one clump.
_MOST_NAMED = 10  # columns in one note


def read_stand(
    path: Path,
    *,
    columns: Mapping[str, str] | None = None,
    dbh_unit: str | None = None,
    plot: str | None = None,
    seed: int = 0,
) -> Stand:
    """The trees of a CSV file or an .hpr, in the file's coordinates.

    `columns` maps x, y, dbh, height, species, cut or plot to a column's name, and `dbh_unit` is mm, cm, m or in.
    Trees without positions are placed from the `seed`.
    """
    if starts_as_xml(path):
        if columns or dbh_unit:
            raise InputError(f"--columns and --dbh-unit describe a table, and {path} is XML.")
        return read_production(path, plot, seed)
    chosen = columns or {}
    check_choices(chosen)
    if dbh_unit is not None and dbh_unit.lower() not in DBH_UNITS:
        raise InputError(f"--dbh-unit: {quote(dbh_unit)} is not a choice. The choices are {', '.join(DBH_UNITS)}.")
    table = read_table(path, lambda cells: count_recognised(cells, chosen))
    found = find_columns(table, chosen)
    notes = [_mapping_note(table, found), *table.notes]
    table, rows = _one_plot(table, found.get("plot"), plot, notes)

    x, y = _positions(table, found, notes)
    dbh = read_diameters(table, found["dbh"], dbh_unit and dbh_unit.lower(), notes)
    height = read_heights(table, found["height"], dbh, notes) if "height" in found else np.full(len(dbh), np.nan)
    kept = _usable_rows(table, ~np.isnan(dbh), notes)
    x, y, dbh, height = x[kept], y[kept], dbh[kept], height[kept]
    known = ~np.isnan(x + y)
    if known.any():
        _check_span(table, kept[known], x[known], y[known])
    x, y = scatter(x, y, seed, notes)

    species = _species(table, kept, found.get("species"), notes)
    height = _complete_heights(species, dbh, height, notes)
    butt = np.array([Taper(*tree).diameter(0.0) for tree in zip(species, dbh.tolist(), height.tolist(), strict=True)])
    x, y = _separated(table, kept, x, y, butt / 2, notes)
    cut = read_cut(table, found["cut"].index)[kept] if "cut" in found else None
    if cut is not None:
        notes.append(f"{np.count_nonzero(cut):,} of {len(cut):,} trees are marked to be cut.")
    return Stand(x, y, dbh, height, rows[kept] + 1, species, tuple(notes), cut, placed=not known.any())


def _one_plot(
    table: Table, column: Column | None, plot: str | None, notes: list[str]
) -> tuple[Table, NDArray[np.int64]]:
    """The table's rows in that plot, and where they were."""
    if column is None:
        if plot is not None:
            raise InputError(f"{table.path} has no plot column for --plot. Name one with --columns plot=NAME.")
        return table, np.arange(len(table.rows))
    rows = rows_of_plot(table.path, [cells[column.index] for cells in table.rows], plot, notes)
    return replace(table, rows=[table.rows[k] for k in rows], lines=[table.lines[k] for k in rows]), np.array(rows)


def _positions(
    table: Table, found: Mapping[str, Column], notes: list[str]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """NaN where there is none. One place for every tree is the plot's, and no tree's."""
    nowhere = np.full(len(table.rows), np.nan)
    if "x" not in found:
        notes.append("No columns for x and y were found. If there are any, name them with --columns x=NAME,y=NAME.")
        return nowhere, nowhere
    x, y = read_positions(table, found["x"], found["y"], notes)
    return (nowhere, nowhere) if len(x) >= _FEWEST_AT_ONE_PLACE and np.ptp(x) == np.ptp(y) == 0 else (x, y)


def _mapping_note(table: Table, found: Mapping[str, Column]) -> str:
    used = ", ".join(f"{field} = {quote(table.names[column.index])}" for field, column in found.items())
    taken = {column.index for column in found.values()}
    unused = [name for index, name in enumerate(table.names) if name and index not in taken]
    rest = f" Not used: {quoted(unused, _MOST_NAMED)}." if unused else ""
    return f"Columns: {used}.{rest}"


def _usable_rows(table: Table, has_dbh: NDArray[np.bool_], notes: list[str]) -> NDArray[np.int64]:
    if lines := [table.lines[row] for row in np.flatnonzero(~has_dbh)]:
        notes.append(f"Left out {len(lines):,} of {len(has_dbh):,} rows with no diameter: {listed('line', lines)}.")
    kept = np.flatnonzero(has_dbh).astype(np.int64)
    if not len(kept):
        raise InputError(f"{table.path} has no row with a diameter. {notes[0]}")
    return kept


def _check_span(table: Table, kept: NDArray[np.int64], x: NDArray[np.float64], y: NDArray[np.float64]) -> None:
    if max(np.ptp(x), np.ptp(y)) > MAX_SPAN:
        far = int(np.argmax(np.hypot(x - np.median(x), y - np.median(y))))
        raise InputError(
            f"{table.path}: the trees span {np.ptp(x):,.0f} by {np.ptp(y):,.0f} m, and the limit is {MAX_SPAN:,.0f} m. "
            f"The farthest is on line {table.lines[kept[far]]}, at {x[far]:.1f}, {y[far]:.1f}. Correct it, split the "
            "file by plot, or give the coordinates' unit, as in --columns x=NAME:cm,y=NAME:cm."
        )


def _species(table: Table, kept: NDArray[np.int64], column: Column | None, notes: list[str]) -> tuple[Species, ...]:
    if column is None:
        hinted = species_in_file_name(table.path.stem)
        reason = ", from the file's name" if hinted else ""
        notes.append(f"No species column: assumed {hinted or Species.SPRUCE}{reason}.")
        return (hinted or Species.SPRUCE,) * len(kept)
    species, remarks = assign_species([table.rows[row][column.index] for row in kept], table.names[column.index])
    notes += remarks
    return species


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


def _separated(
    table: Table,
    kept: NDArray[np.int64],
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    radius: NDArray[np.float64],
    notes: list[str],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    try:
        new_x, new_y = separate(x, y, radius)
    except CrowdedError as error:
        raise InputError(
            f"{table.path}, line {table.lines[kept[error.index]]}: so many stems stand here that there is no room "
            f"within {FARTHEST_MOVE:g} m. Check that x and y are each tree's position in metres, not the plot's."
        ) from None
    moves = np.hypot(new_x - x, new_y - y)
    if moved := np.count_nonzero(moves):
        notes.append(
            f"Moved {moved:,} of {len(x):,} stems, by at most {moves.max():.2f} m, "
            "because they shared a position or overlapped."
        )
    return new_x, new_y
