"""The part that says what a scene's people are doing, and takes commands for its avatars."""

from typing import Annotated

from pydantic import Field, StrictBool

from worksite.geometry.vectors import Vec3
from worksite.model.toml_tables import Section
from worksite.people.people import People
from worksite.recording.frames import Json
from worksite.scene.simulation_part import Index, SimulationPart

_CAPTIONS = 8  # people, at most
_Share = Annotated[float, Field(strict=True, ge=-1, le=1)]


class _Steer(Section):
    avatar: Index
    x: _Share = 0.0  # of its speed, in the world's axes
    y: _Share = 0.0
    run: StrictBool = False
    open: StrictBool = False


class _Request(Section):
    steer: _Steer | None = None


class PeoplePart(SimulationPart[_Request]):
    def __init__(self, people: People) -> None:
        """They move by a `PeoplePlugin` of their world."""
        super().__init__(_Request)
        self.people, self._avatars = people, [person for person in people.persons if person.table.avatar]
        self._steered: set[int] = set()

    def scene(self) -> dict[str, Json]:
        return {"avatars": [person.name for person in self._avatars]}

    def status(self) -> dict[str, Json]:
        persons = self.people.persons if len(self.people.persons) <= _CAPTIONS else []
        lines = [
            f"{person.name}: {person.doing}{', but there is no way' * person.agent.lost}"
            for person in persons
            if person.interruption or not person.table.avatar
        ]
        return {"captions": lines}

    def state(self) -> bytes:
        return self.people.walkers.agents.tobytes()

    def check(self, request: _Request) -> None:
        if request.steer and request.steer.avatar >= len(self._avatars):
            raise ValueError("there is no such avatar")

    def take(self, request: _Request) -> None:
        super().take(request)
        if request.steer:
            self._steered.add(request.steer.avatar)

    def release(self) -> None:
        while self._steered:
            super().take(_Request(steer=_Steer(avatar=self._steered.pop())))

    def obey(self, request: _Request, paused: bool) -> None:
        if steer := request.steer:
            self.people.steer(self._avatars[steer.avatar], Vec3(steer.x, steer.y, 0.0), steer.run, steer.open)
