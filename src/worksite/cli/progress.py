"""Progress on standard error: a bar on a terminal, and otherwise an occasional line."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from worksite.cli import console
from worksite.units import MINUTES_PER_HOUR, SECONDS_PER_MINUTE

_REDRAW_EVERY = 0.2  # s
_LINE_EVERY = 10.0  # s

Report = Callable[[int, float, str], None]
"""Takes how many are done, the simulated seconds and the current activity."""

_Show = Callable[[int, str], None]


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), SECONDS_PER_MINUTE)
    hours, minute = divmod(minutes, MINUTES_PER_HOUR)
    return f"{hours}:{minute:02}:{second:02}"


@contextmanager
def showing_progress(goal: int, unit: str = "trees") -> Iterator[Report]:
    with _showing(goal, unit) as show:
        yield lambda done, simulated, activity: show(done, f"{clock(simulated)} simulated, {activity}")


@contextmanager
def showing_runs(goal: int) -> Iterator[Callable[[int, int], None]]:
    """What it gives takes the runs done, and how many of them failed."""
    with _showing(goal, "runs") as show:
        yield lambda done, failures: show(done, f"{failures:,} failed")


@contextmanager
def showing_kernels(goal: int) -> Iterator[Callable[[int], None]]:
    with _showing(goal, "kernels") as show:
        yield lambda done: show(done, "compiling")


@contextmanager
def _showing(goal: int, unit: str) -> Iterator[_Show]:
    """Drawing happens in the caller's thread, and seldom, so that it does not disturb the timed loop."""
    screen = Console(stderr=True)
    if not (sys.stderr and sys.stderr.isatty() and screen.is_interactive):
        yield _throttled(lambda done, words: console.say(f"{done} of {goal} {unit}, {words}"), _LINE_EVERY)
        return

    columns = (BarColumn(), MofNCompleteColumn(), unit, TimeRemainingColumn(), "left")
    bar = Progress(
        *columns, TextColumn("{task.description}", markup=False), console=screen, auto_refresh=False, transient=True
    )
    task = bar.add_task("", total=goal)

    def redraw(done: int, words: str) -> None:
        with suppress(OSError):  # The terminal has closed, and the results must still be written.
            bar.update(task, completed=done, description=words, refresh=True)

    bar.start()
    try:
        yield _throttled(redraw, _REDRAW_EVERY)
    finally:
        with suppress(OSError):
            bar.stop()


def _throttled(show: _Show, interval: float) -> _Show:
    due = 0.0

    def now_and_then(done: int, words: str) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + interval
            show(done, words)

    return now_and_then
