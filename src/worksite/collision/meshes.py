"""Contact between a convex volume and the triangles of a fixed mesh.

As on a height field, the volume stands on triangles with its feet, and lies across ridges and
peaks. A flat edge gives nothing, so a floor feels the same however it is cut into triangles. Each
triangle has two sides, and pushes towards the volume's centre.
"""

import math

from worksite.collision.bounds import CONTACT_MARGIN
from worksite.collision.edges import as_probe, meet_point, touch_ridge
from worksite.collision.form_tables import Facet, Peak
from worksite.collision.grazing import only_grazes
from worksite.collision.penetration import separate
from worksite.collision.points import add_point, share_stiffness, thin_out
from worksite.collision.support import clearance, extent, list_feet, thickness
from worksite.collision.tables import TRIANGLE, Space, Volume
from worksite.geometry.box_tree import find_boxes
from worksite.geometry.closest import nearest_on_segment
from worksite.geometry.vectors import ZERO, Mat3, Vec3, cross, dot, norm, unit, unrotate
from worksite.kernel import entry, inner

_SEAM = 2e-5  # m by which a foot may lie outside a triangle, so that none falls between two
_CULLING_SIDES = 7  # against the guessed normal, and both ways along each of the volume's axes
_FEW = 2  # facets
_BEHIND = 1e-4  # sine by which an edge may rise from a peak towards what the peak pushes


@inner
def _in_world(mesh: Volume, place: Vec3) -> Vec3:
    return mesh.centre + unrotate(mesh.axes, place)


@inner
def _row(rows: Mat3, index: int) -> Vec3:
    return rows.x if index == 0 else rows.y if index == 1 else rows.z


@inner
def _keep_feet_over(space: Space, volume: Volume, corners: Mat3, valleys: int, bends: int, sink: float) -> None:
    """Keep the feet that stand over a triangle.

    Past a valley, a foot may have sunk into the next triangle and still count. But a volume that only
    reaches over a bend by as much as it sinks is on the far side of the next one, and is not hindered.
    """
    feet, front = space.feature_a, cross(corners.y - corners.x, corners.z - corners.x)
    for side in range(3):
        start = _row(corners, side)
        inward = unit(cross(unit(front, ZERO), _row(corners, (side + 1) % 3) - start), ZERO)
        slack = sink if (valleys >> side) & 1 else _SEAM
        if len(feet) > 0 and (bends >> side) & 1 and -clearance(volume, start, -inward) < sink:
            slack = -math.inf
        kept = 0
        for index in range(len(feet)):
            if dot(feet[index] - start, inward) > -slack:
                feet[kept] = feet[index]
                kept += 1
        feet.resize(kept)


@inner
def _stand_on(space: Space, volume: Volume, mesh: Volume, facet: Facet, margin: float, sink: float) -> None:
    corners = Mat3(_in_world(mesh, facet.a), _in_world(mesh, facet.b), _in_world(mesh, facet.c))
    normal, back, feet = unrotate(mesh.axes, facet.normal), 0, space.feature_a
    if dot(volume.centre - corners.x, normal) < 0.0:
        normal, back = -normal, 3
    depth = -clearance(volume, corners.x, normal)
    if depth <= -margin:
        return
    if depth > sink:  # It may only reach round the triangle, as a plank over a table's edge does.
        offsets = Mat3(ZERO, corners.y - corners.x, corners.z - corners.x)
        probe = as_probe(space, TRIANGLE, mesh.body, corners.x, offsets, 0.0)
        if separate(space, volume, probe, normal, 0.0)[1] <= (depth - sink if facet.creased else 0.0):
            return
    list_feet(volume, -normal, corners.x, margin, feet)
    _keep_feet_over(space, volume, corners, facet.valleys >> back, facet.bends >> back, sink)
    for index in range(len(feet)):
        if dot(corners.x - feet[index], normal) > -margin:
            add_point(space, feet[index], normal, dot(corners.x - feet[index], normal), 1.0)


@inner
def _touch_peak(space: Space, volume: Volume, mesh: Volume, peak: Peak, margin: float) -> None:
    place, first = _in_world(mesh, peak.place), len(space.points)
    nearest = volume.start + volume.span * nearest_on_segment(volume.start, volume.span, place)
    if norm(place - nearest) > volume.bound_radius + margin:
        return
    normal, depth, deepest = meet_point(space, volume, mesh.body, place, margin)
    for index in range(peak.first, peak.first + peak.count):
        if depth <= -margin or dot(mesh.form.slopes[index], mesh.axes @ normal) > _BEHIND:
            return
    add_point(space, deepest, normal, depth, 1.0)
    if only_grazes(space, volume, space.probe, first):
        space.points.resize(first)


@inner
def _touch_facet(space: Space, volume: Volume, mesh: Volume, facet: Facet, margin: float, sink: float) -> None:
    _stand_on(space, volume, mesh, facet, margin, sink)
    for index in range(facet.first_ridge, facet.first_ridge + facet.ridges):
        own, ridge = mesh.form.ridges[index], space.ridge
        ridge.start, ridge.end = _in_world(mesh, own.start), _in_world(mesh, own.end)
        ridge.left, ridge.right = unrotate(mesh.axes, own.left), unrotate(mesh.axes, own.right)
        ridge.outward = unrotate(mesh.axes, own.outward)
        touch_ridge(space, volume, mesh.body, margin)
    for index in range(facet.first_peak, facet.first_peak + facet.peaks):
        _touch_peak(space, volume, mesh, mesh.form.peaks[index], margin)


@inner
def list_facets_near(space: Space, volume: Volume, mesh: Volume, margin: float) -> None:
    """Fill `space.facets` with those that overlap a box round the volume, in the mesh's axes."""
    axes, middle, grown = mesh.axes, mesh.axes @ (volume.centre - mesh.centre), Vec3(margin, margin, margin)
    below = Vec3(extent(volume, -axes.x), extent(volume, -axes.y), extent(volume, -axes.z)) + grown
    above = Vec3(extent(volume, axes.x), extent(volume, axes.y), extent(volume, axes.z)) + grown
    space.facets.resize(0)
    find_boxes(mesh.form.tree, middle - below, middle + above, space.facets)


@inner
def _keep_within(space: Space, volume: Volume, mesh: Volume, direction: Vec3, margin: float) -> None:
    """Keep the listed facets that do not lie wholly beyond the volume in a direction."""
    along, kept = mesh.axes @ direction, 0
    level = dot(volume.centre - mesh.centre, direction) + extent(volume, direction) + margin
    for index in range(len(space.facets)):
        facet = mesh.form.facets[space.facets[index]]
        if min(dot(facet.a, along), dot(facet.b, along), dot(facet.c, along)) < level:
            space.facets[kept] = space.facets[index]
            kept += 1
    space.facets.resize(kept)


@entry
def touch_mesh(space: Space, volume: Volume, mesh: Volume, margin: float, sunk: float, away: Vec3) -> None:
    """`sunk` is their deepest overlap in the last step, and `away` a guess at the normal."""
    first = len(space.points)
    list_facets_near(space, volume, mesh, margin)
    for side in range(_CULLING_SIDES):
        if len(space.facets) > _FEW:
            direction = -away if side == 0 else _row(volume.axes, side % 3) * (1.0 if side > 3 else -1.0)
            _keep_within(space, volume, mesh, direction, margin)
    sink = min(CONTACT_MARGIN + sunk, 0.5 * thickness(volume))
    for index in range(len(space.facets)):
        _touch_facet(space, volume, mesh, mesh.form.facets[space.facets[index]], margin, sink)
    thin_out(space, first, thickness(volume))
    share_stiffness(space, first, thickness(volume))
