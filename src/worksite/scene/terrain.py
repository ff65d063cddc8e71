"""Turns a scene's terrain table into a plane or a height field."""

from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.geometry.shapes import HeightField, Plane
from worksite.geometry.vectors import ZERO, Vec3
from worksite.ground.generator import generate_terrain
from worksite.ground.reader import read_survey
from worksite.ground.terrain import Terrain
from worksite.scene.scene_schema import TerrainTable

_KEYS = {"file": set(), "heights": {"cell"}, "seed": {"size"}}
_SIZE = (200.0, 200.0)  # m, of generated ground
MAX_SIZE = 4000.0  # m


def ground_of(table: TerrainTable, folder: Path, notes: list[str]) -> tuple[Plane | HeightField, Vec3]:
    """The shape, and where its own origin lies from the table's `position`."""
    given = table.model_fields_set
    if len(kinds := [key for key in _KEYS if key in given]) > 1:
        raise InputError(f"give {kinds[0]} or {kinds[1]}, not both")
    for kind, keys in _KEYS.items():
        if kind not in given and (spare := keys & given):
            raise InputError(f"{min(spare)} only goes with {kind}")
    if table.heights is not None:
        if table.cell is None:
            raise InputError("heights need a cell, the distance between them in m")
        return HeightField(table.heights, table.cell), ZERO
    if table.seed is not None:
        width, depth = table.size or _SIZE
        if not (0 < width <= MAX_SIZE and 0 < depth <= MAX_SIZE):
            raise InputError(f"each size must be above 0 and at most {MAX_SIZE:g} m")
        return _centred(generate_terrain(table.seed, (-width / 2, -depth / 2, width / 2, depth / 2)), 0.0, 0.0)
    if table.file is not None:
        survey = read_survey(folder / table.file)
        if np.isnan(survey.heights).all():
            raise InputError(f"{table.file} has no data in any cell. Check its no-data value")
        terrain, filled = survey.terrain(survey.extent)
        west, south, east, north = survey.extent
        x, y = (west + east) / 2, (south + north) / 2
        notes += [*survey.notes, *([f"Filled {filled:,} terrain cells that had no data."] if filled else [])]
        notes.append(f"The terrain's middle is at ({x:.2f}, {y:.2f}, {terrain.height_at(x, y):.2f}) in its file.")
        return _centred(terrain, x, y)
    return Plane(), ZERO


def _centred(terrain: Terrain, x: float, y: float) -> tuple[HeightField, Vec3]:
    """With the ground at (x, y) brought to the origin."""
    heights = terrain.heights - np.asarray(terrain.height_at(x, y))
    return HeightField(heights, terrain.cell), Vec3(terrain.origin[0] - x, terrain.origin[1] - y, 0.0)
