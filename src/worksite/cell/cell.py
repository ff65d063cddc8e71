"""A scene's cell sections, checked against its world."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from worksite.cell.places import Places
from worksite.cell.program import Program, check_depth, load_program
from worksite.cell.schema import CellSections, ListedProgram, ProgramTable
from worksite.cell.script import MAX_TAKEN, count_taken, written
from worksite.dynamics.robot import Robot
from worksite.dynamics.world import World
from worksite.errors import InputError, within
from worksite.geometry.vectors import Array
from worksite.model.tables import BALL, FIXED, FREE
from worksite.model.toml_tables import choices, read_section
from worksite.scene.scene import Scene
from worksite.scene.tools import TCP

_USUAL_TIPS = (TCP, "tool0", "ee_link")


@dataclass(frozen=True)
class Job:
    robot: Robot
    tip: str
    program: ProgramTable
    source: str  # for messages


class Cell:
    def __init__(self, scene: Scene, world: World, programs: Sequence[Program] | None = None) -> None:
        """`programs` take the place of the scene's own."""
        source, given = scene.source, scene.sections
        for listed in given["programs"] if isinstance(given.get("programs"), list) else ():
            check_depth(listed, source)
        sections = read_section(CellSections, {k: given[k] for k in CellSections.model_fields if k in given}, source)
        self.name, self.world, self.safety = scene.name, world, sections.safety
        with within(source):
            self.places = Places(sections, world)
        if programs is None:
            tables = [_loaded(each, scene, number) for number, each in enumerate(sections.programs, 1)]
        else:
            tables = [(program._table(), program._source) for program in programs]
        self.jobs: list[Job] = []
        for table, place in tables:
            with within(place):
                self.jobs.append(self._job(table, place))

    def _job(self, table: ProgramTable, source: str) -> Job:
        arms = [robot for robot in self.world.robots if robot.machine.joint_names]
        if table.robot is None and len(arms) != 1:
            raise InputError(f"robot: say which robot it is for. {choices('', [robot.name for robot in arms])}")
        robot = arms[0] if table.robot is None else self.world.robot(table.robot)
        if any(job.robot is robot for job in self.jobs):
            raise InputError(f"{robot.name} has a program already")
        require_arm(robot)
        if count_taken(table.steps) > MAX_TAKEN:
            raise InputError(f"with its repeats it has more than {MAX_TAKEN:,} steps")
        if table.start is not None:
            with within("start"):
                self.places.check(table.start, robot.machine)
        self._check_steps(table, robot)
        return Job(robot, tip_of(robot, table.link), table, source)

    def _check_steps(self, table: ProgramTable, robot: Robot) -> None:
        parts = [name for name, body in self.places.bodies.items() if not body.is_static]
        for number, step in enumerate(written(table.steps), 1):
            with within(f"step {number}"):
                for target in step.places:
                    self.places.check(target, robot.machine)
                if isinstance(step.grip, str) and step.grip not in parts:
                    raise InputError(f"there is no loose body named {step.grip!r}. {choices(step.grip, parts)}")
                for name in sorted(step.shift.keys() - self.places.frames.keys()):
                    raise InputError(f"shift: there is no frame {name!r}. {choices(name, self.places.frames)}")


def _loaded(listed: ListedProgram, scene: Scene, number: int) -> tuple[ProgramTable, str]:
    place = f"{scene.source}: programs[{number}]"
    if listed.file is None or scene.origin is None:
        return listed, place
    with within(place):
        if listed.steps:
            raise InputError("give either a file or steps")
        program = load_program(scene.origin.path.parent / listed.file)
    own = {key: getattr(listed, key) for key in listed.model_fields_set - {"file"}}
    return program._table().model_copy(update=own), program._source


def require_arm(robot: Robot) -> None:
    rows = [robot.assembly.link(link.name) for link in robot.machine.links]
    if not robot.machine.joint_names:
        raise InputError(f"{robot.name} has no joints to program")
    if robot.machine.loops or any(row.joint == FREE or row.sprung != FIXED for row in rows):
        raise InputError(f"{robot.name} cannot be programmed: it must be fixed, with rigid joints and no loops")
    if any(row.joint == BALL for row in rows) or robot.machine.mechanism.tendons or robot.machine.mechanism.actuators:
        raise InputError(f"{robot.name} cannot be programmed: it has ball joints, tendons or actuators of its own")


def base_of(robot: Robot) -> Array:
    """The pose of the machine's frame."""
    root = robot.machine.link_names[0]
    return robot.link(root).engine_pose @ np.linalg.inv(robot.machine.link_pose(robot.q, root))


def tip_of(robot: Robot, link: str | None) -> str:
    """The given link, or one with a usual name, or else the last of those that most joints move."""
    machine = robot.machine
    if link is not None:
        return robot.link(link).name
    named = [name for name in machine.link_names if name.endswith("_" + TCP)]
    depths: dict[str | None, int] = {None: 0}
    for each in machine.links:
        depths[each.name] = depths[each.parent] + each.joint.has_coordinate
    deepest = max(reversed(machine.link_names), key=depths.__getitem__)
    return next(name for name in (*_USUAL_TIPS, *named, deepest) if name in machine.link_names)
