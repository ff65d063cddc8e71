"""What feet stand on: the terrain, and the tops of things low enough to step on."""

import numpy as np
import shapely

from worksite.errors import InputError
from worksite.geometry.vectors import Array, Mat3, Vec3, clamp
from worksite.ground.terrain import Bounds, Terrain
from worksite.kernel import Row, Table, entry, inner
from worksite.navigation.areas import Area
from worksite.navigation.plane import turn

MAX_STEEP = 200_000  # triangles


class Floor(Row):
    """A `Terrain`, as kernels see it."""

    origin: Vec3  # m
    cell: float  # m
    columns: int
    rows: int
    heights: Table[float]  # m, row by row
    treads: Table[Mat3]  # triangles, each anticlockwise from above


def floor_of(terrain: Terrain, treads: Array | None = None) -> Floor:
    rows, columns = terrain.heights.shape
    floor = Floor(origin=Vec3(*terrain.origin, 0.0), cell=terrain.cell, columns=columns, rows=rows)
    floor.heights.fill(terrain.heights.ravel())
    if treads is not None:
        floor.treads.fill(treads)
    return floor


@inner
def _terrain_height(floor: Floor, point: Vec3) -> float:
    u = clamp((point.x - floor.origin.x) / floor.cell, 0.0, floor.columns - 1.0)
    v = clamp((point.y - floor.origin.y) / floor.cell, 0.0, floor.rows - 1.0)
    column, row = min(int(u), floor.columns - 2), min(int(v), floor.rows - 2)
    u, v, first = u - column, v - row, row * floor.columns + column
    near, far = floor.heights[first], floor.heights[first + floor.columns + 1]
    corner = floor.heights[first + (1 if u >= v else floor.columns)]
    return near + max(u, v) * (corner - near) + min(u, v) * (far - corner)


@entry
def height_at(floor: Floor, point: Vec3) -> float:
    height = _terrain_height(floor, point)
    for index in range(len(floor.treads)):
        a, b, c = floor.treads[index]
        of_a = turn(c - b, point - b)
        if of_a < 0.0:
            continue
        of_b, of_c = turn(a - c, point - c), turn(b - a, point - a)
        if min(of_b, of_c) >= 0.0:
            height = max(height, (a.z * of_a + b.z * of_b + c.z * of_c) / (of_a + of_b + of_c))
    return height


def too_steep(terrain: Terrain, bounds: Bounds, slope: float) -> Area:
    """The ground within some bounds that is steeper than this angle."""
    corners, (rows, columns) = (np.reshape(bounds, (2, 2)) - terrain.origin) / terrain.cell, terrain.heights.shape
    # One cell beyond the grid's edge stands for all that lie past it.
    first = np.clip(np.floor(corners[0]), -1, (columns - 1, rows - 1)).astype(int)
    last = np.clip(np.ceil(corners[1]), 0, (columns, rows)).astype(int)
    xs, ys = (np.arange(first[axis], last[axis] + 1) for axis in range(2))
    h = terrain.heights[np.ix_(ys.clip(0, rows - 1), xs.clip(0, columns - 1))]
    near, far, triangles = h[:-1, :-1], h[1:, 1:], []
    for corner, shape in ((h[:-1, 1:], [(0, 0), (1, 0), (1, 1)]), (h[1:, :-1], [(0, 0), (1, 1), (0, 1)])):
        cells = np.argwhere(np.hypot(corner - near, far - corner) > terrain.cell * np.tan(slope))[:, ::-1]
        points = cells[:, None] + first + shape
        points = np.where(points < 0, corners[0], np.where(points >= (columns, rows), corners[1], points))
        triangles.append(points * terrain.cell + terrain.origin)
    if (count := sum(map(len, triangles))) > MAX_STEEP:
        raise InputError(f"{count:,} patches of the terrain are too steep to walk, and the limit is {MAX_STEEP:,}")
    return shapely.union_all(shapely.polygons(np.concatenate(triangles))).simplify(0)
