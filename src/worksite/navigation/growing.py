"""Configuration space: what is left of an area when its obstacles are grown by a body's size.

Each wall grows into one convex piece, and their union is the Minkowski sum. Shapely's own buffer cuts
inside its arcs and simplifies its input, so it would let a body nearer to a wall than its radius.
"""

import math

import numpy as np
import shapely

from worksite.geometry.vectors import Array
from worksite.navigation.areas import Area, edges_of, polygons_of, tolerance_of

FINE, COARSE = math.pi / 16, math.pi / 4  # rad that one side of a rounded corner may span
_OVERLAP = 1e-5  # of the radius, by which pieces reach into each other so that no sliver is left between them
_SPARE = 20  # tolerances, which rounding and tidying may use up
_TIDYING = 4  # tolerances by which an outline may move as it is simplified
_ROUNDING = 1e-9  # of a side


def shrunk_by_disc(area: Area, radius: float, arc: float = FINE) -> Area:
    """Straight walls move by the radius exactly. Corners become polygons that lie outside their circles."""
    if radius == 0 or area.is_empty:
        return area
    starts, ends, before = edges_of(area)
    radius += _SPARE * tolerance_of(area)
    ahead = (ends - starts) / np.hypot(*(ends - starts).T)[:, None]
    inward, lap = radius * ahead[:, ::-1] * (-1, 1), radius * _OVERLAP * ahead
    bands = [starts - lap + inward, ends + lap + inward, ends + lap - inward / 2, starts - lap - inward / 2]
    bearings = np.arctan2(inward[:, 1], inward[:, 0])
    bends = (bearings[before] - bearings + math.pi) % math.tau - math.pi  # positive where the wall's start juts out
    sides = np.where(bends > _OVERLAP, np.ceil(bends / arc - _ROUNDING), 0).astype(int)
    owners = np.repeat(np.arange(len(starts)), sides)
    steps = (bends / np.maximum(sides, 1))[owners]
    angles = bearings[owners] + steps * (np.arange(len(owners)) - (np.cumsum(sides) - sides)[owners] + 0.5)
    fans = starts[owners] + (radius / np.cos(steps / 2))[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    jutting = np.flatnonzero(sides)
    points = np.concatenate([*bands, fans, starts[jutting] + inward[before[jutting]]])
    pieces = np.concatenate([np.tile(np.arange(len(starts)), len(bands)), owners, jutting])
    order = np.argsort(pieces, kind="stable")
    return _without(area, shapely.linestrings(points[order], indices=pieces[order]))


def shrunk_by_outline(area: Area, outline: Array) -> Area:
    """Where the origin of a convex outline can be, with the outline inside the area."""
    starts, ends, _ = edges_of(area)
    return _without(area, shapely.linestrings(np.hstack([starts[:, None] - outline, ends[:, None] - outline])))


def _without(area: Area, point_sets: Array) -> Area:
    left = shapely.difference(area, shapely.union_all(shapely.convex_hull(point_sets)))
    parts, tolerance = polygons_of(left), tolerance_of(area)
    parts = parts[shapely.area(parts) > tolerance * shapely.length(parts)]
    return shapely.simplify(shapely.multipolygons(parts), _TIDYING * tolerance) if len(parts) else shapely.Polygon()
