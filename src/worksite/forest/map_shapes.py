"""Boundaries, areas to avoid and roads from map layers, brought to the system of the stand."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from worksite.errors import InputError
from worksite.files.layers import read_shapes
from worksite.forest.area import Area, points_of
from worksite.forest.plane import Points
from worksite.forest.stands.projection import in_true_metres
from worksite.forest.stands.stand import MAX_SPAN
from worksite.ground.coordinates import System
from worksite.ground.grid import Grid
from worksite.ground.survey import MAX_COORDINATE
from worksite.ground.terrain import Bounds

MAX_POINTS = 2_000_000  # in one layer
STRIP = 2.0  # m to each side of a line, or round a point, that is to be avoided
_LINE, _POLYGON = 1, 2  # dimensions
_DETAIL = 0.02  # m, below which an outline is simplified
_LONGITUDE, _LATITUDE = 360.0, 90.0
_SAME_COUNTRY = 100_000.0  # m


@dataclass(frozen=True, eq=False)
class Shapes:
    path: Path
    parts: Any  # an array of shapely's points, lines and polygons
    system: System | None
    notes: tuple[str, ...]

    @classmethod
    def read(cls, path: Path, layer: str, kinds: tuple[str, ...]) -> "Shapes":
        """From the layer of that name, or else the only one of the first of some `kinds` that the file has."""
        shapes, crs, notes = read_shapes(path, layer, kinds)
        parts = shapely.get_parts(shapely.get_parts(shapes))
        for feature in np.flatnonzero(shapely.is_missing(shapes))[:1] + 1:
            raise InputError(f"{path}: feature {feature} has no shape that can be read. Draw it again, or delete it.")
        if not len(parts := parts[~shapely.is_empty(parts)]):
            raise InputError(f"{path} has no shapes.")
        if len(points := points_of(parts)) > MAX_POINTS:
            raise InputError(f"{path} has over {MAX_POINTS:,} points. Clip it to the site.")
        if not (np.abs(points) < MAX_COORDINATE).all():
            raise InputError(f"{path} has coordinates that are no place on a map.")
        system = System.named(crs, str(path)) if crs else None
        if system and system.in_degrees and not _may_be_degrees(points):  # GeoJSON claims to be, whatever it holds.
            system = None
        return cls(path, parts, system, notes)

    def _in(self, given: System, system: System) -> "Shapes":
        parts = shapely.transform(self.parts, lambda places: np.column_stack(given.convert(system, *places.T)))
        return replace(self, parts=parts, system=system)

    def in_metres(self, named: System | None, ground: Grid | None) -> "Shapes":
        """Where there is no stand to follow. `named` is the system that the user gave."""
        points, notes = points_of(self.parts), list(self.notes)
        given = named if named and (named.is_local or not self.system) else self.system
        if given is None:
            if _may_be_degrees(points) and max(np.ptp(points.real), np.ptp(points.imag)) < 1:
                raise InputError(f"{self.path} seems to be in degrees, and does not say so. Give --crs EPSG:4326.")
            return self
        place = f"{self.path}: its corners"
        metric = in_true_metres(points.real, points.imag, given, named, ground, place, notes).system
        return replace(self._in(given, metric or given), notes=tuple(notes))

    def lends_system_to(self, middle: complex) -> bool:
        """Whether a stand that names none is written in the same projection. Small numbers are a plot's own metres."""
        if not (system := self.system) or system.in_degrees or system.is_local or abs(middle) < 2 * MAX_SPAN:
            return False
        readings = middle, middle / system.unit  # A stand that states its unit is in metres by now.
        return any(_gap(self, at) < _SAME_COUNTRY and system.covers(at.real, at.imag) for at in readings)

    def beside(self, middle: complex, system: System | None, file_system: System | None) -> "Shapes":
        """In the system of a stand. One that names none is read as the stand's file is, or as the outputs are."""
        readings = [self]
        if system and (given := self.system or file_system) and not (system.is_local and given.in_degrees):
            readings.insert(0, self._in(given, system))
        gaps = [_gap(reading, middle) for reading in readings]
        is_stated = self.system is not None and len(readings) > 1 and gaps[0] < _SAME_COUNTRY
        best = 0 if is_stated else int(np.argmin(gaps))
        if gaps[best] > _SAME_COUNTRY or not np.isfinite(points_of(readings[best].parts)).all():
            fix = "Check that both are of the same place"
            if self.system and not system:
                fix = f"It is in {self.system.name}, and the stand's system is not known: give that with --crs"
            elif not self.system and _may_be_degrees(points_of(self.parts)):
                fix = "It seems to be in degrees, and does not say so: export it with its coordinate system"
            raise InputError(f"{self.path} lies far from the stand. {fix}.")
        return readings[best]

    def _of(self, dimension: int) -> Any:
        return self.parts[shapely.get_dimensions(self.parts) == dimension]

    def _polygons(self) -> Any:
        return shapely.make_valid(self._of(_POLYGON), method="structure", keep_collapsed=False)

    def as_boundary(self) -> Area:
        """Its polygons, and what its lines enclose."""
        shape = shapely.union_all([*self._polygons(), shapely.build_area(shapely.union_all(self._of(_LINE)))])
        if not shape.area:
            raise InputError(f"{self.path} encloses no ground. A boundary is a polygon, or a closed line.")
        west, south, east, north = shape.bounds
        if (span := max(east - west, north - south)) > MAX_SPAN:
            raise InputError(
                f"{self.path} spans {span:,.0f} m, and the limit is {MAX_SPAN:,.0f} m. Keep one job's boundary in it "
                "or, if its coordinates are plain metres, give --crs local."
            )
        return Area(shape.simplify(_DETAIL))

    def as_avoided(self, near: Bounds) -> Area | None:
        """Whatever of it lies within some bounds. A line that closes goes round an area."""
        frame, thin = shapely.box(*near), self.parts[shapely.get_dimensions(self.parts) < _POLYGON]
        lines = [*self._of(_LINE), *shapely.get_parts(shapely.line_merge(shapely.multilinestrings(self._of(_LINE))))]
        enclosed = [shapely.build_area(shapely.node(line)) for line in lines if line is not None and line.is_closed]
        parts = [*self._polygons(), *enclosed, *shapely.buffer(shapely.intersection(thin, frame), STRIP)]
        return Area(shapely.union_all(shapely.intersection(parts, frame)).simplify(_DETAIL)).within(near)

    def as_lines(self) -> list[Points]:
        if not len(lines := self._of(_LINE)):
            raise InputError(f"{self.path} has no lines. Draw each road as a line along its middle.")
        return [points_of(line) for line in lines]

    def as_place(self) -> complex:
        if len(self.parts) > 1:
            raise InputError(f"{self.path} has {len(self.parts):,} landings, and a job has one. Delete the others.")
        return complex(points_of(shapely.centroid(self.parts))[0])


def _gap(shapes: Shapes, place: complex) -> float:
    return float(np.nan_to_num(np.abs(points_of(shapes.parts) - place), nan=np.inf).min())


def _may_be_degrees(points: Points) -> bool:
    return bool(np.abs(points.real).max() <= _LONGITUDE and np.abs(points.imag).max() <= _LATITUDE)
