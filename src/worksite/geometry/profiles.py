"""Plane polygons, as extrusions and revolutions use them. They run anticlockwise, and may be concave."""

from itertools import pairwise
from typing import Any

import numpy as np

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array

MAX_POINTS = 2000
_STRAIGHT = 1e-12  # rad

Profile = tuple[tuple[float, float], ...]


def checked_points(name: str, given: Any) -> Array:
    try:
        points = np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a list of points, each two numbers") from None
    if points.ndim != 2 or points.shape[1] != 2 or not 2 <= len(points) <= MAX_POINTS:
        raise InputError(f"{name} must be up to {MAX_POINTS:,} points of two numbers each, not of shape {points.shape}")
    if not (np.abs(points) <= checks.LARGEST).all():
        raise InputError(f"{name} must be finite, and within {checks.LARGEST:g} m")
    return points


def checked_profile(name: str, points: Array) -> Profile:
    """The polygon without repeated or needless points."""
    import shapely

    points = points[(points != np.roll(points, -1, axis=0)).any(axis=1)]
    if len(points) < 3 or shapely.MultiPoint(points).convex_hull.area < checks.SMALLEST**2:
        raise InputError(f"{name} encloses no area. It needs three points that are not in line")
    if not (polygon := shapely.Polygon(points)).is_valid:
        place = shapely.is_valid_reason(polygon).partition("[")[2].rstrip("]").replace(" ", ", ")
        raise InputError(f"{name} crosses or touches itself at ({place}). List its points in order round the outline")
    if area_of(points) < 0:
        points = points[::-1]
    return tuple((x, y) for x, y in points[np.abs(turns_of(points)) > _STRAIGHT].tolist())


def cross_2d(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def area_of(points: Array) -> float:
    """Negative for a clockwise polygon."""
    return float(cross_2d(points - points[0], np.roll(points, -1, axis=0) - points[0]).sum() / 2)


def turns_of(points: Array) -> Array:
    """The angle through which the outline turns left at each point."""
    before, after = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
    angles: Array = np.arctan2(cross_2d(before, after), (before * after).sum(axis=1))
    return angles


def is_convex(points: Array) -> bool:
    return bool((turns_of(points) >= -_STRAIGHT).all())


def triangulated(points: Array) -> Indices:
    """Anticlockwise triangles that fill the polygon."""
    import shapely

    index = {(x, y): place for place, (x, y) in enumerate(points.tolist())}
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shapely.Polygon(points)))
    triangles = np.array([index[x, y] for x, y in corners.tolist()], dtype=np.int64).reshape(-1, 4)[:, :3]
    a, b, c = points[triangles.T]
    return np.where((cross_2d(b - a, c - a) < 0)[:, None], triangles[:, ::-1], triangles)


def convex_parts(points: Array) -> list[list[int]]:
    """Convex polygons that fill it: its triangles, merged wherever the result stays convex (Hertel and Mehlhorn)."""
    if is_convex(points):
        return [list(range(len(points)))]
    parts: dict[int, list[int]] = dict(enumerate(triangulated(points).tolist()))
    owners = {edge: key for key, part in parts.items() for edge in pairwise([*part, part[0]])}
    for a, b in [(a, b) for a, b in owners if a < b and (b, a) in owners]:
        kept, other = owners[a, b], owners[b, a]
        merged = _starting_at(parts[kept], b) + _starting_at(parts[other], a)[1:-1]
        if is_convex(points[merged]):
            parts[kept] = merged
            del parts[other]
            owners.update(dict.fromkeys(pairwise([*merged, merged[0]]), kept))
    return list(parts.values())


def _starting_at(ring: list[int], first: int) -> list[int]:
    place = ring.index(first)
    return ring[place:] + ring[:place]
