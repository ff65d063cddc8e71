"""Checks a cell's programs."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from worksite.app.world_setup import lasting, parts_for, people_of
from worksite.cell.cell import Cell
from worksite.cell.program import Program, load_program
from worksite.cell.program_part import ProgramPart
from worksite.cell.report import Report, heading
from worksite.cell.run import AfterStep, CellRun
from worksite.dynamics.world import World
from worksite.errors import LONGEST_QUOTE, InputError
from worksite.model.packages import checked_folders
from worksite.recording.frames import Json
from worksite.scene.scene import Scene
from worksite.scene.scene_file import load_scene, read_scene
from worksite.scene.world_simulation import WorldSimulation

_OF_ONE_MODEL = ("q", "qd", "target", "speed", "torque", "xacro_args")
_STRETCH = 50  # ticks between looks at the clock


def check_program(cell: Scene | str | os.PathLike[str], *programs: Program) -> Report:
    """Carry out a cell's programs, or these in their place, and report what went wrong."""
    for program in programs:
        if not isinstance(program, Program):
            raise InputError(f"check_program takes a cell and then Programs, not {program!r:.{LONGEST_QUOTE}}")
    scene = cell if isinstance(cell, Scene) else load_scene(cell)
    return start_run(scene, programs).finish()


def start_run(scene: Scene, programs: Sequence[Program], after_step: AfterStep | None = None) -> CellRun:
    cell = _programmed(scene, programs)
    return CellRun(cell, people_of(scene, cell.world), after_step)


def watched_check(scene: Scene, programs: Sequence[Program], after_step: AfterStep | None = None) -> WorldSimulation:
    """Nothing from the page changes the run, so what is watched is what is checked."""
    cell = _programmed(scene, programs)
    people = people_of(scene, cell.world)
    checked = ProgramPart(CellRun(cell, people, after_step), ends_run=True)
    return WorldSimulation(cell.world, scene.name, [checked, *parts_for(people)], locked=True)


def _programmed(scene: Scene, programs: Sequence[Program]) -> Cell:
    cell = Cell(scene, scene.build(), programs or None)
    if not cell.jobs:
        raise InputError(f"{scene.source} has no program. Add [[programs]] to it, or give a program file")
    return cell


def world_after(scene: Scene, steps: int) -> World:
    """A cell as its programs leave it after so many steps, or at their end."""
    (run := start_run(scene, ())).advance(steps)
    return run.rig.world


def progress_of(run: CellRun, period: float) -> Iterator[str]:
    """Carries it out, and says how far it has got every `period` s of the clock."""
    due = time.monotonic() + period
    while not run.is_done:
        run.advance(run.rig.ticks + _STRETCH)
        if time.monotonic() > due and not run.is_done:
            current = filter(None, (executor.instruction for executor in run.executors))
            steps = [heading(each.number, each.rounds, each.words) for each in current]
            yield f"Checking… {run.rig.ticks * run.rig.world.dt:.1f} s into the program: {'; '.join(steps)}"
            due = time.monotonic() + period


def program_setup(source: str, programs: Sequence[Path], robot: str | None, package_path: Sequence[Path]) -> Json:
    """What a recording keeps, so that the run can be simulated again."""

    return {
        "kind": "program",
        "source": lasting(source),
        "programs": [lasting(str(path)) for path in programs],
        "robot": robot and lasting(robot),
        "package_path": [str(folder.resolve()) for folder in package_path],
    }


def load_setup(setup: Json) -> tuple[Scene, list[Program]]:
    scene = load_scene(setup["source"], setup["package_path"])
    if setup["robot"]:
        scene = _with_robot(scene, setup["robot"], setup["package_path"])
    return scene, [load_program(path) for path in setup["programs"]]


def _with_robot(scene: Scene, model: str, package_path: Sequence[str]) -> Scene:
    """The first machine keeps its name, place and tool."""
    if scene.origin is None or not scene.placed_machines:
        raise InputError(f"--robot needs a scene file with a machine to replace, and {scene.source} is none")
    first, *others = scene.origin.table["machines"]
    new = {key: value for key, value in first.items() if key not in _OF_ONE_MODEL}
    table = {**scene.origin.table, "machines": [new | {"model": model, "name": scene.robot_names()[0]}, *others]}
    return read_scene(table, scene.origin.path, scene.source, checked_folders(package_path))
