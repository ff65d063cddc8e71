"""How far apart two bodies are. A negative distance is the depth of their deepest pair of volumes."""

import math

from worksite.collision.bounds import placed
from worksite.collision.edges import as_probe
from worksite.collision.ground import touch_field
from worksite.collision.meshes import list_facets_near
from worksite.collision.penetration import separate
from worksite.collision.support import clearance
from worksite.collision.tables import FIELD, GROUP, MESH, PLANE, TRIANGLE, Space, Volume
from worksite.geometry.closest import nearest_between_segments
from worksite.geometry.vectors import ZERO, Mat3, norm, unit, unrotate
from worksite.kernel import entry, inner

_SEARCH = 0.25  # m round a volume within which the triangles of a mesh or a height field are measured
BEYOND = 0.03  # m. Add this to the distance that matters: a bound that is only just enough is soon used up.
_CLOSE = 0.001  # m


@inner
def _capsule_gap(a: Volume, b: Volume) -> float:
    on_a, on_b = nearest_between_segments(a.start, a.span, b.start, b.span)
    return norm(on_a - on_b) - a.bound_radius - b.bound_radius


@inner
def _convex_gap(space: Space, a: Volume, b: Volume, enough: float) -> float:
    return -separate(space, a, b, unit(a.centre - b.centre, a.axes.z), enough)[1]


@entry
def mesh_gap(space: Space, volume: Volume, mesh: Volume, enough: float) -> float:
    list_facets_near(space, volume, mesh, enough)
    axes, least = mesh.axes, enough
    for index in range(len(space.facets)):
        facet = mesh.form.facets[space.facets[index]]
        offsets = Mat3(ZERO, unrotate(axes, facet.b - facet.a), unrotate(axes, facet.c - facet.a))
        probe = as_probe(space, TRIANGLE, mesh.body, mesh.centre + unrotate(axes, facet.a), offsets, 0.0)
        least = min(least, _convex_gap(space, volume, probe, max(least, 0.0)))
    return least


@entry
def field_gap(space: Space, volume: Volume, ground: Volume, enough: float) -> float:
    first, least = len(space.points), enough
    touch_field(space, volume, ground, enough)
    for index in range(first, len(space.points)):
        least = min(least, -space.points[index].depth)
    space.points.resize(first)
    return least


@inner
def _gap(space: Space, a: Volume, b: Volume, enough: float) -> float:
    if b.kind == PLANE:
        return clearance(a, b.centre, b.axes.z)
    if b.kind == FIELD:
        return field_gap(space, a, b, min(enough, _SEARCH))
    gap = _convex_gap(space, a, b, enough)  # A mesh answers for its hull.
    if b.kind == MESH and gap < min(max(enough - BEYOND, _CLOSE), _SEARCH):
        return mesh_gap(space, a, b, min(enough, _SEARCH))
    return gap


@entry
def gap_to_body(space: Space, volume: Volume, body: int, enough: float, least: float) -> float:
    """From a convex volume, or `least` if that is less. Above `enough` − BEYOND it may be only a lower bound."""
    collider = space.colliders[body]
    index = collider.first
    while index < collider.first + collider.count:
        other = placed(space, index)
        bound = _capsule_gap(volume, other)
        if bound >= min(least, enough) and bound > 0.0:
            least, index = min(least, bound), index + other.size
            continue
        if other.kind != GROUP and volume.layer & other.mask and volume.mask & other.layer:
            least = min(least, _gap(space, volume, other, min(enough, max(least, 0.0) + BEYOND)))
        index += 1
    return least


@inner
def gap_between(space: Space, moving: int, other: int, enough: float) -> float:
    """As `gap_to_body`, from a body that is not static."""
    collider, whole, least = space.colliders[moving], placed(space, space.colliders[other].first), math.inf
    index = collider.first
    while index < collider.first + collider.count:
        volume = placed(space, index)
        bound = _capsule_gap(volume, whole)
        if bound >= min(least, enough) and bound > 0.0:
            least, index = min(least, bound), index + volume.size
            continue
        if volume.kind != GROUP:
            least = gap_to_body(space, volume, other, enough, least)
        index += 1
    return least
