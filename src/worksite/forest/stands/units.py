"""A tree list's measurements in metres. A unit that the file does not state is assumed only where no other fits."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import readings, written
from worksite.files.table import Table, quote
from worksite.files.unit_names import METRES_PER, split_measure
from worksite.forest.stands.columns import THICKNESSES, Column, Found
from worksite.forest.stands.headings import bare, names_a_class
from worksite.units import CM_PER_M

DBH_UNITS = ("mm", "cm", "m", "in")
MAX_DBH = 4.0  # m
MAX_HEIGHT = 120.0  # m
_NO_DBH = 1e-5  # m, up to which a diameter counts as 0
_LEAST_MEDIAN_DBH = 0.005  # m
_SAPLING = 15.0  # m, up to which a tree may be more slender
_IN_METRES, _IN_CM, _IN_MM = 1.0, (2.0, 65.0), 100.0  # where the median diameter lies
_NEARLY_ALL = 0.95  # of the diameters
_THICK = {"m": 2.0, "cm": 130.0}  # what nearly all stay under
_SLENDERNESS = (25.0, 240.0)  # height over dbh: a stand's median lies within this
_FEET_OR_METRES = (100.0, 150.0)  # the slenderness, with heights read as metres, at which either could be meant
_TO_DIAMETER = {"dbh": 1.0, "radius": 2.0, "girth": 1 / math.pi}
_CLASS_DASH = re.compile("[-–—]|\\.\\.+| to ")
_MOST_CLASSES = 12  # Up to this, a class's value may be its number rather than its middle.


def read_diameters(table: Table, found: Found, given_unit: str | None, notes: list[str]) -> NDArray[np.float64]:
    """NaN where there is none. Inventories also write 0, -1 or -9999 for that."""
    field = next(field for field in THICKNESSES if field in found)
    column = found[field]
    name = quote(table.names[column.index])
    values = _TO_DIAMETER[field] * _class_middles(table, column, notes).numbers(column.index, column.unit)
    if field != "dbh":
        notes.append(f"Worked the diameters out from the {field} in {name}.")
    positive = values[values > 0]
    if not len(positive):
        return np.full(len(values), np.nan)
    heading = bare(table.names[column.index])
    in_feet = any(each.unit.startswith("ft") for each in found.values())
    is_american = "spcd" in map(bare, table.names) or (heading == "dia" and "height" not in found)
    is_numbered = names_a_class(heading) and positive.max() <= _MOST_CLASSES
    unit = given_unit or column.unit or ("" if in_feet or is_american or is_numbered else _likely_dbh_unit(positive))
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
        notes.append(f"Diameters are in {'inches' if unit == 'in' else unit}.")
    values[~(values > _NO_DBH / METRES_PER[unit])] = np.nan
    return scaled(table, column, values, unit, MAX_DBH, ", or give the unit with --dbh-unit")


def _likely_dbh_unit(values: NDArray[np.float64]) -> str:
    """Inches cannot be told from centimetres, so they are never assumed."""
    median, thick = np.quantile(values, [0.5, _NEARLY_ALL])
    if median < _IN_METRES and thick < _THICK["m"]:
        return "m"
    if _IN_CM[0] <= median <= _IN_CM[1] and thick <= _THICK["cm"]:
        return "cm"
    return "mm" if median >= _IN_MM else ""


def _class_middles(table: Table, column: Column, notes: list[str]) -> Table:
    """With each class, such as 20-25, replaced by its middle."""
    middles = {}
    for cell in set(cells := table.cells(column.index)):
        number, unit = split_measure(cell)
        limits = [readings(limit.strip()) for limit in _CLASS_DASH.split(number)]
        if len(limits) == 2 and all(limits) and limits[0][0].value < limits[1][0].value:
            middles[cell] = written((limits[0][0].value + limits[1][0].value) / 2) + unit
    if not middles:
        return table
    notes.append("Took the middle of each diameter class.")
    return table.with_cells(column.index, (middles.get(cell, cell) for cell in cells))


def read_heights(
    table: Table, column: Column, dbh: NDArray[np.float64], imperial: bool, notes: list[str]
) -> NDArray[np.float64]:
    """`imperial` says that the diameters were in inches, so that heights with no unit may be in feet."""
    name, unit = quote(table.names[column.index]), column.unit
    fix = "give the unit as in --columns height=NAME:dm (or ft, cm, m)"
    values = table.numbers(column.index, unit)
    values[~(values > 0)] = np.nan
    both = ~np.isnan(values + dbh)
    if not unit and both.any():
        height, diameter = np.median(values[both]), np.median(dbh[both])
        slenderness = float(height) / float(diameter)
        if imperial and _FEET_OR_METRES[0] < slenderness < _FEET_OR_METRES[1]:
            raise InputError(f"{table.path}: the heights in {name} could be in feet or in metres. Please {fix}.")
        unit = "ft" if imperial and slenderness >= _FEET_OR_METRES[1] else "m"
        if slenderness * METRES_PER[unit] > _SLENDERNESS[1] and height > _SAPLING:
            raise InputError(
                f"{table.path}: a median height of {height:g} in {name} is too much for metres, with a median dbh of "
                f"{CM_PER_M * diameter:.1f} cm. Check --dbh-unit, or {fix}."
            )
        odd = " They are very low for the diameters: check both units." if slenderness < _SLENDERNESS[0] else ""
        notes.append(f"Assumed that the heights in {name} are in {unit}.{odd}")
    elif unit not in ("", "m"):
        notes.append(f"Heights are in {unit}.")
    return scaled(table, column, values, unit or "m", MAX_HEIGHT, f", or {fix}")


def scaled(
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
