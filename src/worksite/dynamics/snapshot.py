"""A world's state, saved and restored to the last bit.

States share a `_Model` for as long as the world holds the same things. Each adds only what differs from that.
"""

import copy
import hashlib
import pickle
from typing import Any, NamedTuple

import numpy as np

from worksite.collision.form_tables import Field, Form
from worksite.dynamics.body import Body
from worksite.dynamics.engine import Engine, Id
from worksite.dynamics.handles import Handles
from worksite.dynamics.packing import StatePacker
from worksite.dynamics.plugin import Plugin, require_saved
from worksite.dynamics.robot import Robot
from worksite.errors import InputError
from worksite.kernel.packing import Image, contents_of

_OF_BODY = ("mass", "own_centre", "own_inertia")
_OF_VOLUME = ("kind", "radius", "half", "own_centre", "stiffness", "friction", "restitution")
_ADDRESSES = ("form", "field")
_WORTH_COMPRESSING = 500_000  # bytes. More, as a site has, would take tens of ms.


class _Roster(NamedTuple):
    """What a world holds, beside its tables."""

    bookkeeping: Any  # from `Engine.save`
    plugins: tuple[Plugin, ...]
    forms: dict[int, list[Form | Field]]
    bodies: list[Body]
    robots: list[Robot]
    attached: list[list[Body]]
    last_serial: int


class _Places(NamedTuple):
    """Where in the tables its things are, for any world that holds the same."""

    digest: str
    ids: list[Id]
    robots: list[tuple[dict[str, int], range, list[int]]]  # links, chains and attached bodies


class _Model(NamedTuple):
    engine: Engine
    roster: _Roster
    places: _Places
    image: Image


class WorldState:
    """From `World.save_state`. It can be pickled, for another process of the same installation."""

    __slots__ = ("_model", "_plugins", "_tables", "_time", "_transient")

    def __init__(self, time: float, model: _Model | None, tables: bytes, transient: Any, plugins: list[Any]) -> None:
        """With a model, `tables` is what differs from it. Without, it is what `_whole` gave, pickled."""
        self._time, self._model, self._tables, self._transient, self._plugins = time, model, tables, transient, plugins

    def __repr__(self) -> str:
        return f"<WorldState at {self._time:g} s>"

    def __reduce__(self) -> tuple[Any, ...]:
        tables = _compressed(pickle.dumps(self._whole())) if self._model else self._tables
        return WorldState, (self._time, None, tables, self._transient, self._plugins)

    def __copy__(self) -> "WorldState":
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> "WorldState":
        """Copied after its world, it is the copy's own."""
        if not (self._model and id(self._model.engine) in memo):
            return self
        memo[id(self._model.image)] = self._model.image
        model, plugins = copy.deepcopy((self._model, self._plugins), memo)
        return WorldState(self._time, model, self._tables, self._transient, plugins)

    @property
    def time(self) -> float:
        return self._time

    def is_from(self, engine: Engine) -> bool:
        return self._model is not None and self._model.engine is engine

    def _whole(self) -> tuple[Any, _Places, list[bytes]]:
        """All that another world needs of the model and the tables."""
        if model := self._model:
            return model.roster.bookkeeping, model.places, list(contents_of(model.image, self._tables))
        return pickle.loads(_expanded(self._tables))  # type: ignore[no-any-return]


class States:
    """Saves and restores one world."""

    def __init__(self, engine: Engine, handles: Handles) -> None:
        self._engine, self._handles = engine, handles
        self._packer = StatePacker(engine.state)
        self._model: _Model | None = None  # of the state that was last saved or restored

    def save(self) -> WorldState:
        engine, model, roster = self._engine, self._model, self._roster()
        if model is None or model.roster != roster:
            model = self._model = _Model(engine, _Roster(*roster), self._places(), self._packer.image())
        tables, plugins = self._packer.pack(model.image), [plugin.save() for plugin in engine.plugins]
        return WorldState(engine.steps * engine.dt, model, tables, engine.save_transient(), plugins)

    def restore(self, state: WorldState) -> None:
        engine, model = self._engine, state._model
        if model is None or model.engine is not engine:
            self._restore_foreign(*state._whole())
        elif model is self._model and model.roster == self._roster() and not engine.plugins:
            self._packer.unpack(model.image, state._tables)
        else:
            self._restore_own(model, state._tables)
        engine.restore_transient(state._transient)
        for plugin, saved in zip(engine.plugins, state._plugins, strict=True):
            plugin.restore(saved)

    def _roster(self) -> tuple[Any, ...]:
        engine, robots = self._engine, self._handles.robots
        things = list(self._handles.bodies.values()), list(robots), [list(robot.attached) for robot in robots]
        return engine.save(), engine.plugins, dict(engine.store.forms), *things, engine.space.last_serial

    def _places(self) -> _Places:
        handles = self._handles
        robots = [
            (robot.assembly.indices, robot.assembly.chains, [body.index for body in robot.attached])
            for robot in handles.robots
        ]
        return _Places(_digest(self._engine, handles), [body._id for body in handles.added()], robots)

    def _restore_own(self, model: _Model, tables: bytes) -> None:
        engine, roster = self._engine, model.roster
        require_saved(roster.plugins, "restored")
        self._packer.unpack(model.image, tables)
        if model is not self._model or roster != self._roster():
            self._handles.past.update([*self._handles.bodies.values(), *self._handles.robots])
            engine.set_plugins(roster.plugins)
            engine.store.forms, self._handles.robots[:] = dict(roster.forms), roster.robots
            self._rebind_handles(roster.bookkeeping, model.places, roster.bodies)
            self._model = model

    def _restore_foreign(self, bookkeeping: Any, places: _Places, contents: list[bytes]) -> None:
        """Another world's things may lie elsewhere in its tables, and their volumes refer to forms of its own."""
        handles, store = self._handles, self._engine.store
        require_saved(self._engine.plugins, "restored")
        if places.digest != _digest(self._engine, handles):
            raise InputError(
                "This state was saved from a world with other settings, bodies or machines. "
                "Build the world again in the same way before restoring it"
            )
        pairs = zip(handles.added(), places.ids, strict=True)
        moves: list[tuple[int, Id]] = [(body.index, new) for body, new in pairs if body.index in store.forms]
        own = {new.slot: (store.forms[old], store.volumes(old).copy()) for old, new in moves}
        self._packer.fill(contents)
        handles.forget_others()
        store.forms = {index: forms for index, (forms, _) in own.items()}
        for index, (_, volumes) in own.items():
            for name in _ADDRESSES:
                store.volumes(index)[name] = volumes[name]
        self._rebind_handles(bookkeeping, places, list(handles.bodies.values()))
        self._model = None

    def _rebind_handles(self, bookkeeping: Any, places: _Places, bodies: list[Body]) -> None:
        """Make the engine's lists and the handles agree with the tables."""
        handles = self._handles
        self._engine.restore(bookkeeping)
        links = (link for robot in handles.robots for link in robot.links.values())
        for body, given in zip((*bodies, *links), places.ids, strict=True):
            body._id = given
        handles.bodies.clear()
        handles.bodies.update((body.index, body) for body in bodies)
        for robot, (indices, chains, attached) in zip(handles.robots, places.robots, strict=True):
            robot._relocate(indices, chains, list(map(handles.of, attached)))


def _compressed(whole: bytes) -> bytes:
    import lzma  # Some builds of Python lack it, and only pickles need it.

    return lzma.compress(whole, preset=1) if len(whole) < _WORTH_COMPRESSING else whole


def _expanded(stored: bytes) -> bytes:
    import lzma

    return lzma.decompress(stored) if len(stored) < _WORTH_COMPRESSING else stored


def _digest(engine: Engine, handles: Handles) -> str:
    """Of the settings, and of what was added to the world."""
    plugins = [type(plugin).__name__ for plugin in engine.plugins]
    joints = [[(each.joint.kind, each.joint.axis) for each in robot.machine.links] for robot in handles.robots]
    actuators = [robot.machine.actuator_names for robot in handles.robots]
    settings = engine.dt, engine.skeleton.gravity, engine.state.explicit
    digest = hashlib.sha256(repr((settings, plugins, joints, actuators)).encode())
    indices = [body._id.slot for body in handles.added()]
    firsts, counts = (engine.space.colliders.array[name][indices] for name in ("first", "count"))
    volumes = np.arange(counts.sum()) + np.repeat(firsts - (np.cumsum(counts) - counts), counts)
    for table, rows, names in ((engine.bodies, indices, _OF_BODY), (engine.space.volumes, volumes, _OF_VOLUME)):
        for name in names:
            digest.update(table.array[name][rows].tobytes())
    return digest.hexdigest()
