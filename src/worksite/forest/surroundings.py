"""A tract's ground and soil beyond its trees: as far as its landing and its roads go."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.forest.plane import Points, ground_at
from worksite.forest.soil_input import with_soil
from worksite.forest.stands.stand import MAX_SPAN
from worksite.forest.tract import MARGIN, Tract
from worksite.ground.coordinates import System
from worksite.ground.generator import generate_terrain
from worksite.ground.grid import Grid
from worksite.ground.reader import open_grid
from worksite.ground.survey import MAX_CELLS, Survey
from worksite.ground.terrain import Bounds, Terrain

_SAME_GROUND = 0.25  # m between two terrains under most trees
_LATITUDE, _LONGITUDE = 90, 180


def in_system(tract: Tract, places: Points) -> Points:
    """Places may be given as the stand's file gives its trees, as the outputs do, or in degrees. The nearest counts."""
    if tract.system is None or tract.system.is_local:
        return places
    middle, readings = tract.shift, [places]
    may_be_degrees = np.abs(places.real).max() <= _LONGITUDE and np.abs(places.imag).max() <= _LATITUDE
    for given in filter(None, (tract.stand.file_system, System.wgs84() if may_be_degrees else None)):
        if np.isfinite(converted := given.convert(tract.system, places.real, places.imag)).all():
            readings.append(np.asarray(converted[0] + 1j * converted[1], np.complex128).reshape(places.shape))
    return min(readings, key=lambda reading: float(np.abs(reading - middle).min()))


def with_landing(tract: Tract, x: float, y: float, seed: int) -> Tract:
    """In the coordinates of its files. Its ground grows to hold the place."""
    place = complex(in_system(tract, np.array([complex(x, y)]))[0]) - tract.shift
    if not abs(place) <= MAX_SPAN:
        raise InputError(
            f"The landing at {x:.10g}, {y:.10g} is over the limit of {MAX_SPAN:,.0f} m from the stand's middle, "
            f"{tract.offset[0]:.10g}, {tract.offset[1]:.10g}. Use the stand's coordinates."
        )
    grown, notes = widened(tract, np.array([place]), MARGIN, seed), []
    if grown.terrain.is_estimated(place.real, place.imag):
        notes.append(
            "The landing lies where the terrain has no data, so the ground there is estimated."
            if tract.ground_source
            else "The landing lies beyond the ground that the run kept, whose edge is carried on to it. "
            "Give --terrain again to read the real ground."
        )
    if tract.soil.cone_indices.size > 1 and not (tract.soil_source or tract.terrain.holds(place.real, place.imag)):
        notes.append(
            "The landing lies beyond the soil that the run kept, whose edge is carried on to it. "
            "Give --soil again to read the real soil."
        )
    return replace(grown, layout=replace(tract.layout, landing=place), notes=(*tract.notes, *notes))


def with_ground_source(tract: Tract, path: Path) -> Tract:
    """For a stored tract, which has only the ground that its run needed."""
    source, (east, north, up) = open_grid(path), tract.offset
    survey, x, y = _surveyed(tract, source, tract.stand.bounds), tract.stand.x + east, tract.stand.y + north
    if (is_known := survey.has_data(x, y)).any():
        heights = survey.terrain(_in_files(tract, tract.terrain.bounds))[0].height_at(x, y) - up
        if np.median(np.abs(heights - ground_at(tract.terrain, tract.places))[is_known]) < _SAME_GROUND:
            return replace(tract, ground_source=source)
    raise InputError(f"{path} is not the ground that the run was made on. Give the same --terrain, or none.")


def widened(tract: Tract, places: Points, margin: float, seed: int) -> Tract:
    """With ground and soil for so many metres round some places, and all that it had."""
    terrain, cells = tract.terrain, _lacking(tract.terrain, places, margin)
    if not cells.any():
        return tract
    if (count := math.prod((terrain.heights.shape + cells.sum(axis=1)).tolist())) > MAX_CELLS:
        raise InputError(
            f"The ground round the stand, its roads and its landing would have {count:,} cells, and the limit is "
            f"{MAX_CELLS:,}. Bring the landing nearer, or resample the terrain to larger cells."
        )
    (south, west), (rows, columns) = cells[:, 0].tolist(), terrain.heights.shape
    origin = terrain.origin[0] - west * terrain.cell, terrain.origin[1] - south * terrain.cell
    old = np.s_[south : south + rows, west : west + columns]
    beyond = np.ones(terrain.heights.shape + cells.sum(axis=1), np.bool_)
    beyond[old] = False
    grown = Terrain(np.pad(terrain.heights, cells, mode="edge"), origin, terrain.cell, beyond)
    if tract.ground_source:
        is_new = beyond.copy()
        is_new[old] = False if terrain.estimated is None else terrain.estimated
        grown = _read_into(grown, is_new, tract, tract.ground_source)
    elif np.allclose(
        generate_terrain(seed, (*terrain.origin, *terrain.origin)).heights[:2, :2], terrain.heights[:2, :2]
    ):
        made = generate_terrain(seed, grown.bounds).heights[: len(beyond), : beyond.shape[1]]
        grown = Terrain(np.where(beyond, made, grown.heights), origin, terrain.cell)
    return _on(tract, grown)


def narrowed(wide: Tract, least: Terrain, places: Points, margin: float) -> Tract:
    """Back to the bounds of the terrain that it was widened from, and so many metres round some places."""
    terrain = wide.terrain
    south, west = (round((least.origin[axis] - terrain.origin[axis]) / terrain.cell) for axis in (1, 0))
    (down, up), (left, right) = _lacking(least, places, margin).tolist()
    rows, columns = least.heights.shape
    top, first = max(south - down, 0), max(west - left, 0)
    part = np.s_[top : south + rows + up, first : west + columns + right]
    origin = terrain.origin[0] + first * terrain.cell, terrain.origin[1] + top * terrain.cell
    estimated = None if terrain.estimated is None else terrain.estimated[part].copy()
    return _on(wide, Terrain(terrain.heights[part].copy(), origin, terrain.cell, estimated))


def _lacking(terrain: Terrain, places: Points, margin: float) -> NDArray[np.int64]:
    """Cells to the south and north, and to the west and east."""
    (west, south, east, north), x, y = terrain.bounds, places.real, places.imag
    beyond = np.array([[south - y.min(), y.max() - north], [west - x.min(), x.max() - east]])
    return np.asarray(np.ceil(np.maximum(beyond + margin, 0.0) / terrain.cell), np.int64)


def _on(tract: Tract, terrain: Terrain) -> Tract:
    return replace(with_soil(replace(tract, terrain=terrain), tract.soil_source), notes=tract.notes)


def _in_files(tract: Tract, bounds: Bounds) -> Bounds:
    (west, south, east, north), (x, y, _) = bounds, tract.offset
    return west + x, south + y, east + x, north + y


def _surveyed(tract: Tract, source: Grid | Survey, bounds: Bounds) -> Survey:
    return source if isinstance(source, Survey) else source.survey(_in_files(tract, bounds), tract.system)


def _read_into(terrain: Terrain, is_new: NDArray[np.bool_], tract: Tract, source: Grid | Survey) -> Terrain:
    read = _surveyed(tract, source, terrain.bounds).terrain(_in_files(tract, terrain.bounds))[0]
    (rows, columns), (west, south, _, _) = is_new.shape, _in_files(tract, terrain.bounds)
    x, y = west + terrain.cell * np.arange(columns), south + terrain.cell * np.arange(rows)[:, None]
    heights = np.where(is_new, read.height_at(x, y) - tract.offset[2], terrain.heights)
    return replace(terrain, heights=heights, estimated=is_new & read.is_estimated(x, y))
