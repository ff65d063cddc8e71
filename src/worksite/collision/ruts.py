"""How far a height field has been pressed down. The field itself is shared, and never changes."""

from worksite.collision.sparse_grid import SparseGrid, value_at
from worksite.geometry.vectors import ZERO, Vec3
from worksite.kernel import Row, Table, inner


class Bed(Row):
    """The ground as one wheel meets it, over the whole of its footprint."""

    body: int
    depth: float  # m
    lean: Vec3  # level: what is added to the ground's normal


class Ruts(Row):
    ground: int  # the body of the height field
    layers: int  # of the volumes that go down into them. Others, such as logs, bridge them.
    depths: SparseGrid  # m
    beds: Table[Bed]


@inner
def bed_of(ruts: Ruts, body: int, centre: Vec3, reach: float) -> tuple[float, Vec3]:
    """A depth and a lean. What is no wheel lies on the highest of the ground within its reach."""
    for index in range(len(ruts.beds)):
        if ruts.beds[index].body == body:
            return ruts.beds[index].depth, ruts.beds[index].lean
    depth = value_at(ruts.depths, centre.x, centre.y)
    for side in range(-1, 2 if depth > 0.0 else -1, 2):
        east = value_at(ruts.depths, centre.x + side * reach, centre.y)
        depth = min(depth, east, value_at(ruts.depths, centre.x, centre.y + side * reach))
    return depth, ZERO
