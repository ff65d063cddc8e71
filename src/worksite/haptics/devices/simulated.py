"""A hand on a handle, for trying things without a device. It keeps its own time, one tick to each force."""

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from worksite.geometry.vectors import ZERO, Array, Vec3
from worksite.haptics.devices.device import TICK, Device

_SUBSTEPS = 4  # in a tick
_CIRCLE, _HIGHEST, _LOWEST = 0.02, 0.05, -0.02  # m: the radius, and the heights, of a hand that explores
_DESCENT = 2.0  # s

Intent = Callable[[float], Sequence[float]]
"""Where the hand wants to be at a time, and optionally the buttons."""


def exploring(time: float) -> Sequence[float]:
    """Down onto whatever is there, and round in a circle."""
    share = min(time / _DESCENT, 1.0)
    radius = _CIRCLE * share
    return radius * math.sin(time), radius * (math.cos(time) - 1), _HIGHEST + (_LOWEST - _HIGHEST) * share


def following(rows: Array) -> Intent:
    """A path's rows of t, x, y, z and grab."""

    def intent(time: float) -> Sequence[float]:
        time += rows[0, 0]
        row = int(np.searchsorted(rows[:, 0], time, side="right"))
        before, after = rows[row - 1], rows[min(row, len(rows) - 1)]
        share = (time - before[0]) / (after[0] - before[0]) if row < len(rows) else 0.0
        _, *place, _ = (before + (after - before) * share).tolist()
        return [*place, before[-1]]

    return intent


class SimulatedHand(Device):
    name, max_force, workspace = "Simulated hand", 8.0, 0.05

    def __init__(
        self,
        intent: Intent = exploring,
        mass: float = 0.2,  # kg, of the handle and the hand
        damping: float = 2.0,  # N·s/m, of the device
        grip: tuple[float, float] = (200.0, 4.0),  # N/m and N·s/m, of the arm
        resolution: float = 2e-5,  # m
        delay: int = 1,  # ticks from a force's being written to its acting
    ) -> None:
        self.intent, self._mass, self._damping, self._grip, self._resolution = intent, mass, damping, grip, resolution
        self.max_stiffness = damping / (TICK * (0.5 + delay))  # Above this a sampled spring is not passive.
        self.position, self.velocity, self.force, self.time = Vec3(*intent(0.0)[:3]), ZERO, ZERO, 0.0
        self._forces = deque([ZERO] * delay)

    def read(self) -> Sequence[float] | None:
        return (*(round(x / self._resolution) * self._resolution for x in self.position), *self.intent(self.time)[3:])

    def write(self, force: Sequence[float]) -> None:
        self._forces.append(Vec3(*force))
        self.force, wanted, (stiffness, damping) = self._forces.popleft(), Vec3(*self.intent(self.time)[:3]), self._grip
        step = TICK / _SUBSTEPS
        for _ in range(_SUBSTEPS):
            self.position += self.velocity * (step / 2)
            push = self.force + (wanted - self.position) * stiffness - self.velocity * (damping + self._damping)
            self.velocity += push * (step / self._mass)
            self.position += self.velocity * (step / 2)
        self.time += TICK
