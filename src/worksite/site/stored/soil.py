"""The soil's map, and the ruts in it. The slash's cover is worked out again from its pieces."""

import numpy as np

from worksite.collision.sparse_grid import NODES, SparseGrid
from worksite.forest.soil import DEEPEST, Soil, set_tiles, tiles_of
from worksite.geometry.checks import FURTHEST
from worksite.ground.soil_map import HARDEST, SOFTEST, SoilMap
from worksite.ground.survey import CELL_RANGE
from worksite.recording.frames import Json, to_base64
from worksite.site.stored.checks import NEAR, column, require


def soil_map_to_json(soil: SoilMap) -> Json:
    grid = {"origin": soil.origin, "cell": soil.cell, "columns": soil.cone_indices.shape[1]}
    return {"name": soil.name, **grid, "cone_indices": to_base64(soil.cone_indices, "<f8")}


def soil_map_from_json(given: Json) -> SoilMap:
    values = column("a cone index", given["cone_indices"], "<f8", SOFTEST, HARDEST, given["columns"])
    require("the soil's size", [values.size, values.ndim - 1], 1, np.inf)
    x, y = require("the soil's origin", given["origin"], -NEAR, NEAR).reshape(2).astype(float).tolist()
    return SoilMap(str(given["name"]), values, (x, y), float(require("the soil's cell", given["cell"], *CELL_RANGE)))


def ruts_to_json(soil: Soil) -> Json:
    return {"depths": _grid_to_json(soil.row.ruts.depths), "road": _grid_to_json(soil.row.road)}


def restore_ruts(soil: Soil, given: Json) -> None:
    _restore_grid(soil.row.ruts.depths, given["depths"], DEEPEST)
    _restore_grid(soil.row.road, given["road"], 1.0)


def _grid_to_json(grid: SparseGrid) -> Json:
    places, nodes = tiles_of(grid)
    return {"tiles": to_base64(places, "<i8"), "nodes": to_base64(nodes, "<f8")}


def _restore_grid(grid: SparseGrid, given: Json, most: float) -> None:
    places = column("a rut's place", given["tiles"], "<i8", -FURTHEST, FURTHEST, 2)
    nodes = column("a rut's depth", given["nodes"], "<f8", 0.0, most, NODES)
    require("the number of ruts", [len(places), len(np.unique(places, axis=0))], len(nodes), len(nodes))
    set_tiles(grid, places, nodes)
