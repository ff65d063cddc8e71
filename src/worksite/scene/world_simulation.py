"""A `World` as a `Simulation`. Its inputs move a joint, or drag a body."""

import math
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from worksite.dynamics.body import Body
from worksite.dynamics.robot import Robot
from worksite.dynamics.world import World
from worksite.errors import SimulationError
from worksite.geometry.vectors import Vec3, clamp
from worksite.model.links import Joint
from worksite.model.tables import REVOLUTE
from worksite.model.toml_tables import Number, Section, Triple
from worksite.recording.frames import Json
from worksite.recording.shapes import describe_parts
from worksite.recording.stage import Stage
from worksite.scene import overlays
from worksite.scene.drag import Drag
from worksite.scene.simulation import steps_for

_SHORTEST_TICK = 0.005  # s: shorter steps are taken several to a tick
_ENDLESS_SLIDE = 1.0  # m each way, on the slider of a joint that has no limits
_JOINT_DECIMALS = 5  # that the page is sent

_Index = Annotated[int, Field(strict=True, ge=0)]


class _Move(Section):
    robot: _Index
    joint: _Index
    value: Number


class _Pull(Section):
    thing: _Index
    anchor: Triple  # m, in the thing's frame
    target: Triple  # m


class Request(Section):
    joint: _Move | None = None
    drag: _Pull | None = None
    drop: bool = False


class WorldSimulation:
    """Bodies and machines may come and go. Only the machines that are there at the start get sliders."""

    ended: str | None = None

    def __init__(self, world: World, title: str) -> None:
        self.world, self._title, self._robots = world, title, world.robots
        self._batch = steps_for(_SHORTEST_TICK, world.dt)
        self.dt, self.steps = self._batch * world.dt, 0
        self.time = 0.0  # s on show. Unlike the world's, it never goes back.
        self.stage = Stage(world.engine.bodies)
        self._handles: dict[int, Body] = {}
        self._things: dict[Body, int] = {}
        self._levels = 0
        self._requests: list[Request] = []
        self._drag: Drag | None = None
        self._update_things()

    def scene(self) -> dict[str, Json]:
        robots = [
            {"name": robot.name, "joints": [_slider(joint) for joint, _ in robot.joints.values()]}
            for robot in self._robots
        ]
        return {"kind": "world", "title": self._title, "robots": robots}

    def check(self, message: Json) -> Request:
        request = Request.model_validate(message)
        move = request.joint
        if move and not (move.robot < len(self._robots) and move.joint < len(self._robots[move.robot].joints)):
            raise ValueError("there is no such joint")
        return request

    def take(self, request: object) -> None:
        assert isinstance(request, Request)
        self._requests.append(request)

    def release(self) -> None:
        if self._drag or self._requests:
            self._requests.append(Request(drop=True))

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        requests, self._requests = self._requests, []
        return [{"request": request.model_dump(exclude_defaults=True), "paused": paused} for request in requests]

    def apply(self, given: Json) -> None:
        request = WorldSimulation.check(self, given["request"])
        if (move := request.joint) and self._robots[move.robot] in self.world.robots:
            _move_joint(self._robots[move.robot], move.joint, move.value, at_once=given["paused"])
        if pull := request.drag:
            body = next((body for body, thing in self._things.items() if thing == pull.thing), None)
            self._drag = Drag(body, Vec3(*pull.anchor), Vec3(*pull.target)) if body else None
        if request.drop:
            self._drag = None

    def pull(self, dt: float) -> None:
        """Apply the mouse's force for a coming step of this length."""
        if self._drag:
            self._drag.pull(dt)

    def step(self) -> None:
        self.pull(self.dt)
        self.world.step(self._batch)
        self.steps += 1
        self.time = self.steps * self.dt

    def halt(self, error: SimulationError) -> None:
        self.ended = "diverged"

    def capture(self) -> None:
        self._update_things()
        self.stage.capture(self.time, self.status())

    def status(self) -> dict[str, Json]:
        living = self.world.robots
        q = [robot.q.round(_JOINT_DECIMALS).tolist() if robot in living else list[float]() for robot in self._robots]
        return {"q": q, "levels": self._levels}

    def overlay(self, name: str) -> Json:
        kind, _, level = name.partition(" ")
        if kind == "volumes" and level.isdecimal():
            return overlays.volumes(self.world.engine, int(level))
        return overlays.contacts(self.world) if name == "contacts" else None

    def state_hash(self) -> str:
        return self.world.engine.state_hash()

    def _update_things(self) -> None:
        if (handles := self.world.handles.all()) == self._handles:
            return
        for body in set(self._things) - set(handles.values()):
            self.stage.remove(self._things.pop(body))
        links = {robot.link(link.name): link for robot in self.world.robots for link in robot.machine.links}
        for figure in self.world.figures():
            if (body := handles[figure.body]) not in self._things:
                thing = {"name": figure.name, "static": figure.static, "parts": describe_parts(figure.parts)}
                if link := links.get(body):
                    thing |= {"link": True} | ({} if link.visuals is None else {"solids": describe_parts(link.parts)})
                self._things[body] = self.stage.add(thing, figure.body)
                self._levels = max(self._levels, overlays.levels_of(self.world.engine, figure.body))
        self._handles = handles


def _slider(joint: Joint) -> Json:
    endless = math.pi if joint.kind == REVOLUTE else _ENDLESS_SLIDE
    lower = joint.lower if math.isfinite(joint.lower) else min(joint.upper, joint.start) - endless
    upper = joint.upper if math.isfinite(joint.upper) else max(joint.lower, joint.start) + endless
    return {"name": joint.name, "lower": lower, "upper": upper, "turns": joint.kind == REVOLUTE}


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
