"""Steps many worlds at once, on threads. They share nothing that changes, so no result depends on the threads."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import Any

from worksite.dynamics.run import DONE, run_steps
from worksite.dynamics.tables import State
from worksite.dynamics.world import World
from worksite.errors import SimulationError
from worksite.kernel import Row, Table, entry

MOST_THREADS = 1024
_SHARES = 4  # for each thread, so that one that gets slow worlds does not keep the others waiting


class Job(Row):
    state: State
    count: int  # steps
    outcome: int  # of `run_steps`


@entry
def run_jobs(jobs: Table[Job], first: int, end: int) -> None:
    for index in range(first, end):
        jobs[index].outcome = run_steps(jobs[index].state, jobs[index].count) if jobs[index].count > 0 else DONE


class Stepper:
    def __init__(self, threads: int) -> None:
        run_jobs.prepare()
        self.threads, self._jobs = threads, Table[Job](Job)
        self._states: list[State] = []
        self._pool = ThreadPoolExecutor(threads - 1, "worksite") if threads > 1 else None

    def __reduce__(self) -> tuple[Any, ...]:
        return Stepper, (self.threads,)

    def close(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.shutdown()

    def share(self, tasks: Iterable[Callable[[], object]]) -> None:
        """The caller's thread works too. If a task raises, the others still end before this does."""
        waiting = iter(list(tasks))

        def work() -> None:
            for task in waiting:
                task()

        helpers = [self._pool.submit(work) for _ in range(self.threads - 1)] if self._pool else []
        try:
            work()
        finally:
            errors = [helper.exception() for helper in helpers]
        for error in filter(None, errors):
            raise error

    def step(
        self, worlds: Sequence[World], count: int, meanwhile: Iterable[Callable[[], object]] = ()
    ) -> dict[int, SimulationError]:
        """Returns the errors of those that diverged, by their places. `meanwhile` is other work for the threads.

        A world that needs Python on the way, as for an operator or a force law, gets it from the caller's thread.
        """
        if (states := [world.engine.state for world in worlds]) != self._states:
            self._states = states
            self._jobs.resize(len(states))
            for job, state in zip(self._jobs, states, strict=True):
                job.state = state
        jobs = self._jobs.array
        jobs["count"] = [count if world.is_quiet_for(count) else 0 for world in worlds]
        ends = [len(worlds) * k // (_SHARES * self.threads) for k in range(_SHARES * self.threads + 1)]
        shares = (partial(run_jobs, self._jobs, first, end) for first, end in pairwise(ends) if end > first)
        self.share([*meanwhile, *shares])
        errors = {}
        for place in ((jobs["count"] == 0) | (jobs["outcome"] != DONE)).nonzero()[0].tolist():
            world, job = worlds[place], self._jobs[place]
            try:
                world.engine.finish(job.outcome, world.describe) if job.count else world.step(count)
            except SimulationError as error:
                errors[place] = error
        return errors
