"""Whether a straight line stays in the area. It may touch walls, but not pass where two obstacles touch."""

from worksite.geometry.vectors import Vec3
from worksite.kernel import NONE, Table, entry, inner
from worksite.navigation.grid import column_of, row_of, stretch_in_row
from worksite.navigation.plane import along, span, turn
from worksite.navigation.tables import Wall, Walls


@inner
def _is_between(first: Vec3, last: Vec3, direction: Vec3, slack: float) -> bool:
    """In the angle anticlockwise from `first` to `last`, or on its sides."""
    after, before = turn(first, direction) >= -slack, turn(direction, last) >= -slack
    return (after and before) if turn(first, last) >= 0.0 else (after or before)


@inner
def _vertex_blocks(wall: Wall, distance: float, direction: Vec3, length: float, tolerance: float) -> bool:
    """For a line that meets the wall's start after this distance."""
    slack = wall.slack + tolerance / length
    if distance < -tolerance or distance > length + tolerance:
        return False
    if distance <= tolerance:
        return not _is_between(wall.along, wall.solid, direction, slack)
    if distance >= length - tolerance:
        return not _is_between(wall.along, wall.solid, -direction, slack)
    return _is_between(wall.along, wall.back, direction, slack) != _is_between(wall.along, wall.back, -direction, slack)


@inner
def blocks(wall: Wall, start: Vec3, direction: Vec3, length: float, tolerance: float) -> bool:
    offset = wall.start - start
    first, second = turn(direction, offset), turn(direction, wall.end - start)
    if abs(first) <= tolerance:
        return _vertex_blocks(wall, along(direction, offset), direction, length, tolerance)
    if first * second > 0.0 or abs(second) <= tolerance:
        return False
    here = turn(offset, wall.along)
    there = here + length * turn(wall.along, direction)
    return min(here, there) < -tolerance <= max(here, there)


@inner
def first_blocker(walls: Walls, start: Vec3, end: Vec3) -> int:
    """A wall in the way, from the nearest cell that has one, or NONE."""
    length = span(end - start)
    if length <= walls.tolerance:
        return NONE
    direction = (end - start) * (1.0 / length)
    first_row, last_row = row_of(walls, start.y), row_of(walls, end.y)
    up, east = 1 if last_row >= first_row else -1, 1 if end.x >= start.x else -1
    for rows in range(abs(last_row - first_row) + 1):
        row = first_row + up * rows
        enters, leaves = stretch_in_row(walls, start, end, row, 0.0)
        first = column_of(walls, enters)
        for columns in range(abs(column_of(walls, leaves) - first) + 1):
            cell = row * walls.columns + first + east * columns
            for place in range(walls.firsts[cell], walls.firsts[cell + 1]):
                if blocks(walls.items[walls.listed[place]], start, direction, length, walls.tolerance):
                    return walls.listed[place]
    return NONE


@entry
def is_clear(walls: Walls, start: Vec3, end: Vec3) -> bool:
    return first_blocker(walls, start, end) == NONE


@entry
def list_clear_pairs(walls: Walls, points: Table[Vec3], pairs: Table[int]) -> None:
    pairs.resize(0)
    for first in range(len(points)):
        for second in range(first):
            if is_clear(walls, points[first], points[second]):
                pairs.append(first)
                pairs.append(second)
