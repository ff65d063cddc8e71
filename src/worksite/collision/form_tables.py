"""The shapes that take more than a few numbers, as kernels see them. Volumes refer to them, and never change them."""

from worksite.geometry.box_tree import BoxTree
from worksite.geometry.vectors import Vec3
from worksite.kernel import Immutable, Row, Table

BANDS = 8  # into which each part of a unit direction is cut, to choose where a climb over a hull starts


class Field(Row, Immutable):
    heights: Table[float]  # m, row by row
    columns: int
    rows: int
    cell: float  # m
    top: float  # m, its greatest height


class Corner(Row):
    place: Vec3  # m, in the volume's frame, as are all places here
    first: int  # in `Form.neighbours` and `Form.beside`
    count: int


class Face(Row):
    normal: Vec3
    offset: float  # m from the volume's centre
    first: int  # in `Form.outlines`
    count: int


class Ridge(Row):
    """An edge of a fixed mesh that sticks out. It pushes in the directions between its two normals."""

    start: Vec3
    end: Vec3
    left: Vec3
    right: Vec3
    outward: Vec3  # midway between them


class Peak(Row):
    """A vertex of a fixed mesh at which ridges meet or turn."""

    place: Vec3
    first: int  # in `Form.slopes`
    count: int


class Facet(Row):
    """A triangle of a fixed mesh. Each ridge and peak belongs to one of those that it lies on."""

    a: Vec3
    b: Vec3
    c: Vec3
    normal: Vec3
    valleys: int  # Bit k: in front of it, the next triangle rises from side k. Bits 3 to 5: the same behind it.
    bends: int  # the same bits, for sides where it rises or falls
    creased: bool  # Some corner lies on an edge that is not flat.
    first_ridge: int
    ridges: int
    first_peak: int
    peaks: int


class Form(Row, Immutable):
    """A convex hull and, for a fixed mesh, the triangles inside it."""

    corners: Table[Corner]
    neighbours: Table[int]  # corners
    beside: Table[int]  # for each of those, a face on the edge to it
    starts: Table[int]  # a corner that is nearly the furthest, for each band of a direction's x, y and z
    faces: Table[Face]
    outlines: Table[int]  # corners, in order round each face

    is_snug: bool  # It is small and nearly fills its hull, so the links of its own machine meet that, as if it moved.
    facets: Table[Facet]
    tree: BoxTree  # of the facets
    ridges: Table[Ridge]
    peaks: Table[Peak]
    slopes: Table[Vec3]  # the directions of the edges that leave each peak
