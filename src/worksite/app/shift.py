"""When a run on a site is over, and how."""

import sys

from worksite.app.seat import Seat
from worksite.app.site import Site
from worksite.operators.automatic import AutomaticOperator
from worksite.operators.forwarding.operator import ForwarderOperator
from worksite.site.endings import ACCIDENTS
from worksite.site.seat import PROGRAM
from worksite.site.site import DT
from worksite.site.timber_places import LANDING


class Shift:
    """An unattended one ends when its programs stop, or after `seconds`. Any ends with an accident."""

    def __init__(self, site: Site, is_unattended: bool, seconds: float | None = None) -> None:
        self._site, self._seats, self.is_unattended = site, site.seats, is_unattended
        self.last_step = sys.maxsize if seconds is None else round(seconds / DT)
        self.failure: str | None = None

    @property
    def ended(self) -> str | None:
        if self.failure or not self.is_unattended:
            return self.failure
        first, *others = self._seats
        is_program = first.driver_kind == PROGRAM and first.driver is not None
        if own := "finished" if is_program and self._has_enough(first) else first.driver and first.driver.ended:
            if is_program:  # Only forwarders that follow a harvester go on after it.
                others = [seat for seat in others if seat.is_forwarder and not first.is_forwarder]
            at_work = [seat for seat in others if seat.driver or not seat.is_forwarder]  # and none that is parked
            if None not in (endings := [own, *(seat.driver and seat.driver.ended for seat in at_work)]):
                return "stuck" if "stuck" in endings else "finished"
        return "finished" if self._site.engine.steps >= self.last_step else None

    def _has_enough(self, seat: Seat) -> bool:
        """Whether a user's program has done the work."""
        work = self._site.work
        if seat.is_forwarder:
            return seat.haul_scorer.is_done or (work.loads is not None and seat.haul_scorer.loads_done >= work.loads)
        has_felled_enough = work.trees is not None and len(seat.scorer.meters.works) > 0 and self.done >= work.trees
        return seat.scorer.is_cleared or has_felled_enough

    @property
    def unit(self) -> str:
        """Of `done` and `goal`."""
        return "trees" if not self._seats[0].is_forwarder else "loads" if self._site.work.loads else "logs"

    @property
    def done(self) -> int:
        if self.unit == "trees":
            return sum(len(seat.scorer.finish_times) for seat in self._seats if not seat.is_forwarder)
        scorers = [seat.haul_scorer for seat in self._seats]
        return sum(k.loads_done if self.unit == "loads" else sum(len(load.logs) for load in k.loads) for k in scorers)

    @property
    def goal(self) -> int:
        if self.unit != "trees":
            return (self._site.work.loads or 0) * len(self._seats) or int(
                sum(self._site.whereabouts().places != LANDING)
            )
        drivers, most = [seat.driver for seat in self._seats if not seat.is_forwarder], self._site.work.trees
        if all(isinstance(driver, AutomaticOperator) for driver in drivers):
            wanted = len(set().union(*(driver.takeable for driver in drivers if isinstance(driver, AutomaticOperator))))
        else:
            wanted = self._site.forest.woods.trees_left
        return min(wanted, most or wanted)

    @property
    def activity(self) -> str:
        """Of the first machine that is still at work."""
        first = self._seats[0]
        seat = next((seat for seat in self._seats if seat.driver and not seat.driver.ended), first)
        return seat.activity if seat is first else f"{seat.name}: {seat.activity}"

    def look(self) -> None:
        """After steps."""
        for seat in self._seats:
            if not self.failure and (accident := seat.accident):
                self.fail(accident)

    def fail(self, ended: str) -> None:
        self.failure = ended
        for seat in self._seats:
            if isinstance(driver := seat.driver, AutomaticOperator | ForwarderOperator) and driver.ended is None:
                own = seat.share_of(ended)
                driver.give_up(own, ACCIDENTS.get(own, "another machine had an accident").lower())
