"""The first thing that a ray meets."""

import math

from worksite.collision.bounds import placed
from worksite.collision.ground import grid_point, upward
from worksite.collision.mesh_rays import enter_mesh
from worksite.collision.rays import MISS, enter_convex
from worksite.collision.tables import DEFERRED, FIELD, HULL, MESH, PLANE, Space, Volume
from worksite.geometry.closest import nearest_between_segments
from worksite.geometry.vectors import Z_AXIS, Vec3, dot, norm
from worksite.kernel import entry, inner
from worksite.model.tables import NONE

_HEADROOM = 0.001  # m
_NUDGE = 1e-9  # cells, to be sure of having crossed a grid line


@inner
def _enter_plane(on_plane: Vec3, normal: Vec3, origin: Vec3, direction: Vec3) -> float:
    descent = -dot(direction, normal)
    return dot(origin - on_plane, normal) / descent if descent > 0.0 else MISS


@inner
def _to_next_line(at: float, rate: float) -> float:
    """The distance along the ray to where a grid coordinate next passes a whole number."""
    if rate == 0.0:
        return MISS
    return (math.floor(at + _NUDGE) + 1.0 - at) / rate if rate > 0.0 else (math.ceil(at - _NUDGE) - 1.0 - at) / rate


@inner
def _enter_field(ground: Volume, origin: Vec3, direction: Vec3, limit: float) -> tuple[float, Vec3]:
    """Walk from patch to patch under the ray."""
    per_metre = 1.0 / ground.field.cell
    rate, distance = direction * per_metre, 0.0
    top = ground.centre + Z_AXIS * (ground.field.top + _HEADROOM)
    if origin.z > top.z:
        distance = _enter_plane(top, Z_AXIS, origin, direction)
    while distance < limit:
        at = (origin + direction * distance - ground.centre) * per_metre
        stride = min(
            _to_next_line(at.x, rate.x), _to_next_line(at.y, rate.y), _to_next_line(at.x - at.y, rate.x - rate.y), limit
        )
        middle = at + rate * (0.5 * stride)
        i, j = math.floor(middle.x), math.floor(middle.y)
        south = 1 if middle.x - i > middle.y - j else 0
        corner = grid_point(ground, i, j)
        third = grid_point(ground, i + south, j + 1 - south)
        normal = upward(grid_point(ground, i + 1, j + 1) - corner, third - corner)
        hit = _enter_plane(corner, normal, origin, direction)
        if distance - _NUDGE <= hit <= distance + stride + _NUDGE:
            return hit, normal
        distance += stride
    return MISS, Z_AXIS


@inner
def _enter(volume: Volume, origin: Vec3, direction: Vec3, limit: float) -> tuple[float, Vec3]:
    if volume.kind <= HULL:
        return enter_convex(volume, origin, direction)
    if volume.kind == PLANE:
        return _enter_plane(volume.centre, volume.axes.z, origin, direction), volume.axes.z
    if volume.kind == FIELD:
        return _enter_field(volume, origin, direction, limit)
    if volume.kind == MESH:
        return enter_mesh(volume, origin, direction, limit)
    return MISS, Z_AXIS


@entry
def cast_ray(space: Space, origin: Vec3, direction: Vec3, limit: float) -> tuple[int, float, Vec3]:
    """The body that is hit within `limit` (or NONE), the distance, and the surface's normal.

    It passes through DEFERRED volumes, and leaves their bodies in `requests`.
    """
    space.stamp += 1
    space.requests.resize(0)
    for place in range(len(space.listed)):
        space.colliders[space.listed[place]].stamp = space.stamp
    body, facing = NONE, Z_AXIS
    for candidate in range(len(space.colliders)):
        collider = space.colliders[candidate]
        index = collider.first
        while index < collider.first + collider.count:
            volume = placed(space, index)
            on_ray, on_axis = nearest_between_segments(origin, direction * limit, volume.start, volume.span)
            if norm(on_ray - on_axis) > volume.bound_radius:
                index += volume.size
                continue
            if volume.kind == DEFERRED:
                space.requests.append(candidate)
            distance, normal = _enter(volume, origin, direction, limit)
            if 0.0 <= distance < limit and volume.mask != 0:
                body, limit, facing = candidate, distance, normal
            index += 1
    return body, limit, facing
