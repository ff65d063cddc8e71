"""What stands between a computed force and the motors."""

import math

from worksite.geometry.vectors import ZERO, Vec3

RAMP_TIME = 1.0  # s


class Guard:
    def __init__(self, max_force: float) -> None:
        self._most, self.ramp = max_force, 0.0
        self.share = 1.0  # of the last force that was within the limit

    def cut(self) -> Vec3:
        """No force now, and a new ramp afterwards."""
        self.ramp = 0.0
        return ZERO

    def passed(self, force: Vec3, dt: float) -> Vec3:
        """Ramped in, and limited without changing its direction."""
        if not math.isfinite(size := math.hypot(*force)):
            return self.cut()
        self.ramp = min(self.ramp + dt / RAMP_TIME, 1.0)
        self.share = 1.0 if size <= self._most else self._most / size
        return force * (self.ramp * self.share)
