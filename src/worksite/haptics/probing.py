"""Where a point stands against a whole geom: its nearest element, and whether it is inside."""

import math

from worksite.collision.tables import FIELD, MESH
from worksite.geometry.vectors import Z_AXIS, Vec3, dot, unrotate
from worksite.haptics.casting import box_distance_squared, cells_under, crosses, reciprocal
from worksite.haptics.nearest import from_element, triangle_of, weights_on
from worksite.haptics.tables import SKIN, Geom, Stylus
from worksite.kernel import NONE, entry, inner

_ASKEW = Vec3(0.1403, -0.2919, 0.9461)  # a direction that lies in no ordinary face
_TOUCHING = 0.6 * SKIN  # m, a little more than that at which the proxy is stopped
_DIRECTIONS = 6  # that come of turning that one's axes round, until it is itself again


@inner
def _nearest_element(geom: Geom, point: Vec3, within: float) -> int:
    """Of a mesh or a height field, or NONE."""
    best, place = NONE, 0
    if geom.kind == FIELD:
        grown = Vec3(within, within, within)
        west, south, east, north = cells_under(geom, point - grown, point + grown)
        for row in range(south, north):
            for element in range(2 * (row * geom.field.columns + west), 2 * (row * geom.field.columns + east)):
                gap = from_element(geom, element, point)[1]
                best, within = (element, gap) if gap < within else (best, within)
    while geom.kind == MESH and place < len(geom.surface.tree.nodes):
        node = geom.surface.tree.nodes[place]
        if box_distance_squared(node.lower, node.upper, point) > within * within:
            place += 2 * node.count - 1
            continue
        if node.count == 1:
            gap = from_element(geom, node.first, point)[1]
            best, within = (node.first, gap) if gap < within else (best, within)
        place += 1
    return best


@entry
def from_geom(geom: Geom, point: Vec3, within: float, sided: bool) -> tuple[Vec3, float]:
    """The way out to a point of the world and its length, or infinity. If `sided`, behind a triangle is inside."""
    own, element, has_triangles = unrotate(geom.rotation, point - geom.position), 0, geom.kind in (MESH, FIELD)
    if has_triangles:
        element = _nearest_element(geom, own, within)
        if element == NONE:
            return Z_AXIS, math.inf
    way, gap = from_element(geom, element, own)
    if has_triangles and sided and dot(way, triangle_of(geom, element)[1]) < 0.0:
        way, gap = -way, -gap
    return geom.rotation @ way, gap


@inner
def nearest_geom(stylus: Stylus, point: Vec3, within: float, sided: bool) -> tuple[int, Vec3, float]:
    """Among those that are near, or NONE, with the way out and its length."""
    best, way, least = NONE, Z_AXIS, within
    for place in range(len(stylus.near)):
        if not stylus.geoms[stylus.near[place]].ignored:
            normal, gap = from_geom(stylus.geoms[stylus.near[place]], point, within, sided)
            if gap < least:
                best, way, least = stylus.near[place], normal, gap
    return best, way, least


@inner
def _leaving(geom: Geom, element: int, point: Vec3, direction: Vec3) -> int:
    """1 if a ray goes out through a triangle, −1 if it comes in, and else 0."""
    corners, normal = triangle_of(geom, element)
    distance = dot(corners.x - point, normal) / dot(direction, normal)
    weights = weights_on(corners, normal, point + direction * distance)
    if not (distance > 0.0 and min(weights.x, weights.y, weights.z) >= 0.0):
        return 0
    return 1 if dot(direction, normal) > 0.0 else -1


@inner
def _winding(geom: Geom, point: Vec3, direction: Vec3) -> int:
    tree, place, total, per_span = geom.surface.tree, 0, 0, reciprocal(direction)
    while place < len(tree.nodes):
        node = tree.nodes[place]
        if not crosses(node.lower, node.upper, point, per_span, math.inf):
            place += 2 * node.count - 1
            continue
        total += _leaving(geom, node.first, point, direction) if node.count == 1 else 0
        place += 1
    return total


@entry
def is_within(geom: Geom, point: Vec3, radius: float) -> bool:
    """Whether a ball touches it, or is inside it. Inside a mesh, rays in six directions leave it from behind."""
    if from_geom(geom, point, radius + SKIN, False)[1] < radius + _TOUCHING:
        return True
    own = unrotate(geom.rotation, point - geom.position)
    if geom.kind == FIELD:
        west, south, east, north = cells_under(geom, own, own)
        first = 2 * (south * geom.field.columns + west)
        if west >= east or south >= north:
            return False
        return _leaving(geom, first, own, Z_AXIS) + _leaving(geom, first + 1, own, Z_AXIS) > 0
    direction = _ASKEW
    for _ in range(_DIRECTIONS):
        if geom.kind != MESH or not geom.surface.encloses or _winding(geom, own, direction) <= 0:
            return False
        direction = Vec3(-direction.y, -direction.z, -direction.x)
    return True
