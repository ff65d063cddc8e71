"""The geometries in a text of GeoJSON."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely

from worksite.errors import InputError
from worksite.navigation.wkt import LONGEST_FAULT, MAX_NESTING

_OBSTACLE_KEYS = ("role", "type", "kind")
_LONGEST_ITEM = 40  # characters that a message repeats

_Shape = tuple[Any, bool]  # and whether it is marked as an obstacle


def shapes_in_geojson(path: Path, text: str) -> Iterator[_Shape]:
    try:
        yield from _features(json.loads(text), False, 0)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: it is not valid JSON: {error.msg}.") from None
    except RecursionError:
        raise InputError(f"{path} is nested more than {MAX_NESTING} deep.") from None
    except (ValueError, TypeError, LookupError, OverflowError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path} is not valid GeoJSON: {str(error)[:LONGEST_FAULT]}.") from None


def _features(item: Any, marked: bool, depth: int) -> Iterator[_Shape]:
    if depth > MAX_NESTING:
        raise RecursionError
    if isinstance(item, list):
        item = {"features": item}
    if not isinstance(item, dict):
        raise ValueError(f"{item!r:.{_LONGEST_ITEM}} is no feature or geometry")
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
