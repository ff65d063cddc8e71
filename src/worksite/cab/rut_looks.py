"""Ruts as things on a stage: one for each tile of their grid."""

import math

import numpy as np

from worksite.collision.sparse_grid import NODES, TILE
from worksite.forest.soil import Soil
from worksite.geometry.vectors import Vec3
from worksite.recording.frames import Json, to_base64
from worksite.recording.stage import Stage

_STEP = 0.004  # m of depth for each unit of a byte
_PERIOD = 0.25  # s between looks


class RutLooks:
    def __init__(self, stage: Stage, soil: Soil) -> None:
        self._stage, self._grid = stage, soil.row.ruts.depths
        self._changes = np.zeros(0, np.int64)  # by a tile's place among the values, as is
        self._shown: dict[int, tuple[int, str]] = {}  # its thing, and its depths
        self._looked_at, self._tiles = -math.inf, b""

    def follow(self, time: float, is_last: bool) -> None:
        """Describe again those that have changed."""
        if abs(time - self._looked_at) < _PERIOD and not is_last:
            return
        grid, tiles, self._looked_at = self._grid, self._grid.tiles.array, time
        if self._tiles == (now := bytes(grid.tiles)):
            return
        self._tiles = now
        before, places = np.zeros(max(len(tiles), len(self._changes)), np.int64), tiles["first"] // NODES
        before[: len(self._changes)] = self._changes
        for column, row, first, _ in tiles[before[places] != tiles["changes"]].tolist():
            depths = to_base64(np.rint(grid.values.array[first : first + NODES] / _STEP), "|u1")
            thing, shown = self._shown.get(first, (None, ""))
            description: dict[str, Json] = {"ruts": {"cell": grid.cell, "step": _STEP, "depths": depths}}
            if thing is None:
                thing = self._stage.place(description, Vec3(column, row, 0.0) * (TILE * grid.cell))
            elif depths != shown:
                self._stage.describe(thing, description)
            self._shown[first] = thing, depths
        before[places], self._changes = tiles["changes"], before
