"""A world's state, saved and restored to the last bit."""

import copy
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from worksite.dynamics.body import Body
from worksite.dynamics.engine import Engine
from worksite.dynamics.robot import Robot
from worksite.errors import InputError
from worksite.kernel import Row, Table

_LEDGERS = {  # the plain Python that goes with the tables
    "": ("steps", "body_count", "pushes", "_spare_bodies"),
    "chains": ("members", "_spare_links"),
    "store": ("_spare", "_next_serial", "_excluded"),
}
_LASTING = ("skeleton", "space", "activities", "pins", "touches")  # A step works out the rest of a `State` afresh.
_VOLUMES, _PROBE = "space.volumes", "space.probe"


@dataclass(frozen=True)
class Handles:
    bodies: dict[int, Body]
    robots: list[Robot]


class WorldState:
    """From `World.save_state`. It can be pickled, for another process of the same installation."""

    def __init__(self, engine: Engine, handles: Handles) -> None:
        self._time = engine.steps * engine.dt
        self._contents = _digest(engine)
        self._tables = {path: _read(held) for path, held in _reachable(engine)}
        self._ledgers = {(owner, name): copy.deepcopy(getattr(item, name)) for owner, item, name in _ledgers(engine)}
        self._home: _Home | None = _Home(engine, handles)

    def __repr__(self) -> str:
        return f"<WorldState at {self._time:g} s>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_home": None}

    @property
    def time(self) -> float:
        return self._time

    def _restore(self, engine: Engine, handles: Handles) -> None:
        home = self._home if self._home and self._home.engine is engine else None
        if not home and self._contents != _digest(engine):
            raise InputError(
                "This state was saved from a world with other settings, bodies or machines. "
                "Build the world again in the same way before restoring it"
            )
        for path, held in _reachable(engine):
            if home or path != _VOLUMES:  # Volumes hold addresses, and another world has its own.
                _write(held, self._tables[path])
        engine.space.volumes.array["stamp"] = -1
        for owner, item, name in _ledgers(engine):
            setattr(item, name, copy.deepcopy(self._ledgers[owner, name]))
        if home:
            home.restore(handles)


class RowState:
    """A row that is no part of the engine, with those of the rows and tables in it that are named."""

    def __init__(self, row: Row, names: tuple[str, ...]) -> None:
        self._saved = [(held, _read(held)) for held in (row, *(getattr(row, name) for name in names))]

    def restore(self) -> None:
        for held, saved in self._saved:
            _write(held, saved)


class _Home:
    """What only means something in the world that it came from."""

    def __init__(self, engine: Engine, handles: Handles) -> None:
        self.engine, self._forms = engine, dict(engine.store.forms)
        self._bodies, self._robots = dict(handles.bodies), {robot: list(robot._attached) for robot in handles.robots}

    def restore(self, handles: Handles) -> None:
        self.engine.store.forms = dict(self._forms)
        _mark(handles, "undone by restore_state")
        handles.bodies.clear()
        handles.bodies.update(self._bodies)
        handles.robots[:] = self._robots
        _mark(handles, "")
        for robot, attached in self._robots.items():
            robot._attached = list(attached)


def _mark(handles: Handles, ended: str) -> None:
    for body in (*handles.bodies.values(), *(link for robot in handles.robots for link in robot._links.values())):
        body._ended = ended
    for robot in handles.robots:
        robot._removed = bool(ended)


def _ledgers(engine: Engine) -> Iterator[tuple[str, object, str]]:
    for owner, names in _LEDGERS.items():
        yield from ((owner, getattr(engine, owner) if owner else engine, name) for name in names)


def _reachable(engine: Engine) -> Iterator[tuple[str, Row | Table[Any]]]:
    waiting = [(name, getattr(engine.state, name)) for name in _LASTING]
    while waiting:
        yield (found := waiting.pop())
        if isinstance(found[1], Row) and found[0] != _PROBE:
            waiting += [(f"{found[0]}.{name}", held) for name, held in vars(found[1]).items()]


def _read(held: Row | Table[Any]) -> Any:
    if isinstance(held, Table):
        return held.array.copy()
    return {name: getattr(held, name) for name in held.FIELDS if name not in vars(held)}


def _write(held: Row | Table[Any], saved: Any) -> None:
    if isinstance(held, Table):
        held.fill(saved)
    else:
        held.set(**saved)


def _digest(engine: Engine) -> str:
    """Of the settings, and of what the world holds."""
    digest = hashlib.sha256(repr((engine.dt, engine.skeleton.gravity, engine.state.explicit)).encode())
    for table, names in (
        (engine.bodies, ("mass", "own_centre", "own_inertia", "link")),
        (engine.skeleton.links, ("body", "parent", "joint", "axis")),
        (engine.space.volumes, ("kind", "body", "serial", "radius", "half", "own_centre", "stiffness", "friction")),
    ):
        for name in names:
            digest.update(np.ascontiguousarray(table.array[name]).tobytes())
    return digest.hexdigest()
