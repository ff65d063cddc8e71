"""Local edits. Each returns a new shape: a round one where it can, or else a mesh that knows its convex pieces."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.hulls import convex_pieces, slab
from worksite.geometry.profiles import area_of, convex_parts, is_convex, triangulated, turns_of
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, Extrusion, Mesh, Revolution, Solid, Sphere
from worksite.geometry.surfaces import hull_of, prism
from worksite.geometry.tessellation import meridian_of, section_of, triangles_of
from worksite.geometry.vectors import Array

Edges = Literal["all", "top", "bottom", "ends", "sides"]

_SHARP = np.radians(25)  # A gentler turn of a profile is part of a curve, and is not chamfered.


def taper(shape: Solid, scale: ArrayLike) -> Solid:
    """Scale its section about the z axis, evenly from 1 at the bottom to `scale`, one number or (x, y), at the top."""
    if not isinstance(shape, Solid):
        raise InputError(f"taper takes a solid shape, not {shape!r}")
    given: Any = scale
    pair = checks.numbers("taper scale", given, 2) if isinstance(given, list | tuple | np.ndarray) else (given, given)
    x, y = (checks.not_negative("taper scale", each) for each in pair)
    if x == y and isinstance(shape, Cylinder):
        return Cone(shape.radius, shape.length, shape.radius * x)
    if x == y and isinstance(shape, Cone):
        return Cone(shape.radius, shape.length, shape.top_radius * x)
    if x == y and isinstance(shape, Sphere | Capsule | Revolution):
        radii, heights = meridian_of(shape).T
        return Revolution(_pairs(np.column_stack([radii * np.interp(heights, _span(heights), (1, x)), heights])))
    source = triangles_of(shape)
    span = _span(source.vertices[:, 2])

    def squeezed(points: Array) -> Array:
        result: Array = points * (1 + np.outer(np.interp(points[:, 2], span, (0, 1)), (x - 1, y - 1, 0)))
        return result

    mesh = Mesh(squeezed(source.vertices), source.triangles, source.decompose)
    mesh._colours = source.colours
    if not isinstance(shape, Mesh) or shape._pieces is not None:
        mesh._pieces = [hull_of(squeezed(piece))[0] for piece in convex_pieces(shape)]
    return mesh


def chamfer(shape: Solid, distance: float, edges: Edges = "all") -> Solid:
    """Cut `distance` m back from its outer edges: those round its "top", "bottom" or both "ends", or the "sides"."""
    distance = checks.size("chamfer distance", distance)
    if edges not in get_args(Edges):
        raise InputError(f"chamfer edges must be one of {', '.join(get_args(Edges))}, not {edges!r}")
    bottom, top, sides = edges in ("all", "ends", "bottom"), edges in ("all", "ends", "top"), edges in ("all", "sides")
    if isinstance(shape, Cylinder | Cone | Revolution):
        profile = meridian_of(shape)
        lowest, highest = (profile[:, 1] == end for end in _span(profile[:, 1]))
        chosen = np.where(lowest, bottom, np.where(highest, top, sides)) & (profile[:, 0] > 0)
        return Revolution(_pairs(_cut_corners(profile, distance, chosen)))
    if not isinstance(shape, Box | Extrusion):
        raise InputError(
            f"chamfer takes a box, cylinder, cone, extrusion or revolution, not {shape!r}. Chamfer before you taper"
        )
    outline, length = section_of(shape)
    if sides:
        outline = _cut_corners(outline, distance, np.ones(len(outline), dtype=bool))
    prismatic = Extrusion(_pairs(outline), length)
    return _bevelled(np.array(prismatic.profile), length / 2, distance, bottom, top) if bottom or top else prismatic


def _span(values: Array) -> tuple[float, float]:
    return values.min(), values.max()


def _pairs(points: Array) -> tuple[tuple[float, float], ...]:
    return tuple((a, b) for a, b in points.tolist())


def _too_large(distance: float) -> InputError:
    return InputError(f"a chamfer of {distance:g} m is too large for this shape: it would cut a whole face away")


def _cut_corners(points: Array, distance: float, chosen: NDArray[np.bool_]) -> Array:
    cuts = distance * (chosen & (turns_of(points) > _SHARP))
    sides = np.roll(points, -1, axis=0) - points
    lengths = np.hypot(*sides.T)
    if (cuts + np.roll(cuts, -1) >= lengths).any():
        raise _too_large(distance)
    along = sides / lengths[:, None]
    cut: Array = np.stack([points - np.roll(along, 1, axis=0) * cuts[:, None], points + along * cuts[:, None]], axis=1)
    return np.array(cut[np.column_stack([cuts > 0, np.ones(len(cuts), dtype=bool)])])


def _inset(points: Array, distance: float) -> Array:
    """Each side moved inwards, with mitred corners."""
    import shapely

    sides = np.roll(points, -1, axis=0) - points
    inwards = sides[:, ::-1] * (-1, 1) / np.hypot(*sides.T)[:, None]
    before = np.roll(inwards, 1, axis=0)
    inset: Array = points + (inwards + before) * (distance / (1 + (inwards * before).sum(axis=1)))[:, None]
    kept = ((np.roll(inset, -1, axis=0) - inset) * sides).sum(axis=1) > 0
    if not (kept.all() and area_of(inset) > 0 and shapely.Polygon(inset).is_valid):
        raise _too_large(distance)
    return inset


def _bevelled(outline: Array, half: float, distance: float, bottom: bool, top: bool) -> Mesh:
    if distance * (bottom + top) >= 2 * half:
        raise _too_large(distance)
    inset = _inset(outline, distance)
    low, high = distance * bottom - half, half - distance * top
    rings = [inset] * bottom + [outline, outline] + [inset] * top
    heights = [-half] * bottom + [low, high] + [half] * top
    mesh = Mesh(*prism(rings, heights, triangulated(rings[0]), triangulated(rings[-1])))
    if is_convex(outline):
        mesh._pieces = [hull_of(mesh.vertices)[0]]
        return mesh
    mesh._pieces = [slab(outline[part], low, high) for part in convex_parts(outline)]
    for shoulder, end in [(low, -half)] * bottom + [(high, half)] * top:
        mesh._pieces += [slab(inset[part], shoulder, end) for part in convex_parts(inset)]
        for side in np.column_stack([np.arange(len(outline)), np.roll(np.arange(len(outline)), -1)]):
            rim = np.column_stack([outline[side], [shoulder, shoulder]])
            mesh._pieces.append(np.concatenate([slab(inset[side], shoulder, end), rim]))
    return mesh
