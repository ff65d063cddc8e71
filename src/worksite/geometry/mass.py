"""Mass properties, and how they move, add and subtract."""

from dataclasses import dataclass

import numpy as np

from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import IDENTITY, NO_MATRIX, ZERO, Mat3, Vec3, dot, outer
from worksite.kernel import inner

_INERTIA_ROUNDING = 1e-6  # relative


@inner
def point_inertia(mass: float, arm: Vec3) -> Mat3:
    """The parallel-axis term, kg·m²."""
    return (IDENTITY * dot(arm, arm) - outer(arm, arm)) * mass


def diagonal(x: float, y: float, z: float) -> Mat3:
    return Mat3(Vec3(x, 0.0, 0.0), Vec3(0.0, y, 0.0), Vec3(0.0, 0.0, z))


def is_possible_inertia(tensor: Mat3) -> bool:
    """No principal moment of a body exceeds the sum of the other two."""
    least, middle, most = np.linalg.eigvalsh(np.array(tensor))
    return bool(least + middle >= most * (1 - _INERTIA_ROUNDING) and least >= -abs(most) * _INERTIA_ROUNDING)


@dataclass(frozen=True)
class MassProperties:
    mass: float = 0.0  # kg
    centre: Vec3 = ZERO  # m
    inertia: Mat3 = NO_MATRIX  # kg·m², about the centre

    def placed(self, position: Vec3, rotation: Mat3) -> "MassProperties":
        """As seen from a frame in which this one has the given pose."""
        return MassProperties(self.mass, position + rotation @ self.centre, rotate_tensor(rotation, self.inertia))

    def __mul__(self, factor: float) -> "MassProperties":
        return MassProperties(self.mass * factor, self.centre, self.inertia * factor)

    def __add__(self, other: "MassProperties") -> "MassProperties":
        mass = self.mass + other.mass
        if mass == 0:
            return MassProperties()
        apart = other.centre - self.centre
        inertia = self.inertia + other.inertia + point_inertia(self.mass * other.mass / mass, apart)
        return MassProperties(mass, self.centre + apart * (other.mass / mass), inertia)

    def __sub__(self, other: "MassProperties") -> "MassProperties":
        return self + other * -1.0
