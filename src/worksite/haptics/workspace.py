"""The map between a device on a desk and a scene of any size."""

from worksite.geometry.vectors import ZERO, Vec3, norm

_DEAD_ZONE = 0.15  # of the device's reach
_CROSSING = 2.0  # s for the cursor to go as far as that reach stands for, at full deflection
_CENTRING = 2.0  # N at full deflection


class Workspace:
    """In position control the cursor follows the handle. In rate control the handle's deflection is its speed."""

    def __init__(self, start: Vec3, scale: float, force_scale: float, reach: float, rate: bool, relative: bool) -> None:
        """The cursor starts at `start`, if `relative` or in rate control. Else the device's middle stands for that."""
        self.cursor, self._scale, self._force_scale, self._reach, self._rate = start, scale, force_scale, reach, rate
        self._handle = None if relative else ZERO
        self.deflection = ZERO  # up to 1 along each axis

    def follow(self, handle: Vec3, clutched: bool, dt: float) -> Vec3:
        """While it is clutched, the handle moves and the cursor stays."""
        self.deflection = ZERO
        if self._rate and not clutched:
            size = norm(handle) / self._reach
            if size > _DEAD_ZONE:
                self.deflection = handle * (min((size - _DEAD_ZONE) / (1 - _DEAD_ZONE), 1.0) / (size * self._reach))
            self.cursor += self.deflection * (self._scale * self._reach * dt / _CROSSING)
        elif not clutched and self._handle is not None:
            self.cursor += (handle - self._handle) * self._scale
        self._handle = handle
        return self.cursor

    def hold_near(self, point: Vec3, distance: float) -> None:
        """In rate control nothing else stops the cursor from running on into a wall."""
        if self._rate and (away := norm(self.cursor - point)) > distance:
            self.cursor = point + (self.cursor - point) * (distance / away)

    def felt(self, force: Vec3, springs_back: bool) -> Vec3:
        """The device's force for one in the scene."""
        if self._rate and not springs_back and self._handle is not None:
            return force * self._force_scale - self._handle * (_CENTRING / self._reach)
        return force * self._force_scale
