"""Answers path queries on a map or a scene."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import shapely

from worksite.errors import InputError
from worksite.files.table import quote
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.navigation.areas import Area, polygons_of
from worksite.navigation.map_file import read_map
from worksite.navigation.planner import Planner, Route

_MOVED = 1e-6  # m


def is_scene(source: str) -> bool:
    path = Path(source)
    return path.suffix.lower() == ".toml" or not (path.suffix or path.is_file())


def area_of(source: str, ends: Array, say: Callable[[str], None]) -> Area:
    """A scene has no edge of its own, so its area is made to hold `ends`."""
    if not is_scene(source):
        return read_map(Path(source), say)
    from worksite.app.world_setup import build_scene
    from worksite.people.populate import walkable_area
    from worksite.scene.scene_file import load_scene

    scene = load_scene(source)
    return walkable_area(scene, build_scene(scene, say), ends)


def pair_of(flag: str, text: str, form: str = "X,Y") -> tuple[float, float]:
    """With a semicolon or a space between the numbers, they may have decimal commas."""
    bare = text.strip("()[] ").replace("−", "-")
    cells = bare.split(";") if ";" in bare else bare.split(",") if bare.count(",") == 1 else bare.split()
    try:
        first, second = (float(cell.strip(", ").replace(",", ".")) for cell in cells)
    except ValueError:
        first = second = math.nan
    if not (abs(first) <= checks.FURTHEST and abs(second) <= checks.FURTHEST):
        raise InputError(f"{flag}: {quote(text)} is not {form}. Write two numbers, as in {flag} 1.5,4")
    return first, second


def find_routes(planner: Planner, starts: Array, goals: Array, size: tuple[float, float] | None) -> list[Route]:
    if size is None:
        return planner.routes(starts, goals)
    from worksite.navigation.turning import turning_route

    return [turning_route(planner.area, size, start, goal) for start, goal in zip(starts, goals, strict=True)]


def as_csv(starts: Array, goals: Array, routes: list[Route], with_headings: bool) -> str:
    lines = ["sx,sy,gx,gy,length,path" + ",headings" * with_headings]
    for ends, route in zip(np.hstack([starts, goals]).tolist(), routes, strict=True):
        cells = [*map(repr, ends), f"{route.length:.9f}", f'"{route.wkt}"']
        headings = " ".join(f"{angle:.5f}" for angle in (() if route.headings is None else route.headings))
        lines.append(",".join(cells + [headings] * with_headings))
    return "\n".join(lines) + "\n"


def remarks(planner: Planner, starts: Array, goals: Array, routes: list[Route]) -> list[str]:
    """Why paths are missing, or do not end where they were asked to."""
    area = planner.area
    shapely.prepare(area)
    counts: dict[str, int] = {}
    for start, goal, route in zip(starts, goals, routes, strict=True):
        for name, point, end in (("start", start, 0), ("goal", goal, -1)):
            if route.length < math.inf:
                if math.dist(route.points[end], point) <= _MOVED:
                    continue
                remark = f"The {name} is too near a wall, so the nearest point that fits was taken"
            elif not shapely.dwithin(area, shapely.Point(point), _MOVED):
                remark = f"The {name} is inside an obstacle or outside the map, so there is no path"
            else:
                continue
            counts[remark] = counts.get(remark, 0) + 1
        if route.length == math.inf and shapely.dwithin(area, shapely.points([start, goal]), _MOVED).all():
            remark = _why_no_way(planner, start, goal)
            counts[remark] = counts.get(remark, 0) + 1
    return [
        text + (f" ({count:,} of {len(routes):,} queries)." if routes[1:] else ".") for text, count in counts.items()
    ]


def _why_no_way(planner: Planner, start: Array, goal: Array) -> str:
    near = shapely.dwithin(polygons_of(planner.area)[:, None], shapely.points([start, goal]), _MOVED)
    if not planner.radius or not near.all(axis=1).any():
        return "Walls part the start from the goal, so there is no path"
    if planner.graph.area.is_empty:
        return f"A body {2 * planner.radius:g} m wide fits nowhere on the map, so there is no path"
    return "Every way is too narrow for the body, so there is no path. A smaller --radius or --size may pass"
