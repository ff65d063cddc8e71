"""The capsule round each subtree of volumes, and the volumes' places in the world."""

import math

from worksite.collision.tables import BOX, CAPSULE, FIELD, GROUP, HULL, PLANE, Space, Volume
from worksite.geometry.box_tree import boxes_overlap, find_boxes
from worksite.geometry.vectors import Z_AXIS, ZERO, Vec3, compose, dot, highest, lowest, norm, transpose, unit
from worksite.kernel import entry, inner

CONTACT_MARGIN = 0.002  # m: contacts begin within this, plus the distance covered in a step
ENDLESS = 1e30  # m


@inner
def _own_capsule(volume: Volume) -> tuple[Vec3, Vec3, float]:
    """The start, span and radius of a capsule round the volume itself."""
    half, axes = volume.half, volume.own_axes
    reach, radius = axes.z * half.z, max(volume.radius, volume.top_radius)
    if volume.kind == BOX:
        if half.x > half.z and half.x >= half.y:
            reach = axes.x * half.x
        elif half.y > half.z:
            reach = axes.y * half.y
        radius = math.sqrt(dot(half, half) - dot(reach, reach))
    elif volume.kind == PLANE or volume.kind == FIELD:
        radius = ENDLESS
    return volume.own_centre - reach, reach * 2.0, radius


@inner
def _is_solid(volume: Volume) -> bool:
    return volume.kind != GROUP and volume.mask != 0


@inner
def _least_half_width(volume: Volume) -> float:
    """A hull's is only known roughly, so it counts as thin."""
    if not _is_solid(volume) or volume.kind >= HULL:
        return 0.0
    if volume.kind == BOX:
        return min(volume.half.x, volume.half.y, volume.half.z)
    return volume.radius if volume.kind <= CAPSULE else min(volume.radius, volume.half.z)


@inner
def _longest_line(space: Space, top: int) -> tuple[Vec3, Vec3]:
    """A point on, and the direction of, the longest solid volume of a subtree."""
    origin, direction, longest = ZERO, Z_AXIS, -1.0
    for index in range(top, top + space.volumes[top].size):
        start, span, radius = _own_capsule(space.volumes[index])
        if _is_solid(space.volumes[index]) and norm(span) + radius > longest:
            origin, direction, longest = start, unit(span, Z_AXIS), norm(span) + radius
    return origin, direction


@inner
def _fit(space: Space, top: int) -> None:
    node = space.volumes[top]
    origin, direction = _longest_line(space, top)
    least = most = 0.0
    node.layers = node.masks = 0
    node.bound_radius = 0.0
    for index in range(top, top + node.size):
        volume = space.volumes[index]
        if _is_solid(volume):
            node.layers |= volume.layer
            node.masks |= volume.mask
            start, span, radius = _own_capsule(volume)
            for end in range(2):
                offset = start + span * end - origin
                along = dot(offset, direction)
                least, most = min(least, along), max(most, along)
                node.bound_radius = max(node.bound_radius, norm(offset - direction * along) + radius)
    node.own_start, node.own_span = origin + direction * least, direction * (most - least)


@inner
def placed(space: Space, index: int) -> Volume:
    """A volume, with its place in the world brought up to date."""
    volume = space.volumes[index]
    stamp = space.colliders[volume.body].stamp
    if volume.stamp != stamp:
        body = space.bodies[volume.body]
        volume.stamp = stamp
        volume.centre = body.position + body.rotation @ volume.own_centre
        volume.axes = compose(volume.own_axes, transpose(body.rotation))
        volume.start, volume.span = body.position + body.rotation @ volume.own_start, body.rotation @ volume.own_span
    return volume


@inner
def follow_body(space: Space, index: int) -> None:
    """Note that a body has moved, and put a new box round it and its next step."""
    collider, body = space.colliders[index], space.bodies[index]
    collider.stamp = space.stamp
    if collider.count > 0:
        root = space.volumes[collider.first]
        start = body.position + body.rotation @ root.own_start
        end = start + body.rotation @ root.own_span
        to_start, to_end = start - body.centre, end - body.centre
        collider.reach = math.sqrt(max(dot(to_start, to_start), dot(to_end, to_end))) + root.bound_radius
        travel = space.dt * (norm(body.velocity) + norm(body.spin) * collider.reach + collider.jolt_speed) + space.fall
        collider.middle, collider.half_span = (start + end) * 0.5, (end - start) * 0.5
        collider.radius = root.bound_radius + travel + CONTACT_MARGIN
        grown = Vec3(1.0, 1.0, 1.0) * collider.radius
        collider.lower, collider.upper = lowest(start, end) - grown, highest(start, end) + grown


@inner
def list_body(space: Space, index: int) -> None:
    """Have the broad phase look at a body that has woken, or been changed from outside."""
    if not space.colliders[index].listed:
        space.colliders[index].listed = True
        space.listed.append(index)


@inner
def find_bodies_near(space: Space, lower: Vec3, upper: Vec3) -> None:
    """Fill `neighbours` with the bodies whose boxes overlap this one."""
    found, kept = space.neighbours, 0
    found.resize(0)
    find_boxes(space.settled, lower, upper, found)
    settled = len(found)
    for place in range(len(space.listed)):
        found.append(space.listed[place])
    for place in range(len(found)):
        other = space.colliders[found[place]]
        is_new = place >= settled or not other.listed
        if is_new and other.count > 0 and boxes_overlap(lower, upper, other.lower, other.upper):
            found[kept] = found[place]
            kept += 1
    found.resize(kept)


@entry
def fit_bounds(space: Space, body: int) -> None:
    """Call this after changing a body's volumes."""
    collider = space.colliders[body]
    collider.thickness = 0.0
    for index in range(collider.first, collider.first + collider.count):
        _fit(space, index)
        collider.thickness = max(collider.thickness, _least_half_width(space.volumes[index]))
        space.has_restitution |= space.volumes[index].restitution > 0.0
    space.stamp += 1
    follow_body(space, body)
    list_body(space, body)


@entry
def adopt_volumes(space: Space, body: int, first: int, count: int) -> None:
    """Make a block of new volumes a body's."""
    space.colliders[body].first, space.colliders[body].count = first, count
    for index in range(first, first + count):
        space.last_serial += 1
        space.volumes[index].body, space.volumes[index].serial = body, space.last_serial
    fit_bounds(space, body)
