"""The soil under a forest: what it bears, the slash that lies on it, and the ruts that wheels have cut."""

import math
from typing import Any

import numpy as np

from worksite.collision.ruts import Ruts
from worksite.collision.sparse_grid import NODES, TILE, SparseGrid, node_value, set_node, value_at
from worksite.dynamics.engine import Engine
from worksite.forest import layers
from worksite.geometry.vectors import Array, clamp
from worksite.ground.soil_map import SoilMap
from worksite.kernel import Row, Table, copy_of, entry, inner, put_back
from worksite.model.contact_bits import IMPORTED

RUT_CELL = 0.2  # m
DEEPEST = 1.0  # m, of a rut
ROAD, TRAIL = 1.0, 0.5
_COARSE_CELL = 1.0  # m, of the slash's cover and of the road
_MAT_STRENGTH = 15.0  # kPa that each kg/m² of slash adds to the cone index,
_THICKEST_MAT = 40.0  # up to so many kg/m²
_SPOTS = 5  # along a piece of slash, that share its mass
_HALF_ROAD = 1.8  # m

Tiles = tuple[np.typing.NDArray[np.int64], Array]  # each one's column and row, and its nodes by row and column


class SoilRow(Row):
    ruts: Ruts  # the world's
    cone_indices: Table[float]  # kPa, row by row, as in the SoilMap
    columns: int
    west: float  # m, of the first
    south: float
    cell: float
    slash: SparseGrid  # kg/m²
    road: SparseGrid  # ROAD where the middle of a harvester has been, and else TRAIL where that of a forwarder has


@inner
def cone_index_at(soil: SoilRow, x: float, y: float) -> float:
    """kPa, with what the slash there adds."""
    rows = len(soil.cone_indices) // soil.columns
    i = math.floor(clamp((x - soil.west) / soil.cell + 0.5, 0.0, soil.columns - 1.0))
    j = math.floor(clamp((y - soil.south) / soil.cell + 0.5, 0.0, rows - 1.0))
    return soil.cone_indices[j * soil.columns + i] + _MAT_STRENGTH * min(value_at(soil.slash, x, y), _THICKEST_MAT)


@inner
def mark_road(soil: SoilRow, x: float, y: float, mark: float) -> None:
    i, j = math.floor(x / soil.road.cell + 0.5), math.floor(y / soil.road.cell + 0.5)
    set_node(soil.road, i, j, max(node_value(soil.road, i, j), mark))


@entry
def spread_slash(soil: SoilRow, x: float, y: float, heading: float, length: float, mass: float) -> None:
    """Each of a few spots along a piece shares its mass among the four nodes round it."""
    grid = soil.slash
    for spot in range(_SPOTS):
        along = length * ((spot + 0.5) / _SPOTS - 0.5)
        u, v = (x + along * math.cos(heading)) / grid.cell, (y + along * math.sin(heading)) / grid.cell
        for j in range(math.floor(v), math.floor(v) + 2):
            for i in range(math.floor(u), math.floor(u) + 2):
                share = (1.0 - abs(u - i)) * (1.0 - abs(v - j)) / _SPOTS
                set_node(grid, i, j, node_value(grid, i, j) + share * mass / (grid.cell * grid.cell))


@inner
def _deepest_near(depths: SparseGrid, x: float, y: float) -> float:
    u, v, reach, deepest = x / depths.cell, y / depths.cell, _HALF_ROAD / depths.cell, 0.0
    for j in range(math.ceil(v - reach), math.floor(v + reach) + 1):
        half = math.sqrt(max(reach * reach - (j - v) * (j - v), 0.0))
        for i in range(math.ceil(u - half), math.floor(u + half) + 1):
            deepest = max(deepest, node_value(depths, i, j))
    return deepest


@entry
def survey_road(soil: SoilRow, mark: float, depths: Table[float]) -> None:
    """Append the deepest rut across the road, for each node that has a mark."""
    road = soil.road
    for index in range(len(road.tiles)):
        column, row, first = road.tiles[index].column, road.tiles[index].row, road.tiles[index].first
        for node in range(NODES):
            if road.values[first + node] == mark:
                x, y = (column * TILE + node % TILE) * road.cell, (row * TILE + node // TILE) * road.cell
                depths.append(_deepest_near(soil.ruts.depths, x, y))


@entry
def rut_depths(soil: SoilRow, x: Table[float], y: Table[float], depths: Table[float]) -> None:
    for index in range(len(x)):
        depths[index] = value_at(soil.ruts.depths, x[index], y[index])


def tiles_of(grid: SparseGrid) -> Tiles:
    tiles = grid.tiles.array
    return np.c_[tiles["column"], tiles["row"]], grid.values.array.reshape(-1, TILE, TILE)[tiles["first"] // NODES]


def set_tiles(grid: SparseGrid, places: np.typing.NDArray[np.int64], nodes: Array) -> None:
    """The inverse of `tiles_of`."""
    order = np.lexsort(places.T)
    grid.tiles.resize(len(places))
    tiles = grid.tiles.array
    tiles["column"], tiles["row"] = places[order].T
    tiles["first"], tiles["changes"] = order * NODES, 1
    grid.values.fill(nodes.ravel())


class Soil:
    """Places are the site's local ones."""

    def __init__(self, engine: Engine, ground: int, soil_map: SoilMap) -> None:
        self.map, ruts = soil_map, engine.space.ruts
        ruts.set(ground=ground, layers=layers.CARRIER | layers.OTHER | IMPORTED).depths.cell = RUT_CELL
        self.row = row = SoilRow(ruts=ruts, columns=soil_map.cone_indices.shape[1], cell=soil_map.cell)
        row.set(west=soil_map.origin[0], south=soil_map.origin[1]).cone_indices.fill(soil_map.cone_indices.ravel())
        row.slash.cell = row.road.cell = _COARSE_CELL

    def rut_depth_at(self, x: Array, y: Array) -> Array:
        """m, for arrays of one shape."""
        depths: Table[float] = Table(float, x.size)
        rut_depths(self.row, Table.of(float, x.ravel()), Table.of(float, y.ravel()), depths)
        return depths.array.reshape(x.shape).copy()

    def road_ruts(self) -> Array:
        """m: the deepest rut across the road, at each square metre that the middle of a harvester has passed over.

        A forwarder's way counts only if there is no such road, or each detour of its would make the ruts seem less.
        """
        depths: Table[float] = Table(float)
        survey_road(self.row, float(np.max(self.row.road.values.array, initial=TRAIL)), depths)
        return depths.array.copy()

    def save(self) -> Any:
        """The ruts are saved with the world."""
        return copy_of(self.row, {"ruts", "cone_indices"})

    def restore(self, saved: Any) -> None:
        put_back(self.row, saved)
