"""One robot working through its program."""

from collections.abc import Callable

import numpy as np

from worksite.cell.cell import Job
from worksite.cell.moves import Fault, Move, Planner
from worksite.cell.paths import ticks_in
from worksite.cell.places import Places
from worksite.cell.report import DECIMALS, FINE_DECIMALS, Problem, TakenStep
from worksite.cell.rig import Rig
from worksite.cell.script import Instruction, unrolled
from worksite.dynamics.body import Body
from worksite.errors import within
from worksite.geometry.vectors import Array
from worksite.kernel import NONE
from worksite.model.tables import REVOLUTE

GRIP_DISTANCE = 0.01  # m from the tool's working point


class Executor:
    def __init__(self, rig: Rig, index: int, job: Job, places: Places, report: Callable[[Problem], None]) -> None:
        self._rig, self._index, self._places, self._report = rig, index, places, report
        self.job, self.planner = job, Planner(rig, index, job.tip, places)
        self._instructions = unrolled(job.program.steps, 1, (), {})
        self.instruction: Instruction | None = None
        self.move = Move(rig.q(index)[None])
        self.is_done = False
        self._began = 0  # the tick at which its step did

    def take_start(self) -> None:
        if (start := self.job.program.start) is not None:
            q, faults = self.planner.joints_for(start, (0.0, 0.0, 0.0), {})
            for fault in faults + self.planner.broken_limits(np.array([self._rig.q(self._index), q]), timed=False):
                self.add_problem(0.0, fault.kind, fault.parts, fault.message)
            self._rig.place(self._index, q)

    def add_problem(self, time: float, kind: str, parts: tuple[str, ...], message: str) -> None:
        instruction = self.instruction
        step = (instruction.number, instruction.rounds, instruction.words) if instruction else (0, (), "standing")
        self._report(Problem(kind, self.job.robot.name, *step, round(time, DECIMALS), parts, message))

    def finish_step(self) -> TakenStep | None:
        if self.instruction is None:
            return None
        log, played = self._rig.log, slice(self._began + 1, None)
        clocks = np.concatenate([[0.0], log.clocks[played, self._index]])
        times = (self._began + np.arange(len(clocks))) * self._rig.world.dt
        for fault in self.move.faults:
            beyond = max(fault.sample - clocks[-1], 0) * self._rig.world.dt  # A move that stood in for it was shorter.
            time = float(np.interp(fault.sample, clocks, times) + beyond)
            self.add_problem(time, fault.kind, fault.parts, fault.message)
        self._check_torques(np.abs(log.torque[played, self._rig.columns[self._index]]), float(times[0]))
        span = round(float(times[0]), FINE_DECIMALS), round(float(times[-1]), FINE_DECIMALS)
        return TakenStep(
            self.job.robot.name, self.instruction.number, self.instruction.rounds, self.instruction.words, *span
        )

    def begin_step(self) -> None:
        self.instruction, here = next(self._instructions, None), self._rig.q(self._index)[None]
        self._began, self.move = self._rig.ticks, Move(here)
        self.is_done = self.instruction is None
        if self.instruction is not None:
            step = self.instruction.step
            with within(f"{self.job.source}: step {self.instruction.number}"):
                if step.wait is not None:
                    self.move = Move(np.repeat(here, ticks_in(step.wait, self._rig.world.dt) + 1, axis=0))
                elif step.grip or step.release:
                    self._grip(step.grip) if step.grip else self._release()
                    self._rig.update_pairs()
                else:
                    self.move = self.planner.plan(step, self.instruction.shifts)
        self._rig.start(self._index, self.move.samples)

    def _grip(self, name: str | bool) -> None:
        robot, tip = self.job.robot, self.job.tip
        bodies = [self._places.bodies[name]] if isinstance(name, str) else self._rig.world.bodies
        loose = [body for body in bodies if not body.is_static and body.row.link == NONE]
        gap, body = self._rig.nearest_to(robot.link(tip).row.position, loose)
        if body is not None and gap <= GRIP_DISTANCE:
            robot.attach(body, tip)
            return
        words = "There is no loose body to grip" if body is None else f"The tool is {gap:.3g} m from {label(body)}"
        self.move.faults.append(Fault(0, "nothing_to_grip", (tip, label(body)) if body else (tip,), words))

    def _release(self) -> None:
        for body in list(self.job.robot.attached):
            self.job.robot.release(body)
            body.velocity = body.angular_velocity = (0, 0, 0)

    def _check_torques(self, torques: Array, began: float) -> None:
        for joint, column in zip(
            (link.joint for link in self.job.robot.machine.independent_links), torques.T, strict=True
        ):
            if (over := column > joint.effort).any():
                unit = "N·m" if joint.kind == REVOLUTE else "N"
                words = f"{joint.name} needs {column.max():.4g} {unit}, and its limit is {joint.effort:.4g}"
                self.add_problem(began + int(over.argmax()) * self._rig.world.dt, "torque", (joint.name,), words)


def label(body: Body) -> str:
    return body.name or body.label
