"""Force shading: a faceted surface is felt with the normals of the smooth one that it stands for."""

from worksite.collision.tables import FIELD, MESH
from worksite.geometry.vectors import ZERO, Vec3, across, dot, highest, unit, unrotate
from worksite.haptics.nearest import grid_point, triangle_of, weights_on
from worksite.haptics.tables import Geom, Stylus, Support
from worksite.kernel import inner

_ALIKE = 0.99  # cosine
_SMOOTH = 0.8  # cosine: a contact that leans further from its shaded normal is on a sharp edge


@inner
def _field_normal(geom: Geom, corner: Vec3) -> Vec3:
    column, row = int(corner.x / geom.field.cell + 0.5), int(corner.y / geom.field.cell + 0.5)
    east = grid_point(geom, column + 1, row) - grid_point(geom, column - 1, row)
    north = grid_point(geom, column, row + 1) - grid_point(geom, column, row - 1)
    return unit(Vec3(-east.z / east.x, -north.z / north.y, 1.0), ZERO)


@inner
def _shaded_normal(stylus: Stylus, support: Support, point: Vec3) -> Vec3:
    geom = stylus.geoms[support.geom]
    if geom.kind != MESH and geom.kind != FIELD:
        return ZERO
    corners, normal = triangle_of(geom, support.element)
    foot = unrotate(geom.rotation, point - support.normal * stylus.radius - geom.position)
    weights = highest(weights_on(corners, normal, foot), ZERO)
    if geom.kind == MESH:
        blend = unrotate(geom.surface.triangles[support.element].shading, weights)
    else:
        blend = _field_normal(geom, corners.x) * weights.x + _field_normal(geom, corners.y) * weights.y
        blend += _field_normal(geom, corners.z) * weights.z
    blend = geom.rotation @ unit(blend * (1.0 / (weights.x + weights.y + weights.z)), normal)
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
