"""The result that a trainee's, or a program's, is set beside."""

from worksite.app.harvest import HarvestJob
from worksite.outputs.results import HarvestResult

_MOST_COMPARED = 30  # trees, which take some seconds


def automatic_result(job: HarvestJob, result: HarvestResult) -> HarvestResult | None:
    """The automatic operator's, on the same exercise, or as many trees of the same stand. None if none was felled."""
    if not result.felled and not (result.verdict and result.verdict.attempted):
        return None
    site = job.site
    is_whole = site.work.exercise is not None and site.forest.wanted.sum() <= _MOST_COMPARED
    trees = None if is_whole else min(max(len(result.felled), 1), _MOST_COMPARED)
    return HarvestJob(job.work._replace(trees=trees, exercise=None), machines=len(site.seats)).run()
