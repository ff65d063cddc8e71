"""The part of a volume that can touch a height field, so that the cells and edges elsewhere need not be tried.

On nearly even ground a wheel or a log touches only close to its lowest line.
"""

from typing import NamedTuple

from worksite.collision.height_field import Cells, cells_of
from worksite.collision.support import CAP_FACING, extent, from_axis
from worksite.collision.tables import BOX, CYLINDER, Volume
from worksite.geometry.vectors import Z_AXIS, Vec3, dot, highest, lowest, side_of
from worksite.kernel import inner

_SLACK = 1e-6  # m
_SWING = 1.5  # the most that a cylinder's lowest line goes round it for each radian of tilt, unless it stands on end


class Sole(NamedTuple):
    """Every contact lies within `width` of the line from `start` to `end`, and above `floor`. All are in m."""

    start: Vec3
    end: Vec3
    width: float
    floor: float


@inner
def sole_of(volume: Volume, up: Vec3, tilt: float, margin: float) -> Sole:
    """On ground whose normals are all within an angle of one."""
    floor, half = volume.centre.z - extent(volume, -Z_AXIS) - margin, volume.axes.z * volume.half.z
    if volume.kind >= BOX or (volume.kind == CYLINDER and abs(dot(volume.axes.z, up)) + tilt > CAP_FACING):
        return Sole(volume.start, volume.start + volume.span, volume.bound_radius + margin, floor)
    middle = volume.centre + from_axis(volume, -up)
    return Sole(middle - half, middle + half, volume.radius * _SWING * tilt + _SLACK, floor)


@inner
def cells_near(sole: Sole, ground: Volume, among: Cells) -> Cells:
    grown = Vec3(sole.width, sole.width, 0.0)
    west, east, south, north = cells_of(
        ground, lowest(sole.start, sole.end) - grown, highest(sole.start, sole.end) + grown
    )
    return Cells(max(west, among.west), min(east, among.east), max(south, among.south), min(north, among.north))


@inner
def passes_over(sole: Sole, ground: Volume, i: int, j: int) -> bool:
    """False for a cell that lies wholly to one side of it, seen from above."""
    cell, span = ground.field.cell, sole.end - sole.start
    middle = ground.centre + Vec3((i + 0.5) * cell, (j + 0.5) * cell, 0.0)
    aside = abs(side_of(sole.start, sole.end, middle)) - 0.5 * cell * (abs(span.x) + abs(span.y))
    return aside <= 0.0 or aside * aside <= sole.width * sole.width * (span.x * span.x + span.y * span.y)
