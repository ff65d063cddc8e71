"""What the loop, the viewer and the recorder need of a simulation, and one run of it.

Everything from outside reaches a simulation through `apply`, as JSON. So the inputs of a run, given
to a simulation with the same setup, repeat it bit for bit.
"""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from time import perf_counter
from typing import Protocol

from worksite.errors import SimulationError
from worksite.recording.frames import Json
from worksite.recording.stage import Cursor, Stage
from worksite.recording.writer import Recorder
from worksite.scene.step_times import StepTimes

_FRAME_TIME = 0.05  # s between recorded frames
_HASH_TIME = 10.0  # s between recorded hashes
_STEP_DECIMALS = 6  # of a number of steps; what lies beyond is rounding error


class Simulation(Protocol):
    @property
    def dt(self) -> float: ...

    @property
    def steps(self) -> int: ...

    @property
    def stage(self) -> Stage: ...

    @property
    def ended(self) -> str | None:
        """Why there is no more to do, if there is none."""

    def scene(self) -> dict[str, Json]:
        """What a viewer needs that never changes. Its "kind" chooses the part of the page that shows it."""

    def check(self, message: Json) -> object:
        """Turn a driver's message into a request, or raise ValueError. Any thread may call this."""

    def take(self, request: object) -> None:
        """A checked request."""

    def release(self) -> None:
        """The driver has gone: let go of whatever was held."""

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        """What is new for this tick, from the driver or from a program."""

    def apply(self, given: Json) -> None: ...

    def step(self) -> None:
        """One or more, but never past the next that has a frame."""

    def halt(self, error: SimulationError) -> None:
        """A step has failed, and there will be no more."""

    def capture(self) -> None:
        """Bring the stage up to date."""

    def overlay(self, name: str) -> Json:
        """Something that is worked out only while a viewer asks for it. None for an unknown name."""

    def state_hash(self) -> str: ...


def _steps_per_frame(dt: float) -> int:
    return max(round(_FRAME_TIME / dt), 1)


def steps_for(seconds: float, dt: float) -> int:
    """The fewest that last this long."""
    return math.ceil(round(seconds / dt, _STEP_DECIMALS))


def steps_per_hash(dt: float) -> int:
    return _steps_per_frame(dt) * round(_HASH_TIME / _FRAME_TIME)


class Run:
    """Ticks a simulation, times it, and records it if asked."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.times = StepTimes()
        self.failure: str | None = None
        self._recorder: Recorder | None = None
        self._cursor = Cursor()
        self._frame_steps = _steps_per_frame(simulation.dt)
        self._hash_steps = steps_per_hash(simulation.dt)

    def record(self, path: Path, setup: Json, complain: Callable[[str], None]) -> None:
        self._recorder = Recorder(path, self.simulation.scene(), setup, complain)
        self._write_frame(self._recorder)
        self._recorder.add_hash(self.simulation.steps, self.simulation.state_hash())

    def tick(self, paused: bool = False) -> None:
        """While paused, inputs are still taken, but time stands still."""
        simulation, recorder, began = self.simulation, self._recorder, perf_counter()
        before = simulation.steps
        if self.failure:
            return
        for given in simulation.read_inputs(paused):
            if recorder:
                recorder.add_input(before, given)
            simulation.apply(given)
        if paused:
            if recorder:
                recorder.flush()
            return
        try:
            simulation.step()
        except SimulationError as error:
            self.failure = str(error)
            simulation.halt(error)
        steps = simulation.steps
        if recorder and steps % self._frame_steps == 0:
            if steps % self._hash_steps == 0:
                recorder.add_hash(steps, simulation.state_hash())
            self._write_frame(recorder)
        self.times.add(perf_counter() - began, steps - before)

    def close(self, ended: str) -> None:
        if recorder := self._recorder:
            self._recorder = None
            recorder.add_hash(self.simulation.steps, self.simulation.state_hash())
            self._write_frame(recorder)
            recorder.close(ended)

    def _write_frame(self, recorder: Recorder) -> None:
        self.simulation.capture()
        if frame := self.simulation.stage.frame(self._cursor):
            recorder.add_frame(frame)
