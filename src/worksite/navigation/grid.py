"""The grid over an area's walls: filling it, and finding what is near a point."""

import math

from worksite.geometry.vectors import Vec3, clamp
from worksite.kernel import entry, inner
from worksite.navigation.plane import along, nearest_on, span, turn
from worksite.navigation.tables import Wall, Walls

_MARGIN = 4.0  # tolerances from a cell, within which a wall is listed in it


@inner
def column_of(walls: Walls, x: float) -> int:
    return int(clamp((x - walls.origin.x) * walls.per_metre, 0.0, walls.columns - 1.0))


@inner
def row_of(walls: Walls, y: float) -> int:
    return int(clamp((y - walls.origin.y) * walls.per_metre, 0.0, walls.rows - 1.0))


@inner
def stretch_in_row(walls: Walls, start: Vec3, end: Vec3, row: int, margin: float) -> tuple[float, float]:
    """The x at which a segment enters a row of cells, and that at which it leaves."""
    rise = end.y - start.y
    if rise == 0.0:
        return start.x, end.x
    floor = walls.origin.y + row * walls.cell - start.y
    a, b = clamp((floor - margin) / rise, 0.0, 1.0), clamp((floor + walls.cell + margin) / rise, 0.0, 1.0)
    return start.x + (end.x - start.x) * min(a, b), start.x + (end.x - start.x) * max(a, b)


@inner
def _enter(walls: Walls, index: int, counting: bool) -> None:
    wall, margin = walls.items[index], _MARGIN * walls.tolerance
    low, high = min(wall.start.y, wall.end.y), max(wall.start.y, wall.end.y)
    for row in range(row_of(walls, low - margin), row_of(walls, high + margin) + 1):
        a, b = stretch_in_row(walls, wall.start, wall.end, row, margin)
        for column in range(column_of(walls, min(a, b) - margin), column_of(walls, max(a, b) + margin) + 1):
            cell = row * walls.columns + column
            if counting:
                walls.firsts[cell] += 1
            else:
                walls.firsts[cell] -= 1
                walls.listed[walls.firsts[cell]] = index


@inner
def _angle_from(first: Vec3, second: Vec3) -> float:
    """Anticlockwise, above 0 and up to a full turn."""
    angle = math.atan2(turn(first, second), along(first, second))
    return angle if angle > 0.0 else angle + math.tau


@inner
def _narrow(walls: Walls, wall: Wall) -> None:
    """Where another wall touches its start, end its free and solid angles there."""
    cell = row_of(walls, wall.start.y) * walls.columns + column_of(walls, wall.start.x)
    for place in range(walls.firsts[cell], walls.firsts[cell + 1]):
        other = walls.items[walls.listed[place]]
        touches = span(nearest_on(other.start, other.end, wall.start) - wall.start) <= walls.tolerance
        if touches and span(other.start - wall.start) > walls.tolerance:
            angle = _angle_from(wall.along, -other.along)
            if angle < _angle_from(wall.along, wall.back):
                wall.back = -other.along
            if angle > _angle_from(wall.along, wall.solid):
                wall.solid = -other.along


@entry
def index_walls(walls: Walls) -> None:
    cells = walls.columns * walls.rows
    walls.firsts.resize(cells + 1)
    for cell in range(cells + 1):
        walls.firsts[cell] = 0
    for index in range(len(walls.items)):
        _enter(walls, index, True)
    for cell in range(cells):
        walls.firsts[cell + 1] += walls.firsts[cell]
    walls.listed.resize(walls.firsts[cells])
    for index in range(len(walls.items)):
        _enter(walls, index, False)
    for index in range(len(walls.items)):
        _narrow(walls, walls.items[index])


@inner
def find_walls(walls: Walls, point: Vec3, reach: float) -> None:
    """List in `found` those within reach, once each."""
    walls.found.resize(0)
    west, east = column_of(walls, point.x - reach), column_of(walls, point.x + reach)
    for row in range(row_of(walls, point.y - reach), row_of(walls, point.y + reach) + 1):
        for place in range(walls.firsts[row * walls.columns + west], walls.firsts[row * walls.columns + east + 1]):
            index = walls.listed[place]
            wall = walls.items[index]
            if abs(turn(wall.along, point - wall.start)) > reach:
                continue
            is_new = span(nearest_on(wall.start, wall.end, point) - point) <= reach
            for earlier in range(len(walls.found)):
                is_new = is_new and walls.found[earlier] != index
            if is_new:
                walls.found.append(index)


@inner
def is_inside(walls: Walls, point: Vec3) -> bool:
    """On a wall counts. Otherwise the walls due east are counted, each in the cell where it is crossed."""
    find_walls(walls, point, walls.tolerance)
    if len(walls.found) > 0:
        return True
    first, inside = row_of(walls, point.y) * walls.columns, False
    for column in range(column_of(walls, point.x), walls.columns):
        for place in range(walls.firsts[first + column], walls.firsts[first + column + 1]):
            wall = walls.items[walls.listed[place]]
            if (wall.start.y > point.y) != (wall.end.y > point.y):
                x = wall.start.x + (point.y - wall.start.y) * wall.along.x / wall.along.y
                if x > point.x and column_of(walls, x) == column:
                    inside = not inside
    return inside
