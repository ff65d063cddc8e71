"""Positions as cells spell them: WKT points, degrees with minutes and seconds, and compass angles."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import is_missing, written
from worksite.files.table import Table, quote
from worksite.forest.stands.columns import Column
from worksite.ground.coordinates import Points

_NUMBER = r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?)"
_POINT = re.compile(
    rf"(?:srid=([0-9]+);)?\s*(?:multi)?point ?z?m?\s*\([\s(]*{_NUMBER}\s+{_NUMBER}[-+\s0-9.ena]*\)[\s)]*"
)
_PART = r"([0-9]+(?:[.,][0-9]+)?)"
_ANGLE = re.compile(rf"""([NSEW]?) ?(-?){_PART}(?:[°º: ]+(?:{_PART}(?:['′’: ]+(?:{_PART}["″”'′]*)?)?)?)? ?([NSEW]?)""")
_LONGEST = 200  # characters
_SIXTY = 60
_FULL_TURN = {"deg": 360.0, "gon": 400.0, "rad": math.tau}
_FEWEST_TO_JUDGE = 5  # azimuths


def read_points(table: Table, column: Column) -> tuple[Points, str | None]:
    """With the coordinate system that they name, if they do."""
    points, codes = np.full((2, len(table.rows)), np.nan), set()
    for row, cell in enumerate(table.cells(column.index)):
        if point := _POINT.fullmatch(cell[:_LONGEST].lower()):
            points[:, row] = float(point[2]), float(point[3])
            codes.add(point[1])
        elif not is_missing(cell) and not cell.upper().endswith("EMPTY"):
            raise InputError(
                f"{table.place(row, column.index)} is not one point, such as POINT (3.5 4.2). Give each tree's "
                "point, or name the columns that hold it with --columns x=NAME,y=NAME."
            )
    if len(codes := codes - {None, "0"}) > 1:
        raise InputError(f"{table.path}: its points are in several coordinate systems. Export them in one.")
    return (points[0], points[1]), f"EPSG:{codes.pop()}" if codes else None


def read_degrees(table: Table, column: Column, sides: str) -> NDArray[np.float64]:
    """`sides` is "EW" or "NS". Such as 60.1, 60.1° N and 60°06'00"N."""
    cells = table.cells(column.index)
    for row, cell in enumerate(cells):
        angle = _ANGLE.fullmatch(cell[:_LONGEST].upper())
        if angle and ((side := angle[1] + angle[6]) or angle[4]):
            parts = [float((part or "0").replace(",", ".")) for part in angle.group(3, 4, 5)]
            if side not in ("", *sides) or max(parts[1:]) > _SIXTY:
                if angle[0].replace(" ", "").isdigit():  # It is a number in groups of three.
                    continue
                raise InputError(f"{table.place(row, column.index)} is not an angle to the {' or '.join(sides)}.")
            sign = -1 if angle[2] or side == sides[1] else 1
            cells[row] = written(sign * sum(part / _SIXTY**place for place, part in enumerate(parts)))
    return table.with_cells(column.index, cells).numbers(column.index, "deg")


def read_azimuths(table: Table, column: Column, notes: list[str]) -> NDArray[np.float64]:
    """Radians, clockwise from north."""
    values, name = table.numbers(column.index, column.unit), quote(table.names[column.index])
    known = values[~np.isnan(values)]
    largest = np.abs(known).max(initial=0)
    if not column.unit and len(known) >= _FEWEST_TO_JUDGE and 0 < largest <= math.tau:
        raise InputError(f"{table.path}: {name} may be in radians. Give --columns azimuth=NAME:rad, or NAME:deg.")
    unit = column.unit or ("gon" if largest > _FULL_TURN["deg"] else "deg")
    if unit not in _FULL_TURN:
        raise InputError(f"{table.path}: {name} is in {quote(unit)}, which is not one of {', '.join(_FULL_TURN)}.")
    for row in np.flatnonzero(np.abs(values) > _FULL_TURN[unit] + 0.01)[:1].tolist():
        raise InputError(f"{table.place(row, column.index)} is more than a full turn. Correct it.")
    notes.append(f"Azimuths are in {unit}, clockwise from north.")
    return values * math.tau / _FULL_TURN[unit]
