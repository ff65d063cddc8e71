"""Where a ray enters a convex volume. Directions are unit vectors."""

import math

from worksite.collision.general import enter_general
from worksite.collision.support import sign
from worksite.collision.tables import BOX, CAPSULE, CYLINDER, Volume
from worksite.geometry.vectors import TINY, ZERO, Vec3, across, dot
from worksite.kernel import inner

MISS = math.inf


@inner
def _through_ball(offset: Vec3, direction: Vec3, radius: float) -> tuple[float, float]:
    """The distances between which |offset + t·direction| ≤ radius."""
    speed = dot(direction, direction)
    if speed < TINY:
        return (-MISS, MISS) if dot(offset, offset) <= radius * radius else (MISS, -MISS)
    middle = -dot(offset, direction) / speed
    nearest = offset + direction * middle
    room = (radius * radius - dot(nearest, nearest)) / speed
    return (middle - math.sqrt(room), middle + math.sqrt(room)) if room >= 0.0 else (MISS, -MISS)


@inner
def _through_slab(
    offset: Vec3, direction: Vec3, axis: Vec3, half: float, enter: float, leave: float, normal: Vec3
) -> tuple[float, float, Vec3]:
    """Narrow a stretch of the ray to where it is within `half` of the centre along an axis."""
    height, climb = dot(offset, axis), dot(direction, axis)
    if abs(climb) < TINY:
        return (enter, leave, normal) if abs(height) <= half else (MISS, -MISS, normal)
    near, far = (-half * sign(climb) - height) / climb, (half * sign(climb) - height) / climb
    if near > enter:
        enter, normal = near, axis * -sign(climb)
    return enter, far if far < leave else leave, normal


@inner
def enter_convex(volume: Volume, origin: Vec3, direction: Vec3) -> tuple[float, Vec3]:
    """The distance, negative if behind the origin, at which the ray's line enters, and the outward normal there."""
    if volume.kind > BOX:
        return enter_general(volume, origin, direction)
    offset, axis, radius = origin - volume.centre, volume.axes.z, volume.radius
    enter, leave, normal = -MISS, MISS, ZERO
    if volume.kind == BOX:
        enter, leave, normal = _through_slab(offset, direction, volume.axes.x, volume.half.x, enter, leave, normal)
        enter, leave, normal = _through_slab(offset, direction, volume.axes.y, volume.half.y, enter, leave, normal)
    else:
        enter, leave = _through_ball(across(offset, axis), across(direction, axis), radius)
        normal = across(offset + direction * enter, axis) * (1.0 / radius)
    enter, leave, normal = _through_slab(offset, direction, axis, volume.half.z, enter, leave, normal)
    if enter > leave:
        enter = MISS
    if volume.kind < CYLINDER:
        for end in range(-1, 2 if volume.kind == CAPSULE else 0, 2):
            from_end = offset - axis * (end * volume.half.z)
            distance, _ = _through_ball(from_end, direction, radius)
            if distance <= enter and distance != MISS:
                enter, normal = distance, (from_end + direction * distance) * (1.0 / radius)
    return enter, normal
