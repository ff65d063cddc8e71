"""The part that has something noted after each tick, until the time is up."""

from collections.abc import Callable

from worksite.model.toml_tables import Section
from worksite.scene.simulation_part import SimulationPart


class TimerPart(SimulationPart[Section]):
    def __init__(self, seconds: float | None, note: Callable[[], None]) -> None:
        """After so many seconds, if they are given, the world stands still."""
        super().__init__(Section)
        self._seconds, self._note = seconds, note
        self._has_stepped = False

    @property
    def holds_still(self) -> bool:
        return self._seconds is not None and self.simulation.time >= self._seconds - self.simulation.dt / 2

    @property
    def ended(self) -> str | None:
        return "finished" if self.holds_still else None

    def before_tick(self, seconds: float) -> None:
        self._has_stepped = True

    def after_tick(self) -> None:
        if self._has_stepped:
            self._note()
        self._has_stepped = False
