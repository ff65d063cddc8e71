"""A whole harvest by the automatic operator, timed and summed up."""

import gc
from array import array
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np

from worksite.dynamics.engine import compile_engine
from worksite.errors import SimulationError
from worksite.forestry.harvest import Harvest
from worksite.forestry.harvester.drives import work_drives
from worksite.forestry.harvester.spec import HarvesterSpec
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.automatic import AutomaticOperator
from worksite.forestry.results import HarvestResult
from worksite.forestry.site import Site
from worksite.model.machine_file import load_machine

_STEPS_PER_REPORT = 100


class AutomaticHarvest:
    def __init__(
        self,
        site: Site,
        *,
        machine: Path | None = None,
        seed: int = 0,
        trees: int | None = None,
        announce: Callable[[str], None] = lambda message: None,
    ) -> None:
        description = load_machine(machine or "harvester")
        compile_engine(announce, work_drives)
        self.harvest = harvest = Harvest(site, HarvesterSpec(description), seed)
        self.operator = AutomaticOperator(harvest.harvester, harvest.forest, harvest.roads, trees)
        self.goal = self.operator.goal
        self._announce = announce
        self.step_seconds = array("f")

    def run(
        self,
        progress: Callable[[int, float, str], None] = lambda trees, seconds, activity: None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> HarvestResult:
        """`progress` gets the trees done, the simulated time and the work in hand, once a simulated second."""
        gc.freeze()  # Else a full collection walks the compiler's objects, and holds up a step for tens of ms.
        try:
            return self._loop(progress, should_stop)
        finally:
            gc.unfreeze()

    def _loop(self, progress: Callable[[int, float, str], None], should_stop: Callable[[], bool]) -> HarvestResult:
        harvest, operator, ended = self.harvest, self.operator, None
        began = last = perf_counter()
        while ended is None:
            try:
                harvest.step(operator.controls())
            except SimulationError as error:
                self._announce(str(error))
                operator.give_up("diverged", "the simulation diverged")
            if harvest.engine.steps % _STEPS_PER_REPORT == 0 and harvest.harvester.has_tipped and not operator.ended:
                operator.give_up("tipped", "the machine tipped over")
            ended = operator.ended
            if harvest.engine.steps % _STEPS_PER_REPORT == 0 or ended:
                progress(len(operator.finish_times), harvest.time, operator.activity)
                ended = ended or ("interrupted" if should_stop() else None)
            now = perf_counter()
            self.step_seconds.append(now - last)
            last = now
        return self._result(ended, last - began)

    def _result(self, ended: str, wall: float) -> HarvestResult:
        harvest, forest = self.harvest, self.harvest.forest
        milliseconds = 1000 * np.array(self.step_seconds, np.float64)
        return HarvestResult(
            ended=ended,
            simulated_s=harvest.time,
            wall_s=wall,
            felled=tuple(int(forest.stand.row[tree.index]) for tree in forest.sawn if tree.form.dbh >= LEAST_DBH),
            seconds_per_tree=tuple(np.diff([0.0, *self.operator.finish_times]).tolist()),
            logs=harvest.logs(),
            skipped=tuple(self.operator.skipped),
            slash=forest.slash.table(),
            trace=harvest.trace(),
            bodies_start=harvest.bodies_start,
            bodies_peak=harvest.bodies_peak,
            bodies_lost=harvest.bodies_lost(),
            step_ms={
                "mean": float(milliseconds.mean()),
                "p99": float(np.percentile(milliseconds, 99)),
                "max": float(milliseconds.max()),
            },
            mass_error=forest.mass_error(),
            least_tipping_margin=harvest.least_margin,
            cleared=tuple(forest.stand.row[~forest.standing & (forest.stand.dbh < LEAST_DBH)].tolist()),
            state_hash=harvest.engine.state_hash(),
        )
