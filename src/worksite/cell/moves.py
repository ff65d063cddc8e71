"""Turns a step that moves into samples of the joints, and finds what is wrong with them."""

import math
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np

from worksite.cell.cell import base_of
from worksite.cell.jogging import FULL_FREEDOM
from worksite.cell.paths import ToolPath, duration, progress
from worksite.cell.places import Places
from worksite.cell.rig import Rig
from worksite.cell.rrt import find_path
from worksite.cell.schema import Step, Target
from worksite.cell.script import Shifts
from worksite.cell.tracking import track
from worksite.geometry.vectors import Array
from worksite.kernel import Table
from worksite.model.reach import shortfall
from worksite.model.tables import REVOLUTE

JOINT_SPEED, JOINT_ACCELERATION = 3.0, 4.0  # rad/s at most, and rad/s²
SPEED, ACCELERATION, TURN_SPEED = 0.25, 1.5, 1.0  # m/s, m/s² and rad/s
MARGIN = 0.01  # m that a move marked `avoid` keeps

_SINGULAR = 0.004  # of the arm's length, for the Jacobian's least singular value: a wrist about 2° from straight
_CANDIDATES = 24  # starts of the inverse kinematics
_INVOLVED = 0.5  # of the largest joint's share in a lost motion
_ROUNDING = 1e-6  # rad or m, and their speeds


@dataclass(frozen=True)
class Fault:
    sample: int
    kind: str
    parts: tuple[str, ...]
    message: str


@dataclass
class Move:
    samples: Array  # one for each tick, from where the robot stands
    faults: list[Fault] = field(default_factory=list)


class Planner:
    """Plans one robot's moves, each from where it stands and with the cell as it then is."""

    def __init__(self, rig: Rig, index: int, tip: str, places: Places) -> None:
        self._rig, self._index, self._tip, self._places = rig, index, tip, places
        robot = rig.robots[index]
        self._machine, self._dt, self._reach = robot.machine, rig.world.dt, robot.machine.reach_of(tip)
        self._joints = [link.joint for link in self._machine.independent_links]
        self._speeds = np.array([joint.speed for joint in self._joints])
        self._used = self._reach.arm.coordinates.array["used"] != 0
        self.base = base_of(robot)

    def plan(self, step: Step, shifts: Shifts) -> Move:
        here = self._rig.q(self._index)
        if step.action == "joint":
            move = self._joint_move(step, here, *self.joints_for(step.target, step.offset, shifts))
        else:
            move = self._tool_move(step, here, shifts)
        move.faults += self.broken_limits(move.samples)
        return move

    def joints_for(self, target: Target, offset: tuple[float, ...], shifts: Shifts) -> tuple[Array, list[Fault]]:
        """The joints at a target. For a frame, the nearest solution that collides with nothing, or else the nearest."""
        here = self._rig.q(self._index)
        given = self._places.joints(target, self._machine, here)
        if given is not None and not any(offset):
            return given, []
        goal, near = self._goal(target, offset, shifts), here if given is None else given
        solutions, reached = self._reach.solve(goal, near, _CANDIDATES)
        if reached:
            self._rig.keep_margin(self._index, [], 0.0)
            return next((q for q in solutions if self._rig.is_free(self._index, [q, q])), solutions[0]), []
        solutions, reached = self._reach.solve(goal, near, _CANDIDATES, limited=False)
        if reached:
            return min(solutions, key=lambda q: self._excess(q).sum()), []
        return here, [self._out_of_reach(0, "Its target", goal, solutions[0])]

    def _goal(self, target: Target, offset: tuple[float, ...], shifts: Shifts) -> Array:
        """The tool's pose at a target, in the machine's frame."""
        given = self._places.joints(target, self._machine, self._rig.q(self._index))
        if given is None:
            assert not isinstance(target, tuple)
            pose = self._places.frame(target, shifts)
        else:
            pose = self.base @ self._machine.link_pose(given, self._tip)
        pose[:3, 3] += offset
        return np.linalg.inv(self.base) @ pose

    def _out_of_reach(self, sample: int, what: str, goal: Array, closest: Array) -> Fault:
        missed = shortfall(goal, self._machine.link_pose(closest, self._tip))
        return Fault(sample, "out_of_reach", (self._tip,), f"{what} is out of reach by {missed}")

    def _joint_move(self, step: Step, here: Array, there: Array, faults: list[Fault]) -> Move:
        own = step.action == "joint"  # Else it stands in for a move of the tool, whose limits are in other units.
        speeds = step.speed if own and step.speed else np.minimum(self._speeds, JOINT_SPEED)
        acceleration = step.acceleration if own and step.acceleration else JOINT_ACCELERATION

        def timing(start: Array, end: Array) -> tuple[float, float]:
            way = np.abs(end - start)
            return max((way / speeds).tolist()), max(way.tolist()) / acceleration

        way = [here, there]
        if step.avoid and not faults:
            self._rig.keep_margin(self._index, way, MARGIN)
            spread = np.where(self._used, math.pi, 0.0)
            lower = np.maximum(np.minimum(here, there) - spread, np.minimum(self._reach.lower, here))
            upper = np.minimum(np.maximum(here, there) + spread, np.maximum(self._reach.upper, here))
            is_free = partial(self._rig.is_free, self._index)
            found = find_path(here, there, lower, upper, is_free, lambda *leg: duration(*timing(*leg)))
            if found is None:
                faults = [Fault(0, "no_path", (), "No path was found that is free of collisions")]
            way = found or way
        legs = [
            start + (end - start) * progress(*timing(start, end), self._dt)[1:, None] for start, end in pairwise(way)
        ]
        return Move(np.concatenate([here[None], *legs]), faults)

    def _tool_move(self, step: Step, here: Array, shifts: Shifts) -> Move:
        end = self._goal(step.target, step.offset, shifts)
        via = None if step.via is None else self._goal(step.via, step.offset, shifts)
        path = ToolPath(self._machine.link_pose(here, self._tip), end, via)
        acceleration, turn_speed = step.acceleration or ACCELERATION, step.turn_speed or TURN_SPEED
        speed = min(step.speed or SPEED, math.sqrt(acceleration * path.radius))
        at_speed = max(path.length / speed, path.angle / turn_speed)
        shares = progress(at_speed, max(path.length / acceleration, path.angle / JOINT_ACCELERATION), self._dt)
        move = self._followed(path.poses(shares[1:]), here, end)
        if len(move.samples) < len(shares):  # Get there somehow, so that the steps after it can be checked.
            there, faults = self.joints_for(step.target, step.offset, shifts)
            return Move(self._joint_move(step, here, there, faults).samples, move.faults)
        if step.avoid:
            self._rig.keep_margin(self._index, move.samples[[0, -1]], MARGIN)
            if not self._rig.is_free(self._index, move.samples):
                return self._joint_move(step, here, move.samples[-1], [])
        return move

    def _followed(self, goals: Array, here: Array, end: Array) -> Move:
        """The joints' samples for these poses of the tool. They stop, with a fault, where the path cannot be followed.

        An arm with too few joints for every pose has always lost a direction, so being near a singularity is no fault.
        """
        rows, dexterities = Table[float](float, (len(goals) + 1) * len(here)), Table[float](float)
        rows.array[: len(here)] = here
        dexterities.resize(len(goals))
        count = track(self._reach.arm, Table.of(float, goals.ravel()), rows, dexterities)
        move = Move(np.array(rows.array).reshape(-1, len(here))[: count + 1])
        poor = np.flatnonzero((dexterities.array[:count] < _SINGULAR) & (self._used.sum() >= FULL_FREEDOM))
        for what, goal in (("Its target", end), ("Part of its path", goals[count])) if count < len(goals) else ():
            solutions, reached = self._reach.solve(goal, move.samples[-1], limited=False)
            if not reached:
                return Move(move.samples, [self._out_of_reach(count + 1, what, goal, solutions[0])])
        if len(poor) or count < len(goals):
            sample = int(poor[0]) + 1 if len(poor) else count
            joints = self._locked_joints(move.samples[sample])
            words = f"The tool cannot keep to its path at a singularity of {' and '.join(joints)}"
            move.faults.append(Fault(sample, "singularity", joints, words))
        return move

    def _locked_joints(self, q: Array) -> tuple[str, ...]:
        """Those that must move most for the motion that the arm is losing."""
        _, values, motions = np.linalg.svd(self._machine.jacobian(q, self._tip)[:, self._used])
        shares, names = np.abs(motions[len(values) - 1]), np.array(self._machine.joint_names)[self._used]
        return tuple(names[shares > _INVOLVED * shares.max()].tolist())

    def _excess(self, q: Array) -> Array:
        excess: Array = np.maximum(np.maximum(self._reach.lower - q, q - self._reach.upper), 0.0)
        return excess

    def broken_limits(self, samples: Array, timed: bool = True) -> list[Fault]:
        excess, speeds = self._excess(samples), np.abs(np.diff(samples, axis=0, prepend=samples[:1])) / self._dt
        faults = []
        for column, joint in enumerate(self._joints):
            unit = "rad" if joint.kind == REVOLUTE else "m"
            if (over := excess[:, column] > excess[0, column] + _ROUNDING).any():
                worst = samples[excess[:, column].argmax(), column]
                words = f"{joint.name} goes to {worst:.4g} {unit}, outside {joint.lower:.4g} to {joint.upper:.4g}"
                faults.append(Fault(int(over.argmax()), "joint_limit", (joint.name,), words))
            if timed and (over := speeds[:, column] > joint.speed + _ROUNDING).any():
                words = f"{joint.name} runs at {speeds[:, column].max():.3g} {unit}/s, over its {joint.speed:.3g}"
                faults.append(Fault(int(over.argmax()), "speed_limit", (joint.name,), words))
        return faults
