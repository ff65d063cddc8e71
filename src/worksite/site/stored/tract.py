"""The stand, the ground and what is marked out on it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from worksite.files.table import MAX_ROWS
from worksite.forest.centre_line import STEP, Branch, CentreLine, branches_of, curvature
from worksite.forest.layout import MAX_WORKERS, Layout, Walk
from worksite.forest.plane import Points, plain
from worksite.forest.stands.stand import Measured, Stand
from worksite.forest.stands.units import MAX_DBH, MAX_HEIGHT
from worksite.forest.tract import Tract
from worksite.geometry.checks import FURTHEST, SMALLEST
from worksite.ground.coordinates import System
from worksite.ground.obstacles import Obstacles, no_obstacles
from worksite.ground.soil_map import usual_soil
from worksite.ground.survey import CELL_RANGE
from worksite.ground.terrain import Terrain
from worksite.recording.frames import Json, from_base64, to_base64
from worksite.site.stored.checks import NEAR, column, require
from worksite.site.stored.soil import soil_map_from_json, soil_map_to_json
from worksite.timber.prices import MAX_DIAMETER, MAX_LENGTH
from worksite.timber.species import Species
from worksite.timber.taper import BREAST_HEIGHT
from worksite.units import MM_PER_M

if TYPE_CHECKING:
    from worksite.forest.area import Area

MAX_BRANCHES = 5000
TALLEST = 2 * MAX_HEIGHT  # m: an estimated height may pass the limit for measured ones
_WIDEST = max(MAX_DBH, MAX_DIAMETER / MM_PER_M)  # m, in a tree list or a production file
_COLUMNS = {  # name: type, least and most
    "x": ("<f8", -NEAR, NEAR),
    "y": ("<f8", -NEAR, NEAR),
    "dbh": ("<f8", SMALLEST, _WIDEST),
    "height": ("<f8", np.nextafter(BREAST_HEIGHT, TALLEST), TALLEST),
    "row": ("<i8", 0, np.inf),
}


def pair(point: complex) -> list[float]:
    return [point.real, point.imag]


def point(what: str, given: Any, most: float = NEAR) -> complex:
    return complex(*require(what, given, -most, most).reshape(2).tolist())


def direction(what: str, given: Any) -> complex:
    require(what, abs(way := point(what, given)), 1 - SMALLEST, 1 + SMALLEST)
    return way


def _stand_to_json(stand: Stand) -> Json:
    trees = {name: to_base64(getattr(stand, name), dtype) for name, (dtype, _, _) in _COLUMNS.items()}
    measured = [
        stem and [to_base64(stem.heights, "<f8"), to_base64(stem.diameters, "<f8"), stem.grades]
        for stem in stand.measured
    ]
    cut = None if stand.cut is None else to_base64(stand.cut, "|b1")
    return {**trees, "species": stand.species, "cut": cut, "measured": measured}


def tract_to_json(tract: Tract) -> Json:
    terrain = tract.terrain
    grid = {"origin": terrain.origin, "cell": terrain.cell, "columns": terrain.heights.shape[1]}
    return {
        "offset": tract.offset,
        "crs": tract.crs,
        "wkt": tract.wkt,
        "notes": tract.notes,
        "stand": _stand_to_json(tract.stand),
        **({"cleared": _stand_to_json(tract.cleared)} if tract.cleared else {}),
        "terrain": {**grid, "heights": to_base64(terrain.heights, "<f8")},
        "soil": soil_map_to_json(tract.soil),
        "obstacles": _obstacles_to_json(tract.obstacles),
        "layout": _layout_to_json(tract.layout),
    }


def tract_from_json(given: Json) -> Tract:
    grid = given["terrain"]
    heights = column("the ground's height", grid["heights"], "<f8", -NEAR, NEAR, grid["columns"])
    require("the ground's size", [*heights.shape, heights.ndim], 2, np.inf)
    cell = float(require("the ground's cell", grid["cell"], CELL_RANGE[0], 2 * CELL_RANGE[1]))
    origin = point("the ground's origin", grid["origin"])
    x, y, z = require("the offset", given["offset"], -FURTHEST, FURTHEST).reshape(3).astype(float).tolist()
    notes, crs = tuple(map(str, given["notes"])), None if given["crs"] is None else str(given["crs"])
    terrain = Terrain(heights, (origin.real, origin.imag), cell)
    system = System.named(str(given["wkt"]), "its system") if given.get("wkt") else None
    stand, layout = _stand_from_json(given["stand"]), _layout_from_json(given["layout"])
    soil = soil_map_from_json(given["soil"]) if "soil" in given else usual_soil()
    obstacles = _obstacles_from_json(given["obstacles"]) if given.get("obstacles") else no_obstacles()
    cleared = _stand_from_json(given["cleared"]) if "cleared" in given else None
    return Tract(stand, terrain, (x, y, z), notes, layout, crs, system, soil, obstacles, cleared)


def _obstacles_to_json(obstacles: Obstacles) -> str:
    return to_base64(np.c_[plain(obstacles.places), obstacles.radii, obstacles.heights, obstacles.is_stone], "<f8")


def _obstacles_from_json(given: str) -> Obstacles:
    x, y, radii, heights, is_stone = column("a stone's place", given, "<f8", -NEAR, NEAR, 5).T
    require("the number of stones", len(x), 0, MAX_ROWS)
    require("a stone's size", [radii, heights], SMALLEST, _WIDEST)
    return Obstacles(x + 1j * y, radii.copy(), heights.copy(), is_stone != 0)


def _stand_from_json(trees: Json) -> Stand:
    x, y, dbh, height, row = (column(f"a tree's {name}", trees[name], *kind) for name, kind in _COLUMNS.items())
    cut = from_base64(trees["cut"], "|u1") != 0 if trees["cut"] else None
    lists = [y, dbh, height, row, trees["species"], trees["measured"] or x, x if cut is None else cut]
    if not 0 < len(x) <= MAX_ROWS or {len(each) for each in lists} != {len(x)}:
        raise ValueError("the lists of its trees are not of one length")
    measured = tuple(stem and _measured_from_json(*stem) for stem in trees["measured"])
    return Stand(x, y, dbh, height, row, tuple(map(Species, trees["species"])), (), cut, measured)


def _measured_from_json(heights: str, diameters: str, grades: Json) -> Measured:
    along, across = (column("a stem's profile", text, "<f8", 0.0, TALLEST) for text in (heights, diameters))
    require("a stem's profile", [len(along), len(across)], max(len(along), 1), len(along))
    rows = require("a stem's grade", np.array(grades, np.int64).reshape(-1, 2), -MAX_LENGTH, FURTHEST)
    return Measured(along, across, tuple(map(tuple, rows.tolist())))


def _layout_to_json(layout: Layout) -> Json:
    return {
        "roads": [list(map(pair, line)) for line in layout.roads],
        "start": layout.start and list(map(pair, layout.start)),
        "gates": list(map(pair, layout.gates)),
        "gate_radius": layout.gate_radius,
        "targets": [[pair(place), height] for place, height in layout.targets],
        "target_radius": layout.target_radius,
        "felling_direction": None if layout.felling_direction is None else pair(layout.felling_direction),
        "walks": [vars(walk) | {"route": list(map(pair, walk.route))} for walk in layout.walks],
        "danger_zone": layout.danger_zone,
        "landing": None if layout.landing is None else pair(layout.landing),
        "stays_loaded": layout.stays_loaded,
        "boundary": layout.boundary and _area_to_json(layout.boundary),
        "avoid": layout.avoid and _area_to_json(layout.avoid),
        "network": [_line_to_json(branch.route.points) for branch in layout.network],
    }


def _line_to_json(points: Points) -> str:
    return to_base64(plain(points), "<f8")


def _line_from_json(what: str, given: str, fewest: int) -> Points:
    x, y = column(what, given, "<f8", -NEAR, NEAR, 2).T
    require(f"the number of points of {what}", len(x), fewest, np.inf)
    return np.asarray(x + 1j * y)


def _area_to_json(area: "Area") -> Json:
    return [list(map(_line_to_json, polygon)) for polygon in area.polygons]


def _area_from_json(given: Json) -> "Area | None":
    if not given:
        return None
    from worksite.forest.area import Area

    area = Area.of([[_line_from_json("an area", ring, 4) for ring in polygon] for polygon in given])
    if not area.shape.is_valid:
        raise ValueError("an area's outline crosses itself")
    return area


def _network_from_json(given: Json) -> tuple[Branch, ...]:
    require("the number of roads", len(given), 0, MAX_BRANCHES)
    routes = [_line_from_json("a road", route, 2) for route in given]
    for route in routes:
        require("a road's step", np.abs(np.diff(route)), STEP / 2, 2 * STEP)
        require("a road's bend", curvature(route), 0.0, 1 / STEP)
    return branches_of(list(map(CentreLine, routes)))


def _layout_from_json(given: Json) -> Layout:
    def size(value: Json) -> float:
        return float(require("a size of its layout", value, 0.0, FURTHEST))

    roads = tuple((point("a road", a, FURTHEST), point("a road", b, FURTHEST)) for a, b in given["roads"])
    require("a road's length", [abs(b - a) for a, b in roads], SMALLEST, np.inf)
    require("the number of workers", len(given["walks"]), 0, MAX_WORKERS)
    require("a worker's route", [len(walk["route"]) for walk in given["walks"]], 2, np.inf)
    start, way = given["start"], given["felling_direction"]
    return Layout(
        roads=roads,
        start=(point("the start", start[0]), direction("the start's direction", start[1])) if start else None,
        gates=tuple(point("a gate", gate) for gate in given["gates"]),
        gate_radius=size(given["gate_radius"]),
        targets=tuple((point("a target", place), size(height)) for place, height in given["targets"]),
        target_radius=size(given["target_radius"]),
        felling_direction=direction("the felling direction", way) if way else None,
        walks=tuple(
            Walk(
                tuple(point("a worker's route", p) for p in w["route"]),
                size(w["after"]),
                size(w["pause"]),
                size(w["speed"]),
            )
            for w in given["walks"]
        ),
        landing=point("the landing", given["landing"]) if given.get("landing") else None,
        stays_loaded=bool(given.get("stays_loaded")),
        danger_zone=None if given["danger_zone"] is None else size(given["danger_zone"]),
        boundary=_area_from_json(given.get("boundary")),
        avoid=_area_from_json(given.get("avoid")),
        network=_network_from_json(given.get("network", ())),
    )
