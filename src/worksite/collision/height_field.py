"""The shape of a height field: square cells, each of two flat patches that meet on its diagonal from the south-west."""

import math
from typing import NamedTuple

from worksite.collision.support import extent
from worksite.collision.tables import BOX, Volume
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, Vec3, cross, dot, unit
from worksite.kernel import inner

_FEW_CORNERS = 100.0


class Cells(NamedTuple):
    """The first and last column and row of a block of them."""

    west: int
    east: int
    south: int
    north: int


@inner
def grid_point(ground: Volume, column: int, row: int) -> Vec3:
    """A corner of the grid, which carries the heights of its edge on for ever."""
    field = ground.field
    i = 0 if column < 0 else column if column < field.columns else field.columns - 1
    j = 0 if row < 0 else row if row < field.rows else field.rows - 1
    return ground.centre + Vec3(column * field.cell, row * field.cell, field.heights[j * field.columns + i])


@inner
def upward(u: Vec3, v: Vec3) -> Vec3:
    """The upward normal of the plane that two directions span."""
    normal = unit(cross(u, v), Z_AXIS)
    return normal if normal.z > 0.0 else -normal


@inner
def cells_of(ground: Volume, lower: Vec3, upper: Vec3) -> Cells:
    """Those under a box."""
    per_metre = 1.0 / ground.field.cell
    low, high = (lower - ground.centre) * per_metre, (upper - ground.centre) * per_metre
    return Cells(math.floor(low.x), math.floor(high.x), math.floor(low.y), math.floor(high.y))


@inner
def cells_under(volume: Volume, ground: Volume) -> Cells:
    ahead = behind = Vec3(extent(volume, X_AXIS), extent(volume, Y_AXIS), 0.0)
    if volume.kind > BOX:
        behind = Vec3(extent(volume, -X_AXIS), extent(volume, -Y_AXIS), 0.0)
    return cells_of(ground, volume.centre - behind, volume.centre + ahead)


@inner
def _highest(ground: Volume, cells: Cells) -> float:
    """m, of their corners."""
    field, top = ground.field, -math.inf
    for j in range(min(max(cells.south, 0), field.rows - 1), min(max(cells.north + 1, 0), field.rows - 1) + 1):
        for i in range(min(max(cells.west, 0), field.columns - 1), min(max(cells.east + 1, 0), field.columns - 1) + 1):
            height = field.heights[j * field.columns + i]
            top = height if height > top else top
    return ground.centre.z + top


@inner
def is_above_field(ground: Volume, lower: Vec3, upper: Vec3) -> bool:
    """Whether a box is. Only a small one is worth trying, so this is False for a large one."""
    size = (upper - lower) * (1.0 / ground.field.cell)
    return (size.x + 2.0) * (size.y + 2.0) < _FEW_CORNERS and lower.z > _highest(ground, cells_of(ground, lower, upper))


@inner
def roof_over(ground: Volume, cells: Cells) -> tuple[Vec3, Vec3]:
    """A point and the normal of a plane that leans like them, and just covers them."""
    west, east, south, north = cells
    corner = grid_point(ground, west, south)
    diagonal = grid_point(ground, east + 1, north + 1) - corner
    normal = upward(diagonal, grid_point(ground, west, north + 1) - grid_point(ground, east + 1, south))
    most = 0.0
    for j in range(south, north + 2):
        for i in range(west, east + 2):
            above = dot(grid_point(ground, i, j) - corner, normal)
            most = above if above > most else most
    return corner + normal * most, normal


@inner
def unevenness(ground: Volume, cells: Cells, normal: Vec3) -> float:
    """rad: no patch of theirs is turned further from a normal. Two normals differ by less than the slopes do."""
    east_most = north_most = 0.0
    for j in range(cells.south, cells.north + 2):
        for i in range(cells.west, cells.east + 2):
            corner = grid_point(ground, i, j)
            if i <= cells.east:
                east_most = max(east_most, abs(dot(grid_point(ground, i + 1, j) - corner, normal)))
            if j <= cells.north:
                north_most = max(north_most, abs(dot(grid_point(ground, i, j + 1) - corner, normal)))
    return math.sqrt(east_most * east_most + north_most * north_most) / (normal.z * ground.field.cell)
