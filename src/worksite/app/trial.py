"""Harvests with no browser and no files: for scripts, and for the result that a trainee's is set beside."""

from pathlib import Path

from worksite.app.harvest import AutomaticHarvest, HarvestJob
from worksite.forestry.cab.guest import OperatorSource
from worksite.forestry.results import HarvestResult
from worksite.forestry.site import Site
from worksite.forestry.training.exercise import Exercise
from worksite.timber.prices import PriceList

_MOST_COMPARED = 30  # trees, which take some seconds


def run_harvest(
    site: Site,
    operator: OperatorSource | None = None,
    *,
    machine: Path | None = None,
    prices: PriceList | None = None,
    seed: int = 0,
    trees: int | None = None,
    seconds: float | None = None,
) -> HarvestResult:
    """Until the work is done, or after so many `trees` or simulated `seconds`.

    `operator` has `controls()`, or is a class or function that makes such a thing from the `Harvest`.
    Without one, the automatic operator drives.
    """
    job = AutomaticHarvest(
        site, machine=machine, prices=prices, seed=seed, trees=trees, operator=operator, seconds=seconds
    )
    return job.run()


def run_exercise(
    exercise: Exercise, operator: OperatorSource | None = None, seconds: float | None = None
) -> HarvestResult:
    """The result's `verdict` says whether it was passed."""
    return AutomaticHarvest(
        exercise.site,
        machine=exercise.machine,
        prices=exercise.prices,
        seed=exercise.seed,
        exercise=exercise,
        operator=operator,
        seconds=seconds,
    ).run()


def automatic_result(job: HarvestJob, result: HarvestResult) -> HarvestResult | None:
    """The automatic operator's, on the same exercise, or as many trees of the same stand. None if none was felled."""
    if not result.felled and not (result.verdict and result.verdict.attempted):
        return None
    setup, whole = job.setup, job.exercise is not None and len(job.harvest.forest.wanted.nonzero()[0]) <= _MOST_COMPARED
    trees = None if whole else min(max(len(result.felled), 1), _MOST_COMPARED)
    return run_harvest(setup.site, machine=setup.machine_path, prices=setup.prices, seed=setup.seed, trees=trees)
