"""The part that holds a cell still while a user moves things, jogs robots, teaches places and saves the file."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from worksite.cell.cell import Cell, base_of, tip_of
from worksite.cell.document import DIGITS, Document
from worksite.cell.jogging import FULL_FREEDOM, jogged_q
from worksite.cell.schema import FrameTable
from worksite.cell.script import written
from worksite.dynamics.body import Body
from worksite.dynamics.robot import Robot
from worksite.errors import InputError, WorksiteError
from worksite.geometry.rotations import from_rpy, rpy_of
from worksite.geometry.vectors import Array, Vec3, clamp, compose
from worksite.model.tables import FREE
from worksite.model.toml_tables import Name, Section, Triple
from worksite.recording.frames import Json
from worksite.scene.mouse_part import JointMove
from worksite.scene.posing import joints_moving
from worksite.scene.scene import Scene
from worksite.scene.simulation_part import Index, SimulationPart
from worksite.scene.world_simulation import WorldSimulation

_MAX_JUMP = 0.7  # rad or m of any joint, which jogging never makes at once
_INSIDE = 1e-6  # rad or m within a limit, so that a rounded position still is
_MOST_UNDONE = 500  # changes
_GESTURE = 0.5  # s without a move, which ends a drag


class _Put(Section):
    item: Index
    position: Triple
    rpy: Triple


class _Jog(Section):
    robot: Index
    move: Triple = (0.0, 0.0, 0.0)  # m and rad, in the world's axes
    turn: Triple = (0.0, 0.0, 0.0)


class _Place(Section):
    robot: Index
    name: Name
    action: Literal["frame", "pose", "go", "forget"]


class Edit(Section):
    joint: JointMove | None = None
    put: _Put | None = None
    jog: _Jog | None = None
    place: _Place | None = None
    file: Literal["save", "check", "undo", "redo"] | None = None


class _State(NamedTuple):
    text: str
    placings: list[list[float]]
    joints: list[Array]
    frames: dict[str, FrameTable]
    poses: dict[str, dict[str, float]]


class EditorPart(SimulationPart[Edit]):
    def __init__(
        self,
        scene: Scene,
        cell: Cell,
        document: Document,
        check: Callable[[Any], Iterable[list[str]]],
        reopen: Callable[[Any], object],
    ) -> None:
        """Given a scene file's table, `reopen` raises if it is unsound.

        `check` gives lines about its programs after each short stretch of work: its progress, and last its result.
        """
        super().__init__(Edit)
        self._cell, self._places, self._document, self._check = cell, cell.places, document, check
        self._reopen = reopen
        self._robots = cell.world.robots[: len(scene.placed_machines)]
        tips = {job.robot: job.tip for job in cell.jobs}
        self._tips = [tips.get(robot) or tip_of(robot, None) for robot in self._robots]
        count = len(scene.placed_bodies)
        own = cell.world.bodies[count - len(document.table.get("bodies", ())) : count]
        self._items: list[tuple[str, int, Body | Robot]] = [("machines", *each) for each in enumerate(self._robots)]
        self._items += [("bodies", *each) for each in enumerate(own)]
        self._captions: list[str] = []
        self._checking: Iterator[list[str]] = iter(())
        self._is_changed = False
        self._state = self._now()
        self._past, self._future = deque[_State](maxlen=_MOST_UNDONE), list[_State]()
        self._dragged: object = None  # the thing or joint, until the drag ends
        self._moved_at = 0.0

    def join(self, simulation: WorldSimulation) -> None:
        super().join(simulation)
        simulation.mouse.robots = self._robots  # A door's angle is no part of the file.

    @property
    def holds_still(self) -> bool:
        return True

    def scene(self) -> dict[str, Json]:
        things = self.simulation.things
        items = [
            {"name": thing.name or f"body {index + 1}", "things": [things[body] for body in _bodies_of(thing)]}
            for _, index, thing in self._items
        ]
        return {"items": items}

    def check(self, edit: Edit) -> None:
        if edit.joint:
            edit.joint.check(self._robots)
        robots = [each.robot for each in (edit.jog, edit.place) if each]
        if max(robots, default=-1) >= len(self._robots) or (edit.put and edit.put.item >= len(self._items)):
            raise ValueError("there is no such thing")

    def obey(self, edit: Edit, paused: bool) -> None:
        self._captions, self._checking = [], iter(())
        try:
            self._change(edit)
            if edit.file:
                self._use_file(edit.file)
            self._is_changed = self._document.is_changed
            if self._dragged is None:
                self._document.keep_draft()
        except WorksiteError as error:
            self._captions = [str(error)]

    def after_tick(self) -> None:
        try:
            self._captions = next(self._checking, self._captions)
        except WorksiteError as error:
            self._captions = [str(error)]
        if self._dragged is not None and self.simulation.time > self._moved_at + _GESTURE:
            self._dragged = None
            self.obey(Edit(), False)  # which keeps the draft

    def status(self) -> dict[str, Json]:
        return {
            "placings": [_flat(_placing(thing)) for _, _, thing in self._items],
            "tools": [_flat(self._tool(index)) for index in range(len(self._robots))],
            "frames": {name: _flat(self._places.frame(name, {})) for name in self._places.frames},
            "poses": list(self._places.poses),
            "changed": self._is_changed,
            "undo": bool(self._past),
            "redo": bool(self._future),
            "captions": self._captions,
        }

    def _change(self, edit: Edit) -> None:
        """All of it, or none. One drag is one change to undo."""
        try:
            self._edit(edit)
        except WorksiteError:
            self._restore(self._state)
            raise
        if self._document.text == self._state.text:
            return
        dragged = edit.put.item if edit.put else (edit.joint.robot, edit.joint.joint) if edit.joint else None
        if dragged is None or dragged != self._dragged:
            self._past.append(self._state)
        self._state, self._future, self._dragged, self._moved_at = self._now(), [], dragged, self.simulation.time

    def _now(self) -> _State:
        placings, joints = [_flat(_placing(thing)) for _, _, thing in self._items], [each.q for each in self._robots]
        return _State(self._document.text, placings, joints, dict(self._places.frames), dict(self._places.poses))

    def _restore(self, state: _State) -> None:
        for (_, _, thing), placing in zip(self._items, state.placings, strict=True):
            if _flat(_placing(thing)) != placing:
                _place(thing, tuple(placing[:3]), tuple(placing[3:]))
        for robot, q in zip(self._robots, state.joints, strict=True):
            if (robot.q != q).any():
                robot.set_state(q)
        self._places.frames, self._places.poses = dict(state.frames), dict(state.poses)
        self._document.text, self._state = state.text, state

    def _use_file(self, action: str) -> None:
        self._dragged = None
        if action == "save":
            self._require_sound("It was not saved")
            self._document.save()
            self._captions = [f"Saved {self._document.path}"]
        elif action == "check":
            self._checking = iter(self._check(self._document.table))
        elif action == "undo" and self._past:
            self._future.append(self._state)
            self._restore(self._past.pop())
        elif action == "redo" and self._future:
            self._past.append(self._state)
            self._restore(self._future.pop())

    def _require_sound(self, outcome: str) -> None:
        try:
            self._reopen(self._document.table)
        except InputError as error:
            raise InputError(f"{outcome}, because the cell would not open again. {error}") from None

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
            self._reach(jog.robot, goal, is_jog=True)
        if edit.place:
            self._use_place(edit.place.robot, edit.place.name, edit.place.action)

    def _tool(self, index: int) -> Array:
        robot = self._robots[index]
        return base_of(robot) @ robot.machine.link_pose(robot.q, self._tips[index])

    def _reach(self, index: int, goal: Array, is_jog: bool = False) -> None:
        robot, tip = self._robots[index], self._tips[index]
        goal = np.linalg.inv(base_of(robot)) @ goal
        is_short = is_jog and len(joints_moving(robot, tip)) < FULL_FREEDOM
        q = jogged_q(robot, tip, goal) if is_short else robot.machine.inverse_kinematics(goal, tip, robot.q)
        if is_jog and np.abs(q - robot.q).max(initial=0.0) > _MAX_JUMP:
            raise InputError("The tool cannot go on that way: a joint is at its limit, or the arm at a singularity")
        self._set_joints(index, q)

    def _set_joints(self, index: int, q: Array) -> None:
        robot = self._robots[index]
        joints = [joint for joint, _ in robot.joints.values()]
        robot.set_state([clamp(value, joint.lower, joint.upper) for value, joint in zip(q, joints, strict=True)])
        self._document.set_in("machines", index, q=_joint_table(robot))

    def _put(self, put: _Put) -> None:
        section, index, thing = self._items[put.item]
        _place(thing, put.position, put.rpy)
        self._document.set_in(section, index, position=put.position, rpy=put.rpy)

    def _use_place(self, index: int, name: str, action: str) -> None:
        places, robot = self._places, self._robots[index]
        if action == "go":
            places.check(name, robot.machine)
            q = places.joints(name, robot.machine, robot.q)
            self._reach(index, places.frame(name, {})) if q is None else self._set_joints(index, q)
            return
        if (action == "frame") != (name in places.frames):  # A frame comes or goes, and it hides a body of its name.
            self._require_childless(name)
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
        self._require_sound(f"{name} was not {'deleted' if action == 'forget' else 'taught'}")

    def _require_childless(self, name: str) -> None:
        frames = self._places.frames
        children = [key for key, frame in frames.items() if frame.parent == name != key]
        for program in (job.program for job in self._cell.jobs):
            places = [("the program's start", program.start)]
            for number, step in enumerate(written(program.steps), 1):
                places += [(f"step {number}", target) for target in step.places]
            children += [key for key, place in places if isinstance(place, FrameTable) and place.parent == name]
        if children and name in frames:
            raise InputError(f"The frame {name} is still needed: {children[0]} lies on it")
        if children:
            raise InputError(
                f"{children[0]} lies on the body {name}, and would move to a frame of that name. Choose another name"
            )


def _place(thing: Body | Robot, position: tuple[float, ...], rpy: tuple[float, ...]) -> None:
    if isinstance(thing, Body):
        thing.set_pose(position, rpy)
    else:
        _move_robot(thing, position, rpy)


def _bodies_of(thing: Body | Robot) -> list[Body]:
    return [thing] if isinstance(thing, Body) else list(thing.links.values())


def _placing(thing: Body | Robot) -> Array:
    return thing.engine_pose if isinstance(thing, Body) else base_of(thing)


def _flat(pose: Array) -> list[float]:
    return [round(value, DIGITS) + 0.0 for value in (*pose[:3, 3].tolist(), *rpy_of(pose))]


def _joint_table(robot: Robot) -> dict[str, float]:
    joints = robot.joints.values()
    return {joint.name: clamp(row.q, joint.lower + _INSIDE, joint.upper - _INSIDE) for joint, row in joints}


def _move_robot(robot: Robot, position: tuple[float, ...], rpy: tuple[float, ...]) -> None:
    first, assembly, turn = robot.machine.links[0], robot.assembly, from_rpy(*rpy)
    origin, turn = Vec3(*position) + turn @ first.joint.position, compose(turn, first.joint.rotation)
    if (row := assembly.link(first.name)).joint == FREE:
        robot.link(first.name).set_pose(origin, rpy_of(np.array(turn)))
    row.set(origin=origin, turn=turn)
    assembly.place()
    for body in assembly.bodies():
        assembly.engine.store.refit(body)
