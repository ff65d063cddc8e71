"""Touching a mesh, a machine or a scene with a device."""

import contextlib
import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from worksite.app.view import run_live
from worksite.app.world_setup import bring_to_life, build_scene
from worksite.dynamics.world import World
from worksite.errors import InputError, SimulationError
from worksite.files.atomic import write_files
from worksite.geometry.mesh_file import load_mesh
from worksite.geometry.vectors import ZERO, Array, Vec3
from worksite.haptics.devices.finding import MOUSE, REPLAY, parse_device
from worksite.haptics.devices.paths import read_path
from worksite.haptics.messages import LOG_COLUMNS, Setup
from worksite.haptics.renderer import Renderer
from worksite.haptics.replay_link import ReplayLink
from worksite.haptics.servo_link import ServoLink
from worksite.haptics.servo_process import MOST_ROWS
from worksite.haptics.stills import is_mesh_file, still_figures
from worksite.haptics.touch_part import DeviceLink, TouchPart
from worksite.recording.frames import Json
from worksite.scene.realtime import RealTime
from worksite.scene.scene_file import load_scene
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation
from worksite.viewer.server import Address

_EMPTY = 0.2  # m, the size of a scene that is only ground
_ROOM = 1.1  # times the scene's radius, which the device can reach
_MOST_STEPS = 10_000_000  # of a world under a replayed path


@dataclass(frozen=True)
class Session:
    world: Json  # from `world_setup`
    setup: Setup
    seconds: float | None
    address: Address | None
    csv: Path | None
    record: Path | None


def touch(session: Session, say: Callable[[str], None]) -> DeviceLink:
    """Until the time is up, the path ends, the page is finished or Ctrl-C is pressed. Returns the closed link."""
    kind, argument = parse_device(session.setup.device)
    path = read_path(Path(argument)) if kind == REPLAY else None
    if path is not None and session.seconds is not None:
        path = path[path[:, 0] <= path[0, 0] + session.seconds]
    link: DeviceLink
    if path is not None and is_mesh_file(session.world["source"]) and not (session.address or session.record):
        figures, poses = still_figures(session.world["source"])
        link = ReplayLink(replace(session.setup, figures=figures, poses=poses), path)
        link.play(len(path))
        _write_log(session.csv, link.log, say)
        return link
    simulation = touched_world(session.world, say, session.setup.feel.radius, by_mouse=kind == MOUSE)
    setup = _fitted(session.setup, simulation)
    if path is not None and np.ptp(path[:, 0]) > _MOST_STEPS * simulation.dt:
        raise InputError(f"{argument} lasts {np.ptp(path[:, 0]):g} s, which is more than {_MOST_STEPS:,} steps")
    link = ServoLink(setup, bool(session.csv)) if path is None else ReplayLink(setup, path)
    simulation.part(TouchPart).link = link
    try:
        _run(simulation, session, say)
    finally:
        link.close()
        _write_log(session.csv, link.log, say)
    if link.failure:
        raise SimulationError(link.failure)
    return link


def touched_world(
    setup: Json, say: Callable[[str], None], radius: float = 0.0, by_mouse: bool = False
) -> WorldSimulation:
    if not is_mesh_file(setup["source"]):
        scene = load_scene(setup["source"], setup["package_path"], setup["xacro_args"])
        world = build_scene(scene, say, passive=setup["passive"])
        parts = bring_to_life(scene, world, setup["passive"])
        return WorldSimulation(world, scene.name, [*parts, TouchPart(world, radius, by_mouse)])
    mesh, world = load_mesh(setup["source"]), World()
    world.add_body(mesh, static=True)
    return WorldSimulation(world, Path(setup["source"]).stem, [TouchPart(world, radius, by_mouse)])


def _fitted(setup: Setup, simulation: WorldSimulation) -> Setup:
    """The device reaches everything but endless ground."""
    coupling = simulation.part(TouchPart).coupling
    figures, poses, renderer = coupling.figures, coupling.poses(), Renderer(setup.feel)
    renderer.show(figures, poses)
    lower, upper = renderer.bounds() or (ZERO, Vec3(1.0, 1.0, 1.0) * _EMPTY)
    size = _ROOM * max(upper - lower) / 2 + setup.feel.radius
    return replace(setup, centre=(lower + upper) * 0.5, size=size, figures=figures, poses=poses, step=simulation.dt)


def _run(simulation: WorldSimulation, session: Session, say: Callable[[str], None]) -> None:
    link, setup = simulation.part(TouchPart).link, session.world | {"kind": "touch"}
    if isinstance(link, ServoLink):
        for line in (*link.warnings, f"Touching with {link.name}. Ctrl-C stops."):
            say(line)

    def is_over() -> bool:
        return bool(simulation.ended) or (session.seconds is not None and simulation.time >= session.seconds)

    if session.address:
        run_live(lambda: simulation, session.address, False, session.record, setup, say, ("pause", "finish"), is_over)
        return
    run = Run(simulation)
    if session.record:
        run.record(session.record, setup, say)
    with contextlib.suppress(KeyboardInterrupt):
        if isinstance(link, ServoLink):
            RealTime(run, lambda: None).keep_time(is_over)
        while not simulation.ended and isinstance(link, ReplayLink):
            run.tick()
    run.close(simulation.ended or "finished")
    if run.failure:
        raise SimulationError(run.failure)


def _write_log(csv: Path | None, log: Array, say: Callable[[str], None]) -> None:
    if csv:
        text = io.BytesIO()
        np.savetxt(text, log + 0.0, "%.15g", ",", header=",".join(LOG_COLUMNS), comments="")
        write_files({csv: text.getvalue()})
        if len(log) == MOST_ROWS:
            say(f"{csv} holds only the first {MOST_ROWS:,} ticks.")
