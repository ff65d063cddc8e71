"""Reads a walkable area from WKT or GeoJSON."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from worksite.errors import InputError
from worksite.files.text import read_text
from worksite.geometry.checks import FURTHEST
from worksite.navigation.areas import Area, polygons_of
from worksite.navigation.geojson import shapes_in_geojson
from worksite.navigation.wkt import shapes_in_wkt

MAX_BYTES = 20_000_000
MAX_VERTICES = 200_000
MAX_SHAPES = 50_000
MAX_CROSSINGS = 500_000
_SAMPLE = 100  # edges, from which the crossings are estimated
_NEIGHBOURS = 3  # edges that each one meets anyway, with itself
_COMMAS_PER_VERTEX = 5  # at most, with its share of a feature's properties
_IN_DEGREES = 0.2  # A map that is no wider, and lies away from the origin, is not in metres.
_REMARK = re.compile(r"^[ \t]*(#|--|//|```).*$", re.MULTILINE)
_MAX_LONGITUDE = 180


def read_map(path: Path, say: Callable[[str], None] | None = None) -> Area:
    """Polygons are walkable, and their holes are obstacles. So are GeoJSON features that are marked as such."""
    text = read_text(path, MAX_BYTES).replace("\u00a0", " ").replace("−", "-")
    if not (start := (text := _REMARK.sub("", text)).lstrip()[:1]):
        raise InputError(f"{path} is empty.")
    if max(text.count(",") / _COMMAS_PER_VERTEX, text.count("[") / 2) > MAX_VERTICES:
        raise InputError(f"{path} has more vertices than the limit of {MAX_VERTICES:,}. Simplify it.")
    with np.errstate(invalid="ignore", over="ignore"):
        found = (
            shapes_in_geojson(path, text) if start in "{[" else ((each, False) for each in shapes_in_wkt(path, text))
        )
        shapes = list(islice(found, MAX_SHAPES + 1))
    if len(shapes) > MAX_SHAPES:
        raise InputError(f"{path} has more shapes than the limit of {MAX_SHAPES:,}. Simplify it.")
    points = shapely.get_coordinates([shape for shape, _ in shapes])
    if len(points) > MAX_VERTICES:
        raise InputError(f"{path} has {len(points):,} vertices, and the limit is {MAX_VERTICES:,}. Simplify it.")
    if not (abs(points) <= FURTHEST).all():
        raise InputError(f"{path} has a coordinate that is not a number within {FURTHEST:g} m of the origin.")
    polygons = [(part, marked) for shape, marked in shapes for part in _polygons(path, shape)]
    _check_crossings(path, [part for part, _ in polygons])
    floors, obstacles = ([_mended(part) for part, marked in polygons if marked == wanted] for wanted in (False, True))
    area = floors[0] if len(floors) == 1 else shapely.union_all(floors)
    area = area - shapely.union_all(obstacles) if obstacles else area
    if not area.area > 0:
        raise InputError(f"{path} has no walkable area. Give a polygon, with the obstacles as its holes.")
    west, south, east, north = area.bounds
    if max(east - west, north - south) < _IN_DEGREES and 1 < max(abs(west), abs(south)) <= _MAX_LONGITUDE:
        raise InputError(f"{path} seems to be in longitude and latitude. Export it in a projected system, in metres.")
    if say and (count := _count_enclosed(floors)):
        say(
            f"{path}: {count:,} of its {len(floors):,} polygons lie within another, and are taken as walkable. "
            'An obstacle must be a hole in its polygon, or a GeoJSON feature with "obstacle": true.'
        )
    return area


def _check_crossings(path: Path, polygons: list[Any]) -> None:
    """Mending and joining take time and memory for each one, and there can be as many as pairs of edges."""
    points, ring = shapely.get_coordinates(shapely.get_rings(np.array(polygons, dtype=object)), return_index=True)
    if len(points) ** 2 / 2 <= MAX_CROSSINGS:
        return
    edges = shapely.linestrings(np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]])
    tree, crossings = shapely.STRtree(edges), 0.0
    for edge in np.random.default_rng(0).choice(edges, _SAMPLE):
        crossings += (len(tree.query(edge, "intersects")) - _NEIGHBOURS) * len(edges) / _SAMPLE / 2
        if crossings > MAX_CROSSINGS:
            raise InputError(f"{path}: its edges cross more often than the limit of {MAX_CROSSINGS:,}. Tidy it.")


def _count_enclosed(floors: list[Area]) -> int:
    """These add nothing to the area, so they were probably meant as obstacles."""
    outer, inner = shapely.STRtree(floors).query(floors, predicate="covers")
    sizes = shapely.area(floors)
    return len(np.unique(inner[sizes[inner] < sizes[outer]]))


def _polygons(path: Path, shape: Any) -> Iterator[Any]:
    if shape.geom_type in ("GeometryCollection", "MultiPolygon"):
        parts = shapely.get_parts(shape)
        for part in parts[~shapely.is_empty(parts)]:
            yield from _polygons(path, part)
    elif shape.geom_type == "Polygon":
        yield shapely.force_2d(shape)
    elif "Line" in shape.geom_type:
        raise InputError(f"{path} has a {shape.geom_type}, and a map is made of polygons. Give each wall a thickness.")


def _mended(polygon: Any) -> Area:
    """Holes may overlap each other and the outline."""
    if polygon.is_valid:
        return polygon
    filled = shapely.make_valid(shapely.polygons(shapely.get_rings(polygon)), method="structure", keep_collapsed=False)
    parts = polygons_of(filled[0] - shapely.union_all(filled[1:]))
    return shapely.multipolygons(parts) if len(parts) else shapely.Polygon()
