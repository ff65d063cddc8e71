"""A world's state, saved and restored to the last bit."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from worksite.collision.form_tables import Field, Form
from worksite.dynamics.body import Body
from worksite.dynamics.engine import Engine, Id
from worksite.dynamics.handles import Handles
from worksite.dynamics.plugin import Plugin
from worksite.dynamics.robot import Robot
from worksite.errors import InputError

_OF_BODY = ("mass", "own_centre", "own_inertia")
_OF_VOLUME = ("kind", "radius", "half", "own_centre", "stiffness", "friction")
_ADDRESSES = ("form", "field")


class _RobotPlaces(NamedTuple):
    """Where in the tables a robot is."""

    links: dict[str, int]
    chains: range
    attached: list[int]  # bodies


class _Home(NamedTuple):
    """What only means something in the world that it came from."""

    engine: Engine
    bodies: list[Body]
    robots: list[Robot]
    plugins: tuple[Plugin, ...]
    forms: dict[int, list[Form | Field]]


class WorldState:
    """From `World.save_state`. It can be pickled, for another process of the same installation."""

    def __init__(self, engine: Engine, handles: Handles) -> None:
        self._time = engine.steps * engine.dt
        self._ids = [body._id for body in handles.added()]
        self._contents = _digest(engine, handles)
        self._tables, self._plugins = engine.save(), [plugin.save() for plugin in engine.plugins]
        self._robots = [
            _RobotPlaces(robot.assembly.indices, robot.assembly.chains, [body.index for body in robot.attached])
            for robot in handles.robots
        ]
        bodies, forms = list(handles.bodies.values()), dict(engine.store.forms)
        self._home: _Home | None = _Home(engine, bodies, list(handles.robots), engine.plugins, forms)

    def __repr__(self) -> str:
        return f"<WorldState at {self._time:g} s>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_home": None}

    @property
    def time(self) -> float:
        return self._time

    def is_from(self, engine: Engine) -> bool:
        return self._home is not None and self._home.engine is engine

    def _restore(self, engine: Engine, handles: Handles) -> None:
        if (home := self._home) and self.is_from(engine):
            engine.restore(self._tables)
            engine.set_plugins(home.plugins)
            engine.store.forms, handles.robots[:], bodies = dict(home.forms), home.robots, home.bodies
        else:
            bodies = list(handles.bodies.values())
            self._move_into(engine, handles)
        links = (link for robot in handles.robots for link in robot.links.values())
        for body, given in zip((*bodies, *links), self._ids, strict=True):
            body._id = given
        handles.bodies.clear()
        handles.bodies.update((body.index, body) for body in bodies)
        for robot, places in zip(handles.robots, self._robots, strict=True):
            robot._relocate(places.links, places.chains, list(map(handles.of, places.attached)))
        for plugin, saved in zip(engine.plugins, self._plugins, strict=True):
            plugin.restore(saved)

    def _move_into(self, engine: Engine, handles: Handles) -> None:
        """Another world's things may lie elsewhere in its tables, and their volumes refer to forms of its own."""
        if self._contents != _digest(engine, handles):
            raise InputError(
                "This state was saved from a world with other settings, bodies or machines. "
                "Build the world again in the same way before restoring it"
            )
        store, pairs = engine.store, zip(handles.added(), self._ids, strict=True)
        moves: list[tuple[int, Id]] = [(body.index, new) for body, new in pairs if body.index in store.forms]
        own = {new.slot: (store.forms[old], store.volumes(old).copy()) for old, new in moves}
        engine.restore(self._tables)
        handles.forget_others()
        store.forms = {index: forms for index, (forms, _) in own.items()}
        for index, (_, volumes) in own.items():
            for name in _ADDRESSES:
                store.volumes(index)[name] = volumes[name]


def _digest(engine: Engine, handles: Handles) -> str:
    """Of the settings, and of what was added to the world."""
    plugins = [type(plugin).__name__ for plugin in engine.plugins]
    joints = [[(each.joint.kind, each.joint.axis) for each in robot.machine.links] for robot in handles.robots]
    digest = hashlib.sha256(repr((engine.dt, engine.skeleton.gravity, engine.state.explicit, plugins, joints)).encode())
    indices = [body._id.slot for body in handles.added()]
    firsts, counts = (engine.space.colliders.array[name][indices] for name in ("first", "count"))
    volumes = np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts)
    for table, rows, names in ((engine.bodies, indices, _OF_BODY), (engine.space.volumes, volumes, _OF_VOLUME)):
        for name in names:
            digest.update(table.array[name][rows].tobytes())
    return digest.hexdigest()
