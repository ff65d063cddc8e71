"""Strip roads from a table, and the checks that the operator can work them."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.table import Table, read_table
from worksite.files.words import words
from worksite.forestry.operator.plane import distance_to_segment
from worksite.forestry.stands.stand import Stand

MAX_ROADS = 500
Line = tuple[complex, complex]
_ENDS, _POINTS = ("x1", "y1", "x2", "y2"), ("road", "x", "y")
_SHORTEST, _STRAIGHT, _NEAR = 1.0, 1.0, 30.0  # m
_PARALLEL = 10  # degrees


def _names(cells: Sequence[str]) -> list[str]:
    return ["".join(words(cell)).removesuffix("m") for cell in cells]


def read_roads(path: Path) -> list[Line]:
    """A row for each road with its ends, or a row for each point with its road's name."""
    table = read_table(path, lambda cells: len({*_ENDS, *_POINTS} & set(_names(cells))))
    names = _names(table.names)
    if twice := [name for name in (*_ENDS, *_POINTS) if names.count(name) > 1]:
        raise InputError(f"{path} has two columns for {twice[0]}. Remove one.")
    if set(_ENDS) <= set(names):
        return list(zip(_places(table, names, "x1", "y1"), _places(table, names, "x2", "y2"), strict=True))
    if not set(_POINTS) <= set(names):
        raise InputError(f"{path} needs the columns {', '.join(_ENDS)}, or else {', '.join(_POINTS)}.")
    roads: dict[str, list[complex]] = {}
    for cells, place in zip(table.rows, _places(table, names, "x", "y"), strict=True):
        roads.setdefault(cells[names.index("road")].casefold(), []).append(place)
    for name, points in roads.items():
        if (bend := float(distance_to_segment(points, points[0], points[-1]).max())) > _STRAIGHT:
            raise InputError(f"{path}: road {name[:40]!r} bends by {bend:.1f} m, and only straight roads are worked.")
    return [(points[0], points[-1]) for points in roads.values()]


def _places(table: Table, names: list[str], *pair: str) -> list[complex]:
    x, y = (table.numbers(names.index(name), "m") for name in pair)
    if len(empty := np.flatnonzero(np.isnan(x + y))):
        raise InputError(f"{table.path}, line {table.lines[empty[0]]}: {pair[0]} or {pair[1]} is missing.")
    return list((x + 1j * y).tolist())


def checked_roads(lines: Sequence[Line], stand: Stand, offset: Sequence[float], source: str) -> tuple[Line, ...]:
    """From the input's coordinates to those of the stand."""
    if len(lines) > MAX_ROADS:
        raise InputError(f"{source} has {len(lines):,} roads, and the limit is {MAX_ROADS}.")
    shift, trees = complex(*offset[:2]), stand.x + 1j * stand.y
    roads = tuple((start - shift, end - shift) for start, end in lines)
    for number, (start, end) in enumerate(roads, 1):
        if abs(end - start) < _SHORTEST:
            raise InputError(f"{source}: road {number} needs two ends, at least {_SHORTEST:g} m apart.")
        turn = (end - start) / (roads[0][1] - roads[0][0])
        if abs(turn.imag) > abs(turn) * math.sin(math.radians(_PARALLEL)):
            raise InputError(f"{source}: road {number} must be parallel to the first, to within {_PARALLEL}°.")
        if (away := float(distance_to_segment(trees, start, end).min())) > _NEAR:
            raise InputError(
                f"{source}: road {number} is {away:,.0f} m from the nearest tree. Use the stand's coordinates."
            )
    return roads
