"""A cell's programs carried out together, among its people."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

import numpy as np

from worksite.cell.cell import Cell
from worksite.cell.executor import Executor, label
from worksite.cell.paths import MAX_TICKS
from worksite.cell.playing import actuate_robots, sense_robots
from worksite.cell.report import DECIMALS, FINE_DECIMALS, Problem, Report, TakenStep
from worksite.cell.rig import Capsule, Rig
from worksite.cell.separation import SeparationMonitor
from worksite.dynamics.plugin import Notice, Plugin
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.kernel import NONE, Hook

_PATIENCE = 120.0  # s for which a robot may be held up at a time
_STOPPED = 0.01  # of its programmed speed


AfterStep = Callable[[World, TakenStep], None]


class Bystanders(Protocol):
    def capsules(self) -> list[Capsule]:
        """One for each person who is present."""


class CellRun(Plugin):
    """A plugin of the cell's world, so the programs go on however that is stepped."""

    unsaved = "robot programs"

    def __init__(self, cell: Cell, people: Bystanders | None = None, after_step: AfterStep | None = None) -> None:
        self._world, self._people, self._after_step = cell.world, people, after_step
        self.rig = Rig(cell.world, [job.robot for job in cell.jobs], [job.tip for job in cell.jobs])
        self.problems: list[Problem] = []
        self.executors = [
            Executor(self.rig, k, job, cell.places, self.problems.append) for k, job in enumerate(cell.jobs)
        ]
        self._monitors = [
            SeparationMonitor(cell.safety, partial(self.rig.corner_places, k), cell.world.dt)
            for k in range(len(cell.jobs))
        ]
        self._playbacks, self._steps = list(self.rig.motion.playbacks), list[TakenStep]()
        self._lost, self._held = [0.0] * len(cell.jobs), [0.0] * len(cell.jobs)  # s in all, and lately
        self._least_distance = self._least_moving = math.inf  # m to a person
        self.is_done, self.period = False, 1 if people else 0
        for executor in self.executors:
            executor.take_start()
        self.rig.begin()
        self._collect_collisions()
        cell.world.engine.plug_in(self)
        self.rig.motion.source = self.number
        self._go_on()

    def actuators(self) -> Iterable[Hook]:
        return [] if self.is_done else [actuate_robots.hook(self.rig.motion)]

    def sensors(self) -> Iterable[Hook]:
        return [] if self.is_done else [sense_robots.hook(self.rig.motion)]

    def update(self) -> None:
        """Slow down for people, and end the check if they hold a robot up for too long."""
        self._require_short()
        capsules = self._people.capsules() if self._people else []
        for index in range(len(self.executors)):
            self._scale_speed(index, capsules)
        if any(held > _PATIENCE for held in self._held):
            for executor in self.executors:
                self._finish_step(executor)
            self.stop()

    def handle(self, event: Notice) -> None:
        if event.source == self.number:
            self._collect_collisions()
            self._go_on()
            self._require_short()

    def stop(self) -> None:
        """End the programs where they are."""
        if not self.is_done:
            self.is_done, self.period = True, 0
            self.rig.let_go()
            self._world.engine.set_plugins(self._world.engine.plugins)

    def advance(self, until: int | None = None) -> None:
        """Step the world to the programs' end, and no further, or to that many ticks if that comes first."""
        while not self.is_done and (until is None or self.rig.ticks < until):
            ticks = 1 if self._people else self.rig.ticks_to_arrival()  # People may block it at any tick.
            self._world.step(ticks if until is None else min(ticks, until - self.rig.ticks))

    def finish(self) -> Report:
        self.advance()
        return self.report()

    def report(self) -> Report:
        motion, q, torque = self.rig.motion, self.rig.log.q.copy(), self.rig.log.torque.copy()
        torque[0] = torque[min(1, self.rig.ticks)]  # None is known for the start.
        closest = motion.least_a != NONE
        return Report(
            cycle_time_s=round(self.rig.ticks * self._world.dt, FINE_DECIMALS),
            problems=tuple(sorted(self.problems, key=lambda problem: problem.time_s)),
            least_clearance_m=round(max(motion.least, 0.0), FINE_DECIMALS) if closest else None,
            least_clearance_parts=(self._name(motion.least_a), self._name(motion.least_b)) if closest else (),
            least_clearance_time_s=round(motion.least_at * self._world.dt, DECIMALS) if closest else None,
            time_lost_s=round(max(self._lost), DECIMALS),
            least_distance_m=_finite(self._least_distance),
            least_distance_moving_m=_finite(self._least_moving),
            joint_names=tuple(f"{r.name}.{joint}" for r in self.rig.robots for joint in r.machine.joint_names),
            times=np.arange(len(q), dtype=np.float64) * self._world.dt,
            q=q,
            torque=torque,
            steps=tuple(self._steps),
        )

    def _go_on(self) -> None:
        for index, executor in enumerate(self.executors):
            while not executor.is_done and self.rig.has_arrived(index):
                self._finish_step(executor)
                executor.begin_step()
                if self._people:
                    self._monitors[index].begin(executor.move.samples)
        if all(executor.is_done for executor in self.executors):
            self.stop()

    def _finish_step(self, executor: Executor) -> None:
        if taken := executor.finish_step():
            self._steps.append(taken)
            if self._after_step:
                self._after_step(self._world, taken)

    def _require_short(self) -> None:
        if self.rig.ticks > MAX_TICKS:
            raise InputError(f"The program takes more than {MAX_TICKS:,} steps of {self._world.dt:g} s")

    def _collect_collisions(self) -> None:
        pairs, bodies = self.rig.motion.pairs.array, self._world.engine.space.colliders
        for place in np.flatnonzero(pairs["met"]).tolist():
            pair = self.rig.motion.pairs[place]
            parts, pair.met = (self._name(pair.body_a), self._name(pair.body_b)), False
            chain = bodies[pair.body_a].chain
            executor = next(each for each in self.executors if each.job.robot.assembly.chain == chain)
            executor.add_problem(pair.met_at * self._world.dt, "collision", parts, f"{parts[0]} hits {parts[1]}")

    def _name(self, index: int) -> str:
        body = self._world.handles.all()[index]
        owners = [robot.name for robot in self._world.robots if body in robot.links.values()]
        return ".".join([*owners, label(body)])

    def _scale_speed(self, index: int, capsules: list[Capsule]) -> None:
        """Set one robot's speed for the coming tick by the nearest person, and note the time that it loses."""
        monitor, playback, dt = self._monitors[index], self._playbacks[index], self._world.dt
        distance = max(min([self.rig.distance_to(index, capsule) for capsule in capsules], default=math.inf), 0.0)
        playback.speed_scale = speed_scale = monitor.speed_scale(distance, playback.clock)
        self._least_distance = min(self._least_distance, distance)
        if monitor.is_moving:
            if distance == 0.0 < self._least_moving:
                self._add_person_problem(index, "collision", "It hits a person")
            self._least_moving = min(self._least_moving, distance)
        self._lost[index] += (1 - speed_scale) * dt
        self._held[index] = self._held[index] + dt if speed_scale < _STOPPED else 0.0
        if self._held[index] > _PATIENCE:
            words = f"Someone has stood too near for {_PATIENCE:g} s, so the check ends here"
            self._add_person_problem(index, "blocked", words)

    def _add_person_problem(self, index: int, kind: str, words: str) -> None:
        executor = self.executors[index]
        executor.add_problem(self._world.time, kind, (executor.job.robot.name, "a person"), words)


def _finite(value: float) -> float | None:
    return round(value, DECIMALS) if value < math.inf else None
