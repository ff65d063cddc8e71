"""Contact between a convex volume and one ridge or peak of a fixed surface.

A ridge never pushes in a direction that leans further than the faces that meet there, so nothing
catches on an edge inside a surface.
"""

from worksite.collision.convex import FACING, clip_to_face, touch_lines
from worksite.collision.form_tables import Ridge
from worksite.collision.grazing import only_grazes
from worksite.collision.penetration import separate
from worksite.collision.points import add_deepest, add_point
from worksite.collision.support import clearance, list_feature, thickness
from worksite.collision.tables import CAPSULE, SPHERE, Space, Volume
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, across, cross, dot, norm, unit
from worksite.kernel import NONE, entry, inner

_TRIPPING = 0.9  # cosine
_STEP = 0.01  # of a volume's thickness
_OWN_NORMAL = 1.0 - 1e-5  # cosine above which holding a normal to a ridge's range has not changed it


@inner
def as_probe(space: Space, kind: int, body: int, centre: Vec3, axes: Mat3, half_length: float) -> Volume:
    """A point, a segment or a triangle as a volume, until the next is needed."""
    probe = space.probe
    probe.kind, probe.body, probe.centre, probe.axes = kind, body, centre, axes
    probe.half = Vec3(0.0, 0.0, half_length)
    return probe


@inner
def _held_to(ridge: Ridge, normal: Vec3, along: Vec3) -> Vec3:
    square = unit(across(normal, along), ZERO)
    if dot(square, ridge.outward) >= dot(ridge.left, ridge.outward):
        return square
    return ridge.left if dot(square, ridge.left) > dot(square, ridge.right) else ridge.right


@inner
def _over_a_step(volume: Volume, ridge: Ridge, normal: Vec3) -> Vec3:
    """A volume that is only just below one of the faces, having sunk into the next tile, is lifted and not stopped."""
    for side in range(2):
        face = ridge.right if side else ridge.left
        if dot(normal, face) < _TRIPPING and 0.0 < -clearance(volume, ridge.start, face) < _STEP * thickness(volume):
            return face
    return normal


@inner
def _rest_face(space: Space, ridge: Ridge, out: Vec3, normal: Vec3, depth: float, margin: float) -> None:
    """Add the ends of the part of a ridge that lies under a face. The ridge's own ends meet that face squarely."""
    face, ends = space.feature_a, space.feature_b
    ends.resize(2)
    ends[0], ends[1] = ridge.start, ridge.end
    clip_to_face(ends, space.clipped, face, normal)
    for index in range(len(ends)):
        end = ends[index]
        push = -out if end == ridge.start or end == ridge.end else normal
        sunk = min(dot(end - face[0], out) / dot(push, out), depth)
        if sunk > -margin:
            add_point(space, end - push * sunk, push, sunk, 1.0)


@entry
def touch_ridge(space: Space, volume: Volume, body: int, margin: float) -> None:
    """The ridge is `space.ridge`. Its body is NONE in a height field, which has no edge to pass by."""
    ridge, first = space.ridge, len(space.points)
    start, span = ridge.start, ridge.end - ridge.start
    if max(clearance(volume, start, ridge.left), clearance(volume, start, ridge.right)) > margin:
        return
    along = unit(span, ZERO)
    axes = Mat3(ridge.left, cross(along, ridge.left), along)
    probe = as_probe(space, CAPSULE, body, start + span * 0.5, axes, 0.5 * norm(span))
    found, depth, deepest = separate(space, volume, probe, ridge.outward, margin)
    normal = _held_to(ridge, found, along)
    normal = _over_a_step(volume, ridge, normal)
    if depth <= -margin or dot(normal, found) < FACING:
        return
    out = list_feature(volume, -normal, space.feature_a)
    if -dot(out, normal) > FACING:
        _rest_face(space, ridge, out, normal, depth, margin)
    elif len(space.feature_a) == 2:
        touch_lines(space, ridge.start, ridge.end, normal, depth, margin, volume.radius)
    if dot(normal, found) > _OWN_NORMAL:
        add_deepest(space, first, deepest, normal, depth)
    if body != NONE and only_grazes(space, volume, probe, first):
        space.points.resize(first)


@inner
def meet_point(space: Space, volume: Volume, body: int, place: Vec3, margin: float) -> tuple[Vec3, float, Vec3]:
    """As `separate`, from a point."""
    probe = as_probe(space, SPHERE, body, place, IDENTITY, 0.0)
    return separate(space, volume, probe, unit(volume.centre - place, IDENTITY.z), margin)
