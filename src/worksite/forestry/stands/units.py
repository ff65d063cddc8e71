"""A tree list's measurements in metres. A unit that the file does not state is assumed only where no other fits."""

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.columns import METRES_PER
from worksite.files.table import Table, quote
from worksite.files.words import words
from worksite.forestry.stands.columns import Column
from worksite.ground.survey import MAX_COORDINATE, MAX_DEGREES
from worksite.units import CM_PER_M

DBH_UNITS = ("mm", "cm", "m", "in")
MAX_DBH = 4.0  # m
MAX_HEIGHT = 120.0  # m
_NO_DBH = 1e-5  # m, up to which a diameter counts as 0
_LEAST_MEDIAN_DBH = 0.005  # m
_LEAST_STEP = 0.005  # Neighbours closer than this are not measured in metres. As degrees it is up to 550 m.
_SAMPLE = 50  # trees whose neighbours are looked at
_SAPLING = 15.0  # m, up to which a tree may be more slender
_IN_METRES, _IN_CM, _IN_MM = 1.0, (2.0, 65.0), 100.0  # where the median diameter lies
_NEARLY_ALL = 0.95  # of the diameters
_THICK = {"m": 2.0, "cm": 130.0}  # what nearly all stay under
_SLENDERNESS = (25.0, 240.0)  # height over dbh: a stand's median lies within this


def read_positions(
    table: Table, x_column: Column, y_column: Column, notes: list[str]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    columns = (x_column, y_column)
    names = " and ".join(quote(table.names[column.index]) for column in columns)
    degrees = InputError(
        f"{table.path}: the positions in {names} are in degrees of longitude and latitude. "
        "Project them to metres first, for example to UTM or the national grid."
    )
    if any(column.unit == "deg" for column in columns):
        raise degrees
    x, y = (_coordinates(table, column) for column in columns)
    placed = np.column_stack([x, y])[~np.isnan(x + y)]
    if len(placed) and np.abs(placed).max() <= MAX_DEGREES:
        named_so = any(words(table.names[column.index])[:1] in (["lat"], ["latitude"]) for column in columns)
        if named_so or _too_close_for_metres(placed):
            raise degrees
    if units := {column.unit for column in columns} - {"", "m"}:
        if x_column.unit != y_column.unit:
            raise InputError(f"{table.path}: {names} have different units. State the same one for both.")
        notes.append(f"Converted positions from {units.pop()} to metres, and results are in metres.")
    return x, y


def _too_close_for_metres(points: NDArray[np.float64]) -> bool:
    distinct = np.unique(points, axis=0)
    if len(distinct) < 2:
        return False
    nearest_to_sample = [
        np.partition(np.hypot(*(distinct - point).T), 1)[1] for point in distinct[:: len(distinct) // _SAMPLE + 1]
    ]
    return bool(np.median(nearest_to_sample) < _LEAST_STEP)


def read_diameters(table: Table, column: Column, given_unit: str | None, notes: list[str]) -> NDArray[np.float64]:
    """NaN where there is none. Inventories also write 0, -1 or -9999 for that."""
    name = quote(table.names[column.index])
    values = table.numbers(column.index, column.unit)
    positive = values[values > 0]
    if not len(positive):
        return np.full(len(values), np.nan)
    unit = given_unit or column.unit or _likely_dbh_unit(positive)
    spread = f"the diameters in {name} run from {positive.min():g} to {positive.max():g}"
    if unit not in METRES_PER:
        raise InputError(f"{table.path}: {spread}, which leaves their unit open. Give --dbh-unit mm, cm, m or in.")
    if np.median(positive) * METRES_PER[unit] < _LEAST_MEDIAN_DBH:
        raise InputError(f"{table.path}: {spread}, too thin for {unit}. Give --dbh-unit mm, cm, m or in.")
    if not given_unit and not column.unit:
        notes.append(f"Assumed {unit}, as {spread}. --dbh-unit sets another unit.")
    elif column.unit and unit != column.unit:
        notes.append(f"Diameters are in {unit} as --dbh-unit says, though the file says {column.unit}.")
    else:
        notes.append(f"Diameters are in {unit}.")
    values[~(values > _NO_DBH / METRES_PER[unit])] = np.nan
    return _scaled(table, column, values, unit, MAX_DBH, ", or give the unit with --dbh-unit")


def _likely_dbh_unit(values: NDArray[np.float64]) -> str:
    """Inches cannot be told from centimetres, so they are never assumed."""
    median, thick = np.quantile(values, [0.5, _NEARLY_ALL])
    if median < _IN_METRES and thick < _THICK["m"]:
        return "m"
    if _IN_CM[0] <= median <= _IN_CM[1] and thick <= _THICK["cm"]:
        return "cm"
    return "mm" if median >= _IN_MM else ""


def read_heights(table: Table, column: Column, dbh: NDArray[np.float64], notes: list[str]) -> NDArray[np.float64]:
    name = quote(table.names[column.index])
    fix = "give the unit as in --columns height=NAME:dm (or ft, cm, m)"
    values = table.numbers(column.index, column.unit)
    values[~(values > 0)] = np.nan
    both = ~np.isnan(values + dbh)
    if not column.unit and both.any():
        height, diameter = np.median(values[both]), np.median(dbh[both])
        slenderness = float(height) / float(diameter)
        if slenderness > _SLENDERNESS[1] and height > _SAPLING:
            raise InputError(
                f"{table.path}: a median height of {height:g} in {name} is too much for metres, with a median dbh of "
                f"{CM_PER_M * diameter:.1f} cm. Check --dbh-unit, or {fix}."
            )
        odd = " They are very low for the diameters: check both units." if slenderness < _SLENDERNESS[0] else ""
        notes.append(f"Assumed that the heights in {name} are in m.{odd}")
    elif column.unit not in ("", "m"):
        notes.append(f"Heights are in {column.unit}.")
    return _scaled(table, column, values, column.unit or "m", MAX_HEIGHT, f", or {fix}")


def _coordinates(table: Table, column: Column) -> NDArray[np.float64]:
    return _scaled(table, column, table.numbers(column.index, column.unit), column.unit or "m", MAX_COORDINATE, "")


def _scaled(
    table: Table, column: Column, values: NDArray[np.float64], unit: str, limit: float, fix: str
) -> NDArray[np.float64]:
    if unit not in METRES_PER:
        name = quote(table.names[column.index])
        raise InputError(f"{table.path}: {name} is in {quote(unit)}, which is not one of {', '.join(METRES_PER)}.")
    if len(beyond := np.flatnonzero(np.abs(values) > limit / METRES_PER[unit])):
        raise InputError(
            f"{table.place(int(beyond[0]), column.index)}, read as {unit}, is over the limit of {limit:,.0f} m. "
            f"Correct it{fix}."
        )
    return values * METRES_PER[unit]
