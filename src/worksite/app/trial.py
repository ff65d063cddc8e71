"""The result that a trainee's, or a program's, is set beside."""

from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import HARVESTER
from worksite.outputs.results import HarvestResult

_MOST_COMPARED = 30  # trees, which take some seconds
_LONGEST_HAUL = 3600.0  # s, likewise


def is_worth_comparing(result: HarvestResult) -> bool:
    has_hauled = not result.has_harvest and bool(result.scores["logs"] or result.scores["most_logs_in_grapple"])
    return bool(result.felled) or has_hauled or bool(result.verdict and result.verdict.attempted)


def automatic_result(job: HarvestJob, result: HarvestResult) -> HarvestResult | None:
    """The automatic operator's: on the same exercise, as many trees of the same stand, or the site's first load."""
    if not is_worth_comparing(result):
        return None
    site, work = job.site, job.work
    machines = sum(seat.is_forwarder == work.is_forwarding for seat in site.seats)
    if work.is_forwarding:
        return HarvestJob(
            work._replace(loads=None if work.exercise else 1), machines=machines, seconds=_LONGEST_HAUL
        ).run()
    is_whole = work.exercise is not None and site.forest.wanted.sum() <= _MOST_COMPARED
    trees = None if is_whole else min(max(len(result.felled), 1), _MOST_COMPARED)
    return HarvestJob(work._replace(trees=trees, exercise=None, task=HARVESTER), machines=machines).run()
