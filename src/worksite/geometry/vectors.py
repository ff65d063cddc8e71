"""The one vector type and its 3 × 3 matrix. Its functions run in kernels and in Python alike."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.kernel import inner, operators

Array = NDArray[np.float64]

TINY = 1e-12  # a length, in any unit, that is taken for zero
_CLEAR_OF_X = 0.7  # cosine, below which an axis is far enough from x to be crossed with it


@operators
class Vec3(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: "Vec3") -> "Vec3":  # type: ignore[override]
        return Vec3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vec3") -> "Vec3":
        return Vec3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vec3":  # type: ignore[override]
        return Vec3(self.x * factor, self.y * factor, self.z * factor)

    def __neg__(self) -> "Vec3":
        return Vec3(-self.x, -self.y, -self.z)


ZERO = Vec3(0.0, 0.0, 0.0)
X_AXIS = Vec3(1.0, 0.0, 0.0)
Y_AXIS = Vec3(0.0, 1.0, 0.0)
Z_AXIS = Vec3(0.0, 0.0, 1.0)


@inner
def clamp(value: float, lower: float, upper: float) -> float:
    return lower if value < lower else upper if value > upper else value


@inner
def axis_of(k: int) -> Vec3:
    return X_AXIS if k == 0 else Y_AXIS if k == 1 else Z_AXIS


@inner
def dot(a: Vec3, b: Vec3) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@inner
def cross(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@inner
def norm(v: Vec3) -> float:
    return math.sqrt(dot(v, v))


@inner
def unit(v: Vec3, fallback: Vec3) -> Vec3:
    """The direction of `v`, or `fallback` if it has none."""
    length = norm(v)
    return v * (1.0 / length) if length > TINY else fallback


@inner
def across(v: Vec3, axis: Vec3) -> Vec3:
    """The part of `v` at right angles to a unit `axis`."""
    return v - axis * dot(v, axis)


@inner
def side_of(a: Vec3, b: Vec3, point: Vec3) -> float:
    """Twice the signed area of the three in the xy plane: positive if the point is left of the line from a to b."""
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x)


@inner
def perpendicular(axis: Vec3) -> Vec3:
    """Some unit vector at right angles to a unit `axis`."""
    return unit(cross(axis, X_AXIS if abs(axis.x) < _CLEAR_OF_X else Y_AXIS), Z_AXIS)


@inner
def scaled(v: Vec3, by: Vec3) -> Vec3:
    """Component by component."""
    return Vec3(v.x * by.x, v.y * by.y, v.z * by.z)


@inner
def absolute(v: Vec3) -> Vec3:
    return Vec3(abs(v.x), abs(v.y), abs(v.z))


@inner
def lowest(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x if a.x < b.x else b.x, a.y if a.y < b.y else b.y, a.z if a.z < b.z else b.z)


@inner
def highest(a: Vec3, b: Vec3) -> Vec3:
    return Vec3(a.x if a.x > b.x else b.x, a.y if a.y > b.y else b.y, a.z if a.z > b.z else b.z)


@operators
class Mat3(NamedTuple):
    """Three rows. `m @ v` applies it to a vector; `compose` multiplies two matrices."""

    x: Vec3
    y: Vec3
    z: Vec3

    def __add__(self, other: "Mat3") -> "Mat3":  # type: ignore[override]
        return Mat3(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Mat3") -> "Mat3":
        return Mat3(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Mat3":  # type: ignore[override]
        return Mat3(self.x * factor, self.y * factor, self.z * factor)

    def __matmul__(self, v: Vec3) -> Vec3:
        return Vec3(dot(self.x, v), dot(self.y, v), dot(self.z, v))


IDENTITY = Mat3(X_AXIS, Y_AXIS, Z_AXIS)
NO_MATRIX = Mat3(ZERO, ZERO, ZERO)


def matrix_of(rows: ArrayLike) -> Mat3:
    """For Python only."""
    return Mat3(*(Vec3(*row) for row in np.asarray(rows, dtype=np.float64).tolist()))


@inner
def transpose(m: Mat3) -> Mat3:
    """For a rotation, the rows of the result are the turned x, y and z axes."""
    return Mat3(Vec3(m.x.x, m.y.x, m.z.x), Vec3(m.x.y, m.y.y, m.z.y), Vec3(m.x.z, m.y.z, m.z.z))


@inner
def unrotate(m: Mat3, v: Vec3) -> Vec3:
    """mᵀ v."""
    return m.x * v.x + m.y * v.y + m.z * v.z


@inner
def compose(a: Mat3, b: Mat3) -> Mat3:
    return Mat3(unrotate(b, a.x), unrotate(b, a.y), unrotate(b, a.z))


@inner
def outer(a: Vec3, b: Vec3) -> Mat3:
    return Mat3(b * a.x, b * a.y, b * a.z)


@inner
def skew(v: Vec3) -> Mat3:
    """The matrix of `cross(v, ·)`."""
    return Mat3(Vec3(0.0, -v.z, v.y), Vec3(v.z, 0.0, -v.x), Vec3(-v.y, v.x, 0.0))


@inner
def solve3(m: Mat3, v: Vec3) -> Vec3:
    """m⁻¹ v, by Cramer's rule."""
    first = cross(m.y, m.z)
    return (first * v.x + cross(m.z, m.x) * v.y + cross(m.x, m.y) * v.z) * (1.0 / dot(m.x, first))
