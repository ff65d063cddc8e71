"""Contact points between any two convex volumes, by clipping the features that face each other."""

import math

from worksite.collision.cores import gap_from_core
from worksite.collision.gjk import PRECISION, minimise_overlap
from worksite.collision.penetration import SHALLOW, best_axis, refine, search_widely
from worksite.collision.points import add_deepest, add_point
from worksite.collision.support import list_feature, overlap_along, thickness
from worksite.collision.tables import BOX, CYLINDER, Space, Volume
from worksite.geometry.vectors import ZERO, Vec3, clamp, cross, dot, norm, unit
from worksite.kernel import NONE, Table, entry, inner

FACING = 0.5  # cosine: a face turned further from the normal than this carries no contact
_OVERHANG = 1e-5  # m by which a point may lie outside a face, so that a rod along its edge is kept
_SAME_POINT = 1e-4  # m
_CORE_APART = 1e-5  # m
_SHORT = 0.25  # of the thinner volume's thickness
_IN_LINE = 0.9  # cosine above which two lines may touch along their length
_BESIDE = 0.1  # of a radius, by which they may then lie side by side


@inner
def _clip(polygon: Table[Vec3], spare: Table[Vec3], on_plane: Vec3, inward: Vec3) -> None:
    """Keep the part of a polygon, line or point on the inner side of a plane (Sutherland and Hodgman)."""
    spare.resize(0)
    for index in range(len(polygon)):
        here, before = polygon[index], polygon[index - 1 if index > 0 else len(polygon) - 1]
        inside, was_inside = dot(here - on_plane, inward) + _OVERHANG, dot(before - on_plane, inward) + _OVERHANG
        if (inside < 0.0) != (was_inside < 0.0) and (len(polygon) > 2 or index == 0):
            spare.append(before + (here - before) * (was_inside / (was_inside - inside)))
        if inside >= 0.0:
            spare.append(here)
    polygon.resize(len(spare))
    for index in range(len(spare)):
        polygon[index] = spare[index]


@inner
def clip_to_face(polygon: Table[Vec3], spare: Table[Vec3], face: Table[Vec3], normal: Vec3) -> None:
    """Keep the part of a polygon that lies over a face, seen along the normal."""
    middle = (face[0] + face[len(face) // 3] + face[2 * len(face) // 3]) * (1.0 / 3.0)
    for index in range(len(face)):
        corner = face[index]
        inward = unit(cross(normal, corner - face[index - 1 if index > 0 else len(face) - 1]), ZERO)
        _clip(polygon, spare, corner, inward if dot(middle - corner, inward) > 0.0 else -inward)


@inner
def _share_short_line(space: Space, first: int, short: float) -> None:
    """As a line of contact shrinks to a point, its two ends become one spring. A jump would pump energy into a jam."""
    one, other = space.points[first], space.points[first + 1]
    length = norm(one.position - other.position)
    if length < short:
        one.share = other.share = 0.5 * (1.0 + (length / short) ** 2)  # flat at first, where the length is noise


@inner
def _add_clipped(space: Space, a: Volume, b: Volume, normal: Vec3, depth: float, margin: float) -> float:
    """Add a point at each corner of the features' shared area, and return the depth of the deepest."""
    out_of_a, out_of_b = list_feature(a, -normal, space.feature_a), list_feature(b, normal, space.feature_b)
    face_is_on_a = -dot(out_of_a, normal) > dot(out_of_b, normal) + PRECISION
    face, corners = (space.feature_a, space.feature_b) if face_is_on_a else (space.feature_b, space.feature_a)
    outward = out_of_a if face_is_on_a else out_of_b
    facing, deepest, first = abs(dot(outward, normal)), -margin, len(space.points)
    if facing > FACING:
        clip_to_face(corners, space.clipped, face, normal)
        for index in range(len(corners)):
            corner = corners[index]
            sunk = dot(face[0] - corner, outward) / facing
            sunk = sunk if sunk < depth else depth
            repeats = index > 0 and (
                norm(corner - corners[index - 1]) < _SAME_POINT or norm(corner - corners[0]) < _SAME_POINT
            )
            if sunk > -margin and not repeats:
                add_point(space, corner - normal * sunk if face_is_on_a else corner, normal, sunk, 1.0)
                deepest = sunk if sunk > deepest else deepest
    if len(space.points) == first + 2:
        _share_short_line(space, first, _SHORT * min(thickness(a), thickness(b)))
    return deepest


@inner
def touch_lines(space: Space, start: Vec3, end: Vec3, normal: Vec3, depth: float, margin: float, radius: float) -> None:
    """The line in `feature_a`, on a side of this radius, meets another at their span's ends or their crossing."""
    first, one, span = len(space.points), space.feature_a[0], space.feature_a[1] - space.feature_a[0]
    along, length = unit(end - start, ZERO), norm(end - start)
    side, at, run = cross(normal, along), dot(one - start, along), dot(span, along)
    low, high = clamp(at, 0.0, length), clamp(at + run, 0.0, length)
    for which in range(2 if abs(run) > _IN_LINE * norm(span) and abs(high - low) > _SAME_POINT else 0):
        point = one + span * (((high if which else low) - at) / run)
        aside = dot(point - start, side)
        sunk = min(dot(start + along * dot(point - start, along) - point, normal), depth) - 0.5 * aside * aside / radius
        if abs(aside) < _BESIDE * radius and sunk > -margin:
            add_point(space, point, normal, sunk, 1.0)
    share = dot(start - one, side) / dot(span, side)
    if 0.0 < share < 1.0 and 0.0 <= at + run * share <= length:
        sunk = min(dot(start + along * (at + run * share) - one - span * share, normal), depth)
        if sunk > -margin:
            add_deepest(space, first, one + span * share, normal, sunk)


@entry
def touch_general(space: Space, a: Volume, b: Volume, normal: Vec3, depth: float, margin: float) -> Vec3:
    """With a cone or a hull, from any normal and its depth. Returns the true normal."""
    first = len(space.points)
    normal, depth, deepest = refine(space, a, b, normal, depth)
    if depth > -margin:
        _add_clipped(space, a, b, normal, depth, margin)
        if len(space.feature_a) == 2 and len(space.feature_b) == 2 and len(space.points) == first:
            touch_lines(space, space.feature_b[0], space.feature_b[1], normal, depth, margin, a.radius + b.radius)
        add_deepest(space, first, deepest, normal, depth)
    return normal


@inner
def _touch_by_core(space: Space, rod: Volume, solid: Volume, margin: float) -> bool:
    """Returns False, having added nothing, unless the sphere's or capsule's core is outside the box or cylinder."""
    on_core, gap = gap_from_core(rod, solid)
    distance, first = norm(gap), len(space.points)
    if not (distance > _CORE_APART and math.isfinite(on_core.x)):
        return False
    normal, depth = gap * (1.0 / distance), rod.radius - distance
    if depth > -margin:
        _add_clipped(space, rod, solid, normal, depth, margin)
        add_deepest(space, first, on_core - normal * rod.radius, normal, depth)
    return True


@inner
def touch_convex(space: Space, a: Volume, b: Volume, margin: float, old: int) -> Vec3:
    """Between two of the simple solids. `old` is their last old point, or NONE. Returns a normal, or zero.

    Their old normal, if it is still better than every usual axis, saves searching all round for the way out.
    """
    if a.kind < CYLINDER <= b.kind and _touch_by_core(space, a, b, margin):
        return ZERO
    normal, depth = best_axis(a, b, margin)
    first = len(space.points)
    if depth <= -margin:
        return normal
    if (depth < SHALLOW or a.kind == BOX) and _add_clipped(space, a, b, normal, depth, margin) > depth - PRECISION:
        return normal  # A corner as deep as the whole overlap proves that no nearby axis is better.
    space.points.resize(first)
    old_depth = math.inf if old == NONE else overlap_along(a, b, space.old_points[old].normal)
    if old_depth < depth:
        normal, depth = space.old_points[old].normal, old_depth
    else:
        normal, depth = search_widely(space, a, b, normal, depth)
    normal, depth, deepest = minimise_overlap(a, b, normal, depth)
    if depth > -margin:
        _add_clipped(space, a, b, normal, depth, margin)
        add_deepest(space, first, deepest, normal, depth)
    return normal
