"""The furthest points, features and feet of a cone, whose `radius` is at −z and `top_radius` at +z."""

import math

from worksite.collision.tables import Volume
from worksite.geometry.vectors import TINY, ZERO, Vec3, across, cross, dot, norm, unit
from worksite.kernel import Table, inner

UPRIGHT = 1e-6  # sine below which a flat end lies level, and its feet keep their places on the rim
RIM_CORNERS = 8
_SIDE_FEET, RIM_FEET = 3, 4  # at its ends and middle; a quarter of a turn apart


@inner
def sideways(volume: Volume, direction: Vec3) -> Vec3:
    """The unit vector across its axis that is nearest to a direction, or zero. Rounding cannot tilt it."""
    axes = volume.axes
    return unit(axes.x * dot(axes.x, direction) + axes.y * dot(axes.y, direction), ZERO)


@inner
def _end_radius(cone: Volume, end: float) -> float:
    return 0.5 * (cone.radius + cone.top_radius + end * (cone.top_radius - cone.radius))


@inner
def _rim_point(cone: Volume, outward: Vec3, end: float) -> Vec3:
    """On its upper end (+1), middle (0) or lower end (−1)."""
    return cone.centre + cone.axes.z * (end * cone.half.z) + outward * _end_radius(cone, end)


@inner
def _side_normal(cone: Volume, outward: Vec3) -> Vec3:
    return unit(outward * (2.0 * cone.half.z) + cone.axes.z * (cone.radius - cone.top_radius), outward)


@inner
def cone_support(cone: Volume, direction: Vec3) -> Vec3:
    outward = sideways(cone, direction)
    low, high = _rim_point(cone, outward, -1.0), _rim_point(cone, outward, 1.0)
    return high if dot(high - low, direction) > 0.0 else low


@inner
def _facing(cone: Volume, direction: Vec3) -> tuple[Vec3, float]:
    """The way to its furthest side, and the flat end that it shows (±1), or 0 if it shows that side."""
    tilt, along = across(direction, cone.axes.z), dot(direction, cone.axes.z)
    outward, end = unit(tilt, ZERO) if norm(tilt) > UPRIGHT else cone.axes.x, math.copysign(1.0, along)
    shows_end = _end_radius(cone, end) > 0.0 and abs(along) > dot(_side_normal(cone, outward), direction)
    return outward, end if shows_end else 0.0


@inner
def cone_feature(cone: Volume, direction: Vec3, corners: Table[Vec3]) -> Vec3:
    outward, end = _facing(cone, direction)
    for index in range(2 if end == 0.0 else RIM_CORNERS):
        angle = index * (math.tau / RIM_CORNERS)
        around = cone.axes.x * math.cos(angle) + cone.axes.y * math.sin(angle)
        corners.append(_rim_point(cone, outward, 1.0 - 2.0 * index) if end == 0.0 else _rim_point(cone, around, end))
    return cone.axes.z * end


@inner
def cone_feet(cone: Volume, down: Vec3, feet: Table[Vec3]) -> None:
    outward, end = _facing(cone, down)
    for index in range(_SIDE_FEET if end == 0.0 else RIM_FEET):
        feet.append(_rim_point(cone, outward, index - 1.0 if end == 0.0 else end))
        outward = outward if end == 0.0 else cross(cone.axes.z, outward)


@inner
def enter_cone(cone: Volume, origin: Vec3, direction: Vec3) -> tuple[float, Vec3]:
    """The distance at which a ray's line enters, or infinity, and the outward normal there."""
    offset, axis, slope = origin - cone.centre, cone.axes.z, 0.5 * (cone.top_radius - cone.radius) / cone.half.z
    height, climb, enter, normal = dot(offset, axis), dot(direction, axis), math.inf, ZERO
    if abs(climb) > TINY:
        end = -math.copysign(1.0, climb)
        distance = (end * cone.half.z - height) / climb
        if norm(across(offset + direction * distance, axis)) <= _end_radius(cone, end):
            return distance, axis * end
    aside, drift, radius = across(offset, axis), across(direction, axis), _end_radius(cone, 0.0) + slope * height
    a, b = dot(drift, drift) - (slope * climb) ** 2, dot(aside, drift) - radius * slope * climb
    c = dot(aside, aside) - radius * radius
    if b * b >= a * c:  # Of the roots of a·t² + 2b·t + c, the one at which it falls.
        root = math.sqrt(b * b - a * c)
        distance = c / (root - b) if b < 0.0 else -(b + root) / a
        if abs(height + climb * distance) <= cone.half.z:
            enter, normal = distance, _side_normal(cone, unit(aside + drift * distance, ZERO))
    return enter, normal
