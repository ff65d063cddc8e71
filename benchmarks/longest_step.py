"""The longest step

Single steps, as the cab takes them, while the automatic operator works: with its planning, the events, the display, the
recording and the saving of the site. The target is that none takes over 10 ms. Each job is run twice, to the same bits,
and each step counts with the shorter of its two times, so that a pause of the computer's own does not.
In the last row a program follows the hints by the levers, as a trainee would.
"""

import gc
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np
import shapely

from common import judged, progress, table

from forwarder_cab_rig import ForwarderCab
from worksite.app.first_harvest import left_by
from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import FORWARDER, Work
from worksite.app.planning import Prescription
from worksite.forest.area import Area
from worksite.forest.stands.filling import StandFigures, fill
from worksite.forest.tract import load_tract, make_tract

SECONDS, TARGET = 900, 10.0  # and ms


def operators_steps(work: Work) -> list[float]:
    job, times = HarvestJob(work), []
    with tempfile.TemporaryDirectory() as folder:
        job.record(Path(folder, "recording.wsr"))
        gc.freeze()
        while job.site.world.time < SECONDS and not job.shift.ended:
            began = perf_counter()
            job.ticker.tick()
            job.autosave.look()
            times.append(1000 * (perf_counter() - began))
        gc.unfreeze()
        job.close("finished", 1.0)
    return times


class Trainee(ForwarderCab):
    """The display is read after every step, which is more often than the cab reads it."""

    def __init__(self, work: Work) -> None:
        super().__init__(HarvestJob(work, unattended=False).site)
        self.times: list[float] = []

    def go(self, seconds: float, until: Callable[[], bool] = bool) -> bool:
        for _ in range(round(seconds / self.site.world.dt)):
            began = perf_counter()
            self.run.tick()
            self.simulation.capture()
            self.times.append(1000 * (perf_counter() - began))
        return until()


def trainees_steps(work: Work) -> list[float]:
    trainee = Trainee(work)
    gc.freeze()
    trainee.follow_hints(bool, SECONDS)
    gc.unfreeze()
    return trainee.times


def row(name: str, work: Work, step_times: Callable[[Work], list[float]] = operators_steps) -> list[str]:
    progress(name)
    times = np.min([step_times(work) for _ in range(2)], axis=0)
    longest, over = judged(f"{times.max():.1f}", times.max() <= TARGET), int((times > TARGET).sum())
    return [name, f"{len(times):,}", f"{times.mean():.2f}", f"{np.percentile(times, 99.9):.1f}", longest, str(over)]


def forwarding_after(work: Work) -> Work:
    job = HarvestJob(work._replace(trees=40))
    return left_by(job, job.run(), work._replace(task=FORWARDER))


def jobs() -> dict[str, Work]:
    clear_cut = Work.on(load_tract(generated_trees=2000))
    stand = fill(Area(shapely.box(0, 0, 100, 100)), StandFigures(1200, 0.16), 0)
    thinning = Work.on(make_tract(stand, seed=0), asked=Prescription(thin=0.3))
    harvests = {"2,000 trees": clear_cut, "a thinning of 1 ha": thinning}
    return {f"Harvester, in {name}": work for name, work in harvests.items()} | {
        f"Forwarder, in {name}": forwarding_after(work) for name, work in harvests.items()
    }


if __name__ == "__main__":
    works = jobs()
    rows = [row(name, work) for name, work in works.items()]
    rows.append(row("… driven by the hints", [*works.values()][-1], trainees_steps))
    table(["", "Steps", "Mean, ms", "p99.9", "Longest", "Steps over 10 ms"], rows)
