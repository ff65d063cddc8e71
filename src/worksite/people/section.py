"""Solids cut at body height, and seen from above."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import shapely

from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, HeightField, Plane, Sphere, width_of
from worksite.geometry.tessellation import triangles_of
from worksite.geometry.vectors import Array, Mat3, Vec3
from worksite.ground.terrain import Terrain
from worksite.model.parts import Part, flattened
from worksite.navigation.areas import Area

STEP, HEADROOM = 0.2, 1.9  # m above the terrain: what lies between is in the way
_SLENDER = 0.6  # m across
_FEW_SIDES, _MANY_SIDES = 12, 32  # of a round shape that is slender, and of one that is not
_SKIN = 0.001  # m, which gives an upright face an area
_UPWARD = 0.5  # of a tread's normal
_TIDYING = _SKIN / 10  # m by which an outline may move as it is simplified


class Lump(NamedTuple):
    """The surface of one of a body's parts, from which its footprint is cut."""

    triangles: Array  # (n, 3, 3), m
    is_convex: bool

    def placed(self, position: Vec3, rotation: Mat3) -> "Lump":
        return Lump(self.triangles @ np.transpose(rotation) + position, self.is_convex)


def lumps_of(parts: Iterable[Part], as_hulls: bool = False) -> list[Lump]:
    """The parts as triangles in their body's frame. The facets of a round shape lie outside it."""
    lumps = []
    for part in flattened(parts):
        if isinstance(shape := part.shape, Plane | HeightField):
            continue
        sides = _FEW_SIDES if 2 * getattr(shape, "radius", width_of(shape)) < _SLENDER else _MANY_SIDES
        mesh, is_round = triangles_of(shape, sides), isinstance(shape, Sphere | Capsule | Cylinder | Cone)
        wider = 1 / math.cos(math.pi / sides) if is_round else 1.0
        lump = Lump(
            (mesh.vertices * (wider, wider, 1.0))[mesh.triangles], as_hulls or is_round or isinstance(shape, Box)
        )
        lumps.append(lump.placed(part.position, part.rotation))
    return lumps


def footprint(lumps: Iterable[Lump], terrain: Terrain) -> Area:
    """The shadow of whatever lies between a step's height and the head's."""
    shadows = []
    for lump in lumps:
        points, is_real = _in_band(lump.triangles, terrain)
        if not is_real.any():
            continue
        if lump.is_convex:
            shadows.append(shapely.convex_hull(shapely.linestrings(np.tile(points[is_real], (2, 1)))))
        else:
            owners = np.unique(np.nonzero(is_real)[0], return_inverse=True)[1]
            pieces = shapely.convex_hull(shapely.multipoints(points[is_real], indices=owners))
            shadows.append(shapely.union_all(shapely.buffer(pieces, _SKIN, cap_style="square", join_style="bevel")))
    return shapely.simplify(shapely.union_all([each for each in shadows if each.area > 0]), _TIDYING)


def treads(lumps: Iterable[Lump], terrain: Terrain) -> Array:
    """The triangles that face up, and are above the terrain by a step at most."""
    triangles = np.concatenate([np.zeros((0, 3, 3)), *(lump.triangles for lump in lumps)])
    normals, heights = np.cross(*np.diff(triangles, axis=1).swapaxes(0, 1)), _heights(triangles, terrain)
    is_low = (heights.max(axis=1) > 0) & (heights.min(axis=1) <= STEP)
    low: Array = triangles[is_low & (normals[:, 2] > _UPWARD * np.linalg.norm(normals, axis=1))]
    return low


def _heights(triangles: Array, terrain: Terrain) -> Array:
    return triangles[..., 2] - terrain.height_at(triangles[..., 0], triangles[..., 1])


def _in_band(triangles: Array, terrain: Terrain) -> tuple[Array, np.typing.NDArray[np.bool_]]:
    """For each triangle, nine points, and which are the corners of its part within the band."""
    flat, heights = triangles[..., :2], _heights(triangles, terrain)
    edges, rises = np.roll(flat, -1, axis=1) - flat, np.roll(heights, -1, axis=1) - heights
    points, is_real = [flat], [(heights > STEP) & (heights < HEADROOM)]
    for level in (STEP, HEADROOM):
        is_real.append((heights > level) != (heights + rises > level))
        points.append(flat + edges * ((level - heights) / np.where(is_real[-1], rises, 1.0))[..., None])
    return np.hstack(points), np.hstack(is_real)
