"""Force shading: a faceted surface is felt with the normals of the smooth one that it stands for."""

from worksite.collision.tables import FIELD, MESH
from worksite.geometry.vectors import ZERO, Vec3, across, dot, highest, unit, unrotate
from worksite.haptics.nearest import grid_point, triangle_of, weights_on
from worksite.haptics.tables import Piece, Stylus, Support
from worksite.kernel import inner

_ALIKE = 0.99  # cosine
_SMOOTH = 0.8  # cosine: a contact that leans further from its shaded normal is on a sharp edge


@inner
def _field_normal(piece: Piece, corner: Vec3) -> Vec3:
    column, row = int(corner.x / piece.field.cell + 0.5), int(corner.y / piece.field.cell + 0.5)
    east = grid_point(piece, column + 1, row) - grid_point(piece, column - 1, row)
    north = grid_point(piece, column, row + 1) - grid_point(piece, column, row - 1)
    return unit(Vec3(-east.z / east.x, -north.z / north.y, 1.0), ZERO)


@inner
def _shaded_normal(stylus: Stylus, support: Support, point: Vec3) -> Vec3:
    piece = stylus.pieces[support.piece]
    if piece.kind != MESH and piece.kind != FIELD:
        return ZERO
    corners, normal = triangle_of(piece, support.element)
    foot = unrotate(piece.rotation, point - support.normal * stylus.radius - piece.position)
    weights = highest(weights_on(corners, normal, foot), ZERO)
    if piece.kind == MESH:
        blend = unrotate(piece.surface.triangles[support.element].shading, weights)
    else:
        blend = _field_normal(piece, corners.x) * weights.x + _field_normal(piece, corners.y) * weights.y
        blend += _field_normal(piece, corners.z) * weights.z
    blend = piece.rotation @ unit(blend * (1.0 / (weights.x + weights.y + weights.z)), normal)
    facing = dot(blend, support.normal)
    return blend if facing > _SMOOTH else -blend if facing < -_SMOOTH else ZERO


@inner
def shaded_goal(stylus: Stylus, goal: Vec3, on_surface: Vec3, outwards: Vec3) -> Vec3:
    """A goal that draws the proxy over the true surface to where the force lies along the shaded normal."""
    normal = ZERO
    for index in range(len(stylus.supports)):
        if stylus.supports[index].load > 0.0:
            own = _shaded_normal(stylus, stylus.supports[index], on_surface)
            if dot(own, own) == 0.0 or (dot(normal, normal) > 0.0 and dot(own, normal) < _ALIKE):
                return goal
            normal = own
    depth = dot(on_surface - goal, normal)
    if not depth > 0.0:
        return goal
    return on_surface + across(goal - on_surface, normal) - outwards * depth
