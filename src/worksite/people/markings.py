"""Zones and a map's walls, as things to be seen."""

import math

import numpy as np
import shapely

from worksite.errors import InputError
from worksite.geometry.rotations import from_rpy
from worksite.geometry.shapes import Box
from worksite.geometry.vectors import Vec3
from worksite.ground.terrain import Terrain
from worksite.model.material import Material
from worksite.model.parts import Colour, Part
from worksite.navigation.areas import Area, edges_of
from worksite.people.schema import ZoneTable

_SIDES = 32  # of a round zone
_WALL, _TAPE = (0.05, 1.1), (0.08, 0.01)  # m, thick and high
_GREY, _RED = (0.78, 0.78, 0.76, 1.0), (0.85, 0.15, 0.12, 1.0)
_SHORTEST = 1e-4  # m


def zone_of(table: ZoneTable) -> Area:
    if table.radius is not None:
        return shapely.Point(table.centre).buffer(table.radius / math.cos(math.pi / _SIDES), quad_segs=_SIDES // 4)
    if not (zone := shapely.Polygon(table.outline)).is_valid:
        raise InputError(f"zones[{table.name!r}]: its outline crosses itself, or has no area")
    return zone


def wall_parts(area: Area, terrain: Terrain) -> tuple[Part, ...]:
    """Low enough to see over."""
    return _strips(area, terrain, *_WALL, _GREY)


def zone_parts(zone: Area, terrain: Terrain) -> tuple[Part, ...]:
    return _strips(zone, terrain, *_TAPE, _RED)


def _strips(area: Area, terrain: Terrain, thickness: float, height: float, colour: Colour) -> tuple[Part, ...]:
    """A box just outside each edge."""
    starts, ends, _ = edges_of(area)
    parts, material = [], Material()
    for start, end in zip(starts, ends, strict=True):
        (x, y), length = end - start, math.dist(start, end)
        if length > _SHORTEST:
            middle = (start + end + np.array([y, -x]) * (thickness / length)) / 2
            place = Vec3(float(middle[0]), float(middle[1]), float(terrain.height_at(*middle)) + height / 2)
            turn = from_rpy(0.0, 0.0, math.atan2(y, x))
            parts.append(Part(Box((length, thickness, height)), material, place, turn, colour=colour))
    return tuple(parts)
