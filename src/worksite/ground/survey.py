"""Measured ground as a terrain file gives it: a square grid in metres that may have holes."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.errors import InputError
from worksite.ground.coordinates import Points, System
from worksite.ground.fill import fill_smoothly
from worksite.ground.terrain import Bounds, Terrain

MAX_CELLS = 25_000_000
FINEST_CELL = 0.5  # m
MAX_DEGREES = 360  # of longitude
_MOST_FILL_VALUES = 2  # impossible heights that may stand for no data
_ALL_MEASURED = 0.999  # of the weight of the cells round a node
_LEAST_SINE = 0.5  # of the angle between rows and columns
CELL_RANGE = (0.01, 100.0)  # m, in a file
_LOWEST, _HIGHEST = -500.0, 9000.0  # m: all dry land lies between
MAX_COORDINATE = 1e8  # m
SINGLE_PRECISION = 1e-7  # relative: a file's numbers that differ by less are the same
_ROUNDING = 1e-6  # of a cell


@dataclass(frozen=True, eq=False)
class Survey:
    heights: NDArray[np.float64]  # laid out as in Terrain, with NaN for no data
    origin: tuple[float, float]
    cell: float
    extent: Bounds  # of the whole file, of which `heights` may be a part
    notes: tuple[str, ...] = ()
    system: System | None = None  # None if it is not known

    def has_data(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Whether the node nearest to each point was measured."""
        rows, columns = self.heights.shape
        u, v = (x - self.origin[0]) / self.cell, (y - self.origin[1]) / self.cell
        inside = (u >= -0.5) & (u <= columns - 0.5) & (v >= -0.5) & (v <= rows - 0.5)
        i, j = np.clip(np.rint(v), 0, rows - 1).astype(int), np.clip(np.rint(u), 0, columns - 1).astype(int)
        return np.asarray(inside & ~np.isnan(self.heights[i, j]))

    def terrain(self, bounds: Bounds) -> tuple[Terrain, int]:
        """Whole ground that covers `bounds`, which must hold some data, and how many no-data cells were filled."""
        west, south, east, north = bounds
        x, y = self.origin
        columns = np.arange(math.floor((west - x) / self.cell), math.floor((east - x) / self.cell) + 2)
        rows = np.arange(math.floor((south - y) / self.cell), math.floor((north - y) / self.cell) + 2)
        in_rows = (rows >= 0) & (rows < self.heights.shape[0])
        in_columns = (columns >= 0) & (columns < self.heights.shape[1])
        part = self.heights[np.ix_(rows[in_rows], columns[in_columns])]
        heights = np.full((len(rows), len(columns)), np.nan)
        heights[np.ix_(in_rows, in_columns)] = part
        origin = (x + int(columns[0]) * self.cell, y + int(rows[0]) * self.cell)
        whole = Terrain(fill_smoothly(heights, self.cell), origin, self.cell, np.isnan(heights))
        return whole, int(np.isnan(part).sum())


@dataclass(frozen=True)
class Placement:
    """Where a raster lies: the outer corner of its first cell, and the steps to the next column and row."""

    corner: tuple[float, float]
    column_step: tuple[float, float]
    row_step: tuple[float, float]

    @property
    def steps(self) -> NDArray[np.float64]:
        """The matrix that takes (column, row) to (x, y) from the corner."""
        return np.array([self.column_step, self.row_step], dtype=np.float64).T

    def places(self, column: ArrayLike, row: ArrayLike) -> Points:
        x, y = self.steps @ np.array([column, row]) + np.array(self.corner)[:, None]
        return x, y

    def cells(self, x: NDArray[np.float64], y: NDArray[np.float64]) -> Points:
        """The inverse of `places`."""
        (a, b), (c, d) = np.linalg.inv(self.steps)
        east, north = x - self.corner[0], y - self.corner[1]
        return a * east + b * north, c * east + d * north

    def extent(self, rows: int, columns: int) -> Bounds:
        x, y = self.places([0, columns, 0, columns], [0, 0, rows, rows])
        return float(x.min()), float(y.min()), float(x.max()), float(y.max())

    def scaled(self, unit: float) -> "Placement":
        return Placement(*((unit * x, unit * y) for x, y in (self.corner, self.column_step, self.row_step)))

    def from_cell(self, rows: tuple[int, int], columns: tuple[int, int]) -> "Placement":
        """Of the part with these ranges."""
        x, y = self.places(columns[:1], rows[:1])
        return Placement((x.item(), y.item()), self.column_step, self.row_step)


def check_placement(path: Path, placement: Placement) -> None:
    sizes = (math.hypot(*placement.column_step), math.hypot(*placement.row_step))
    farthest = np.abs(placement.corner).max()
    if 0 < min(sizes) < CELL_RANGE[0] and farthest <= MAX_DEGREES:
        raise InputError(
            f"{path} seems to be in degrees, and does not say so. Export it with its coordinate system, or .prj file."
        )
    if not all(CELL_RANGE[0] <= size <= CELL_RANGE[1] for size in sizes):
        raise InputError(
            f"{path}: the cells measure {sizes[0]:g} by {sizes[1]:g} m. "
            f"They must be from {CELL_RANGE[0]:g} to {CELL_RANGE[1]:g} m."
        )
    if not farthest <= MAX_COORDINATE or abs(np.linalg.det(placement.steps)) < _LEAST_SINE * sizes[0] * sizes[1]:
        raise InputError(f"{path}: the grid's position on the map is not valid. Export it again.")


def make_survey(path: Path, raster: NDArray[np.float64], placement: Placement, notes: list[str]) -> Survey:
    """From heights in metres, in the file's order of rows and columns."""
    extent = placement.extent(*raster.shape)
    raster = without_fill_values(path, raster, notes)
    raster, placement = averaged(raster, placement, notes)
    (column_x, row_x), (column_y, row_y) = placement.steps.tolist()
    cell = min(math.hypot(column_x, column_y), math.hypot(row_x, row_y))
    west, south, east, north = placement.extent(*raster.shape)
    if row_x == column_y == 0 and math.isclose(abs(column_x), abs(row_y), rel_tol=SINGLE_PRECISION):
        heights = raster[:: 1 if row_y > 0 else -1, :: 1 if column_x > 0 else -1]
    else:
        cell = max(cell, math.sqrt((east - west) * (north - south) / MAX_CELLS))
        shape = (max(1, round((north - south) / cell)), max(1, round((east - west) / cell)))
        x, y = west + cell * (np.arange(shape[1]) + 0.5), south + cell * (np.arange(shape[0]) + 0.5)
        heights = interpolated(raster, placement, x, y[:, None])
        notes.append(f"Resampled the terrain's rotated or oblong cells to squares of {cell:g} m.")
    return Survey(heights, (west + cell / 2, south + cell / 2), cell, extent, tuple(notes))


def without_fill_values(path: Path, raster: NDArray[np.float64], notes: list[str]) -> NDArray[np.float64]:
    """Files often mark no-data with -9999 or 3.4e38 and do not declare it."""
    impossible = (raster < _LOWEST) | (raster > _HIGHEST)
    values = np.unique(raster[impossible])
    if len(values) > _MOST_FILL_VALUES:
        raise InputError(
            f"{path}: the heights run from {np.nanmin(raster):g} to {np.nanmax(raster):g}, and ground lies between "
            f"{_LOWEST:g} and {_HIGHEST:g} m. Convert them to metres."
        )
    if len(values):
        notes.append(f"Took terrain heights of {' and '.join(f'{value:g}' for value in values)} to mean no data.")
        return np.where(impossible, np.nan, raster)
    return raster


def averaged(
    raster: NDArray[np.float64], placement: Placement, notes: list[str]
) -> tuple[NDArray[np.float64], Placement]:
    """Blocks of cells merged so that none is finer than FINEST_CELL."""
    width, depth = math.hypot(*placement.column_step), math.hypot(*placement.row_step)
    across, down = (math.ceil(FINEST_CELL / size - _ROUNDING) for size in (width, depth))
    if across == down == 1:
        return raster, placement
    rows, columns = raster.shape
    # A part block at the edge is dropped, because its mean would not belong at the block's centre.
    whole = raster[: rows // down * down or rows, : columns // across * across or columns]
    starts = np.arange(0, whole.shape[0], down), np.arange(0, whole.shape[1], across)
    total, count = (
        np.add.reduceat(np.add.reduceat(values, starts[1], axis=1, dtype=np.float64), starts[0], axis=0)
        for values in (np.nan_to_num(whole), ~np.isnan(whole))
    )
    notes.append(f"Averaged the terrain's {min(width, depth):g} m cells to {min(width * across, depth * down):g} m.")
    (column_x, column_y), (row_x, row_y) = placement.column_step, placement.row_step
    coarse = Placement(placement.corner, (column_x * across, column_y * across), (row_x * down, row_y * down))
    return np.where(count > 0, total / np.maximum(count, 1), np.nan), coarse


def interpolated(
    raster: NDArray[np.float64], placement: Placement, x: NDArray[np.float64], y: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Bilinear heights. A place has none unless the cells around it all do."""
    from scipy.ndimage import map_coordinates  # Slow to import, and few grids need it.

    column, row = placement.cells(x, y)
    total, weight = (
        map_coordinates(values, [row - 0.5, column - 0.5], order=1, mode="grid-constant")
        for values in (np.nan_to_num(raster), (~np.isnan(raster)).astype(np.float64))
    )
    return np.where(weight > _ALL_MEASURED, total / np.maximum(weight, _ALL_MEASURED), np.nan)
