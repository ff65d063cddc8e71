"""Where a ray meets a fixed mesh."""

import math

from worksite.collision.form_tables import Facet, Form
from worksite.collision.tables import Volume
from worksite.geometry.vectors import ZERO, Vec3, absolute, cross, dot, unrotate
from worksite.kernel import entry, inner

_SLACK = 1e-6  # m round each box
_SEAM = 1e-12  # of a triangle's area, by which a ray may miss it, so that none passes between two


@inner
def _enter_facet(facet: Facet, origin: Vec3, direction: Vec3) -> float:
    distance = dot(facet.a - origin, facet.normal) / dot(direction, facet.normal)
    at = origin + direction * distance
    a, b, c = facet.a - at, facet.b - at, facet.c - at
    one, two, three = dot(cross(a, b), facet.normal), dot(cross(b, c), facet.normal), dot(cross(c, a), facet.normal)
    return distance if distance >= 0.0 and min(one, two, three) >= -_SEAM * (one + two + three) else math.inf


@inner
def _crosses(lower: Vec3, upper: Vec3, origin: Vec3, direction: Vec3, limit: float) -> bool:
    """Whether a ray meets a box within `limit`: no axis of the box, nor one across the ray, parts them."""
    half, reach = (upper - lower) * 0.5 + Vec3(_SLACK, _SLACK, _SLACK), direction * (0.5 * limit)
    apart, size = origin + reach - (upper + lower) * 0.5, absolute(reach)
    side = cross(apart, reach)
    return (
        abs(apart.x) <= half.x + size.x
        and abs(apart.y) <= half.y + size.y
        and abs(apart.z) <= half.z + size.z
        and abs(side.x) <= half.y * size.z + half.z * size.y
        and abs(side.y) <= half.z * size.x + half.x * size.z
        and abs(side.z) <= half.x * size.y + half.y * size.x
    )


@inner
def _first_facet(form: Form, origin: Vec3, direction: Vec3, limit: float) -> tuple[float, Vec3]:
    tree, index, nearest, normal = form.tree, 0, math.inf, ZERO
    while index < len(tree.nodes):
        node = tree.nodes[index]
        if not _crosses(node.lower, node.upper, origin, direction, min(limit, nearest)):
            index += 2 * node.count - 1
            continue
        if node.count == 1:
            facet = form.facets[tree.items[node.first].name]
            if _enter_facet(facet, origin, direction) < nearest:
                nearest, normal = _enter_facet(facet, origin, direction), facet.normal
        index += 1
    return nearest, normal


@entry
def enter_mesh(mesh: Volume, origin: Vec3, direction: Vec3, limit: float) -> tuple[float, Vec3]:
    """The distance to the first triangle that a ray meets from either side, and its normal on that side."""
    distance, normal = _first_facet(mesh.form, mesh.axes @ (origin - mesh.centre), mesh.axes @ direction, limit)
    normal = unrotate(mesh.axes, normal)
    return distance, -normal if dot(normal, direction) > 0.0 else normal
