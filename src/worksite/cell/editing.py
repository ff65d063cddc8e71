"""A cell that stands still while a user moves things, jogs robots, teaches places and saves the file."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from scipy.spatial.transform import Rotation

from worksite.cell.cell import Cell, base_of, tip_of
from worksite.cell.document import DIGITS, Document
from worksite.cell.schema import FrameTable
from worksite.dynamics.body import Body
from worksite.dynamics.robot import Robot
from worksite.errors import InputError, WorksiteError
from worksite.geometry.rotations import from_rpy, rpy_of
from worksite.geometry.vectors import Array, Vec3, clamp, compose
from worksite.model.tables import FREE
from worksite.model.toml_tables import Name, Section, Triple
from worksite.recording.frames import Json
from worksite.scene.scene import Scene
from worksite.scene.world_simulation import Request, WorldSimulation

_Index = Annotated[int, Field(strict=True, ge=0)]
_LEAP = 0.7  # rad or m of any joint, which jogging never makes at once
_INSIDE = 1e-6  # rad or m within a limit, so that a rounded position still is


class _Put(Section):
    item: _Index
    position: Triple
    rpy: Triple


class _Jog(Section):
    robot: _Index
    move: Triple = (0.0, 0.0, 0.0)  # m and rad, in the world's axes
    turn: Triple = (0.0, 0.0, 0.0)


class _Place(Section):
    robot: _Index
    name: Name
    action: Literal["frame", "pose", "go", "forget"]


class Edit(Request):
    put: _Put | None = None
    jog: _Jog | None = None
    place: _Place | None = None
    file: Literal["save", "check"] | None = None


class EditSimulation(WorldSimulation):
    def __init__(self, scene: Scene, cell: Cell, document: Document, check: Callable[[Any], list[str]]) -> None:
        """`check` gives lines about the programs of a scene file's table."""
        super().__init__(cell.world, scene.name)
        self._places, self._document, self._check = cell.places, document, check
        self._robots = self._robots[: len(scene._machines)]
        tips = {job.robot: job.tip for job in cell.jobs}
        self._tips = [tips.get(robot) or tip_of(robot, None) for robot in self._robots]
        own = self.world.bodies[len(scene._bodies) - len(document.table.get("bodies", ())) : len(scene._bodies)]
        self._items: list[tuple[str, int, Body | Robot]] = [("machines", *each) for each in enumerate(self._robots)]
        self._items += [("bodies", *each) for each in enumerate(own)]
        self._said: list[str] = []
        self.is_changed = False

    def scene(self) -> dict[str, Json]:
        items = [
            {"name": thing.name or f"body {index + 1}", "things": [self._things[body] for body in _bodies_of(thing)]}
            for _, index, thing in self._items
        ]
        return super().scene() | {"items": items, "locked": False}

    def check(self, message: Json) -> Edit:
        edit = Edit.model_validate(message)
        super().check({key: value for key, value in message.items() if key in Request.model_fields})
        robots = [each.robot for each in (edit.jog, edit.place) if each]
        if max(robots, default=-1) >= len(self._robots) or (edit.put and edit.put.item >= len(self._items)):
            raise ValueError("there is no such thing")
        return edit

    def apply(self, given: Json) -> None:
        edit, self._said = Edit.model_validate(given["request"]), []
        try:
            self._edit(edit)
        except WorksiteError as error:
            self._said = [str(error)]

    def step(self) -> None:
        self.steps += 1
        self.time = self.steps * self.dt

    def status(self) -> dict[str, Json]:
        return super().status() | {
            "placings": [_flat(_placing(thing)) for _, _, thing in self._items],
            "tools": [_flat(self._tool(index)) for index in range(len(self._robots))],
            "frames": {name: _flat(self._places.frame(name, {})) for name in self._places.frames},
            "poses": list(self._places.poses),
            "changed": self.is_changed,
            "captions": self._said,
        }

    def _edit(self, edit: Edit) -> None:
        if move := edit.joint:
            q = self._robots[move.robot].q
            q[move.joint] = move.value
            self._set_joints(move.robot, q)
        if edit.put:
            self._put(edit.put)
        if jog := edit.jog:
            goal = self._tool(jog.robot)
            goal[:3, :3] = Rotation.from_rotvec(jog.turn).as_matrix() @ goal[:3, :3]
            goal[:3, 3] += jog.move
            self._reach(jog.robot, goal, _LEAP)
        if edit.place:
            self._use_place(edit.place.robot, edit.place.name, edit.place.action)
        if edit.file == "save":
            self._document.save()
            self._said, self.is_changed = [f"Saved {self._document.path}"], False
        elif edit.file == "check":
            self._said = self._check(self._document.table)

    def _tool(self, index: int) -> Array:
        robot = self._robots[index]
        return base_of(robot) @ robot.machine.link_pose(robot.q, self._tips[index])

    def _reach(self, index: int, goal: Array, leap: float) -> None:
        robot = self._robots[index]
        q = robot.machine.inverse_kinematics(np.linalg.inv(base_of(robot)) @ goal, self._tips[index], robot.q)
        if np.abs(q - robot.q).max(initial=0.0) > leap:
            raise InputError("The tool cannot go on that way: a joint is at its limit, or the arm at a singularity")
        self._set_joints(index, q)

    def _set_joints(self, index: int, q: Array) -> None:
        robot, self.is_changed = self._robots[index], True
        joints = [joint for joint, _ in robot._joints.values()]
        robot.set_state([clamp(value, joint.lower, joint.upper) for value, joint in zip(q, joints, strict=True)])
        self._document.set_in("machines", index, q=_joint_table(robot))

    def _put(self, put: _Put) -> None:
        section, index, thing = self._items[put.item]
        if isinstance(thing, Body):
            thing.set_pose(put.position, put.rpy)
        else:
            _move_robot(thing, put.position, put.rpy)
        self._document.set_in(section, index, position=put.position, rpy=put.rpy)
        self.is_changed = True

    def _use_place(self, index: int, name: str, action: str) -> None:
        places, robot = self._places, self._robots[index]
        if action == "go":
            places.check(name, robot.machine)
            q = places.joints(name, robot.machine, robot.q)
            self._reach(index, places.frame(name, {}), np.inf) if q is None else self._set_joints(index, q)
            return
        if action != "frame" and (children := [k for k, f in places.frames.items() if f.parent == name != k]):
            raise InputError(f"The frame {children[0]} lies on {name}")
        old = places.frames.get(name, FrameTable())
        for section, known in (("frames", places.frames), ("poses", places.poses)):
            if section != f"{action}s" and known.pop(name, None) is not None:
                self._document.set_named(section, name, None)
        if action == "pose":
            places.poses[name] = _joint_table(robot)
            self._document.set_named("poses", name, places.poses[name])
        elif action == "frame":
            own = _flat(np.linalg.inv(places.parent_pose(old, {})) @ self._tool(index))
            places.frames[name] = FrameTable(parent=old.parent, position=tuple(own[:3]), rpy=tuple(own[3:]))
            self._document.set_named("frames", name, places.frames[name].model_dump(exclude_none=True))
        self.is_changed = True


def _bodies_of(thing: Body | Robot) -> list[Body]:
    return [thing] if isinstance(thing, Body) else list(thing._links.values())


def _placing(thing: Body | Robot) -> Array:
    return thing._pose if isinstance(thing, Body) else base_of(thing)


def _flat(pose: Array) -> list[float]:
    return [round(value, DIGITS) + 0.0 for value in (*pose[:3, 3].tolist(), *rpy_of(pose))]


def _joint_table(robot: Robot) -> dict[str, float]:
    joints = robot._joints.values()
    return {joint.name: clamp(row.q, joint.lower + _INSIDE, joint.upper - _INSIDE) for joint, row in joints}


def _move_robot(robot: Robot, position: tuple[float, ...], rpy: tuple[float, ...]) -> None:
    first, assembly, turn = robot.machine._links[0], robot._assembly, from_rpy(*rpy)
    origin, turn = Vec3(*position) + turn @ first.joint.position, compose(turn, first.joint.rotation)
    if (row := assembly.link(first.name)).joint == FREE:
        robot.link(first.name).set_pose(origin, rpy_of(np.array(turn)))
    row.set(origin=origin, turn=turn)
    assembly.place()
    for body in assembly.bodies():
        assembly.engine.store.refit(body)
