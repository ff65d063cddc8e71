"""What checking a program found."""

import csv
import io
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from worksite.files.cells import as_text
from worksite.geometry.vectors import Array
from worksite.units import MM_PER_M

JSON_VERSION = 1
_ROUNDING = 1e-9  # s
DECIMALS, FINE_DECIMALS = 4, 6  # of reported seconds and metres


@dataclass(frozen=True)
class Problem:
    kind: str
    robot: str
    step: int  # from 1, in the order of reading. 0 is the starting pose.
    rounds: tuple[int, ...]  # of the repeats that the step lies in
    action: str
    time_s: float
    parts: tuple[str, ...]  # joints, links or bodies
    message: str

    def __str__(self) -> str:
        return f"{heading(self.step, self.rounds, self.action)}, at {self.time_s:.2f} s: {self.message}."


def heading(step: int, rounds: tuple[int, ...], action: str) -> str:
    return f"Step {step}" + (f", round {'.'.join(map(str, rounds))}" if rounds else "") + f" ({action})"


@dataclass(frozen=True)
class TakenStep:
    robot: str
    step: int
    rounds: tuple[int, ...]
    action: str
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Report:
    cycle_time_s: float
    problems: tuple[Problem, ...]
    least_clearance_m: float | None
    least_clearance_parts: tuple[str, ...]
    least_clearance_time_s: float | None
    time_lost_s: float  # to people
    least_distance_m: float | None  # to a person
    least_distance_moving_m: float | None  # while a robot moved
    joint_names: tuple[str, ...]  # ROBOT.JOINT, for the columns of `q` and `torque`
    times: Array = field(repr=False)
    q: Array = field(repr=False)
    torque: Array = field(repr=False)
    steps: tuple[TakenStep, ...] = field(repr=False)

    def as_data(self) -> dict[str, Any]:
        keys = [name for name in vars(self) if name.startswith(("least", "time_"))]
        return {
            "version": JSON_VERSION,
            "cycle_time_s": self.cycle_time_s,
            "problems": [asdict(problem) for problem in self.problems],
            **{name: getattr(self, name) for name in keys},
            "steps": [asdict(step) for step in self.steps],
        }

    def as_csv(self) -> str:
        robots = list(dict.fromkeys(step.robot for step in self.steps))
        names = ["t", *(f"{robot}.step" for robot in robots)]
        names += [f"{joint}.{quantity}" for quantity in ("q", "qd", "effort") for joint in self.joint_names]
        speeds = np.zeros_like(self.q)
        speeds[1:-1] = (self.q[2:] - self.q[:-2]) / (self.times[2:] - self.times[:-2])[:, None]
        table = np.column_stack([self.times, *map(self._numbers, robots), self.q, speeds, self.torque])
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerow(map(as_text, names))
        np.savetxt(text, table + 0.0, "%.10g", ",")
        return text.getvalue()

    def _numbers(self, robot: str) -> Array:
        """The step that a robot has been taking up to each time."""
        ends, numbers = np.array([(step.end_s, step.step) for step in self.steps if step.robot == robot]).T
        result: Array = numbers[np.minimum(np.searchsorted(ends, self.times - _ROUNDING), len(ends) - 1)]
        return result


def report_lines(report: Report) -> list[str]:
    several, count = len({step.robot for step in report.steps}) > 1, len(report.problems)
    lines = [f"Cycle time: {report.cycle_time_s:.2f} s"]
    if report.least_clearance_m is not None:
        between = f"between {' and '.join(report.least_clearance_parts)} at {report.least_clearance_time_s:.2f} s"
        lines.append(f"Least clearance: {MM_PER_M * report.least_clearance_m:.1f} mm, {between}")
    if report.least_distance_m is not None:
        moving = report.least_distance_moving_m
        lines.append(f"Time lost to people: {report.time_lost_s:.2f} s")
        lines.append(f"Least distance to a person: {report.least_distance_m:.2f} m")
        lines[-1] += "" if moving is None else f", and {moving:.2f} m while moving"
    lines.append(f"{count} problem{'s' * (count > 1)}:" if count else "No problems.")
    return lines + [f"  {each.robot}: {each}" if several else f"  {each}" for each in report.problems]
