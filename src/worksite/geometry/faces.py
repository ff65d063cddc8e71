"""Cutting a mesh's polygons into triangles. A fan would fill the notch of a concave one."""

from collections.abc import Sequence

import numpy as np

from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array

_STRAIGHT = 1e-9  # of a polygon's squared area: a corner that turns back by less is not concave


def triangulate(corners: Array, counts: Indices) -> tuple[Indices, Indices]:
    """Triangles as indices of `corners`, and the polygon of each. A polygon has the next of `counts` corners."""
    firsts = np.cumsum(counts) - counts
    triangles, owners = [np.empty((0, 3), dtype=np.int64)], [np.empty(0, dtype=np.int64)]
    for count in np.unique(counts[counts >= 3]).tolist():
        polygons = np.flatnonzero(counts == count)
        concave = _are_concave(corners[firsts[polygons, None] + np.arange(count)])
        fan = np.column_stack([np.zeros(count - 2, dtype=np.int64), np.arange(1, count - 1), np.arange(2, count)])
        triangles.append((firsts[polygons[~concave], None, None] + fan).reshape(-1, 3))
        owners.append(np.repeat(polygons[~concave], count - 2))
        for polygon in polygons[concave].tolist():
            triangles.append(firsts[polygon] + clip_ears(corners[firsts[polygon] :], [count]))
            owners.append(np.full(len(triangles[-1]), polygon))
    order = np.argsort(owner := np.concatenate(owners), kind="stable")
    return np.concatenate(triangles)[order], owner[order]


def clip_ears(corners: Array, rings: Sequence[int]) -> Indices:
    """One polygon's triangles, which face as it does. `rings` count the corners of its outline, and of each hole."""
    from mapbox_earcut import triangulate_float64

    points = corners[: sum(rings)] - corners[0]
    normal = _normals(points[None, : rings[0]])[0]
    flat = np.ascontiguousarray(np.delete(points, np.argmax(np.abs(normal)), axis=1), dtype=np.float64)
    triangles = triangulate_float64(flat, np.cumsum(rings).astype(np.uint32)).astype(np.int64).reshape(-1, 3)
    return np.where((_normals(points[triangles]) @ normal < 0)[:, None], triangles[:, ::-1], triangles)


def _normals(polygons: Array) -> Array:
    """Newell's, each twice as long as its polygon's area."""
    spokes = polygons - polygons[:, :1]
    return np.asarray(np.cross(spokes, np.roll(spokes, -1, axis=1)).sum(axis=1))


def _are_concave(polygons: Array) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    """In the only way that matters: a triangle of the fan from the first corner faces backwards."""
    spokes, normals = polygons - polygons[:, :1], _normals(polygons)
    facing = np.einsum("pcx,px->pc", np.cross(spokes[:, 1:-1], spokes[:, 2:]), normals)
    return np.asarray(facing.min(axis=1) < -_STRAIGHT * (normals**2).sum(axis=1))
