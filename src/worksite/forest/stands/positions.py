"""Where a tree list's trees stand, in true metres."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import is_missing
from worksite.files.table import Table, listed, quote
from worksite.forest.stands.columns import Column, Found
from worksite.forest.stands.headings import ranks
from worksite.forest.stands.lookalikes import unread_positions
from worksite.forest.stands.position_cells import read_azimuths, read_degrees, read_points
from worksite.forest.stands.projection import Positions, in_true_metres, middle
from worksite.forest.stands.stand import MAX_SPAN
from worksite.forest.stands.units import scaled
from worksite.forest.stands.us_inventory import subplot_centres
from worksite.ground.coordinates import System, metres_in
from worksite.ground.grid import Grid
from worksite.ground.survey import MAX_COORDINATE, MAX_DEGREES

Values = NDArray[np.float64]
_MAP_FORMS = (("x", "y"), ("wkt",), ("lon", "lat"))
_POLAR = ("azimuth", "distance")
_LEAST_STEP = 0.005  # Neighbours closer than this are not measured in metres. As degrees it is up to 550 m.
_SAMPLE = 50  # trees whose neighbours are looked at
_FEWEST_AT_ONE_PLACE = 10  # Fewer may be the stems of one clump.
_FEWEST_IN_A_PLOT = 5  # trees, for a plot's spread to be judged
_FARTHEST_SIGHT = 60.0  # m: a median distance from a plot's centre above this is in another unit
_SAME_UNIT = 1e-5  # relative: the two kinds of foot are one to a user


class _Written(NamedTuple):
    x: Values
    y: Values
    columns: list[Column]
    unit: float | None = None  # m, if the file states one
    in_degrees: bool = False  # by their names or their unit
    crs: str | None = None


def position_fields(table: Table, found: Found, given: System | None) -> tuple[str, ...]:
    """Those to read: one form of map coordinates, azimuth and distance, or both."""

    def has(form: tuple[str, ...]) -> bool:
        return all(field in found and not all(map(is_missing, table.cells(found[field].index))) for field in form)

    def precedence(form: tuple[str, ...]) -> tuple[bool, ...]:
        is_geometry = (
            form == ("wkt",) and table.row_word == "feature" and "POINT" in "".join(table.cells(found["wkt"].index))
        )
        return (
            any(found[field].chosen for field in form),
            is_geometry,
            form == ("lon", "lat") and bool(given and given.in_degrees),
        )

    return (*max(filter(has, _MAP_FORMS), key=precedence, default=()), *(_POLAR if has(_POLAR) else ()))


def read_positions(
    table: Table, found: Found, dbh: Values, given: System | None, ground: Grid | None, notes: list[str]
) -> Positions:
    """NaN where there is none. `given` is the system that the user names."""
    fields = position_fields(table, found, given)
    nowhere = np.full(len(table.rows), np.nan)
    positions, columns = Positions(nowhere, nowhere), list[Column]()
    if form := tuple(field for field in fields if field not in _POLAR):
        written = _written(table, found, form, given)
        if np.nan_to_num(np.hypot(written.x, written.y)).any():  # Zeros alone are a form that was not filled in.
            positions, columns = _on_map(table, written, given, ground, notes), written.columns
    if _POLAR[0] in fields and (not columns or found[_POLAR[0]].chosen or _are_centres(table, found, positions)):
        centres = positions.x + 1j * positions.y if columns else 0
        places = centres + _from_centre(table, found, dbh, notes)
        positions, columns = (
            positions._replace(x=places.real.copy(), y=places.imag.copy()),
            [*columns, *(found[field] for field in _POLAR)],
        )
        if positions.system is None and len(columns) == len(_POLAR):
            _refuse_overlaid_plots(table, found, positions, always=True)
    elif columns:
        _refuse_shared_places(table, found, positions, columns)
        _refuse_overlaid_plots(table, found, positions)
    _refuse_other_forms(table, found, positions, columns)
    _refuse_gaps(table, positions, columns)
    return positions


def _written(table: Table, found: Found, form: tuple[str, ...], given: System | None) -> _Written:
    columns = [found[field] for field in form]
    if form == ("wkt",):
        (x, y), crs = read_points(table, columns[0])
        return _Written(x, y, columns, in_degrees=_look_like_degrees(x, y), crs=crs or table.crs)
    units = {column.unit for column in columns}
    named = form == ("lon", "lat") or "lat" in ranks(table.names[columns[1].index])
    if "deg" in units or (units == {""} and (named or (given and given.in_degrees))):
        x, y = (read_degrees(table, column, sides) for column, sides in zip(columns, ("EW", "NS"), strict=True))
        return _Written(x, y, columns, in_degrees=not (np.abs([x, y]) > MAX_DEGREES).all(axis=0).any())
    if len(units - {""}) > 1 or ("" in units and units - {"", "m"}):
        raise InputError(f"{table.path}: {_names(table, columns)} have different units. State the same one for both.")
    x, y = (table.numbers(column.index, column.unit) for column in columns)
    for column, values in zip(columns, (x, y), strict=True):
        scaled(table, column, values, column.unit or "m", MAX_COORDINATE, "")
    return _Written(x, y, columns, metres_in(max(units)))


def _on_map(table: Table, written: _Written, given: System | None, ground: Grid | None, notes: list[str]) -> Positions:
    x, y, columns, unit, in_degrees, crs = written
    place, wanted = f"{table.path}: the positions in {_names(table, columns)}", None
    own = System.named(crs, str(table.path)) if crs else None
    if own and own.in_degrees and (np.abs([x, y]) > MAX_DEGREES).all(axis=0).any():  # GeoJSON need not name its system.
        own = None
    if own and own.is_local and own.crs.name.startswith("Undefined"):  # A GeoPackage's way to name none
        own = None
    system: System | None
    if in_degrees and not (given and given.in_degrees):
        system, wanted = own if own and own.in_degrees else System.wgs84(), given
    else:
        system = given or own
    if system is None and ground and (beneath := ground.reference.system) and ground.holds(*middle(x, y)):
        system = beneath if unit is None or abs(unit / beneath.unit - 1) < _SAME_UNIT else None
    if system is None and _look_like_degrees(x, y):
        raise InputError(
            f"{place} seem to be in degrees. If they are longitude and latitude, in that order, give --crs EPSG:4326."
        )
    if unit and not (system and (system.in_degrees or abs(unit / system.unit - 1) < _SAME_UNIT)):
        if unit != 1:
            notes.append(f"Converted positions from {columns[0].unit} to metres, and results are in metres.")
        x, y, system = x * unit, y * unit, system and system.in_metres()
    return Positions(x, y) if system is None else in_true_metres(x, y, system, wanted, ground, place, notes)


def _names(table: Table, columns: list[Column]) -> str:
    return " and ".join(quote(table.names[column.index]) for column in columns)


def _look_like_degrees(x: Values, y: Values) -> bool:
    """They are small, and too close together to be metres."""
    distinct = np.unique(np.column_stack([x, y])[~np.isnan(x + y)], axis=0)
    if len(distinct) < 2 or np.abs(distinct).max() > MAX_DEGREES:
        return False
    nearest_to_sample = [
        np.partition(np.hypot(*(distinct - point).T), 1)[1] for point in distinct[:: len(distinct) // _SAMPLE + 1]
    ]
    return bool(np.median(nearest_to_sample) < _LEAST_STEP)


def _from_centre(table: Table, found: Found, dbh: Values, notes: list[str]) -> NDArray[np.complex128]:
    column = found["distance"]
    values = table.numbers(column.index, column.unit)
    if not column.unit and np.nanmedian(values) > _FARTHEST_SIGHT:
        raise InputError(
            f"{table.path}: a median distance of {np.nanmedian(values):g} in {quote(table.names[column.index])} leaves "
            "its unit open. Give it as in --columns distance=NAME:cm (or dm, ft, m)."
        )
    for row in np.flatnonzero(values < 0)[:1].tolist():
        raise InputError(f"{table.place(row, column.index)} is not a distance. Correct it, or leave the cell empty.")
    distance = scaled(table, column, values, column.unit or "m", MAX_SPAN, "")
    azimuth = np.where(distance == 0, 0.0, read_azimuths(table, found["azimuth"], notes))
    places = np.round(distance * (np.sin(azimuth) + 1j * np.cos(azimuth)), 9) + 0  # Adding 0 makes -0 into 0.
    if (subplots := subplot_centres(table, dbh)) is None:
        return np.asarray(places)
    notes.append(
        "Trees are located from their subplots' centres, and saplings from the microplots', in the national design."
    )
    return np.asarray(places + subplots)


def _are_centres(table: Table, found: Found, positions: Positions) -> bool:
    """Most rows share their map position with a tree at another azimuth or distance."""
    places = list(zip(positions.x.tolist(), positions.y.tolist(), strict=True))
    sights = zip(places, *(table.cells(found[field].index) for field in _POLAR), strict=True)
    counts = Counter(place for place, *_ in set(sights))
    return 2 * sum(counts[place] > 1 for place in places) > len(places)


def _refuse_shared_places(table: Table, found: Found, positions: Positions, columns: list[Column]) -> None:
    places = (positions.x + 1j * positions.y)[known := ~np.isnan(positions.x + positions.y)]
    counts = np.unique(places, return_counts=True)[1]
    plots = len(set(np.array(table.cells(found["plot"].index))[known])) if "plot" in found else 0
    in_degrees = positions.file_system and positions.file_system.in_degrees  # Stems of a clump seldom share those.
    if 2 * counts[counts >= _FEWEST_AT_ONE_PLACE].sum() > len(places) or len(counts) == plots <= len(places) / (
        2 if in_degrees else 3
    ):
        cause = "give many trees one place, where there is no room for them. It may be their plot's"
        raise unread_positions(table, [column.index for column in columns], cause)


def _refuse_overlaid_plots(table: Table, found: Found, positions: Positions, always: bool = False) -> None:
    """Plots that are each measured from their own centre or corner would lie on top of each other."""
    if "plot" not in found:
        return
    known = ~np.isnan(places := positions.x + 1j * positions.y)
    _, plot, counts = np.unique(
        np.array(table.cells(found["plot"].index))[known], return_inverse=True, return_counts=True
    )
    if len(counts) < 2:
        return
    centres = (np.bincount(plot, places[known].real) + 1j * np.bincount(plot, places[known].imag)) / counts
    within, between = np.abs(places[known] - centres[plot]).mean(), np.abs(centres - centres.mean()).mean()
    if always or (np.median(counts) >= _FEWEST_IN_A_PLOT and between < within / 2):
        raise InputError(
            f"{table.path}: its {len(counts):,} plots each have their own origin, and would overlap. Pick one "
            f"with --plot, such as {quote(table.rows[0][found['plot'].index])}, or give --columns plot= for all."
        )


def _refuse_other_forms(table: Table, found: Found, positions: Positions, used: list[Column]) -> None:
    """A tree that lacks a position in the columns that were read must not have one in others."""
    lacking = np.flatnonzero(np.isnan(positions.x + positions.y)).tolist()
    for form in (*_MAP_FORMS, _POLAR) if used else ():
        columns = [found[field].index for field in form if field in found and found[field] not in used]
        for row in lacking if len(columns) == len(form) else ():
            if not any(is_missing(table.rows[row][index]) for index in columns):
                cause = f"locate the tree of {table.row_word} {table.lines[row]}, and {_names(table, used)} do not"
                raise unread_positions(table, columns, cause)


def _refuse_gaps(table: Table, positions: Positions, used: list[Column]) -> None:
    """A tree is not put at a place that was drawn, among trees whose places were measured."""
    if used and (lines := [table.lines[row] for row in np.flatnonzero(np.isnan(positions.x + positions.y))]):
        raise InputError(
            f"{table.path}: {len(lines):,} of {len(table.rows):,} trees lack a position in {_names(table, used)}: "
            f"{listed(table.row_word, lines)}. Fill those in or delete them. To place all trees at random, "
            "give --columns x=,y=."
        )
