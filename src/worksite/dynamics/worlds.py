"""`Worlds`: copies of a world that step together, for learning and for search."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.arguments import chosen
from worksite.dynamics.commands import (
    CONTROLS,
    POSITIONS,
    SPEEDS,
    TARGETS,
    TORQUES,
    CommandBuffer,
    fetch_readings,
    give_commands,
)
from worksite.dynamics.many import MOST_THREADS, Stepper
from worksite.dynamics.robot import Robot
from worksite.dynamics.run import DONE, run_steps
from worksite.dynamics.tables import State
from worksite.dynamics.world import World
from worksite.errors import LONGEST_QUOTE, InputError, SimulationError
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.kernel import Row, Table, entry, inner
from worksite.kernel.ahead import usable_cores

MOST_WORLDS, MOST_NUMBERS = 100_000, 1 << 28  # in a batch, and in one rollout
MOST_STEPS = 10**10  # in one call of `step`, or for one command
_COMMANDS = {"control": CONTROLS, "target": TARGETS, "speed": SPEEDS, "torque": TORQUES}
_POSE = 12  # numbers


class RolloutJob(Row):
    """One world's share of a rollout."""

    state: State
    buffer: CommandBuffer
    kind: int  # of the commands
    steps: int  # for which each holds
    commands: Table[float]
    readings: Table[float]  # after each: q, qd, and the first link's position and rotation
    count: int
    done: int


@inner
def _command(job: RolloutJob) -> None:
    values = job.buffer.controls if job.kind == CONTROLS else job.buffer.values
    for index in range(len(values)):
        values[index] = job.commands[job.done * len(values) + index]
    give_commands(job.buffer, job.kind, False)


@inner
def _read(job: RolloutJob) -> None:
    buffer, readings = job.buffer, job.readings
    for kind in (POSITIONS, SPEEDS):
        fetch_readings(buffer, kind)
        for index in range(len(buffer.values)):
            readings.append(buffer.values[index])
    base = buffer.skeleton.bodies[buffer.skeleton.links[buffer.first_link].body]
    for row in (base.position, base.rotation.x, base.rotation.y, base.rotation.z):
        for value in row:
            readings.append(value)
    job.done += 1


@entry
def run_rollout(job: RolloutJob, is_stepped: bool, is_quiet: bool) -> int:
    """Until its end, or until Python is needed. Returns as `run_steps` does.

    `is_stepped` says that Python has taken the steps of the last command. Unless it `is_quiet`, Python takes all.
    """
    if is_stepped:
        _read(job)
    while job.done < job.count:
        _command(job)
        outcome = run_steps(job.state, job.steps) if is_quiet else DONE
        if outcome != DONE or not is_quiet:
            return outcome
        _read(job)
    return DONE


@dataclass(frozen=True)
class Rollout:
    """After each command. The first axis is the world's, and the second the command's."""

    q: Array
    qd: Array
    position: Array  # of the robot's first link
    rotation: Array


class Worlds:
    def __init__(self, world: World | Callable[[], World], count: int, threads: int | None = None) -> None:
        """`count` copies of a world as it is now, or as many as a function builds. It uses all cores, unless told."""
        threads = usable_cores() if threads is None else checks.whole("threads", threads, 1, MOST_THREADS)
        self._build = world if callable(world) else None
        self._worlds = [_another(world) for _ in range(checks.whole("count", count, 1, MOST_WORLDS))]
        if len(set(map(id, self._worlds))) < count:
            raise InputError("The function must build a new World each time")
        self._starts = [] if self._build else [each.save_state() for each in self._worlds]
        self._stepper = Stepper(min(threads, count))

    def __repr__(self) -> str:
        return f"<{len(self)} Worlds on {self._stepper.threads} threads>"

    def __len__(self) -> int:
        return len(self._worlds)

    def __getitem__(self, index: int) -> World:
        return self._worlds[index]

    def __iter__(self) -> Iterator[World]:
        return iter(self._worlds)

    def step(self, count: int = 1) -> None:
        """If one diverges, the others take their steps all the same, and then the error names it."""
        _raise_first(self._stepper.step(self._worlds, checks.whole("count", count, 0, MOST_STEPS)))

    def reset(self, which: ArrayLike | None = None) -> None:
        """Put all back as they were at first, or those of some indices or of a mask. Built ones are built anew."""
        try:
            chosen_ones = slice(None) if which is None else np.asarray(which, None if np.size(which) else int)
            places = np.arange(len(self))[chosen_ones]
        except (IndexError, ValueError):
            raise InputError(f"which must be indices of the {len(self)} worlds, or a mask of them") from None
        for place in places.ravel().tolist():
            if self._build:
                self._worlds[place] = _another(self._build)
            else:
                self._worlds[place].restore_state(self._starts[place])

    def rollout(self, commands: ArrayLike, steps: int = 1, kind: str = "control", robot: str | None = None) -> Rollout:
        """Give a robot of each world a series of commands, each for some steps, from where that world is.

        `commands` has an axis for the worlds, one for the series, and one as the robot's `set_<kind>` takes.
        """
        code, steps = _COMMANDS[chosen("kind", kind, *_COMMANDS)], checks.whole("steps", steps, 1, MOST_STEPS)
        robots = [_robot_of(world, robot) for world in self._worlds]
        joints, given = len(robots[0].joints), _series(commands, len(self), robots[0], code)
        if given.shape[0] * given.shape[1] * (2 * joints + _POSE) > MOST_NUMBERS:
            raise InputError(f"A rollout returns at most {MOST_NUMBERS:,} numbers. Cut it into several")
        jobs, errors = list[RolloutJob](), dict[int, SimulationError]()
        for world, own, series in zip(self._worlds, robots, given, strict=True):
            jobs.append(
                RolloutJob(
                    state=world.engine.state, buffer=own.command_buffer, kind=code, steps=steps, count=len(series)
                )
            )
            jobs[-1].commands.fill(series.ravel())
            jobs[-1].readings.reserve(len(series) * (2 * joints + _POSE))
        quiet = [world.is_quiet_for(given.shape[1] * steps) for world in self._worlds]
        tasks = [partial(self._follow, place, job, quiet[place], errors) for place, job in enumerate(jobs)]
        self._stepper.share(compress(tasks, quiet))
        for task, is_quiet in zip(tasks, quiet, strict=True):
            if not is_quiet:  # In order, and on this thread, since force laws may share things.
                task()
        _raise_first(errors)
        readings = np.array([job.readings.array for job in jobs]).reshape(*given.shape[:2], 2 * joints + _POSE)
        q, qd, position, rotation = np.split(readings, np.cumsum([joints, joints, 3]), axis=-1)
        return Rollout(q, qd, position + self[0].engine.origin, rotation.reshape(*given.shape[:2], 3, 3))

    def _follow(self, place: int, job: RolloutJob, is_quiet: bool, errors: dict[int, SimulationError]) -> None:
        world = self._worlds[place]
        outcome = run_rollout(job, False, is_quiet)
        try:
            while job.done < job.count:
                world.engine.finish(outcome, world.describe) if is_quiet else world.step(job.steps)
                outcome = run_rollout(job, True, is_quiet)
        except SimulationError as error:
            errors[place] = error


def _another(source: World | Callable[[], World]) -> World:
    if not isinstance(world := source() if callable(source) else source, World):
        raise InputError(f"Worlds takes a World, or a function that builds one, not {world!r:.{LONGEST_QUOTE}}")
    return world if callable(source) else copy.deepcopy(world)


def _raise_first(errors: dict[int, SimulationError]) -> None:
    for place in sorted(errors):
        raise SimulationError(f"In world {place}: {errors[place]}") from errors[place]


def _robot_of(world: World, name: str | None) -> Robot:
    if name is None and len(world.robots) != 1:
        raise InputError(f"A world has {len(world.robots)} robots, so say which by its name: robot=")
    robot = world.robots[0] if name is None else world.robot(name)
    robot.require_unreserved("commanded")
    return robot


def _series(commands: ArrayLike, worlds: int, robot: Robot, kind: int) -> Array:
    width = len(robot.command_buffer.controls if kind == CONTROLS else robot.command_buffer.values)
    if kind == CONTROLS and not width:
        raise InputError(f'{robot.name} has no actuators. Give kind="target", "speed" or "torque"')
    try:
        given = np.asarray(commands, np.float64)
    except (TypeError, ValueError, OverflowError):
        given = np.array(np.nan)
    if given.shape != (worlds, *given.shape[1:2], width) or given.shape[2:] == ():
        raise InputError(f"commands must be numbers of the shape ({worlds}, any, {width}), not {given.shape}")
    if not np.isfinite(given).all():
        raise InputError(f"commands must be finite, and that at {np.argwhere(~np.isfinite(given))[0].tolist()} is not")
    return given
