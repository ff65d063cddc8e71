"""The part by which a driver moves a joint with its slider, or drags a body."""

import math
from collections.abc import Sequence

from worksite.dynamics.robot import Robot
from worksite.geometry.vectors import Vec3, clamp
from worksite.model.links import Joint
from worksite.model.tables import PRISMATIC
from worksite.model.toml_tables import Number, Section, Triple
from worksite.recording.frames import Json
from worksite.scene.drag import Drag
from worksite.scene.simulation_part import Index, SimulationPart

_ENDLESS_SLIDE = 1.0  # m each way, on the slider of a joint that has no limits
_JOINT_DECIMALS = 5  # that the page is sent


class JointMove(Section):
    robot: Index
    joint: Index
    value: Number

    def check(self, robots: Sequence[Robot]) -> None:
        if not (self.robot < len(robots) and self.joint < len(robots[self.robot].joints)):
            raise ValueError("there is no such joint")


class _Pull(Section):
    thing: Index
    anchor: Triple  # m, in the thing's frame
    target: Triple  # m


class _Request(Section):
    joint: JointMove | None = None
    drag: _Pull | None = None
    drop: bool = False


class MousePart(SimulationPart[_Request]):
    def __init__(self, robots: Sequence[Robot]) -> None:
        """These get sliders."""
        super().__init__(_Request)
        self.robots = robots
        self._drag: Drag | None = None

    def scene(self) -> dict[str, Json]:
        robots = [
            {"name": robot.name, "joints": [_slider(joint) for joint, _ in robot.joints.values()]}
            for robot in self.robots
        ]
        return {"robots": robots}

    def status(self) -> dict[str, Json]:
        living = self.simulation.world.robots
        return {"q": [robot.q.round(_JOINT_DECIMALS).tolist() if robot in living else [] for robot in self.robots]}

    def check(self, request: _Request) -> None:
        if request.joint:
            request.joint.check(self.robots)

    def release(self) -> None:
        if self._drag or self._requests:
            self.take(_Request(drop=True))

    def obey(self, request: _Request, paused: bool) -> None:
        simulation = self.simulation
        if (move := request.joint) and (robot := self.robots[move.robot]) in simulation.world.robots:
            self._move(robot, {move.joint: move.value}, paused)
        if pull := request.drag:
            body = next((body for body, thing in simulation.things.items() if thing == pull.thing), None)
            self._drag = Drag(body, Vec3(*pull.anchor), Vec3(*pull.target)) if body else None
            for robot in simulation.world.robots:
                if self._drag and (pose := self._drag.pose_of(robot)):
                    self._move(robot, pose, paused)
                    self._drag = None
        if request.drop:
            self._drag = None

    def _move(self, robot: Robot, values: dict[int, float], paused: bool) -> None:
        for part in self.simulation.parts:
            part.give_up(robot)
        for place, value in values.items():
            _move_joint(robot, place, value, at_once=paused)

    def before_tick(self, seconds: float) -> None:
        if self._drag:
            self._drag.pull(seconds)


def _slider(joint: Joint) -> Json:
    endless = _ENDLESS_SLIDE if joint.kind == PRISMATIC else min(math.pi, joint.swing)
    lower = joint.lower if math.isfinite(joint.lower) else min(joint.upper, joint.start) - endless
    upper = joint.upper if math.isfinite(joint.upper) else max(joint.lower, joint.start) + endless
    return {"name": joint.name, "lower": lower, "upper": upper, "turns": joint.kind != PRISMATIC}


def _move_joint(robot: Robot, place: int, value: float, at_once: bool) -> None:
    """A running world's joint is driven there, if it has a drive."""
    joint = robot.joints[robot.machine.joint_names[place]][0]
    slider = _slider(joint)
    value = clamp(value, slider["lower"], slider["upper"])
    if at_once or joint.effort == 0:
        q = [clamp(q, each.lower, each.upper) for q, (each, _) in zip(robot.q, robot.joints.values(), strict=True)]
        q[place] = value
        robot.set_state(q)
    else:
        robot.set_target({joint.name: value})
