"""What the drawing kernels see.

Screen space has x to the right, y up and z towards the eye. Perspective is a projective map of all
three, which keeps lines straight and triangles flat, so every kernel can assume parallel rays.
"""

import math
from typing import Any

import numpy as np

from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Mat3, Vec3
from worksite.kernel import Row, Table, inner

FAR_BEHIND = -1e30

# Kinds of edge
FOLD = 0  # drawn where it is a silhouette
CREASE = 1  # always drawn
RIM = 2  # drawn where the face beside it can be seen
RIDGE = 3  # a crease of a sound solid, which hides it if both its faces are turned away
VALLEY = 4  # where two sound solids cross, which hide it if either face is turned away

# Levels of a node: inside a primitive, a whole one, or over several
FACES, PRIMITIVE, LINK = range(3)

# Kinds of line, in the order in which they give way to each other
LINE_KINDS = 4
CONTOUR, VISIBLE, GHOST, HIDDEN = range(LINE_KINDS)


class Triangle(Row):
    a: int
    b: int
    c: int


class Edge(Row):
    a: int
    b: int
    left: int  # a point of the face on each side. A rim's lies just beside `a`.
    right: int
    kind: int


class FoundEdge(Row):
    """An edge that a kernel has found, with its points in place of their indices."""

    a: Vec3
    b: Vec3
    left: Vec3
    right: Vec3
    kind: int
    part: int
    other: int  # the part that it crosses
    pierces: bool  # One enters the other, rather than touching it.


class Node(Row):
    """Nodes lie depth first, and end with a spare one. A node's triangles end where those of the next subtree begin."""

    lower: Vec3
    upper: Vec3
    size: int  # of its subtree, in nodes; 1 for a leaf
    first: int  # triangle


class Bounds(Row):
    """A node's box in the frame of its link."""

    middle: Vec3
    half: Vec3
    level: int


class Family(Row):
    """Of a node."""

    parent: int
    sibling: int


class Primitive(Row):
    link: int
    root: int  # node
    closed: bool  # It is known to be closed and wound outwards, so its back faces are never seen.
    facet_sine: float  # of the angle between its facets, if it is meant to be round
    exact: bool  # It was made here, so none of its lines is a speck.
    convex: bool  # It hides none of its own front faces.


class Frame(Row):
    rotation: Mat3
    position: Vec3


class Shot(Row):
    """A subject in one pose and view, under one tree whose top levels are robot, link and primitive."""

    local: Table[Vec3]  # each point in its link's frame
    owners: Table[int]  # each point's primitive
    points: Table[Vec3]  # on the screen
    triangles: Table[Triangle]
    edges: Table[Edge]
    nodes: Table[Node]
    bounds: Table[Bounds]
    family: Table[Family]
    primitives: Table[Primitive]
    frames: Table[Frame]  # from each link to the view
    convergence: float  # 1 / the eye's z; 0 for parallel rays
    window: Vec3  # x and y are half the picture's width and height
    margin: float  # m. A face must be this much nearer than a line to hide it.
    grain: float  # A shorter piece of a line is only rounding.


class Segment(Row):
    a: Vec3
    b: Vec3
    link: int
    kind: int
    stroke: int


class Span(Row):
    """Part of a segment, from 0 at its start to 1 at its end."""

    start: float
    end: float


class Pen(Row):
    """One thread's working space and results."""

    stack: Table[int]
    spans: Table[Span]
    marks: Table[FoundEdge]
    segments: Table[Segment]
    dashed: bool  # Hidden lines are kept too.
    last: int  # the leaf that last hid something
    edges: int  # tested
    tests: int  # of an edge against a triangle


def table_of(row: type[Edge | Family | Triangle], values: Indices) -> Table[Any]:
    """From a column for each field."""
    return Table.of(row, np.ascontiguousarray(values).view(row.DTYPE).ravel())


@inner
def add_segment(segments: Table[Segment], a: Vec3, b: Vec3, link: int, kind: int, stroke: int) -> None:
    segment = segments.add()
    segment.a, segment.b, segment.link, segment.kind, segment.stroke = a, b, link, kind, stroke


@inner
def corners_of(shot: Shot, index: int) -> tuple[Vec3, Vec3, Vec3]:
    triangle = shot.triangles[index]
    return shot.points[triangle.a], shot.points[triangle.b], shot.points[triangle.c]


@inner
def step_aside(a: Vec3, b: Vec3, distance: float) -> Vec3:
    """On the screen, to the left of the line from a to b."""
    return Vec3(a.y - b.y, b.x - a.x, 0.0) * (distance / math.hypot(b.x - a.x, b.y - a.y))


@inner
def projected(shot: Shot, point: Vec3) -> Vec3:
    return point * (1.0 / (1.0 - shot.convergence * point.z))


@inner
def margin_at(shot: Shot, point: Vec3) -> float:
    """The depth margin in screen space."""
    magnified = 1.0 + shot.convergence * point.z
    return shot.margin * magnified * magnified


@inner
def pop(stack: Table[int]) -> int:
    top = stack[len(stack) - 1]
    stack.resize(len(stack) - 1)
    return top


@inner
def push_children(shot: Shot, stack: Table[int], index: int) -> None:
    """The nearer goes on top."""
    one = index + 1
    other = one + shot.nodes[one].size
    nearer = shot.nodes[one].upper.z > shot.nodes[other].upper.z
    stack.append(other if nearer else one)
    stack.append(one if nearer else other)
