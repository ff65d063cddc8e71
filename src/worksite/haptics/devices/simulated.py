"""A hand on a handle, for trying things without a device. It keeps its own time, one tick to each force."""

import math
from collections import deque
from collections.abc import Callable, Sequence

from worksite.geometry.vectors import ZERO, Vec3
from worksite.haptics.devices.device import Device

TICK = 0.001  # s
_SUBSTEPS = 4

Intent = Callable[[float], Sequence[float]]
"""Where the hand wants to be at a time, and optionally the buttons."""


def exploring(time: float) -> Sequence[float]:
    """Down onto whatever is there, and round in a circle."""
    size = min(time / 2, 1.0)
    return 0.02 * size * math.sin(time), 0.02 * size * (math.cos(time) - 1), 0.05 - 0.07 * size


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
