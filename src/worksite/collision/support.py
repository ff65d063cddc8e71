"""The furthest points and features of convex volumes in a direction."""

import math

from worksite.collision.cones import RIM_CORNERS, RIM_FEET, UPRIGHT, sideways
from worksite.collision.general import general_feature, general_feet, general_support
from worksite.collision.tables import BOX, CYLINDER, HULL, SPHERE, Volume
from worksite.geometry.vectors import ZERO, Vec3, across, cross, dot, norm, unit, unrotate
from worksite.kernel import Table, inner

BOX_CORNERS, _FACE_CORNERS = 8, 4
CAP_FACING = 0.7  # cosine beyond which a cylinder shows its end rather than its side


@inner
def sign(value: float) -> float:
    return -1.0 if value < 0.0 else 1.0


@inner
def rounding(volume: Volume) -> float:
    """A sphere or capsule is a point or a segment, its core, grown by this."""
    return volume.radius if volume.kind < CYLINDER else 0.0


@inner
def extent(volume: Volume, direction: Vec3) -> float:
    """How far it reaches from its centre along a unit direction, m."""
    if volume.kind > BOX:
        return dot(general_support(volume, direction) - volume.centre, direction)
    along, half = volume.axes @ direction, volume.half
    reach = half.x * abs(along.x) + half.y * abs(along.y) + half.z * abs(along.z)
    if volume.kind == CYLINDER:
        return reach + volume.radius * math.sqrt(along.x * along.x + along.y * along.y)
    return reach + volume.radius


@inner
def clearance(volume: Volume, on_plane: Vec3, normal: Vec3) -> float:
    """How far all of it lies in front of a plane, m."""
    return dot(volume.centre - on_plane, normal) - extent(volume, -normal)


@inner
def overlap_along(a: Volume, b: Volume, normal: Vec3) -> float:
    """How far `a` must move along a unit direction to be clear of `b`, m."""
    return extent(a, -normal) + extent(b, normal) - dot(a.centre - b.centre, normal)


@inner
def thickness(volume: Volume) -> float:
    """Roughly half its least width, m."""
    half = volume.half
    if volume.kind == BOX:
        return min(half.x, half.y, half.z)
    return min(half.x, half.y) if volume.kind == HULL else max(volume.radius, volume.top_radius)


@inner
def from_axis(volume: Volume, direction: Vec3) -> Vec3:
    """The way from a round volume's axis to its furthest side along a unit direction."""
    return (sideways(volume, direction) if volume.kind == CYLINDER else direction) * volume.radius


@inner
def end_support(volume: Volume, direction: Vec3, end: float) -> Vec3:
    """The furthest point, along a unit direction, of a round volume's upper end (+1), middle (0) or lower end (−1)."""
    return volume.centre + volume.axes.z * (end * volume.half.z) + from_axis(volume, direction)


@inner
def support(volume: Volume, direction: Vec3) -> Vec3:
    """Its furthest point along a unit direction."""
    if volume.kind > BOX:
        return general_support(volume, direction)
    if volume.kind == BOX:
        along, half = volume.axes @ direction, volume.half
        corner = Vec3(half.x * sign(along.x), half.y * sign(along.y), half.z * sign(along.z))
        return volume.centre + unrotate(volume.axes, corner)
    return end_support(volume, direction, sign(dot(volume.axes.z, direction)))


@inner
def box_corner(volume: Volume, index: int) -> Vec3:
    """Bits 0, 1 and 2 of `index` choose the side along x, y and z."""
    half = volume.half
    corner = Vec3(half.x * (2 * (index & 1) - 1), half.y * ((index & 2) - 1), half.z * (0.5 * (index & 4) - 1))
    return volume.centre + unrotate(volume.axes, corner)


@inner
def list_feet(volume: Volume, down: Vec3, on_plane: Vec3, margin: float, feet: Table[Vec3]) -> None:
    """The points on which it could stand on a plane that lies towards `down`. Far ones may be left out."""
    feet.resize(0)
    axis = volume.axes.z
    facing = dot(axis, down)
    if volume.kind > BOX:
        general_feet(volume, down, on_plane, margin, feet)
    elif volume.kind == BOX:
        for index in range(BOX_CORNERS):
            feet.append(box_corner(volume, index))
    elif volume.kind == CYLINDER and abs(facing) > CAP_FACING:
        middle, tilt = volume.centre + axis * (sign(facing) * volume.half.z), across(down, axis)
        first = (unit(tilt, ZERO) if norm(tilt) > UPRIGHT else volume.axes.x) * volume.radius
        for _ in range(RIM_FEET):
            feet.append(middle + first)
            first = cross(axis, first)
    else:
        outward = from_axis(volume, down)
        for end in range(-1, 0 if volume.kind == SPHERE else 2):
            feet.append(volume.centre + axis * (end * volume.half.z) + outward)


@inner
def _box_face(volume: Volume, direction: Vec3, corners: Table[Vec3]) -> Vec3:
    along, axes, half = volume.axes @ direction, volume.axes, volume.half
    out, u, v = axes.z * (half.z * sign(along.z)), axes.x * half.x, axes.y * half.y
    if abs(along.x) > abs(along.y) and abs(along.x) > abs(along.z):
        out, u, v = axes.x * (half.x * sign(along.x)), axes.y * half.y, axes.z * half.z
    elif abs(along.y) > abs(along.z):
        out, u, v = axes.y * (half.y * sign(along.y)), axes.z * half.z, axes.x * half.x
    for _ in range(_FACE_CORNERS):
        corners.append(volume.centre + out + u + v)
        u, v = (-u, v) if len(corners) & 1 else (u, -v)
    return unit(out, direction)


@inner
def list_feature(volume: Volume, direction: Vec3, corners: Table[Vec3]) -> Vec3:
    """The face, line or point that it shows in a direction. Returns a face's outward normal, or else zero."""
    corners.resize(0)
    facing = dot(volume.axes.z, direction)
    if volume.kind > BOX:
        return general_feature(volume, direction, corners)
    if volume.kind == BOX:
        return _box_face(volume, direction, corners)
    if volume.kind == CYLINDER and abs(facing) > CAP_FACING:
        out = volume.axes.z * sign(facing)
        for index in range(RIM_CORNERS):
            angle = index * (math.tau / RIM_CORNERS)
            outward = volume.axes.x * math.cos(angle) + volume.axes.y * math.sin(angle)
            corners.append(volume.centre + out * volume.half.z + outward * volume.radius)
        return out
    corners.append(end_support(volume, direction, 1.0))
    if volume.kind != SPHERE:
        corners.append(end_support(volume, direction, -1.0))
    return ZERO
