"""Draws soft soil and ruts on a map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from worksite.collision.sparse_grid import TILE
from worksite.forest.soil import RUT_CELL, Tiles
from worksite.forest.tract import Tract
from worksite.ground.soil_map import BEARING, BOGGY
from worksite.ground.terrain import Bounds
from worksite.scoring.common import DEEP_RUT
from worksite.units import CM_PER_M

_SOILS = {BEARING: ("Soft soil", "#8fc0b5"), BOGGY: ("Bog", "#2f7f7a")}  # by the kPa that they are under
_RUTS = {0.05: "#a8703a", DEEP_RUT: "#3b1d08"}  # by the depth that they are over
_SOIL_OPACITY, _RUT_OPACITY = 0.5, 0.85
_SAMPLES = 600  # along each side
_KEY, _LEAST_DOT = 6.0, 0.7  # points


def draw_soil(axes: Axes, tract: Tract, view: Bounds, layer: float) -> None:
    """Only where it varies."""
    if tract.soil.cone_indices.size == 1:
        return
    (west, south, east, north), colours = view, np.zeros((_SAMPLES, _SAMPLES, 4))
    x, y = np.linspace(west, east, _SAMPLES), np.linspace(south, north, _SAMPLES)[:, None]
    cone_indices = tract.soil.cone_index_at(x - tract.offset[0], y - tract.offset[1])
    for limit, (name, colour) in _SOILS.items():
        if (is_under := cone_indices < limit).any():
            colours[is_under] = to_rgba(colour, _SOIL_OPACITY)
            axes.plot([], [], color=colour, lw=_KEY, label=f"{name}, under {limit:,.0f} kPa")
    axes.imshow(colours, origin="lower", extent=(west, east, south, north), zorder=layer)


def draw_ruts(axes: Axes, tract: Tract, ruts: Tiles, scale: float, layer: float) -> None:
    """`scale` is points for a metre."""
    tiles, depths = ruts
    for least, colour in _RUTS.items():
        tile, row, column = np.nonzero(depths.reshape(-1, TILE, TILE) > least)
        if len(tile):
            x, y = (RUT_CELL * (TILE * tiles[tile] + np.c_[column, row]) + tract.offset[:2]).T
            size = max(RUT_CELL * scale, _LEAST_DOT)
            axes.plot(x, y, "s", color=colour, ms=size, mew=0, alpha=_RUT_OPACITY, zorder=layer)
            axes.plot([], [], color=colour, lw=_KEY, label=f"Rut over {CM_PER_M * least:g} cm")
