"""A world with people as a `Simulation`. Beside a world's inputs, it takes commands for an avatar."""

import hashlib
import math
from typing import Annotated

from pydantic import Field, StrictBool

from worksite.dynamics.world import World
from worksite.geometry.vectors import Vec3
from worksite.model.toml_tables import Section
from worksite.people.people import People
from worksite.recording.frames import Json
from worksite.scene.world_simulation import Request, WorldSimulation

_CAPTIONS = 8  # people, at most
_Share = Annotated[float, Field(strict=True, ge=-1, le=1)]


class _Steer(Section):
    avatar: Annotated[int, Field(strict=True, ge=0)]
    x: _Share = 0.0  # of its speed, in the world's axes
    y: _Share = 0.0
    run: StrictBool = False
    open: StrictBool = False


class PeopleRequest(Request):
    steer: _Steer | None = None


class PeopleSimulation(WorldSimulation):
    def __init__(self, world: World, title: str, people: People) -> None:
        """The world must step the people itself, as it does when it comes from `app.world_setup`."""
        super().__init__(world, title)
        self.people, self._avatars = people, [person for person in people.persons if person.table.avatar]
        self._steered: set[int] = set()
        self.until = math.inf  # s, at which the world stands still

    def scene(self) -> dict[str, Json]:
        return super().scene() | {"avatars": [person.name for person in self._avatars]}

    def check(self, message: Json) -> Request:
        request = PeopleRequest.model_validate(message)
        super().check(request.model_dump(exclude={"steer"}))
        if request.steer and request.steer.avatar >= len(self._avatars):
            raise ValueError("there is no such avatar")
        return request

    def take(self, request: object) -> None:
        super().take(request)
        if isinstance(request, PeopleRequest) and request.steer:
            self._steered.add(request.steer.avatar)

    def release(self) -> None:
        super().release()
        while self._steered:
            self._requests.append(PeopleRequest(steer=_Steer(avatar=self._steered.pop())))

    def apply(self, given: Json) -> None:
        request = PeopleRequest.model_validate(given["request"])
        super().apply({**given, "request": request.model_dump(exclude={"steer"})})
        if steer := request.steer:
            self.people.steer(self._avatars[steer.avatar], Vec3(steer.x, steer.y, 0.0), steer.run, steer.open)

    def step(self) -> None:
        if self.time < self.until - self.dt / 2:
            super().step()
        else:
            self.steps, self.ended = self.steps + 1, "finished"

    def status(self) -> dict[str, Json]:
        persons = self.people.persons if len(self.people.persons) <= _CAPTIONS else []
        lines = [
            f"{person.name}: {person.doing}{', but there is no way' * person.agent.lost}"
            for person in persons
            if person.errand or not person.table.avatar
        ]
        return super().status() | {"captions": lines}

    def state_hash(self) -> str:
        return hashlib.sha256(super().state_hash().encode() + self.people.walkers.agents.tobytes()).hexdigest()
