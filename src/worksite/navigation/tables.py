"""A walkable area and its tangent graph, as kernels see them. Points are `Vec3` with z = 0."""

from worksite.geometry.vectors import Vec3
from worksite.kernel import Row, Table


class Wall(Row):
    """An edge of the area, which lies on its left, and the vertex at its start."""

    start: Vec3  # m
    end: Vec3
    along: Vec3  # unit
    length: float  # m
    back: Vec3  # At the start, the area fills the angle anticlockwise from `along` to this,
    solid: Vec3  # and an obstacle that from this to `along`. They differ only where obstacles touch.
    slack: float  # rad by which rounding may have turned these


class Walls(Row):
    """With a grid that lists the walls in each cell."""

    items: Table[Wall]
    tolerance: float  # m within which things touch
    origin: Vec3  # m
    cell: float  # m
    per_metre: float
    columns: int
    rows: int
    firsts: Table[int]  # each cell's first in `listed`, and one more
    listed: Table[int]
    found: Table[int]  # by `find_walls`


class Corner(Row):
    """A vertex that juts into the area. Shortest paths bend nowhere else."""

    point: Vec3
    along: Vec3
    back: Vec3
    slack: float
    first: int  # its tangents, in `Graph.tangents`
    count: int
    reached: int  # the last search that gave it
    cost: float  # m from the start,
    parent: int  # and the corner before it
    closed: int  # the last search that finished with it


class Tangent(Row):
    to: int
    length: float  # m


class Graph(Row):
    walls: Walls
    corners: Table[Corner]
    tangents: Table[Tangent]
    pairs: Table[int]  # the two corners of each tangent
    blockers: Table[int]  # for each bearing from one corner, the wall that last hid something
    searches: int
    keys: Table[float]  # a binary heap,
    waiting: Table[int]  # and the corner that goes with each key
    route: Table[Vec3]  # the last one found, from its goal back to its start
