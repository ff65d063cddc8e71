"""Reads a walkable area from WKT or GeoJSON."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from worksite.errors import InputError
from worksite.files.table import quote
from worksite.files.text import read_text
from worksite.geometry.checks import FURTHEST
from worksite.navigation.areas import Area, polygons_of

MAX_BYTES = 20_000_000
MAX_VERTICES = 200_000
_IN_DEGREES = 0.2  # A map that is no wider, and lies away from the origin, is not in metres.
_MAX_NESTING = 16
_OPENING = re.compile(r"\b(?:MULTI)?(?:POLYGON|LINESTRING|POINT)\b|\bGEOMETRYCOLLECTION\b", re.IGNORECASE)
_BODY = re.compile(r"\s*(?:ZM?|M)?\s*(?:\(|EMPTY\b)", re.IGNORECASE)
_REMARK = re.compile(r"^[ \t]*(#|--|//|```).*$", re.MULTILINE)
_BRACKET = re.compile(r"[()]")
_NUMBERS = re.compile(r"\(\s*[-+.\d]")
_OBSTACLE_KEYS = ("role", "type", "kind")

_Shape = tuple[Any, bool]  # and whether it is marked as an obstacle


def read_map(path: Path, say: Callable[[str], None] | None = None) -> Area:
    """Polygons are walkable, and their holes are obstacles. So are GeoJSON features that are marked as such."""
    text = read_text(path, MAX_BYTES).replace("\u00a0", " ").replace("−", "-")
    if not (start := (text := _REMARK.sub("", text)).lstrip()[:1]):
        raise InputError(f"{path} is empty.")
    with np.errstate(invalid="ignore", over="ignore"):
        shapes = list(_from_geojson(path, text) if start in "{[" else _from_wkt(path, text))
    points = shapely.get_coordinates([shape for shape, _ in shapes])
    if len(points) > MAX_VERTICES:
        raise InputError(f"{path} has {len(points):,} vertices, and the limit is {MAX_VERTICES:,}. Simplify it.")
    if not (abs(points) <= FURTHEST).all():
        raise InputError(f"{path} has a coordinate that is not a number within {FURTHEST:g} m of the origin.")
    floors, obstacles = (
        [_mended(part) for shape, marked in shapes if marked == wanted for part in _polygons(path, shape)]
        for wanted in (False, True)
    )
    area = floors[0] if len(floors) == 1 else shapely.union_all(floors)
    area = area - shapely.union_all(obstacles) if obstacles else area
    if not area.area > 0:
        raise InputError(f"{path} has no walkable area. Give a polygon, with the obstacles as its holes.")
    west, south, east, north = area.bounds
    if max(east - west, north - south) < _IN_DEGREES and 1 < max(abs(west), abs(south)) <= 180:
        raise InputError(f"{path} seems to be in longitude and latitude. Export it in a projected system, in metres.")
    if say and (count := _count_enclosed(floors)):
        say(
            f"{path}: {count:,} of its {len(floors):,} polygons lie within another, and are taken as walkable. "
            'An obstacle must be a hole in its polygon, or a GeoJSON feature with "obstacle": true.'
        )
    return area


def _count_enclosed(floors: list[Area]) -> int:
    """These add nothing to the area, so they were probably meant as obstacles."""
    outer, inner = shapely.STRtree(floors).query(floors, predicate="covers")
    sizes = shapely.area(floors)
    return len(np.unique(inner[sizes[inner] < sizes[outer]]))


def _polygons(path: Path, shape: Any) -> Iterator[Any]:
    if shape.geom_type in ("GeometryCollection", "MultiPolygon"):
        for part in shape.geoms:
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


def _from_wkt(path: Path, text: str) -> Iterator[_Shape]:
    """Text round the geometries is passed over, such as a title, an SRID, or the other cells of a table."""
    end = 0
    for opening in _OPENING.finditer(text):
        if opening.start() < end or not (body := _BODY.match(text, opening.end())):
            continue
        _require_no_points(path, text[end : opening.start()])
        end = _closing(path, text, body.end()) if body[0].endswith("(") else body.end()
        try:
            yield shapely.from_wkt(text[opening.start() : end]), False
        except shapely.errors.ShapelyError as error:
            line, cause = text.count("\n", 0, opening.start()) + 1, str(error).split(": ", 1)[-1].strip()[:120]
            raise InputError(
                f"{path}, line {line}: the WKT cannot be read: {cause}. Write each point as x y with decimal points, "
                "put commas between points, and end each ring where it began."
            ) from None
    if not end:
        raise InputError(f"{path} is neither WKT nor GeoJSON: it starts with {quote(text)}, and has no POLYGON.")
    _require_no_points(path, text[end:])


def _require_no_points(path: Path, text: str) -> None:
    if found := _NUMBERS.search(text):
        raise InputError(f"{path}: {quote(text[found.start() :])} is outside any POLYGON. Check the brackets.")


def _closing(path: Path, text: str, start: int) -> int:
    depth = 1
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if depth > _MAX_NESTING:
            raise InputError(f"{path} is nested more than {_MAX_NESTING} deep.")
        if depth == 0:
            return bracket.end()
    raise InputError(f"{path} ends before its brackets close. It may have been cut off.")


def _from_geojson(path: Path, text: str) -> Iterator[_Shape]:
    try:
        yield from _features(json.loads(text), False, 0)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: it is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested more than {_MAX_NESTING} deep.") from None
    except (ValueError, TypeError, LookupError, OverflowError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path} is not valid GeoJSON: {str(error)[:120]}.") from None


def _features(item: Any, marked: bool, depth: int) -> Iterator[_Shape]:
    if depth > _MAX_NESTING:
        raise RecursionError
    if isinstance(item, list):
        item = {"features": item}
    if not isinstance(item, dict):
        raise ValueError(f"{item!r:.40} is no feature or geometry")
    item = _lowered(item)
    if "coordinates" in item:
        yield shapely.force_2d(shapely.geometry.shape({"type": str(item.get("type")), **item})), marked
    elif "geometry" in item:
        if item["geometry"] is not None:
            yield from _features(item["geometry"], _is_obstacle(item.get("properties")), depth + 1)
    elif isinstance(members := item.get("features", item.get("geometries")), list):
        for member in members:
            yield from _features(member, marked, depth + 1)
    else:
        raise ValueError("an object has no features, geometry or coordinates")


def _lowered(item: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in item.items()}


def _is_obstacle(properties: Any) -> bool:
    words = {k: str(v).strip().lower() for k, v in _lowered(properties).items()} if isinstance(properties, dict) else {}
    return words.get("obstacle") in ("true", "1", "yes") or any(words.get(k) == "obstacle" for k in _OBSTACLE_KEYS)
