"""What passes between the simulation and the servo loop."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from worksite.geometry.vectors import ZERO, Array, Vec3
from worksite.haptics.renderer import Feel
from worksite.haptics.supports import MOST_SUPPORTS
from worksite.model.figures import Figure

# Counts of numbers:
_LOAD = 13
_FEELING = 17  # before its loads
MOST_FEELING = _FEELING + MOST_SUPPORTS * _LOAD
HEAD = 8  # of `News`, before its poses

LOG_COLUMNS = ("t", "x", "y", "z", "proxy_x", "proxy_y", "proxy_z", "fx", "fy", "fz")


def vectors_in(numbers: Sequence[float]) -> list[Vec3]:
    return [Vec3(*numbers[first : first + 3]) for first in range(0, len(numbers), 3)]


@dataclass(frozen=True)
class Setup:
    """Sent once. Stiffness and effects are as felt at the device, and lengths are the scene's."""

    device: str
    feel: Feel
    centre: Vec3  # m: the place that the device's middle stands for
    size: float  # m from there that its edge stands for, unless `scale` is given
    scale: float | None = None  # m of the scene for each m of the device
    force_scale: float = 1.0  # N at the device for each N of the scene
    rate: bool = False
    figures: Sequence[Figure] = ()
    poses: Array = field(default_factory=lambda: np.zeros((0, 3, 4)))
    step: float = 0.01  # s between two of the simulation's messages
    leashed: bool = False  # The cursor is tied to `News.anchor`, and there is nothing to touch.


class News(NamedTuple):
    """From the simulation, at each of its steps."""

    poses: Array = np.zeros((0, 3, 4))
    rumble: float = 0.0
    anchor: Vec3 = ZERO  # m; for the mouse, its position
    bias: Vec3 = ZERO  # N
    buttons: int = 0  # of the mouse

    def packed(self) -> Array:
        head = [self.rumble, *self.anchor, *self.bias, self.buttons]
        return np.concatenate([head, self.poses.ravel()])

    @classmethod
    def unpacked(cls, numbers: Array) -> "News":
        rumble, *vectors, buttons = numbers[:HEAD].tolist()
        anchor, bias = vectors_in(vectors)
        return cls(numbers[HEAD:].reshape(-1, 3, 4), rumble, anchor, bias, int(buttons))


class Feeling(NamedTuple):
    """From the servo loop, in the scene's units."""

    hand: Vec3
    proxy: Vec3
    force: Vec3 = ZERO
    velocity: Vec3 = ZERO
    deflection: Vec3 = ZERO
    buttons: int = 0
    is_live: bool = False  # The device's data is fresh.
    loads: Sequence[Sequence[float]] = ()

    def packed(self) -> list[float]:
        vectors = (*self.hand, *self.proxy, *self.force, *self.velocity, *self.deflection)
        return [*vectors, self.buttons, self.is_live, *(number for load in self.loads for number in load)]

    @classmethod
    def unpacked(cls, numbers: Array) -> "Feeling":
        *vectors, buttons, is_live = numbers[:_FEELING].tolist()
        hand, proxy, force, velocity, deflection = vectors_in(vectors)
        loads = numbers[_FEELING:].reshape(-1, _LOAD).tolist()
        return cls(hand, proxy, force, velocity, deflection, int(buttons), bool(is_live), loads)
