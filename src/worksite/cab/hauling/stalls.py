"""Notices when a lever is pushed and nothing moves."""

import math

import numpy as np

from worksite.forest.plane import facing, flat
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle

_TONGS, _CRANE, _CARRIER = (0.015, 0.4), (0.05, 2.0), (0.2, 4.0)  # m, and s in which each has moved no further
_PAUSE = 2.0  # s without the drive lever, after which a driver has stopped on purpose


class _Watch:
    def __init__(self, distance: float, seconds: float) -> None:
        self._distance, self._seconds = distance, seconds
        self._place, self._since = np.zeros(1), 0.0

    def is_held(self, is_pushed: bool, time: float, *place: complex) -> bool:
        if not is_pushed or np.abs(np.array(place) - self._place).max() > self._distance:
            self._place, self._since = np.array(place), time
        return time - self._since >= self._seconds


class Stalls:
    def __init__(self, machine: Vehicle) -> None:
        self._machine, self._step, self._lever, self._driven_at = machine, "", 0.0, -math.inf
        self._tongs, self._crane, self._carrier = _Watch(*_TONGS), _Watch(*_CRANE), _Watch(*_CARRIER)
        self.is_tight = self.is_wide_open = False  # The tongs went as far as they could, when they were last worked.
        self.is_crane_held = self.is_carrier_held = self.is_driving = False

    def look(self, controls: Controls, step: str) -> None:
        """`step` is the hint that is being followed."""
        machine, engine, lever = self._machine, self._machine.assembly.engine, controls["grapple"]
        time, tip = engine.steps * engine.dt, machine.tip.position
        has_stalled = self._tongs.is_held(lever * self._lever > 0, time, machine.grapple.row.gap)
        self.is_tight = lever <= 0 and (self.is_tight or has_stalled)
        self.is_wide_open = lever >= 0 and (self.is_wide_open or has_stalled) and machine.grapple.row.gap > 0
        is_worked = step == self._step and any(controls[name] for name in ("slew", "lift", "reach", "rotator"))
        self.is_crane_held = self._crane.is_held(is_worked, time, flat(tip), tip.z, facing(machine.hanger))
        is_pushed = bool(controls["drive"]) and not self.is_carrier_held
        self.is_carrier_held = self._carrier.is_held(is_pushed, time, flat(machine.rear.position))
        self._step, self._lever, self._driven_at = step, lever, time if controls["drive"] else self._driven_at
        self.is_driving = time < self._driven_at + _PAUSE
