"""The way out from one element to a point, and its length, in the geom's own frame. Inside a solid it is negative."""

import math

from worksite.collision.tables import BOX, CAPSULE, FIELD, MESH, PLANE
from worksite.geometry.closest import nearest_on_segment
from worksite.geometry.vectors import (
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    ZERO,
    Mat3,
    Vec3,
    absolute,
    clamp,
    cross,
    dot,
    highest,
    norm,
    unit,
)
from worksite.haptics.tables import Geom
from worksite.kernel import inner


@inner
def _from_box(half: Vec3, point: Vec3) -> tuple[Vec3, float]:
    out = absolute(point) - half
    way, gap = highest(out, ZERO), max(out.x, out.y, out.z)
    if gap > 0.0:
        way, gap = way * (1.0 / norm(way)), norm(way)
    else:
        way = X_AXIS if gap == out.x else Y_AXIS if gap == out.y else Z_AXIS
    return Vec3(math.copysign(way.x, point.x), math.copysign(way.y, point.y), math.copysign(way.z, point.z)), gap


@inner
def _from_cone(geom: Geom, point: Vec3) -> tuple[Vec3, float]:
    """A cylinder too. It is worked out in the half plane through the axis."""
    flat, half = Vec3(math.hypot(point.x, point.y), 0.0, point.z), geom.half.z
    foot, slant = Vec3(geom.radius, 0.0, -half), Vec3(geom.top_radius - geom.radius, 0.0, 2.0 * half)
    way = unit(Vec3(slant.z, 0.0, -slant.x), X_AXIS)
    gap, above = dot(flat - foot, way), abs(point.z) - half
    if above > max(gap, 0.0) or gap > 0.0:
        offset = flat - foot - slant * nearest_on_segment(foot, slant, flat)
        way, gap = unit(offset, way), norm(offset)
    if above > gap or (above > 0.0 and flat.x < (geom.top_radius if point.z > 0.0 else geom.radius)):
        way, gap = Z_AXIS * math.copysign(1.0, point.z), above
    return unit(Vec3(point.x, point.y, 0.0), X_AXIS) * way.x + Z_AXIS * way.z, gap


@inner
def weights_on(corners: Mat3, normal: Vec3, point: Vec3) -> Vec3:
    """Twice the signed areas that a point makes with the sides opposite the three corners."""
    a, b, c = corners.x - point, corners.y - point, corners.z - point
    return Vec3(dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal))


@inner
def _from_side(start: Vec3, end: Vec3, point: Vec3, best: Vec3) -> Vec3:
    offset = point - start - (end - start) * nearest_on_segment(start, end - start, point)
    return offset if dot(offset, offset) < dot(best, best) else best


@inner
def _from_triangle(corners: Mat3, normal: Vec3, point: Vec3) -> tuple[Vec3, float]:
    weights = weights_on(corners, normal, point)
    if min(weights.x, weights.y, weights.z) > 0.0:
        height = dot(point - corners.x, normal)
        return normal * math.copysign(1.0, height), abs(height)
    offset = point - corners.x
    if weights.x <= 0.0:
        offset = _from_side(corners.y, corners.z, point, offset)
    if weights.y <= 0.0:
        offset = _from_side(corners.z, corners.x, point, offset)
    if weights.z <= 0.0:
        offset = _from_side(corners.x, corners.y, point, offset)
    return unit(offset, normal), norm(offset)


@inner
def grid_point(geom: Geom, column: int, row: int) -> Vec3:
    field = geom.field
    i, j = min(max(column, 0), field.columns - 1), min(max(row, 0), field.rows - 1)
    return Vec3(i * field.cell, j * field.cell, field.heights[j * field.columns + i])


@inner
def triangle_of(geom: Geom, element: int) -> tuple[Mat3, Vec3]:
    """Its corners and normal. Those of a height field are numbered two to a cell."""
    if geom.kind == MESH:
        return geom.surface.triangles[element].corners, geom.surface.triangles[element].normal
    row, column = divmod(element >> 1, geom.field.columns)
    first, far = grid_point(geom, column, row), grid_point(geom, column + 1, row + 1)
    corners = Mat3(first, grid_point(geom, column + 1, row), far)
    if element & 1:
        corners = Mat3(first, far, grid_point(geom, column, row + 1))
    return corners, unit(cross(corners.y - first, corners.z - first), Z_AXIS)


@inner
def from_element(geom: Geom, element: int, point: Vec3) -> tuple[Vec3, float]:
    if geom.kind == MESH or geom.kind == FIELD:
        corners, normal = triangle_of(geom, element)
        return _from_triangle(corners, normal, point)
    if geom.kind == PLANE:
        return Z_AXIS, point.z
    if geom.kind == BOX:
        return _from_box(geom.half, point)
    if geom.kind > CAPSULE:
        return _from_cone(geom, point)
    offset = point - Z_AXIS * clamp(point.z, -geom.half.z, geom.half.z)
    return unit(offset, X_AXIS), norm(offset) - geom.radius
