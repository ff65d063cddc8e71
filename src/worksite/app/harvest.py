"""A whole run, recorded, timed and summed up: by programs as fast as it goes, or in real time in a browser."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from worksite.app.autosave import Autosave
from worksite.app.fleet import site_for
from worksite.app.harvest_inputs import HARVESTER, Work
from worksite.app.seat import Seat
from worksite.app.shift import Shift
from worksite.app.site_result import result_of
from worksite.app.site_setup import setup_of
from worksite.app.site_simulation import SiteSimulation
from worksite.operators.skill import SkillSource
from worksite.outputs.results import HarvestResult
from worksite.outputs.run_files import Label
from worksite.scene.simulation import Run
from worksite.site.seat import STEPS_PER_ACTION, Driver
from worksite.site.stored.name import SITE_FILE

if TYPE_CHECKING:
    from worksite.cab.handle import HandleOptions
    from worksite.viewer.live import Live

DriverMaker = Callable[[Seat], Driver]
_STEPS_PER_REPORT = 100


class HarvestJob:
    """People have the `manned` seats. If it is `unattended`, `operator` has the first, or else the automatic one.

    Automatic operators have the others. A forwarder that is not part of the work stays parked.
    """

    def __init__(
        self,
        work: Work,
        *,
        unattended: bool = True,
        machines: int | None = None,
        forwarders: int | None = None,
        manned: Sequence[int] = (0,),
        operator: DriverMaker | None = None,
        skill: SkillSource | None = None,
        seconds: float | None = None,
        announce: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.work = work = work.with_skill(skill)
        self.site = site = site_for(work, machines, announce, forwarders)
        first = site.seats[0]
        if unattended:
            first.hand_to(operator(first)) if operator else first.automatic()
        for number, seat in enumerate(site.seats):
            if number not in manned and not (seat.is_forwarder and work.task == HARVESTER):
                seat.automatic()
        self.shift = Shift(site, unattended, seconds)
        self.simulation = SiteSimulation(site, self.shift, manned)
        self.ticker, self._announce = Run(self.simulation), announce
        self.autosave: Autosave | None = None

    def record(self, path: Path, label: Label | None = None) -> None:
        """The site is kept beside the recording."""
        self.ticker.record(path, setup_of(self.site, label or Label(self.site.work.title)), self._announce)
        self.autosave = Autosave(self.site, path.with_name(SITE_FILE), self._announce)

    def run(
        self,
        progress: Callable[[int, float, str], None] = lambda done, seconds, activity: None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> HarvestResult:
        """As fast as it goes. `progress` gets what is done, the time and the work in hand, each simulated second."""
        site, ended, began = self.site, None, perf_counter()
        self.simulation.stride = STEPS_PER_ACTION
        gc.freeze()  # Else a full collection walks the compiler's objects, and holds up a step for tens of ms.
        try:
            while ended is None:
                self.ticker.tick()
                ended = self.shift.ended
                if site.engine.steps % _STEPS_PER_REPORT == 0 or ended:
                    progress(self.shift.done, site.world.time, self.shift.activity)
                    self._keep_site()
                    ended = ended or ("interrupted" if should_stop() else None)
        finally:
            gc.unfreeze()
        return self.close(ended, perf_counter() - began)

    def show(self, live: "Live", should_stop: Callable[[], bool] = lambda: False) -> HarvestResult:
        """Keep real time, from when the first page opens until its driver asks to restart or finish."""
        shift, began = self.shift, perf_counter()

        def is_over() -> bool:
            self._keep_site()
            return bool(should_stop() or live.request or (shift.is_unattended and shift.ended))

        live.show(self.ticker, await_driver=True, seats=self.simulation.cabs).keep_time(is_over)
        ended, wall = shift.ended or ("finished" if live.request else "interrupted"), perf_counter() - began
        live.begin_saving()
        return self.close(ended, wall)

    @contextmanager
    def held_by(self, options: "HandleOptions") -> Iterator[None]:
        """Let a force-feedback device steer the boom tip meanwhile."""
        from worksite.cab.handle import Handle, setup_for
        from worksite.haptics.servo_link import ServoLink

        machine, dt, cab = self.site.seats[0].machine, self.simulation.dt, self.simulation.cab
        assert cab is not None
        with ServoLink(setup_for(options, machine, dt)) as link:
            for line in (*link.warnings, f"{link.name} steers the boom tip."):
                self._announce(line)
            cab.handle = Handle(link, machine, dt, self._announce)
            yield

    def close(self, ended: str, wall: float) -> HarvestResult:
        self.ticker.close(ended)
        if self.ticker.failure:
            self._announce(self.ticker.failure)
        if self.autosave:
            self.autosave.close()
        return result_of(self.site, ended, wall, self.ticker.times.milliseconds())

    def _keep_site(self) -> None:
        if self.autosave:
            self.autosave.look()
