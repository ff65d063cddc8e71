"""From whatever the user gives to something that can be drawn."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from worksite.drawing.sources import MachineSource, Source, source_of_figures
from worksite.errors import LONGEST_QUOTE, InputError
from worksite.files.text import read_start
from worksite.files.toml import read_toml
from worksite.geometry import checks, mesh_file
from worksite.geometry.shapes import Mesh, Solid
from worksite.model import machine_file
from worksite.model.machine import Machine
from worksite.model.material import Material
from worksite.model.packages import PackagePath
from worksite.model.parts import Part
from worksite.recording import blocks

if TYPE_CHECKING:
    from worksite.dynamics.world import World
    from worksite.scene.scene import Scene

MAX_STEPS = 1_000_000  # that a scene is run for
_MAX_TOML = 10_000_000  # bytes


def source_of(
    given: Any,
    time: float | None = None,
    package_path: PackagePath = (),
    xacro_args: Mapping[str, object] | None = None,
) -> Source:
    """The physics is imported only for what needs it."""
    time = None if time is None else checks.not_negative("time", time)
    if isinstance(given, str | os.PathLike):
        if _is_recording(path := Path(given)):
            return _recorded(path, time)
        given = _loaded(given, package_path, xacro_args, time)
    source: Source
    if isinstance(given, Source):
        source = given
    elif isinstance(given, Machine):
        source = MachineSource(given)
    elif isinstance(given, Solid):
        source = _shape(type(given).__name__.lower(), given)
    else:
        from worksite.dynamics.world import World
        from worksite.scene.scene import Scene

        if isinstance(given, Scene):
            return _scene(given, time or 0.0)
        if not isinstance(given, World):
            raise InputError(
                f"draw takes a machine, a world, a scene, a shape or a file, not {given!r:.{LONGEST_QUOTE}}"
            )
        source = _world("World", given)
    if time is not None:
        raise InputError(f"{source.title} is not a recorded run or a scene, so it takes no time")
    return source


def _is_recording(path: Path) -> bool:
    if path.is_dir():
        return (path / blocks.FILE_NAME).exists() or not _is_built_in(path)
    return path.suffix.lower() == ".wsr" or (
        path.is_file() and read_start(path, len(blocks.SIGNATURE)) == blocks.SIGNATURE
    )


def _is_built_in(path: Path) -> bool:
    return str(path).lower() in (file.stem for file in machine_file.BUILT_IN.glob("*.toml"))


def _loaded(
    given: str | os.PathLike[str],
    package_path: PackagePath,
    xacro_args: Mapping[str, object] | None,
    time: float | None,
) -> Any:
    path = Path(given)
    if path.suffix.lower() in mesh_file.SUFFIXES:
        return _shape(path.stem, mesh_file.load_mesh(given))
    if machine_file.is_mjcf(path):  # It is both, and only a scene has a time.
        is_machine = time is None
    elif path.is_file():
        is_machine = machine_file.is_xml(path) or "links" in read_toml(path, _MAX_TOML, str(given))
    else:
        is_machine = _is_built_in(path)
    if is_machine:
        return machine_file.load_machine(given, package_path, xacro_args)
    from worksite.scene.scene_file import load_scene

    return load_scene(given, package_path, xacro_args)


def _shape(name: str, shape: Solid) -> Source:
    return Source(
        name, [name], [[Part(shape, Material())]], np.eye(4)[None], owner=shape if isinstance(shape, Mesh) else None
    )


def _recorded(path: Path, time: float | None) -> Source:
    from worksite.app.replay import figures_at
    from worksite.recording.reader import Recording

    source = source_of_figures(path.resolve().stem, *figures_at(path, time))
    if time is None and not (recording := Recording(path)).is_complete:
        source.warnings.append(f"{recording.path} has no proper end, so it is drawn at {recording.duration:.1f} s")
    return source


def _scene(scene: "Scene", time: float) -> Source:
    from worksite.app.world_setup import bring_to_life

    if time / scene.settings.dt > MAX_STEPS:
        raise InputError(f"{time:g} s of {scene.name} is more than the limit of {MAX_STEPS:,} steps")
    steps = math.floor(time / scene.settings.dt + 0.5)
    if steps and scene.sections.get("programs"):
        from worksite.app.program import world_after

        world = world_after(scene, steps)
    else:
        bring_to_life(scene, world := scene.build())
        world.step(steps)
    source = _world(scene.name, world)
    source.warnings += scene.warnings
    return source


def _world(title: str, world: "World") -> Source:
    """Where there are several robots, their links go by "robot/link"."""
    figures, robots = world.figures(), world.robots
    links = {robot.link(link.name).index: (robot, link) for robot in robots for link in robot.machine.links}
    rows = world.engine.bodies.array[[figure.body for figure in figures]]
    poses = np.tile(np.eye(4), (len(figures), 1, 1))
    poses[:, :3, :3], poses[:, :3, 3] = rows["rotation"], rows["position"] + world.engine.origin
    names = [
        f"{links[figure.body][0].name}/{figure.name}" if len(robots) > 1 and figure.body in links else figure.name
        for figure in figures
    ]
    placed = [(place, links[figure.body][1]) for place, figure in enumerate(figures) if figure.body in links]
    return Source(title, names, [figure.parts for figure in figures], poses, placed, world)
