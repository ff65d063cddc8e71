"""A part of the map: a job's boundary, or the ground that is to be avoided."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from worksite.forest.plane import Points, plain
from worksite.ground.terrain import Bounds


@dataclass(frozen=True)
class Area:
    shape: Any  # shapely's polygon or multipolygon

    @classmethod
    def of(cls, polygons: list[list[Points]]) -> "Area":
        """Each polygon is its outline and then its holes."""
        rings = [[plain(ring) for ring in polygon] for polygon in polygons]
        return cls(shapely.MultiPolygon([(outline, holes) for outline, *holes in rings]))

    @property
    def polygons(self) -> list[list[Points]]:
        """Outlines run anticlockwise, and holes clockwise."""
        parts = shapely.get_parts(shapely.orient_polygons(self.shape))
        return [[points_of(ring) for ring in shapely.get_rings(part)] for part in parts]

    @property
    def rings(self) -> list[Points]:
        return [ring for polygon in self.polygons for ring in polygon]

    @property
    def bounds(self) -> Bounds:
        west, south, east, north = self.shape.bounds
        return west, south, east, north

    def holds(self, points: ArrayLike) -> NDArray[np.bool_]:
        """A point on its edge is in it."""
        shapely.prepare(self.shape)
        return np.asarray(shapely.intersects_xy(self.shape, np.real(points), np.imag(points)))

    def grown(self, margin: float) -> "Area":
        return Area(self.shape.buffer(margin))

    def holes(self) -> "Area | None":
        holes = [[ring] for polygon in self.polygons for ring in polygon[1:]]
        return Area(shapely.make_valid(Area.of(holes).shape).difference(self.shape)) if holes else None

    def within(self, bounds: Bounds) -> "Area | None":
        pieces = shapely.get_parts(shapely.intersection(self.shape, shapely.box(*bounds)))
        pieces = pieces[shapely.area(pieces) > 0]
        return Area(shapely.multipolygons(pieces)) if len(pieces) else None

    def moved(self, shift: complex) -> "Area":
        return Area(shapely.transform(self.shape, lambda places: places + np.array([shift.real, shift.imag])))


def points_of(shape: Any) -> Points:
    return np.asarray(shapely.get_coordinates(shape).view(complex)[:, 0])
