"""Roads from a table, and the checks on any that a user gives."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence, Sized
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.columns import Columns, read_columns
from worksite.files.unit_names import METRES_PER
from worksite.forest.plane import Points, distance_to_segment
from worksite.forest.stands.stand import MAX_SPAN, Stand
from worksite.ground.survey import MAX_COORDINATE

MAX_ROADS = 500
MAX_LENGTH = 50_000.0  # m, of a network
Line = tuple[complex, complex]
Conversion = Callable[[NDArray[np.complex128]], NDArray[np.complex128]]
_ENDS, _POINTS = ("x1", "y1", "x2", "y2"), ("road", "x", "y")
_FIELDS = {name: (name, f"{name}m", name.replace("x", "lon").replace("y", "lat")) for name in (*_ENDS, *_POINTS)}
_SHORTEST, _STRAIGHT, _NEAR = 1.0, 1.0, 30.0  # m
_MEETING = 1.0  # m between two roads, below which they are parts of one, or cross
_SAME_PLACE, _SHARPEST = 1, math.radians(100)  # decimals of a metre, and the turn, at which two lines are one road
_PARALLEL = 10  # degrees
_RULE = f"Strips must be parallel to within {_PARALLEL}°."


def read_roads(path: Path, to_metres: Conversion = np.asarray) -> list[tuple[complex, ...]]:
    """A row for each road with its ends, or a row for each point with its road's name."""
    columns = read_columns(path, _FIELDS)
    roads: list[tuple[complex, ...]]
    if set(_ENDS) <= columns.places.keys():
        roads = list(zip(_places(columns, to_metres, "x1", "y1"), _places(columns, to_metres, "x2", "y2"), strict=True))
    elif set(_POINTS) <= columns.places.keys():
        roads = _through_points(columns, to_metres)
    else:
        raise InputError(f"{path} needs the columns {', '.join(_ENDS)}, or else {', '.join(_POINTS)}.")
    _check_count(roads, str(path))
    return roads


def _places(columns: Columns, to_metres: Conversion, *pair: str) -> list[complex]:
    x, y = (columns.measures(name, METRES_PER, MAX_COORDINATE) for name in pair)
    return list(to_metres(np.asarray(x + 1j * y, dtype=np.complex128)).tolist())


def _through_points(columns: Columns, to_metres: Conversion) -> list[tuple[complex, ...]]:
    table, roads = columns.table, dict[str, list[complex]]()
    for line, name, place in zip(
        table.lines, columns.texts("road"), _places(columns, to_metres, "x", "y"), strict=True
    ):
        if not name:
            raise InputError(f"{table.path}, line {line}: the point has no road. Name its road in every row.")
        roads.setdefault(name.casefold(), []).append(place)
    return [tuple(points) for points in roads.values()]


def _check_count(roads: Sized, source: str) -> None:
    if len(roads) > MAX_ROADS:
        raise InputError(f"{source} has {len(roads):,} roads, and the limit is {MAX_ROADS}.")


def end_to_end(lines: Sequence[Points]) -> list[Points]:
    """Those that carry on from each other are made one, where no third ends there."""
    ends = defaultdict[complex, list[tuple[int, int]]](list)
    for number, line in enumerate(lines):
        for way, end in ((1, line[0]), (-1, line[-1])):
            ends[complex(np.round(end, _SAME_PLACE))].append((number, way))
    left, roads = set(range(len(lines))), list[Points]()

    def carried_on(line: Points) -> Points:
        parts = [line]
        while len(meeting := ends[complex(np.round(parts[-1][-1], _SAME_PLACE))]) == 2:
            number, way = max(meeting, key=lambda end: end[0] in left)
            onward = lines[number][::way]
            turn = np.angle((onward[1] - onward[0]) * (parts[-1][-1] - parts[-1][-2]).conjugate())
            if number not in left or abs(turn) > _SHARPEST:
                break
            left.remove(number)
            parts.append(onward)
        return np.concatenate([line, *(part[1:] for part in parts[1:])])

    for number, line in enumerate(lines):
        if number in left:
            left.remove(number)
            roads.append(carried_on(carried_on(line)[::-1])[::-1])
    return roads


def are_strips(roads: Sequence[Points]) -> bool:
    """Whether they are straight and parallel, and do not meet."""
    import shapely

    if any(distance_to_segment(road, road[0], road[-1]).max() > _STRAIGHT for road in roads):
        return False
    lines = shapely.linestrings([[(end.real, end.imag) for end in road[[0, -1]]] for road in roads])
    with np.errstate(all="ignore"):  # A road of no length is refused later.
        meet = np.triu(shapely.dwithin(lines[:, None], lines, _MEETING), 1).any()
    return not meet and all(_is_parallel(road[-1] - road[0], roads[0][-1] - roads[0][0]) for road in roads)


def _is_parallel(span: complex, other: complex) -> bool:
    turn = span * other.conjugate()
    return abs(turn.imag) <= abs(turn) * math.sin(math.radians(_PARALLEL))


def check_roads(roads: Sequence[Points], trees: Points, source: str) -> None:
    """For a network, in the stand's local coordinates."""
    _check_count(roads, source)
    lengths = [float(np.abs(np.diff(road)).sum()) for road in roads]
    for number, (road, length) in enumerate(zip(roads, lengths, strict=True), 1):
        if length < _SHORTEST:
            raise InputError(f"{source}: road {number} needs two ends, at least {_SHORTEST:g} m apart.")
        if (away := float(np.abs(road).max())) > MAX_SPAN:
            raise InputError(f"{source}: road {number} goes {away:,.0f} m from the stand. Use the stand's coordinates.")
    if sum(lengths) > MAX_LENGTH:
        raise InputError(f"{source} has {sum(lengths):,.0f} m of road, and the limit is {MAX_LENGTH:,.0f} m.")


def checked_roads(lines: Sequence[Line], stand: Stand, offset: Sequence[float], source: str) -> tuple[Line, ...]:
    """From the input's coordinates to those of the stand."""
    _check_count(lines, source)
    shift, trees = complex(*offset[:2]), stand.places
    roads = tuple((start - shift, end - shift) for start, end in lines)
    for number, (start, end) in enumerate(roads, 1):
        if abs(end - start) < _SHORTEST:
            raise InputError(f"{source}: road {number} needs two ends, at least {_SHORTEST:g} m apart.")
        if not _is_parallel(end - start, roads[0][1] - roads[0][0]):
            raise InputError(f"{source}: road {number} is not parallel to the first. {_RULE}")
        if (away := float(distance_to_segment(trees, start, end).min())) > _NEAR:
            raise InputError(
                f"{source}: road {number} is {away:,.0f} m from the nearest tree. Use the stand's coordinates."
            )
    return roads
