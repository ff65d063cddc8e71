"""Where a point stands against a whole piece: its nearest element, and whether it is inside."""

import math

from worksite.collision.tables import FIELD, MESH
from worksite.geometry.vectors import Z_AXIS, Vec3, dot, unrotate
from worksite.haptics.casting import box_distance_squared, cells_under, crosses, reciprocal
from worksite.haptics.nearest import from_element, triangle_of, weights_on
from worksite.haptics.tables import SKIN, Piece, Stylus
from worksite.kernel import entry, inner
from worksite.model.tables import NONE

_ASKEW = Vec3(0.1403, -0.2919, 0.9461)  # a direction that lies in no ordinary face
_TOUCHING = 0.6 * SKIN  # m, a little more than that at which the proxy is stopped
_DIRECTIONS = 6  # that come of turning that one's axes round, until it is itself again


@inner
def _nearest_element(piece: Piece, point: Vec3, within: float) -> int:
    """Of a mesh or a height field, or NONE."""
    best, place = NONE, 0
    if piece.kind == FIELD:
        grown = Vec3(within, within, within)
        west, south, east, north = cells_under(piece, point - grown, point + grown)
        for row in range(south, north):
            for element in range(2 * (row * piece.field.columns + west), 2 * (row * piece.field.columns + east)):
                gap = from_element(piece, element, point)[1]
                best, within = (element, gap) if gap < within else (best, within)
    while piece.kind == MESH and place < len(piece.surface.tree.nodes):
        node = piece.surface.tree.nodes[place]
        if box_distance_squared(node.lower, node.upper, point) > within * within:
            place += 2 * node.count - 1
            continue
        if node.count == 1:
            gap = from_element(piece, node.first, point)[1]
            best, within = (node.first, gap) if gap < within else (best, within)
        place += 1
    return best


@entry
def from_piece(piece: Piece, point: Vec3, within: float, sided: bool) -> tuple[Vec3, float]:
    """The way out to a point of the world and its length, or infinity. If `sided`, behind a triangle is inside."""
    own, element, has_triangles = unrotate(piece.rotation, point - piece.position), 0, piece.kind in (MESH, FIELD)
    if has_triangles:
        element = _nearest_element(piece, own, within)
        if element == NONE:
            return Z_AXIS, math.inf
    way, gap = from_element(piece, element, own)
    if has_triangles and sided and dot(way, triangle_of(piece, element)[1]) < 0.0:
        way, gap = -way, -gap
    return piece.rotation @ way, gap


@inner
def nearest_piece(stylus: Stylus, point: Vec3, within: float, sided: bool) -> tuple[int, Vec3, float]:
    """Among those that are near, or NONE, with the way out and its length."""
    best, way, least = NONE, Z_AXIS, within
    for place in range(len(stylus.near)):
        if not stylus.pieces[stylus.near[place]].ignored:
            normal, gap = from_piece(stylus.pieces[stylus.near[place]], point, within, sided)
            if gap < least:
                best, way, least = stylus.near[place], normal, gap
    return best, way, least


@inner
def _leaving(piece: Piece, element: int, point: Vec3, direction: Vec3) -> int:
    """1 if a ray goes out through a triangle, −1 if it comes in, and else 0."""
    corners, normal = triangle_of(piece, element)
    distance = dot(corners.x - point, normal) / dot(direction, normal)
    weights = weights_on(corners, normal, point + direction * distance)
    if not (distance > 0.0 and min(weights.x, weights.y, weights.z) >= 0.0):
        return 0
    return 1 if dot(direction, normal) > 0.0 else -1


@inner
def _winding(piece: Piece, point: Vec3, direction: Vec3) -> int:
    tree, place, total, per_span = piece.surface.tree, 0, 0, reciprocal(direction)
    while place < len(tree.nodes):
        node = tree.nodes[place]
        if not crosses(node.lower, node.upper, point, per_span, math.inf):
            place += 2 * node.count - 1
            continue
        total += _leaving(piece, node.first, point, direction) if node.count == 1 else 0
        place += 1
    return total


@entry
def is_within(piece: Piece, point: Vec3, radius: float) -> bool:
    """Whether a ball touches it, or is inside it. Inside a mesh, rays in six directions leave it from behind."""
    if from_piece(piece, point, radius + SKIN, False)[1] < radius + _TOUCHING:
        return True
    own = unrotate(piece.rotation, point - piece.position)
    if piece.kind == FIELD:
        west, south, east, north = cells_under(piece, own, own)
        first = 2 * (south * piece.field.columns + west)
        if west >= east or south >= north:
            return False
        return _leaving(piece, first, own, Z_AXIS) + _leaving(piece, first + 1, own, Z_AXIS) > 0
    direction = _ASKEW
    for _ in range(_DIRECTIONS):
        if piece.kind != MESH or not piece.surface.encloses or _winding(piece, own, direction) <= 0:
            return False
        direction = Vec3(-direction.y, -direction.z, -direction.x)
    return True
