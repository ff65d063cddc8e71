"""The kernel that finds which things have moved enough to be seen, and keeps their poses."""

import math

import numpy as np

from worksite.geometry.vectors import Mat3, Vec3, dot
from worksite.kernel import Row, Table, entry, inner
from worksite.model.tables import NONE, BodyRow
from worksite.recording.frames import QUATERNION_UNIT

_LEAST_MOVE = 2e-5  # m, and the same in each part of a quaternion


class Placing(Row):
    anchor: Vec3  # m, the thing's origin in its body's frame
    position: Vec3  # m, as last shown
    axis: Vec3  # and its quaternion's vector
    scalar: float


class Pose(Row):
    """As `POSE`, in wider numbers."""

    thing: int
    position: Vec3
    axis: Vec3
    scalar: float


WIDE_POSE = np.dtype([("thing", np.int64), ("position", np.float64, 3), ("rotation", np.float64, 4)])


@inner
def _in_units(part: float) -> float:
    return float(math.floor(part * QUATERNION_UNIT + 0.5))


@inner
def _quaternion(m: Mat3) -> tuple[Vec3, float]:
    """Shepperd's method: start from the largest of the four parts."""
    trace = m.x.x + m.y.y + m.z.z
    if trace >= max(m.x.x, m.y.y, m.z.z):
        axis, scalar = Vec3(m.z.y - m.y.z, m.x.z - m.z.x, m.y.x - m.x.y), 1.0 + trace
    elif m.x.x >= max(m.y.y, m.z.z):
        axis, scalar = Vec3(1.0 + 2.0 * m.x.x - trace, m.x.y + m.y.x, m.x.z + m.z.x), m.z.y - m.y.z
    elif m.y.y >= m.z.z:
        axis, scalar = Vec3(m.x.y + m.y.x, 1.0 + 2.0 * m.y.y - trace, m.y.z + m.z.y), m.x.z - m.z.x
    else:
        axis, scalar = Vec3(m.x.z + m.z.x, m.y.z + m.z.y, 1.0 + 2.0 * m.z.z - trace), m.y.x - m.x.y
    scale = 1.0 / math.sqrt(dot(axis, axis) + scalar * scalar)
    return axis * scale, scalar * scale


@entry
def list_poses(placings: Table[Placing], stamps: Table[int], since: int, listed: Table[Pose]) -> None:
    """Of the things that have moved since a stamp."""
    listed.resize(0)
    for thing in range(len(stamps)):
        if stamps[thing] > since:
            pose, placing = listed.add(), placings[thing]
            pose.thing, pose.position = thing, placing.position
            pose.axis = Vec3(_in_units(placing.axis.x), _in_units(placing.axis.y), _in_units(placing.axis.z))
            pose.scalar = _in_units(placing.scalar)


@entry
def follow_bodies(
    bodies: Table[BodyRow], followed: Table[int], placings: Table[Placing], stamps: Table[int], stamp: int
) -> None:
    """The last three tables have a row for each thing. One that follows a body and has moved gets the stamp."""
    for thing in range(len(followed)):
        if followed[thing] != NONE:
            body, placing = bodies[followed[thing]], placings[thing]
            position = body.position + body.rotation @ placing.anchor
            axis, scalar = _quaternion(body.rotation)
            shift, turn = position - placing.position, axis - placing.axis
            if dot(shift, shift) + dot(turn, turn) + (scalar - placing.scalar) ** 2 > _LEAST_MOVE**2:
                placing.position, placing.axis, placing.scalar = position, axis, scalar
                stamps[thing] = stamp
