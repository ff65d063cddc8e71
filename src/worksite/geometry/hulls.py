"""Every bounded shape as convex pieces, each given by its corners."""

from itertools import pairwise

import numpy as np

from worksite.geometry.profiles import convex_parts, is_convex
from worksite.geometry.shapes import Box, Extrusion, Mesh, Solid
from worksite.geometry.surfaces import hull_of, revolved, tidied
from worksite.geometry.tessellation import SEGMENTS, meridian_of, section_of
from worksite.geometry.vectors import Array

MAX_PIECES = 32  # of a decomposed mesh
_VOXELS = 100_000  # in which a mesh is decomposed
_HALVINGS = 7  # of those, at most


def convex_pieces(shape: Solid) -> list[Array]:
    """Together they fill the shape's triangles exactly, except that a mesh from outside is only approximated."""
    if isinstance(shape, Mesh):
        if shape._pieces is None:
            shape._pieces = _decomposed(shape) if shape.decompose else [hull_of(tidied(shape).vertices)[0]]
        return shape._pieces
    if isinstance(shape, Box | Extrusion):
        outline, length = section_of(shape)
        return [slab(outline[part], -length / 2, length / 2) for part in convex_parts(outline)]
    return [piece for part in _meridian_parts(meridian_of(shape)) for piece in _turned(part)]


def slab(outline: Array, low: float, high: float) -> Array:
    return np.column_stack([np.tile(outline, (2, 1)), np.repeat([low, high], len(outline))])


def _turned(part: Array) -> list[Array]:
    """One piece if it has a solid core, or else a ring of them."""
    if not part[len(part) // 2 :, 0].any():
        return [hull_of(revolved(part, SEGMENTS)[0])[0]]
    r, z = np.unique(part, axis=0).T
    angles = np.arange(SEGMENTS + 1) * (2 * np.pi / SEGMENTS)
    sections = [np.column_stack([r * np.cos(angle), r * np.sin(angle), z]) for angle in angles]
    return [hull_of(np.concatenate(pair))[0] for pair in pairwise(sections)]


def _meridian_parts(profile: Array) -> list[Array]:
    """Convex polygons that fill it, each as its outer side going up and then its inner side coming down.

    It is cut into trapezia at the height of every corner, and those are stacked again while they stay convex.
    """
    start, end = profile, np.roll(profile, -1, axis=0)
    parts: list[Array] = []
    below: dict[tuple[float, float], int] = {}  # parts, by the radii at their top
    for low, high in pairwise(np.unique(profile[:, 1]).tolist()):
        crossing = (np.minimum(start[:, 1], end[:, 1]) <= low) & (np.maximum(start[:, 1], end[:, 1]) >= high)
        a, b = start[crossing], end[crossing]
        shares = (np.array([[low], [high]]) - a[:, 1]) / (b[:, 1] - a[:, 1])
        radii = (a[:, 0] * (1 - shares) + b[:, 0] * shares).T
        reached = {}
        for (inner, inner_top), (outer, outer_top) in radii[np.argsort(radii.sum(axis=1))].reshape(-1, 2, 2).tolist():
            part = np.array([(outer, low), (outer_top, high), (inner_top, high), (inner, low)])
            place = below.get((inner, outer)) if outer > inner else None
            if place is not None and (stack := _stacked(parts[place], part)) is not None:
                parts[place] = stack
            else:
                place = len(parts)
                parts.append(part)
            reached[inner_top, outer_top] = place
        below = reached
    return parts


def _stacked(lower: Array, trapezium: Array) -> Array | None:
    half = len(lower) // 2
    stack = np.concatenate([lower[:half], trapezium[1:3], lower[half:]])
    alike = lower[half:, 0].any() == trapezium[2:, 0].any()
    return stack if alike and is_convex(stack[(stack != np.roll(stack, 1, axis=0)).any(axis=1)]) else None


def _decomposed(mesh: Mesh) -> list[Array]:
    """By V-HACD, which splits a grid of voxels until each piece nearly fills its hull."""
    from vhacdx import compute_vhacd

    tidy = tidied(mesh)
    middle, width = tidy.vertices.mean(axis=0), np.ptp(tidy.vertices, axis=0).max()
    faces = np.column_stack([np.full(len(tidy.triangles), 3), tidy.triangles]).astype(np.uint32).ravel()
    found = compute_vhacd(
        (tidy.vertices - middle) / width,
        faces,
        maxConvexHulls=MAX_PIECES,
        resolution=_VOXELS,
        maxRecursionDepth=_HALVINGS,
        asyncACD=False,
    )
    pieces = [hull_of(corners * width + middle)[0] for corners, _ in found if len(corners) >= 3]
    return pieces or [hull_of(tidy.vertices)[0]]
