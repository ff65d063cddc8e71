"""How long a machine works with someone in its danger zone. Every function counts as work."""

import math
from typing import TYPE_CHECKING, Any

from worksite.dynamics.plugin import Plugin
from worksite.site.seat import BareSeat

if TYPE_CHECKING:
    from worksite.site.workers import Workers

REACTION_TIME = 2.0  # s that a driver has to stop
_STROKE = 1.0  # s of work that a press of the jaws' or the tilt's switch counts as
_CHANGING = ("period", "nearest_at_work", "worked_in_danger", "_danger_for", "_stroke_left", "_switched")


class DangerWatch(Plugin):
    def __init__(self, workers: "Workers", seat: BareSeat, dt: float) -> None:
        self._workers, self._seat, self._dt = workers, seat, dt
        self.period, self._switched = workers.period, self._switches()
        self.nearest_at_work = math.inf  # m
        self.worked_in_danger = self._danger_for = self._stroke_left = 0.0  # s

    def update(self) -> None:
        machine, dt = self._seat.machine, self._dt
        self.period, nearest = self._workers.period, self._workers.distance_to(machine)
        self._danger_for = self._danger_for + dt if nearest < self._workers.zone_of(machine) else 0.0
        is_late, is_pressed = self._danger_for > REACTION_TIME, self._switches() != self._switched
        self._switched, self._stroke_left = (
            self._switches(),
            _STROKE if is_pressed and is_late else self._stroke_left - dt,
        )
        if is_pressed or self._stroke_left > dt / 2 or self._seat.is_working:
            self.nearest_at_work = min(self.nearest_at_work, nearest)
            self.worked_in_danger += dt * is_late

    def _switches(self) -> tuple[float, float]:
        return self._seat.controls.get("grip", False), self._seat.controls.get("tilt_down", False)

    def save(self) -> Any:
        return {name: getattr(self, name) for name in _CHANGING}

    def restore(self, saved: Any) -> None:
        vars(self).update(saved)
