"""The first element that the proxy meets on a straight way.

Distance from a convex element is convex along a line. So Newton's method comes up to the first
contact from outside, and can never step over it.
"""

import math

from worksite.collision.tables import FIELD, MESH
from worksite.geometry.vectors import ZERO, Vec3, dot, highest, lowest, norm, scaled, unrotate
from worksite.haptics.nearest import from_element, triangle_of
from worksite.haptics.tables import SKIN, Geom, Stylus
from worksite.kernel import NONE, entry, inner

_STEPS = 60  # of Newton's method, at most
_CLOSE = 0.01 * SKIN  # m
_BRUSHING = 0.35 * SKIN  # m over a triangle's plane
_STILL = 1e-300  # m


@inner
def _face_if_clear(geom: Geom, element: int, point: Vec3, radius: float, way: Vec3, gap: float) -> tuple[Vec3, float]:
    """An edge that only brushes the skin from below lifts the proxy over its triangle, and does not stop it."""
    if geom.kind != MESH and geom.kind != FIELD:
        return way, gap
    corners, normal = triangle_of(geom, element)
    height = dot(point - corners.x, normal)
    return (normal * math.copysign(1.0, height), abs(height)) if abs(height) > radius + _BRUSHING else (way, gap)


@inner
def _try_element(stylus: Stylus, index: int, element: int, start: Vec3, span: Vec3) -> None:
    geom, fraction = stylus.geoms[index], 0.0
    for step in range(_STEPS):
        point = start + span * fraction
        normal, gap = from_element(geom, element, point)
        room, approach = gap - stylus.radius - 0.5 * SKIN, -dot(normal, span)
        if not approach > 0.0 or room >= approach * (stylus.hit_fraction - fraction):
            return
        if room < _CLOSE or step == _STEPS - 1:
            stylus.hit_geom, stylus.hit_element = index, element
            stylus.hit_normal, gap = _face_if_clear(geom, element, point, stylus.radius, normal, gap)
            stylus.hit_level = dot(stylus.hit_normal, point) - gap + stylus.radius
            stylus.hit_fraction = max(fraction + room / approach, 0.0)
            stylus.free_fraction = max(fraction + (room - 0.5 * SKIN) / approach, 0.0)
            return
        fraction += room / approach


@inner
def box_distance_squared(lower: Vec3, upper: Vec3, point: Vec3) -> float:
    out = highest(highest(lower - point, point - upper), ZERO)
    return dot(out, out)


@inner
def reciprocal(span: Vec3) -> Vec3:
    return Vec3(1.0 / (span.x + _STILL), 1.0 / (span.y + _STILL), 1.0 / (span.z + _STILL))


@inner
def crosses(lower: Vec3, upper: Vec3, start: Vec3, per_span: Vec3, limit: float) -> bool:
    one, other = scaled(lower - start, per_span), scaled(upper - start, per_span)
    enter, leave = lowest(one, other), highest(one, other)
    return max(enter.x, enter.y, enter.z, 0.0) <= min(leave.x, leave.y, leave.z, limit)


@inner
def _try_mesh(stylus: Stylus, index: int, start: Vec3, span: Vec3) -> None:
    tree, place, thick = stylus.geoms[index].surface.tree, 0, stylus.radius + SKIN
    grown, per_span, length = Vec3(thick, thick, thick), reciprocal(span), norm(span)
    while place < len(tree.nodes):
        node, half = tree.nodes[place], 0.5 * stylus.hit_fraction
        is_near = box_distance_squared(node.lower, node.upper, start + span * half) <= (thick + half * length) ** 2
        if not (is_near and crosses(node.lower - grown, node.upper + grown, start, per_span, 2.0 * half)):
            place += 2 * node.count - 1
            continue
        if node.count == 1:
            _try_element(stylus, index, node.first, start, span)
        place += 1


@inner
def cells_under(geom: Geom, lower: Vec3, upper: Vec3) -> tuple[int, int, int, int]:
    """The first column and row of a height field under a box, and those after the last."""
    field, per_metre = geom.field, 1.0 / geom.field.cell
    west, south = max(math.floor(lower.x * per_metre), 0), max(math.floor(lower.y * per_metre), 0)
    east = min(math.floor(upper.x * per_metre) + 1, field.columns - 1)
    return west, south, east, min(math.floor(upper.y * per_metre) + 1, field.rows - 1)


@inner
def _try_field(stylus: Stylus, index: int, start: Vec3, span: Vec3) -> None:
    geom, grown = stylus.geoms[index], Vec3(1.0, 1.0, 1.0) * (stylus.radius + SKIN)
    end = start + span * stylus.hit_fraction
    west, south, east, north = cells_under(geom, lowest(start, end) - grown, highest(start, end) + grown)
    for row in range(south, north):
        for element in range(2 * (row * geom.field.columns + west), 2 * (row * geom.field.columns + east)):
            _try_element(stylus, index, element, start, span)


@entry
def cast(stylus: Stylus, start: Vec3, end: Vec3, moving: bool) -> bool:
    """Whether anything is in the way. If `moving`, the geoms go from their last poses to their new ones meanwhile."""
    stylus.hit_fraction, hint, hinted = 1.0, stylus.hit_element, stylus.hit_geom
    stylus.hit_geom = NONE
    for place in range(len(stylus.near)):
        index = stylus.near[place]
        geom = stylus.geoms[index]
        if geom.ignored:
            continue
        origin = unrotate(geom.rotation, start - geom.position)
        if moving:
            origin = unrotate(geom.last_rotation, start - geom.last_position)
        span = unrotate(geom.rotation, end - geom.position) - origin
        if index == hinted or (geom.kind != MESH and geom.kind != FIELD):  # An early hit shortens the search.
            _try_element(stylus, index, hint, origin, span)
        if geom.kind == MESH:
            _try_mesh(stylus, index, origin, span)
        elif geom.kind == FIELD:
            _try_field(stylus, index, origin, span)
    if stylus.hit_geom == NONE:
        stylus.hit_geom, stylus.hit_element = hinted, hint
        return False
    return True
