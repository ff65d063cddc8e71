"""A terrain file as it is stored, and the way from there to true metres."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.ground.coordinates import Points, System
from worksite.ground.projection_file import Reference
from worksite.ground.survey import (
    FINEST_CELL,
    MAX_CELLS,
    Placement,
    Survey,
    check_placement,
    interpolated,
    make_survey,
    without_fill_values,
)
from worksite.ground.terrain import Bounds

Window = tuple[tuple[int, int], tuple[int, int]]  # ranges of rows and of columns
MAX_PROJECTED = 4_000_000  # cells that are projected anew, where no stand says which are needed
_EDGE = 2  # cells that are read past those needed
_CELL_DIGITS = 3


@dataclass(frozen=True, eq=False)
class Grid:
    path: Path
    shape: tuple[int, int]
    placement: Placement  # in the file's coordinates
    reference: Reference
    read: Callable[[Window], NDArray[np.float64]]  # heights in the file's unit, with NaN for no data
    notes: tuple[str, ...] = ()

    @cached_property
    def extent(self) -> Bounds:
        """In the file's coordinates."""
        return self.placement.extent(*self.shape)

    @cached_property
    def metric_system(self) -> System | None:
        """That in which it is used, unless a stand brings its own."""
        if (own := self.reference.system) is None:
            return None
        west, south, east, north = self.extent
        middle = (west + east) / 2, (south + north) / 2
        if not own.in_degrees and not own.covers(*middle):  # Such a grid has a system's name on local coordinates.
            return own.in_metres()
        if not own.covers(*middle):
            raise InputError(f"{self.path} says that it is in degrees, but lies at {middle[0]:g}, {middle[1]:g}.")
        return own.metric_at(*middle)

    def holds(self, x: float, y: float) -> bool:
        west, south, east, north = self.extent
        return west <= x <= east and south <= y <= north

    def survey(self, near: Bounds | None = None, system: System | None = None) -> Survey:
        """In `system`, which is metric and which `near` is in. Of a very large grid, only that part is read."""
        own, notes = self.reference.system, list(self.notes)
        system = system or self.metric_system
        unit = own.unit if own and not own.in_degrees else 1.0
        height_unit = self.reference.height_unit or unit
        if height_unit != 1:
            assumed = "" if self.reference.height_unit else ", as its positions are"
            notes.append(f"Converted the terrain's heights to metres. They are in units of {height_unit:g} m{assumed}.")
        if own and system and not own.is_same_map(system):
            return self._projected(own, system, near, height_unit, notes)
        if unit != 1:
            notes.append(f"Converted the terrain's positions to metres. They are in units of {unit:g} m.")
        whole = self.placement.scaled(unit)
        check_placement(self.path, whole)
        corners = None if near is None else _corners(near)
        window = self._window(whole, corners if math.prod(self.shape) > MAX_CELLS else None, MAX_CELLS, notes)
        survey = make_survey(self.path, self.read(window) * height_unit, whole.from_cell(*window), notes)
        return replace(survey, extent=whole.extent(*self.shape), system=own and system)

    def _projected(
        self, own: System, system: System, near: Bounds | None, height_unit: float, notes: list[str]
    ) -> Survey:
        """Each node of a new grid is looked up in the file's."""
        wanted = None if near is None else system.convert(own, *_corners(near))
        window = self._window(self.placement, wanted, MAX_PROJECTED if near is None else MAX_CELLS, notes)
        raster = without_fill_values(self.path, self.read(window) * height_unit, notes)
        part = self.placement.from_cell(*window)
        x, y = own.convert(system, *part.places([0, 1, 0], [0, 0, 1]))
        extent = _bounds(own.convert(system, *_corners(self.extent)))
        west, south, east, north = covered = _bounds(own.convert(system, *_corners(part.extent(*raster.shape))))
        if not np.isfinite([*covered, *x, *y]).all():
            raise InputError(f"{self.path} is in {own.name}, and lies where {system.name} does not reach.")
        check_placement(self.path, Placement((x[0], y[0]), (x[1] - x[0], y[1] - y[0]), (x[2] - x[0], y[2] - y[0])))
        cell = max(np.hypot(x[1:] - x[0], y[1:] - y[0]).min(), math.sqrt((east - west) * (north - south) / MAX_CELLS))
        cell = float(f"{max(cell, FINEST_CELL):.{_CELL_DIGITS}g}")
        nodes = np.meshgrid(np.arange(west, east, cell) + cell / 2, np.arange(south, north, cell) + cell / 2)
        heights = interpolated(raster, part, *system.convert(own, *nodes))
        notes.append(f"Projected the terrain from {own.name}, to cells of {cell:g} m.")
        return Survey(heights, (west + cell / 2, south + cell / 2), cell, extent, tuple(notes), system)

    def _window(self, placement: Placement, corners: Points | None, most: int, notes: list[str]) -> Window:
        """The cells between some corners, or else the `most` in the middle."""
        rows, columns = self.shape
        if corners is None:
            height = min(rows, max(math.isqrt(most), most // columns))
            width = min(columns, most // height)
            if (height, width) != self.shape:
                notes.append(f"Read the middle {width:,} by {height:,} cells of the terrain.")
            return ((rows - height) // 2, (rows + height) // 2), ((columns - width) // 2, (columns + width) // 2)
        column, row = placement.cells(*np.nan_to_num(corners, posinf=0, neginf=0))
        top, left = int(np.clip(row.min() - _EDGE, 0, rows - 1)), int(np.clip(column.min() - _EDGE, 0, columns - 1))
        bottom = int(np.clip(row.max() + _EDGE + 1, top + 1, rows))
        right = int(np.clip(column.max() + _EDGE + 1, left + 1, columns))
        if (count := (bottom - top) * (right - left)) > most:
            raise InputError(
                f"{self.path} has {count:,} cells around the stand, and the limit is {most:,}. "
                "Resample it to 0.5 or 1 m cells."
            )
        return (top, bottom), (left, right)


def _corners(bounds: Bounds) -> Points:
    west, south, east, north = bounds
    return np.array([west, east, west, east]), np.array([south, south, north, north])


def _bounds(points: Points) -> Bounds:
    x, y = points
    return float(x.min()), float(y.min()), float(x.max()), float(y.max())
