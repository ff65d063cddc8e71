"""A world as rays see it."""

from worksite.collision.form_tables import Field
from worksite.collision.tables import Space, Volume
from worksite.geometry.box_tree import BoxTree
from worksite.geometry.vectors import Mat3, Vec3
from worksite.kernel import Row, Table

FIXED_BODIES, RESTING_BODIES, MOVING_BODIES = LAYERS = range(3)
BLOCK = 8  # cells along the side of a block of ground


class Rod(Row):
    """A cylinder or a cone. Most of a forest is made of them, so they are kept small."""

    start: Vec3  # m, the middle of one end
    axis: Vec3  # of length 1, towards the other
    length: float  # m
    radius: float  # m, at the start
    taper: float  # m of radius that it gains in a metre
    has_start: bool  # That end is closed. One that joins another rod is open.
    has_end: bool
    body: int
    label: int  # or 0 for that of its body


class Look(Row):
    """Where a body's own look lies in the scene's tables, if it has one. Otherwise its volumes are seen."""

    serial: int  # changes with the look; 0 for none
    first_rod: int
    rods: int
    first_volume: int
    volumes: int


class Layer(Row):
    """The shapes of bodies that change about as often, in the world's frame."""

    number: int
    signature: Table[float]  # all that they were made from
    signed: int  # how much of that has been compared
    is_stale: bool
    rods: Table[Rod]
    volumes: Table[Volume]
    endless: Table[Volume]  # planes and height fields
    tree: BoxTree  # A leaf's `first` is a rod's number, or the complement of a volume's.


class Ground(Row):
    field: Field
    corner: Vec3  # m
    body: int
    columns: int  # of blocks
    rows: int
    tops: Table[float]  # m: the greatest height in each block, row by row


class PendingNode(Row):
    node: int
    distance: float  # m, at which the ray enters its box


class Beam(Row):
    """A ray, and the nearest shape that it has met so far."""

    direction: Vec3  # in the world
    distance: float  # m, or the ray's limit
    layer: int  # or NONE
    shape: int
    ray: int


class Fan(Row):
    """Rays from one point, sorted into a grid by their bearing (x) and their rise (y)."""

    origin: Vec3
    ahead: Vec3  # level, and of length 1: where the bearing is 0
    least: Vec3
    most: Vec3
    scale: Vec3  # cells for each unit
    columns: int
    rows: int
    firsts: Table[int]  # the first beam of each cell, column by column; and then the end
    places: Table[Vec3]  # by ray


class RayScene(Row):
    space: Space  # only read
    looks: Table[Look]  # by body
    look_rods: Table[Rod]  # in their bodies' frames
    look_volumes: Table[Volume]
    layers: Table[Layer]
    grounds: Table[Ground]
    pending: Table[PendingNode]  # working space, as are the rest
    beams: Table[Beam]
    fan: Fan


class Rays(Row):
    origins: Table[Vec3]  # m; one for each ray, or one for all
    directions: Table[Vec3]  # of length 1
    rotation: Mat3  # from the directions' frame to the world's
    limit: float  # m

    distances: Table[float]  # m, infinite for a miss
    normals: Table[Vec3]
    bodies: Table[int]  # or NONE
    labels: Table[int]  # those of rods; else 0
