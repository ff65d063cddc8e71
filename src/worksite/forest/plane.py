"""Geometry seen from above. A point is a complex number, x + iy, so that turning is multiplying."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.geometry.vectors import TINY, Vec3
from worksite.ground.terrain import Terrain
from worksite.model.tables import BodyRow

Points = NDArray[np.complex128]
Values = NDArray[np.float64]
_SLOPE_SPAN = 2.0  # m to each side, over which the slope at a place is judged


def flat(point: Vec3) -> complex:
    return complex(point.x, point.y)


def direction_of(offset: complex) -> complex:
    return offset / abs(offset) if offset else 1 + 0j


def facing(body: BodyRow) -> complex:
    """The direction of a body's x axis."""
    x, y, _ = body.rotation
    return direction_of(complex(x.x, y.x))


def ground_at(terrain: Terrain, points: ArrayLike) -> Values:
    return terrain.height_at(np.real(points), np.imag(points))


def slope_along(terrain: Terrain, points: ArrayLike, half_span: ArrayLike) -> Values:
    """The ground's rise per metre from `points − half_span` to `points + half_span`."""
    ahead, behind = ground_at(terrain, np.array([np.add(points, half_span), np.subtract(points, half_span)]))
    return np.asarray((ahead - behind) / (2 * np.abs(half_span)))


def gradient_at(terrain: Terrain, points: ArrayLike) -> Points:
    """The way up, as long as the rise in a metre, on the scale of a machine."""
    east, north = (slope_along(terrain, points, way * _SLOPE_SPAN) for way in (1, 1j))
    return east + 1j * north


def distance_to_segment(points: ArrayLike, start: ArrayLike, end: ArrayLike) -> Values:
    span, offset = np.subtract(end, start), np.subtract(points, start)
    along = np.clip((offset * np.conj(span)).real / np.maximum(np.abs(span) ** 2, TINY), 0.0, 1.0)
    distances: Values = np.abs(offset - along * span)
    return distances


def plain(points: ArrayLike) -> Values:
    """With x and y along a last axis."""
    return np.stack([np.real(points), np.imag(points)], axis=-1)


def distance_to(targets: Points, places: Points, within: float = np.inf) -> Values:
    """m from each place to the nearest target, or infinity if that is not within a distance."""
    from scipy.spatial import KDTree  # Slow to import.

    if not len(targets):
        return np.full(places.shape, np.inf)
    return np.asarray(KDTree(plain(targets)).query(plain(places), distance_upper_bound=within)[0])


def inside_triangle(points: Points, a: ArrayLike, b: ArrayLike, c: ArrayLike) -> NDArray[np.bool_]:
    sides = [(np.subtract(points, p) * np.conj(np.subtract(q, p))).imag > 0 for p, q in ((a, b), (b, c), (c, a))]
    inside: NDArray[np.bool_] = (sides[0] == sides[1]) & (sides[1] == sides[2])
    return inside


def shortfall(values: ArrayLike, wanted: ArrayLike) -> Values:
    short: Values = np.maximum(np.subtract(wanted, values), 0.0)
    return short
