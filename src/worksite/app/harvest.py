"""A whole harvest, recorded, timed and summed up: by the automatic operator, or in real time in a browser."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

import numpy as np

from worksite.app.harvest_setup import HarvestSetup
from worksite.forestry.cab.guest import OperatorSource
from worksite.forestry.cab.simulation import HarvestSimulation
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.automatic import AutomaticOperator
from worksite.forestry.pricing import price_notes
from worksite.forestry.results import HarvestResult
from worksite.forestry.site import Site
from worksite.forestry.training.exercise import Exercise
from worksite.recording.frames import Json
from worksite.scene.simulation import Run
from worksite.timber.prices import PriceList

if TYPE_CHECKING:
    from worksite.forestry.cab.handle import HandleOptions
    from worksite.viewer.live import Live

_STEPS_PER_REPORT = 100


class HarvestJob:
    """A harvest that a person drives."""

    _unattended = False

    def __init__(
        self,
        site: Site | HarvestSetup,
        *,
        machine: Path | None = None,
        seed: int = 0,
        trees: int | None = None,
        title: str = "",
        announce: Callable[[str], None] = lambda message: None,
        prices: PriceList | None = None,
        exercise: Exercise | None = None,
        operator: OperatorSource | None = None,
        seconds: float | None = None,
    ) -> None:
        """`exercise` gives only the goal and the marks. `operator` and `seconds` are for an `AutomaticHarvest`."""
        self.setup = site if isinstance(site, HarvestSetup) else HarvestSetup.load(site, machine, seed, prices)
        self._announce, prices = announce, self.setup.prices
        self.harvest, self.exercise = self.setup.build(announce), exercise
        self.notes = (*(price_notes(prices, self.setup.site.stand) if prices else ()), *self.harvest.notes)
        self.simulation = HarvestSimulation(
            self.harvest, trees, self._unattended, title, exercise=exercise, guest=operator, seconds=seconds
        )
        self.started = datetime.now().astimezone()
        self._run = Run(self.simulation)

    def record(self, path: Path, about: Json = None) -> None:
        """`about` is what the run's reports need besides its setup."""
        self._run.record(path, self.setup.to_json() | {"about": about}, self._announce)

    def show(self, live: "Live", should_stop: Callable[[], bool] = lambda: False) -> HarvestResult:
        """Keep real time, from when the first page opens until its driver asks to restart or finish."""
        simulation, began = self.simulation, perf_counter()
        loop = live.show(self._run, await_driver=True)
        loop.keep_time(lambda: bool(should_stop() or live.request or (self._unattended and simulation.ended)))
        return self.close(simulation.ended or ("finished" if live.request else "interrupted"), perf_counter() - began)

    @contextmanager
    def held_by(self, options: "HandleOptions") -> Iterator[None]:
        """Let a force-feedback device steer the boom tip meanwhile."""
        from worksite.forestry.cab.handle import Handle, setup_for
        from worksite.haptics.servo_link import ServoLink

        machine, dt = self.harvest.harvester, self.simulation.dt
        with ServoLink(setup_for(options, machine, dt)) as link:
            for line in (*link.warnings, f"{link.name} steers the boom tip."):
                self._announce(line)
            self.simulation.handle = Handle(link, machine, dt, self._announce)
            yield

    def close(self, ended: str, wall: float) -> HarvestResult:
        harvest, forest = self.harvest, self.harvest.forest
        self._run.close(ended)
        if self._run.failure:
            self._announce(self._run.failure)
        scores, pricing = harvest.scorer.scores(), forest.pricing
        timber = [tree for tree in forest.sawn if tree.form.dbh >= LEAST_DBH or len(tree.cuts) > 1]
        return HarvestResult(
            ended=ended,
            simulated_s=harvest.time,
            wall_s=wall,
            felled=tuple(int(forest.stand.row[tree.index]) for tree in forest.sawn if tree.form.dbh >= LEAST_DBH),
            seconds_per_tree=tuple(np.diff([0.0, *self.simulation.finish_times]).tolist()),
            logs=harvest.logs(),
            skipped=tuple(self.simulation.skipped),
            slash=forest.slash.table(),
            trace=harvest.trace(),
            bodies_start=harvest.bodies_start,
            bodies_peak=harvest.bodies_peak,
            bodies_lost=harvest.bodies_lost(),
            step_ms=self._run.times.milliseconds(),
            mass_error=forest.mass_error(),
            least_tipping_margin=harvest.least_margin,
            cleared=tuple(forest.stand.row[~forest.standing & (forest.stand.dbh < LEAST_DBH)].tolist()),
            state_hash=harvest.engine.state_hash(),
            scores=scores,
            trees=harvest.scorer.rows(),
            stems=tuple(map(pricing.record, timber)),
            assortment={kind: (group, pricing.buckers[kind].products) for kind, group in pricing.groups.items()},
            verdict=self.simulation.verdict(ended),
            notes=self.notes,
        )


class AutomaticHarvest(HarvestJob):
    _unattended = True

    @property
    def operator(self) -> AutomaticOperator:
        assert self.simulation.operator is not None
        return self.simulation.operator

    @property
    def goal(self) -> int:
        return self.simulation.goal

    def run(
        self,
        progress: Callable[[int, float, str], None] = lambda trees, seconds, activity: None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> HarvestResult:
        """As fast as it goes. `progress` gets the trees done, the time and the work in hand, each simulated second."""
        gc.freeze()  # Else a full collection walks the compiler's objects, and holds up a step for tens of ms.
        try:
            return self._loop(progress, should_stop)
        finally:
            gc.unfreeze()

    def _loop(self, progress: Callable[[int, float, str], None], should_stop: Callable[[], bool]) -> HarvestResult:
        harvest, simulation, ended, began = self.harvest, self.simulation, None, perf_counter()
        while ended is None:
            self._run.tick()
            ended = simulation.ended
            if harvest.engine.steps % _STEPS_PER_REPORT == 0 or ended:
                progress(len(simulation.finish_times), harvest.time, simulation.activity)
                ended = ended or ("interrupted" if should_stop() else None)
        return self.close(ended, perf_counter() - began)
