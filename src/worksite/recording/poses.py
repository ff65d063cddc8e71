"""The kernel that finds which things have moved enough to be seen, and keeps their poses."""

import math

import numpy as np

from worksite.geometry.vectors import Mat3, Vec3, dot
from worksite.kernel import NONE, Row, Table, entry, inner
from worksite.model.tables import BodyRow
from worksite.recording.frames import QUATERNION_UNIT

_LEAST_MOVE = 2e-5  # m, and the same in each part of a quaternion


class Placing(Row):
    anchor: Vec3  # m, the thing's origin in its body's frame
    position: Vec3  # m, as last shown
    axis: Vec3  # and its quaternion's vector
    scalar: float


class Placings(Row):
    """The first three tables have a row for each thing."""

    followed: Table[int]  # a body, or NONE
    rows: Table[Placing]
    stamps: Table[int]  # of its last move
    bodies: Table[BodyRow]
    listed: Table[int]  # `POSE`s, of three words each


@inner
def _in_units(part: float) -> int:
    """As the bits of a 16-bit integer."""
    return math.floor(part * QUATERNION_UNIT + 0.5) & 0xFFFF


@inner
def _single(value: float) -> int:
    """The bits of a 32-bit float."""
    return int(np.float32(value).view(np.uint32))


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
def list_poses(poses: Placings, since: int) -> None:
    """Of the things that have moved since a stamp."""
    poses.listed.resize(0)
    for thing in range(len(poses.stamps)):
        if poses.stamps[thing] > since:
            (x, y, z), (i, j, k) = poses.rows[thing].position, poses.rows[thing].axis
            poses.listed.append(thing | _single(x) << 32)
            poses.listed.append(_single(y) | _single(z) << 32)
            vector = _in_units(i) | _in_units(j) << 16 | _in_units(k) << 32
            poses.listed.append(vector | _in_units(poses.rows[thing].scalar) << 48)


@entry
def follow_bodies(poses: Placings, stamp: int) -> None:
    """Each thing that follows a body and has moved gets the stamp."""
    for thing in range(len(poses.followed)):
        if poses.followed[thing] != NONE:
            body, placing = poses.bodies[poses.followed[thing]], poses.rows[thing]
            position = body.position + body.rotation @ placing.anchor
            axis, scalar = _quaternion(body.rotation)
            shift, turn = position - placing.position, axis - placing.axis
            if dot(shift, shift) + dot(turn, turn) + (scalar - placing.scalar) ** 2 > _LEAST_MOVE**2:
                placing.position, placing.axis, placing.scalar = position, axis, scalar
                poses.stamps[thing] = stamp
