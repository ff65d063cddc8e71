"""Walkable areas as Shapely holds them, and as the kernels' walls."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from worksite.geometry.vectors import Array, Vec3
from worksite.navigation.grid import index_walls
from worksite.navigation.tables import Walls

Area = Any  # a valid Polygon or MultiPolygon

_TOUCHING = 1e-10  # m
_ROUNDINGS = 8  # of the largest coordinate, where that is more
_SHORTEST_WALL = 4  # tolerances
_MOST_CELLS_ACROSS = 2048


def polygons_of(geometry: Any) -> NDArray[Any]:
    parts: NDArray[Any] = shapely.get_parts(shapely.get_parts(geometry))
    return parts[(shapely.get_type_id(parts) == shapely.GeometryType.POLYGON) & ~shapely.is_empty(parts)]  # type: ignore[no-any-return]


def tolerance_of(area: Area) -> float:
    return _TOUCHING if area.is_empty else max(_TOUCHING, _ROUNDINGS * math.ulp(max(map(abs, area.bounds))))


def level(points: ArrayLike) -> Array:
    """(n, 2) as (n, 3)."""
    flat = np.reshape(points, (-1, 2))
    return np.column_stack([flat, np.zeros(len(flat))])


def edges_of(area: Area) -> tuple[Array, Array, NDArray[np.intp]]:
    """Their starts and ends, with the area on their left, and the index of the edge before each."""
    rings = shapely.get_rings(shapely.orient_polygons(polygons_of(area)))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    is_edge = (ring[1:] == ring[:-1]) & (np.hypot(*np.diff(points, axis=0).T) > _SHORTEST_WALL * tolerance_of(area))
    is_edge &= np.bincount(ring[1:], is_edge)[ring[1:]] >= 3
    starts, ring = points[:-1][is_edge], ring[:-1][is_edge]
    before = np.arange(len(ring)) - 1
    before[np.flatnonzero(np.diff(ring, prepend=-1))] = np.flatnonzero(np.diff(ring, append=-1))
    ends = np.empty_like(starts)
    ends[before] = starts
    return starts, ends, before


def walls_of(area: Area) -> Walls:
    starts, ends, before = edges_of(area)
    west, south, east, north = area.bounds if len(starts) else (0.0, 0.0, 1.0, 1.0)
    width, depth, lengths = east - west, north - south, np.hypot(*(ends - starts).T)
    cell = max(math.sqrt(width * depth / max(len(starts), 1)), max(width, depth) / _MOST_CELLS_ACROSS)
    walls = Walls(tolerance=tolerance_of(area), origin=Vec3(west, south, 0.0), cell=cell, per_metre=1 / cell)
    walls.set(columns=int(width / cell) + 1, rows=int(depth / cell) + 1)
    walls.items.resize(len(starts))
    items = walls.items.array
    items["start"][:, :2], items["end"][:, :2], items["length"] = starts, ends, lengths
    items["along"][:, :2] = (ends - starts) / lengths[:, None]
    items["back"] = items["solid"] = -items["along"][before]
    items["slack"] = walls.tolerance / np.minimum(lengths, lengths[before])
    index_walls(walls)
    return walls
