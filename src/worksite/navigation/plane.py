"""Level vectors."""

import math

from worksite.geometry.vectors import Vec3, clamp
from worksite.kernel import inner

_NO_LENGTH = 1e-300  # m², which keeps a segment that is a point from dividing by zero


@inner
def turn(a: Vec3, b: Vec3) -> float:
    """The cross product's z: positive if `b` points to the left of `a`."""
    return a.x * b.y - a.y * b.x


@inner
def along(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y


@inner
def span(v: Vec3) -> float:
    return math.sqrt(v.x * v.x + v.y * v.y)


@inner
def left_of(v: Vec3) -> Vec3:
    return Vec3(-v.y, v.x, 0.0)


@inner
def facing(heading: float) -> Vec3:
    return Vec3(math.cos(heading), math.sin(heading), 0.0)


@inner
def at_most(v: Vec3, length: float) -> Vec3:
    size = span(v)
    return v * (length / size) if size > length else v


@inner
def swing(start: float, end: float) -> float:
    """The shortest turn from one heading to another."""
    return end - start - math.tau * math.floor((end - start) / math.tau + 0.5)


@inner
def nearest_on(start: Vec3, end: Vec3, point: Vec3) -> Vec3:
    edge = end - start
    return start + edge * clamp(along(point - start, edge) / max(along(edge, edge), _NO_LENGTH), 0.0, 1.0)
