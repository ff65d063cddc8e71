"""A crane's base levels itself, but never so far back that it would lay the boom against the cab."""

import math

from worksite.geometry.shapes import Box, Capsule, Cylinder
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Mat3, Vec3, across, clamp, dot, norm, unit, unrotate
from worksite.kernel import NONE, Row, inner
from worksite.machines.part import Mount
from worksite.model.parts import flattened
from worksite.model.tables import BodyRow, Skeleton

_GAIN = 12.0  # of its valve, for each radian that the pillar leans
_CLEARANCE, _CLEARANCE_GAIN = 0.06, 8.0  # m from boom to cab; and of the valve, for each metre more
_SAMPLES, _SAMPLE_STEP = 12, 0.15  # points along the boom, and m between them


class CabBox(Row):
    """The highest box of the frame that carries the base, in that frame."""

    body: int  # or NONE
    centre: Vec3
    rotation: Mat3
    half_size: Vec3  # m
    boom_radius: float  # m


def find_cab(cab: CabBox, mount: Mount, level: str | None, boom: str) -> None:
    cab.body, frame = NONE, level and mount.roles.link_of(level).parent
    parts = flattened(mount.roles.links[frame].parts) if frame else ()
    boxes = [(part, part.shape.size) for part in parts if isinstance(part.shape, Box)]
    if frame and boxes:
        part, size = max(boxes, key=lambda box: box[0].position.z + box[1][2] / 2)
        shapes = [part.shape for part in flattened(mount.roles.link_of(boom).parts)]
        radii = [shape.radius for shape in shapes if isinstance(shape, Capsule | Cylinder)]
        radii += [sorted(shape.size)[1] / 2 for shape in shapes if isinstance(shape, Box)]
        cab.set(body=mount.assembly.link(frame).body, centre=part.position, rotation=part.rotation)
        cab.set(half_size=Vec3(*size) * 0.5, boom_radius=max(radii, default=0.0))


@inner
def _distance_to_cab(cab: CabBox, frame: BodyRow, point: Vec3) -> float:
    at, half = unrotate(cab.rotation, unrotate(frame.rotation, point - frame.position) - cab.centre), cab.half_size
    return norm(Vec3(max(abs(at.x) - half.x, 0.0), max(abs(at.y) - half.y, 0.0), max(abs(at.z) - half.z, 0.0)))


@inner
def _clearance(cab: CabBox, skeleton: Skeleton, boom: BodyRow, outer_boom: BodyRow) -> float:
    """m between the cab and the foot of the boom."""
    along, least = unit(outer_boom.position - boom.position, X_AXIS) * _SAMPLE_STEP, math.inf
    for sample in range(_SAMPLES):
        least = min(least, _distance_to_cab(cab, skeleton.bodies[cab.body], boom.position + along * float(sample)))
    return least - cab.boom_radius


@inner
def levelling(cab: CabBox, skeleton: Skeleton, front: int, level: int, boom: int, outer_boom: int) -> float:
    """The opening of the base's valve. Positive tilts the pillar forward."""
    links, bodies = skeleton.links, skeleton.bodies
    ahead = unit(across(bodies[front].rotation @ X_AXIS, Z_AXIS), X_AXIS)
    opening = -_GAIN * dot(bodies[links[level].body].rotation @ Z_AXIS, ahead)
    if cab.body != NONE:
        room = _clearance(cab, skeleton, bodies[links[boom].body], bodies[links[outer_boom].body]) - _CLEARANCE
        opening = max(opening, min(-_CLEARANCE_GAIN * room, -_GAIN * links[level].q))
    return clamp(opening, -1.0, 1.0)
