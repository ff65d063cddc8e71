"""Contact between spheres, capsules and the sides of cylinders, from the closest points of their axes.

The collision vector joins those points (the position method). Where that fails, because the axes
cross or one has passed the other, it points back the way the body came (the velocity method).
"""

import math

from worksite.collision.points import add_point, prominence
from worksite.collision.support import extent
from worksite.collision.tables import CYLINDER, SPHERE, Space, Volume
from worksite.geometry.closest import nearest_between_segments, nearest_on_segment
from worksite.geometry.vectors import Vec3, across, cross, dot, norm, perpendicular, unit
from worksite.kernel import NONE, inner
from worksite.model.tables import velocity_at

_NEAR_PARALLEL = 0.9  # cosine above which two rods touch along a line
_SIDE_ON = 0.002  # sine by which a normal may lean along a cylinder before its flat end matters
_SIDE_ON_IN_LINE = 0.04  # the same for near-parallel rods, whose depth is then out by 0.1% of the radius at most
_BRIEF = 0.1  # of a radius: a span or an overhang this short counts as none
_PARALLEL = 0.99  # cosine
_DEEP = 0.04  # of a radius: sunk this far near a rim, there may be a shorter way out across it
_CROSSING = 1e-9  # m between axes, below which their positions give no direction


@inner
def _collision_vector(a: Volume, b: Volume, gap: Vec3, came_from: Vec3) -> tuple[Vec3, float]:
    """The normal from `b` to `a`, and the signed distance between their axes along it."""
    distance = norm(gap)
    if distance < _CROSSING:
        square = cross(a.axes.z, b.axes.z)
        if a.kind == SPHERE or norm(square) < _SIDE_ON_IN_LINE:
            square = came_from if b.kind == SPHERE else across(came_from, b.axes.z)
        return unit(-square if dot(square, came_from) < 0.0 else square, perpendicular(b.axes.z)), 0.0
    if distance < a.radius + b.radius and dot(gap, came_from) < 0.0:
        distance = -distance
    return gap * (1.0 / distance), distance


@inner
def _thickness(volume: Volume, normal: Vec3) -> float:
    """How far it reaches from a point of its axis."""
    if volume.kind == CYLINDER:
        lean = dot(volume.axes.z, normal)
        return volume.radius * math.sqrt(abs(1.0 - lean * lean))
    return volume.radius


@inner
def _are_in_line(a: Volume, b: Volume) -> bool:
    return a.kind != SPHERE and b.kind != SPHERE and abs(dot(a.axes.z, b.axes.z)) > _NEAR_PARALLEL


@inner
def _end_matters(volume: Volume, other: Volume, on_axis: Vec3, normal: Vec3, depth: float) -> bool:
    """Whether a cylinder is met near enough to its flat end that the way out is not sideways."""
    if volume.kind != CYLINDER:
        return False
    axis = volume.axes.z
    near_rim = volume.half.z - abs(dot(on_axis - volume.centre, axis)) < 2.0 * depth
    if near_rim and depth > _DEEP * volume.radius and abs(dot(axis, other.axes.z)) < _PARALLEL:
        return True
    lengthwise = volume.half.z + extent(other, axis) - abs(dot(other.centre - volume.centre, axis))
    lean = _SIDE_ON_IN_LINE if _are_in_line(volume, other) else _SIDE_ON
    return abs(dot(axis, normal)) > lean or lengthwise < depth + _BRIEF * volume.radius


@inner
def _axis(volume: Volume) -> tuple[Vec3, Vec3]:
    """Its start and span."""
    return volume.centre - volume.axes.z * volume.half.z, volume.axes.z * (2.0 * volume.half.z)


@inner
def _contact_at(a: Volume, b: Volume, on_a: Vec3) -> tuple[Vec3, float]:
    """The normal and depth at one point of the first axis."""
    start, span = _axis(b)
    gap = on_a - start - span * nearest_on_segment(start, span, on_a)
    normal = unit(gap, a.axes.x)
    return normal, _thickness(a, normal) + _thickness(b, normal) - norm(gap)


@inner
def _touch_at(space: Space, a: Volume, b: Volume, on_a: Vec3, margin: float) -> float:
    """Add the contact at one point of the first axis, and return its depth."""
    normal, depth = _contact_at(a, b, on_a)
    if depth > -margin:
        add_point(space, on_a - normal * a.radius, normal, depth, 1.0)
    return depth


@inner
def _touch_patch(space: Space, a: Volume, b: Volume, on_a: Vec3, one: Vec3, other: Vec3, margin: float) -> None:
    """One point's spring, in two halves as far apart as the overlap is long.

    The least rocking sends the closest point of slightly crossed rods a long way. The step must know
    of that stiffness, or it overshoots and keeps them rocking.
    """
    normal, depth = _contact_at(a, b, on_a)
    if depth <= 0.0:
        _touch_at(space, a, b, on_a, margin)
        return
    half = math.sqrt(depth * (a.radius + b.radius)) / norm(cross(a.axes.z, b.axes.z))
    aside = a.axes.z * min(half, 0.5 * norm(on_a - one), 0.5 * norm(on_a - other))
    add_point(space, on_a - aside - normal * a.radius, normal, depth, 0.5)
    add_point(space, on_a + aside - normal * a.radius, normal, depth, 0.5)


@inner
def _touch_along(space: Space, a: Volume, b: Volume, closest: Vec3, depth: float, margin: float) -> None:
    """Near-parallel rods touch at both ends of their shared span and at one point between.

    That is the closest point where it stands out, and slides to the middle where it does not,
    because between parallel rods the closest point leaps about.
    """
    (start_a, span_a), (start_b, span_b) = _axis(a), _axis(b)
    one = start_a + span_a * nearest_on_segment(start_a, span_a, start_b)
    other = start_a + span_a * nearest_on_segment(start_a, span_a, start_b + span_b)
    if norm(other - one) < _BRIEF * a.radius:
        _touch_at(space, a, b, closest, margin)
        return
    ends = max(_touch_at(space, a, b, one, margin), _touch_at(space, a, b, other, margin))
    middle = (one + other) * 0.5
    _touch_patch(space, a, b, middle + (closest - middle) * prominence(depth, ends), one, other, margin)


@inner
def touch_rods(space: Space, a: Volume, b: Volume, margin: float, old: int) -> bool:
    """Add their contact points, or return False if a flat end is involved. `old` is their last old point, or NONE."""
    (start_a, span_a), (start_b, span_b) = _axis(a), _axis(b)
    on_a, on_b = nearest_between_segments(start_a, span_a, start_b, span_b)
    gap = on_a - on_b
    if norm(gap) > a.radius + b.radius + margin:
        return True
    travel = (velocity_at(space.bodies[a.body], on_a) - velocity_at(space.bodies[b.body], on_b)) * space.dt
    normal, distance = _collision_vector(a, b, gap, gap - travel if old == NONE else space.old_points[old].normal)
    depth = _thickness(a, normal) + _thickness(b, normal) - distance
    if _end_matters(a, b, on_a, normal, depth) or _end_matters(b, a, on_b, normal, depth):
        return False
    if distance > 0.0 and _are_in_line(a, b):
        _touch_along(space, a, b, on_a, depth, margin)
    else:
        add_point(space, on_a - normal * a.radius, normal, depth, 1.0)
    return True
