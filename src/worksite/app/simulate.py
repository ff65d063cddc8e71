"""Runs a scene without a window, as fast as it goes."""

import time
from collections.abc import Callable
from pathlib import Path

from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.files.atomic import check_writable, write_files
from worksite.geometry import checks
from worksite.scene.simulation import steps_for
from worksite.scene.trace import Trace

MAX_VALUES = 50_000_000  # in one CSV file
MAX_STEPS = 10**10
_ROW_EVERY = 0.01  # s, unless the steps are longer
_REPORT_EVERY = 5.0  # s of wall time
_STRIDES = 100  # in a run that writes no rows


def simulate(
    world: World,
    seconds: float,
    every: float | None,
    csv: Path | None,
    say: Callable[[str], None],
    goes_on: Callable[[], bool] | None = None,
) -> Trace:
    """If the run stops early, the rows so far are still written. `goes_on` is asked before each row."""
    seconds = checks.not_negative("--seconds", seconds)
    if seconds / world.dt > MAX_STEPS:
        raise InputError(f"{seconds:g} s in steps of {world.dt:g} s is more than {MAX_STEPS:,} steps")
    interval = _ROW_EVERY if every is None else checks.positive("--every", every)
    left, stride, trace = steps_for(seconds, world.dt), max(round(min(interval / world.dt, MAX_STEPS)), 1), Trace(world)
    if csv:
        _check_room(csv, (left // stride + 2) * len(trace.names))
        check_writable(csv, trace.text())
        trace.sample()
    elif goes_on is None:
        stride = max(stride, left // _STRIDES)
    due = time.monotonic() + _REPORT_EVERY
    try:
        while left > 0 and (goes_on is None or goes_on()):
            world.step(min(stride, left))
            left -= stride
            if csv:
                trace.sample()
            if time.monotonic() > due:
                due += _REPORT_EVERY
                say(f"{world.time:.2f} of {seconds:g} s")
    finally:
        if csv:
            write_files({csv: trace.text()})
    return trace


def _check_room(csv: Path, values: int) -> None:
    if values > MAX_VALUES:
        raise InputError(f"{csv} would hold {values:,} values, and the limit is {MAX_VALUES:,}. Raise --every")
