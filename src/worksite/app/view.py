"""A world in the browser: run by the viewer, or watched while a program steps it."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from worksite.dynamics.laws import ObserverLaw
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.recording.frames import Json
from worksite.scene.sensor_part import SensorPart
from worksite.scene.simulation import Run, Simulation
from worksite.scene.simulation_part import SimulationPart
from worksite.scene.world_simulation import WorldSimulation
from worksite.sensors.camera import Camera
from worksite.sensors.lidar import Lidar
from worksite.viewer.live import Live
from worksite.viewer.server import Address, Server

_SHOW_TIME = 0.02  # s

S = TypeVar("S", bound=Simulation)
Parts = Sequence[SimulationPart[Any]]


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def view(
    world: World,
    *,
    block: bool = True,
    paused: bool = False,
    title: str = "World",
    record: str | os.PathLike[str] | None = None,
    host: str = "127.0.0.1",
    port: int = 0,
    browser: bool = True,
    sensors: Iterable[Camera | Lidar] = (),
) -> "Viewer | None":
    """Show a world in the browser, and run it in real time until Finish is pressed there, or Ctrl-C here.

    With `block=False` it returns a `Viewer` at once, and the stepping is yours.
    """
    if not isinstance(world, World):
        raise InputError(f"view takes a World, not {world!r}")
    if record is not None and not isinstance(record, str | os.PathLike):
        raise InputError(f"record takes a path, not {record!r}")
    if record is not None and os.path.lexists(record):
        raise InputError(f"record: {record} exists already. Give another name, or delete it")
    address, parts = Address(host, port, browser), [SensorPart(world, sensors)]
    if block:
        path = None if record is None else Path(record)
        run_world(world, str(title), address, paused, path, {"kind": "python"}, parts=parts)
        return None
    if record is not None:
        raise InputError("view can record only a world that it runs itself: leave out block=False")
    return Viewer(world, str(title), address, paused, parts=parts)


def run_world(
    world: World,
    title: str,
    address: Address,
    paused: bool,
    record: Path | None,
    setup: Json,
    announce: Callable[[str], None] = _say,
    parts: Parts = (),
) -> None:
    start, begun = world.save_state(), list[bool]()

    def begin() -> WorldSimulation:
        if begun:
            world.restore_state(start)
        begun.append(True)
        return WorldSimulation(world, title, parts)

    restart = () if any(plugin.unsaved for plugin in world.engine.plugins) else ("restart",)
    run_live(begin, address, paused, record, setup, announce, ("pause", *restart, "finish"))


def run_live(
    begin: Callable[[], S],
    address: Address,
    paused: bool,
    record: Path | None,
    setup: Json,
    announce: Callable[[str], None],
    commands: tuple[str, ...] = ("pause", "restart", "finish"),
    is_over: Callable[[], bool] = lambda: False,
    edit: Callable[[Live], None] | None = None,
) -> S:
    """Returns the last simulation that was begun. A recorded run cannot be restarted, since one file holds one run.

    With `edit`, the driver can go on to that in the same page.
    """
    with Server(address) as server:
        commands += ("edit",) if edit else ()
        live = Live(server, tuple(name for name in commands if name != "restart" or not record))
        run = Run(simulation := begin())
        if record:
            run.record(record, setup, announce)
        loop = live.show(run, paused, await_driver=not paused)
        server.invite(announce, "Others can watch at")
        with contextlib.suppress(KeyboardInterrupt):
            loop.keep_time(lambda: live.request is not None or is_over())
            while live.request == "restart":
                loop = live.show(Run(simulation := begin()), loop.paused)
                loop.keep_time(lambda: live.request is not None)
        run.close(run.simulation.ended or ("finished" if live.request else "interrupted"))
        if loop.run.failure:
            announce(loop.run.failure)
        if edit and live.request == "edit":
            edit(live)
        live.say_farewell("The viewer has closed.")
    return simulation


class Viewer:
    """While it is open, `world.step` shows what it does, keeps to real time, and waits when the page pauses it."""

    def __init__(
        self, world: World, title: str, address: Address, paused: bool, await_driver: bool = False, parts: Parts = ()
    ) -> None:
        self._world, self._simulation = world, WorldSimulation(world, title, parts)
        self._server = Server(address)
        self._live = Live(self._server, ("pause", "finish"))
        self._loop = self._live.show(Run(self._simulation), paused, await_driver)
        self._shown_time, self._due = 0.0, time.perf_counter()
        self._closed = False
        self._law = ObserverLaw(self._before_step)
        world.add_force(self._law)
        self._server.invite(_say, "Others can watch at")

    @property
    def url(self) -> str:
        return self._server.url

    @property
    def is_open(self) -> bool:
        """False once it is closed, or Finish has been pressed."""
        return not self._closed and self._live.request is None

    def sync(self) -> None:
        """Show changes that were made without a step, and take the page's input."""
        self._loop.attend()
        for given in self._simulation.read_inputs(self._loop.paused):
            self._simulation.apply(given)
        self._loop.show()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._world.remove_force(self._law)
            self._loop.show()
            self._live.say_farewell("The viewer has closed.")
            self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _before_step(self, world: World) -> None:
        simulation = self._simulation
        if self.is_open and (self._loop.paused or simulation.time - self._shown_time >= _SHOW_TIME - world.dt / 2):
            self._due = max(self._due + simulation.time - self._shown_time, time.perf_counter() - _SHOW_TIME)
            self._shown_time = simulation.time
            time.sleep(max(self._due - time.perf_counter(), 0.0))
            self.sync()
            while self._loop.paused and self.is_open:
                time.sleep(_SHOW_TIME)
                self.sync()
        simulation.mouse.before_tick(world.dt)
        simulation.time += world.dt
