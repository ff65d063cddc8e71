"""When a run on a site is over, and how."""

import sys

from worksite.app.site import Site
from worksite.operators.automatic import AutomaticOperator
from worksite.site.endings import ACCIDENTS
from worksite.site.seat import PROGRAM
from worksite.site.site import DT


class Shift:
    """An unattended one ends when its programs stop, or after `seconds`. Any ends when a machine tips over."""

    def __init__(self, site: Site, is_unattended: bool, seconds: float | None = None) -> None:
        self._site, self._seats, self.is_unattended = site, site.seats, is_unattended
        self.last_step = sys.maxsize if seconds is None else round(seconds / DT)
        self.failure: str | None = None

    @property
    def ended(self) -> str | None:
        if self.failure or not self.is_unattended:
            return self.failure
        first, most = self._seats[0], self._site.work.trees
        if first.driver_kind == PROGRAM and first.driver:
            has_enough = most is not None and len(first.scorer.meters.works) > 0 and self.trees_done >= most
            endings = ["finished" if first.scorer.is_cleared or has_enough else first.driver.ended]
        else:
            endings = [seat.driver.ended if seat.driver else None for seat in self._seats]
        if None not in endings:
            return "stuck" if "stuck" in endings else "finished"
        return "finished" if self._site.engine.steps >= self.last_step else None

    @property
    def trees_done(self) -> int:
        return sum(len(seat.scorer.finish_times) for seat in self._seats)

    @property
    def goal(self) -> int:
        """Trees."""
        drivers, most = [seat.driver for seat in self._seats], self._site.work.trees
        if all(isinstance(driver, AutomaticOperator) for driver in drivers):
            wanted = len(set().union(*(driver.takeable for driver in drivers if isinstance(driver, AutomaticOperator))))
        else:
            wanted = self._site.forest.woods.trees_left
        return min(wanted, most or wanted)

    def look(self) -> None:
        """After steps."""
        if not self.failure and any(seat.machine.has_tipped for seat in self._seats):
            self.fail("tipped")

    def fail(self, ended: str) -> None:
        self.failure = ended
        for driver in (seat.driver for seat in self._seats):
            if isinstance(driver, AutomaticOperator) and driver.ended is None:
                driver.give_up(ended, ACCIDENTS[ended].lower())
