"""The rough and detailed tests between two bodies (Hayashi et al., 1997).

The rough test compares the capsules round the whole bodies. The detailed test descends both
hierarchies, and skips a subtree that is out of reach or holds nothing that the other side meets.
"""

from worksite.collision.bounds import CONTACT_MARGIN, ENDLESS, placed
from worksite.collision.convex import touch_convex, touch_general
from worksite.collision.grazing import only_grazes
from worksite.collision.ground import touch_field, touch_plane
from worksite.collision.height_field import is_above_field
from worksite.collision.meshes import touch_mesh
from worksite.collision.penetration import best_axis, guess_normal
from worksite.collision.points import find_old_pair, hash_of, inherit, pair_key
from worksite.collision.rods import touch_rods
from worksite.collision.support import overlap_along
from worksite.collision.tables import BOX, DEFERRED, FIELD, GROUP, HULL, MESH, PLANE, Collider, Space, Volume
from worksite.geometry.closest import nearest_between_segments
from worksite.geometry.vectors import ZERO, Vec3, dot, highest, lowest, norm, unit
from worksite.kernel import NONE, entry, inner

_CLEARLY = 1.01  # margins of gap, at which no search could find a contact
_ROOMY = 4.0  # margins of gap, at which a direction will serve for some time


@inner
def _within_reach(a: Volume, b: Volume, margin: float) -> bool:
    if a.bound_radius + b.bound_radius >= ENDLESS:
        return True
    reach, end_a, end_b = a.bound_radius + b.bound_radius + margin, a.start + a.span, b.start + b.span
    apart = highest(lowest(a.start, end_a) - highest(b.start, end_b), lowest(b.start, end_b) - highest(a.start, end_a))
    if max(apart.x, apart.y, apart.z) > reach:
        return False
    on_a, on_b = nearest_between_segments(a.start, a.span, b.start, b.span)
    return dot(on_a - on_b, on_a - on_b) <= reach * reach


@entry
def touch_form(space: Space, a: Volume, b: Volume, margin: float, old: int) -> Vec3:
    """With a cone, a hull or a mesh. Returns the last normal that it tried."""
    guess, sunk = unit(a.centre - b.centre, a.axes.z), 0.0
    if old != NONE:
        for index in range(space.old_pairs[old].first, space.old_pairs[old].first + space.old_pairs[old].count):
            guess, sunk = space.old_points[index].normal, max(sunk, space.old_points[index].depth)
    normal, depth = guess_normal(a, b, guess, _ROOMY * margin)
    is_own = space.colliders[a.body].chain == space.colliders[b.body].chain != NONE
    if depth > -margin and b.kind == MESH and not (is_own and b.form.is_snug):
        touch_mesh(space, a, b, margin, sunk, normal)
    elif depth > -margin:
        normal = touch_general(space, a, b, normal, depth, margin)
    return normal


@inner
def _touch_solids(space: Space, a: Volume, b: Volume, margin: float, old: int, last_point: int) -> None:
    """Most pairs are still apart in the direction in which they were before."""
    key = pair_key(a.serial, b.serial)
    gap = space.gaps[hash_of(key) & (len(space.gaps) - 1)]
    if gap.key == key and overlap_along(a, b, gap.normal) < -_CLEARLY * margin:
        return
    normal = touch_form(space, a, b, margin, old) if b.kind > BOX else touch_convex(space, a, b, margin, last_point)
    if dot(normal, normal) > 0.0:
        gap.key, gap.normal = key, normal


@inner
def _find_points(space: Space, a: Volume, b: Volume, margin: float, old: int) -> None:
    """`a` is of the simpler kind."""
    first = len(space.points)
    last_point = NONE if old == NONE else space.old_pairs[old].first + space.old_pairs[old].count - 1
    if b.kind == FIELD:
        touch_field(space, a, b, margin)
    elif b.kind == PLANE:
        touch_plane(space, a, b, margin)
    elif b.kind >= BOX or not touch_rods(space, a, b, margin, last_point):
        _touch_solids(space, a, b, margin, old, last_point)
    if b.kind <= HULL and only_grazes(space, a, b, first):
        space.points.resize(first)


@inner
def _touch_volumes(space: Space, index_a: int, index_b: int, margin: float) -> None:
    a, b = space.volumes[index_a], space.volumes[index_b]
    if a.kind > b.kind or (a.kind == b.kind and a.serial > b.serial):
        a, b, index_a, index_b = b, a, index_b, index_a
    if b.kind == DEFERRED:
        space.requests.append(b.body)
        return
    key, first = pair_key(a.serial, b.serial), len(space.points)
    old = find_old_pair(space, key)
    space.detailed_tests += 1
    _find_points(space, a, b, margin, old)
    if len(space.points) > first:
        pair = space.pairs.add()
        pair.key, pair.first, pair.count, pair.twist = key, first, len(space.points) - first, ZERO
        pair.volume_a, pair.volume_b, pair.body_a, pair.body_b = index_a, index_b, a.body, b.body
        pair.expected_depth = 0.0
        if old != NONE:
            inherit(space, pair, space.old_pairs[old])


@inner
def _touch_subtree(space: Space, solid: int, top: int, margin: float) -> None:
    """One solid volume against a body's hierarchy."""
    a, index = space.volumes[solid], top
    while index < top + space.volumes[top].size:
        b = space.volumes[index]
        if a.layer & b.masks and a.mask & b.layers and _within_reach(a, placed(space, index), margin):
            if b.kind != GROUP and a.layer & b.mask and a.mask & b.layer:
                _touch_volumes(space, solid, index, margin)
            index += 1
        else:
            index += b.size


@inner
def _is_above(ground: Volume, lower: Vec3, upper: Vec3) -> bool:
    if ground.kind != PLANE:
        return ground.kind == FIELD and is_above_field(ground, lower, upper)
    up, size = ground.axes.z, upper - lower
    return dot(lower - ground.centre, up) + dot(lowest(up, ZERO), size) > 0.0


@inner
def _is_clear_of_ground(space: Space, moving: Collider, ground: Collider) -> bool:
    """Whether all that a body could meet of another is planes and height fields, and its box is above them."""
    root = space.volumes[moving.first]
    for index in range(ground.first, ground.first + ground.count):
        volume = placed(space, index)
        is_met = volume.kind != GROUP and volume.layer & root.masks != 0 and volume.mask & root.layers != 0
        if is_met and not _is_above(volume, moving.lower, moving.upper):
            return False
    return True


@inner
def touch_bodies(space: Space, body_a: int, body_b: int) -> None:
    """Add a pair for every two of their volumes that touch, or may within the step."""
    first, second = space.colliders[body_a], space.colliders[body_b]
    one, other = space.bodies[body_a], space.bodies[body_b]
    whole, index = placed(space, second.first), first.first
    space.rough_tests += 1
    if whole.bound_radius >= ENDLESS and _is_clear_of_ground(space, first, second):
        return
    speed = norm(one.velocity - other.velocity) + norm(one.spin) * first.reach + norm(other.spin) * second.reach
    margin = CONTACT_MARGIN + space.dt * (speed + first.jolt_speed + second.jolt_speed) + space.fall
    while index < first.first + first.count:
        a = space.volumes[index]
        if a.layers & whole.masks and a.masks & whole.layers and _within_reach(placed(space, index), whole, margin):
            if a.kind != GROUP:
                _touch_subtree(space, index, second.first, margin)
            index += 1
        else:
            index += a.size


@inner
def _volumes_overlap(a: Volume, b: Volume) -> bool:
    """It may say so of two that are just apart."""
    if not (_within_reach(a, b, 0.0) and a.layer & b.mask != 0 and a.mask & b.layer != 0):
        return False
    if max(a.kind, b.kind) > BOX:
        return max(a.kind, b.kind) > HULL or guess_normal(a, b, unit(a.centre - b.centre, a.axes.z), 0.0)[1] > 0.0
    return best_axis(a, b, 0.0)[1] > 0.0


@inner
def bodies_overlap(space: Space, body_a: int, body_b: int) -> bool:
    """Much quicker than finding their contacts, if they are deep in each other."""
    first, second = space.colliders[body_a], space.colliders[body_b]
    whole, index = placed(space, second.first), first.first
    while index < first.first + first.count:
        a = placed(space, index)
        is_near = _within_reach(a, whole, 0.0)
        for other in range(second.first, second.first + second.count if is_near and a.kind != GROUP else 0):
            if space.volumes[other].kind != GROUP and _volumes_overlap(a, placed(space, other)):
                return True
        index += 1 if is_near else a.size
    return False
