"""A `World` as a `Simulation`, with the parts that it holds."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from worksite.dynamics.body import Body
from worksite.dynamics.world import World
from worksite.errors import SimulationError
from worksite.model.toml_tables import Section
from worksite.recording.frames import Json, to_json
from worksite.recording.shapes import describe_parts
from worksite.recording.stage import Stage
from worksite.scene import overlays
from worksite.scene.mouse_part import MousePart
from worksite.scene.simulation import steps_for
from worksite.scene.simulation_part import SimulationPart

_SHORTEST_TICK = 0.005  # s: shorter steps are taken several to a tick
_LINES = ("captions", "problems")  # of a status, to which every part may add

P = TypeVar("P", bound=SimulationPart[Any])


class WorldSimulation:
    """Bodies and machines may come and go. Only the machines that are there at the start get sliders."""

    def __init__(
        self, world: World, title: str, parts: Sequence[SimulationPart[Any]] = (), locked: bool = False
    ) -> None:
        """Each key of a message goes to the first part that takes it, and the mouse comes last.

        If it is `locked`, nothing from a page changes the run.
        """
        self.world, self._title, self._locked = world, title, locked
        self.mouse = MousePart(world.robots)
        self.parts: tuple[SimulationPart[Any], ...] = (*parts, self.mouse)
        self._batch = steps_for(_SHORTEST_TICK, world.dt)
        self.dt, self.steps = self._batch * world.dt, 0
        self.time = 0.0  # s on show. Unlike the world's, it never goes back.
        self.stage = Stage(world.engine.bodies)
        self.things: dict[Body, int] = {}  # the number of each on the stage
        self._handles: dict[int, Body] = {}
        self._levels, self._has_diverged = 0, False
        self._update_things()
        for part in self.parts:
            part.join(self)

    def part(self, kind: type[P]) -> P:
        """The one of this kind. Raises LookupError if it holds none."""
        for part in self.parts:
            if isinstance(part, kind):
                return part
        raise LookupError(kind.__name__)

    @property
    def ended(self) -> str | None:
        return "diverged" if self._has_diverged else next(filter(None, (part.ended for part in self.parts)), None)

    def scene(self) -> dict[str, Json]:
        shares = {key: value for part in self.parts for key, value in part.scene().items()}
        return {"kind": "world", "title": self._title, "locked": self._locked} | shares

    def check(self, message: Json) -> list[tuple[SimulationPart[Any], Section]]:
        if not isinstance(message, dict):
            raise ValueError("a message must be an object")
        left, requests = dict(message), []
        for part in self.parts:
            if share := {key: left.pop(key) for key in part.request_type.model_fields if key in left}:
                part.check(request := part.request_type.model_validate(share))
                requests.append((part, request))
        if left:
            raise ValueError("no part takes this message")
        return requests

    def take(self, request: object) -> None:
        assert isinstance(request, list)
        for part, share in () if self._locked else request:
            part.take(share)

    def release(self) -> None:
        for part in self.parts:
            part.release()

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        return [given for part in self.parts for given in part.read_inputs(paused)]

    def apply(self, given: Json) -> None:
        if reader := next((part for part in self.parts if part.reading and part.reading in given), None):
            reader.apply(given)
        else:
            for part, request in self.check(given["request"]):
                part.obey(request, given["paused"])

    def step(self) -> None:
        if not (is_held := any(part.holds_still for part in self.parts)):
            for part in self.parts:
                part.before_tick(self.dt)
            self.world.step(self._batch)
        self.steps += 1
        if not (is_held and self.ended):
            self.time = self.steps * self.dt
        for part in self.parts:
            part.after_tick()

    def halt(self, error: SimulationError) -> None:
        self._has_diverged = True

    def capture(self) -> None:
        self._update_things()
        self.stage.capture(self.time, to_json(self.status()))

    def status(self) -> dict[str, Json]:
        status: dict[str, Json] = {"levels": self._levels}
        for part in self.parts:
            for key, value in part.status().items():
                status[key] = status.get(key, []) + value if key in _LINES else value
        return status

    def overlay(self, name: str) -> Json:
        kind, _, level = name.partition(" ")
        if kind == "volumes" and level.isdecimal():
            return overlays.volumes(self.world.engine, int(level))
        if name == "contacts":
            return overlays.contacts(self.world)
        return next(filter(None, (part.overlay(name) for part in self.parts)), None)

    def state_hash(self) -> str:
        states = (self.world.engine.state_hash().encode(), *(part.state() for part in self.parts))
        return hashlib.sha256(b"".join(states)).hexdigest()

    def _update_things(self) -> None:
        if (handles := self.world.handles.all()) == self._handles:
            return
        for body in set(self.things) - set(handles.values()):
            self.stage.remove(self.things.pop(body))
        links = {robot.link(link.name): link for robot in self.world.robots for link in robot.machine.links}
        for figure in self.world.figures():
            if (body := handles[figure.body]) not in self.things:
                thing = {"name": figure.name, "static": figure.static, "parts": describe_parts(figure.parts)}
                if link := links.get(body):
                    thing |= {"link": True} | ({} if link.visuals is None else {"solids": describe_parts(link.parts)})
                self.things[body] = self.stage.add(thing, figure.body)
                self._levels = max(self._levels, overlays.levels_of(self.world.engine, figure.body))
        self._handles = handles
