"""Tells a body that will hit another from one that will only pass it.

A contact across a gap acts as an endless plane. Left alone, it would stop a body that was going to
miss, and trip one that slides from one tile of a floor to the next.
"""

import math

from worksite.collision.bounds import CONTACT_MARGIN
from worksite.collision.penetration import better_axis, own_axis
from worksite.collision.rays import MISS, enter_convex
from worksite.collision.tables import BOX, CYLINDER, Space, Volume
from worksite.geometry.closest import nearest_between_segments
from worksite.geometry.vectors import ZERO, Vec3, across, clamp, cross, dot, norm, unit
from worksite.kernel import inner
from worksite.model.tables import velocity_at

_HEAD_ON = 0.02  # cosine: a contact more nearly square to the motion than this is sliding, not approaching
_FIRST_TURN = 0.4  # rad
_HALVINGS = 8
_FALLS_SHORT, _PASSES, _HITS = range(3)


@inner
def _outline_overlap(a: Volume, b: Volume, along: Vec3, normal: Vec3) -> float:
    """How far their outlines overlap, seen along a direction. The search stops once that is less than the margin."""
    best, least = better_axis(a, b, across(normal, along), ZERO, math.inf)
    for index in range(3):
        best, least = better_axis(a, b, cross(along, own_axis(a, index)), best, least)
        best, least = better_axis(a, b, cross(along, own_axis(b, index)), best, least)
    turn = _FIRST_TURN
    for _ in range(_HALVINGS):
        if least < CONTACT_MARGIN:
            break
        aside = cross(along, best) * turn
        turned, least = better_axis(a, b, best + aside, best, least)
        best, least = better_axis(a, b, best - aside, turned, least)
        turn *= 0.5
    return least


@inner
def _inner_capsule(volume: Volume, along: Vec3) -> tuple[Vec3, Vec3, float]:
    """The start, span and radius of a capsule inside a simple solid, seen along a direction."""
    radius, half_axis = volume.radius, volume.axes.z * volume.half.z
    if volume.kind == CYLINDER:
        radius = min(radius, volume.half.z)
        half_axis = volume.axes.z * (volume.half.z - radius)
    elif volume.kind == BOX:
        radius = min(volume.half.x, volume.half.y, volume.half.z)
        half_axis = volume.axes.z * (volume.half.z - radius)
    return across(volume.centre - half_axis, along), across(half_axis, along) * 2.0, radius


@inner
def _cores_meet(a: Volume, b: Volume, along: Vec3) -> bool:
    """A quick proof, for most bodies on their way to each other, that their outlines overlap."""
    if b.kind > BOX:
        return False
    (start_a, span_a, radius_a), (start_b, span_b, radius_b) = _inner_capsule(a, along), _inner_capsule(b, along)
    on_a, on_b = nearest_between_segments(start_a, span_a, start_b, span_b)
    return norm(on_a - on_b) < radius_a + radius_b - CONTACT_MARGIN


@inner
def _is_headed_for(a: Volume, b: Volume, on_a: Vec3, along: Vec3) -> bool:
    """Another: that a point well inside a sphere or capsule, next to `on_a`, is on its way into the other."""
    if a.kind >= CYLINDER or b.kind > BOX or a.radius < 2.0 * CONTACT_MARGIN:
        return False
    core = a.centre + a.axes.z * clamp(dot(on_a - a.centre, a.axes.z), -a.half.z, a.half.z)
    return enter_convex(b, core + unit(on_a - core, ZERO) * (a.radius - 2.0 * CONTACT_MARGIN), along)[0] != MISS


@inner
def _meeting(space: Space, a: Volume, b: Volume, first: int, travel: Vec3) -> int:
    normal, on_a, length = ZERO, ZERO, norm(travel)
    for index in range(first, len(space.points)):
        point = space.points[index]
        if point.depth > 0.0:
            return _HITS
        if -dot(travel, point.normal) > max(-point.depth, _HEAD_ON * length):
            normal, on_a = point.normal, point.position - point.normal * (0.5 * point.depth)
    if dot(normal, normal) == 0.0:
        return _FALLS_SHORT
    along = travel * (1.0 / length)
    if _cores_meet(a, b, along) or _is_headed_for(a, b, on_a, along):
        return _HITS
    return _PASSES if _outline_overlap(a, b, along, normal) < CONTACT_MARGIN else _HITS


@inner
def only_grazes(space: Space, a: Volume, b: Volume, first: int) -> bool:
    """Whether the points from `first` on would stop two convex volumes that are apart, and are going to pass.

    If the step jolts either, they must hit neither at their old velocities nor at their new ones.
    """
    if len(space.points) == first:
        return False
    velocity = velocity_at(space.bodies[a.body], a.centre) - velocity_at(space.bodies[b.body], b.centre)
    jolt, meeting = space.colliders[a.body].jolt - space.colliders[b.body].jolt, _FALLS_SHORT
    for share in range(2 if dot(jolt, jolt) > 0.0 else 1):
        meeting = max(meeting, _meeting(space, a, b, first, (velocity + jolt * share) * space.dt))
    return meeting == _PASSES
