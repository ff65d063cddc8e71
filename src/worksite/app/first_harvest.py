"""The harvest that leaves the logs for a forwarder that is given no run."""

from collections.abc import Callable
from dataclasses import replace

from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import Work
from worksite.errors import InputError
from worksite.outputs.results import HarvestResult
from worksite.site.endings import FAILURES
from worksite.site.stored.document import work_of


def harvest_for(work: Work, announce: Callable[[str], None]) -> HarvestJob:
    """By the built-in harvester at its usual skill, with nobody about, so the site is the same whoever forwards."""
    tract = replace(work.origin.tract, layout=work.origin.tract.layout.lasting())
    return HarvestJob(Work(work.origin._replace(tract=tract, skill={}), trees=work.trees), announce=announce)


def left_by(job: HarvestJob, result: HarvestResult, work: Work) -> Work:
    if result.ended == "diverged" or not result.logs:
        raise InputError(f"The harvest of {work.title} ended as {result.ended}, and left no logs to forward.")
    notes = [f"The harvest before this run ended early. {FAILURES[result.ended]}."] if result.ended in FAILURES else []
    return work._replace(origin=work.origin._replace(work=work_of(job.site)), trees=None, notes=(*work.notes, *notes))
