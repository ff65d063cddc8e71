"""A world that is being touched, as a `Simulation`. The device's loads are its recorded inputs."""

from collections.abc import Iterable

from worksite.dynamics.engine import Id
from worksite.dynamics.world import World
from worksite.geometry.vectors import ZERO, Vec3
from worksite.haptics.coupling import Coupling
from worksite.haptics.devices.device import GRAB
from worksite.haptics.messages import News
from worksite.haptics.replay_link import ReplayLink
from worksite.haptics.servo import HOVER
from worksite.haptics.servo_link import ServoLink
from worksite.model.toml_tables import Section, Triple
from worksite.recording.frames import Json
from worksite.scene.world_simulation import Request, WorldSimulation

Link = ServoLink | ReplayLink

_DECIMALS = 5  # that the page is sent


class _Pointer(Section):
    position: Triple
    pressed: bool = False
    grabs: bool = False


class TouchRequest(Request):
    pointer: _Pointer | None = None


class TouchSimulation(WorldSimulation):
    def __init__(self, world: World, title: str, radius: float = 0.0, by_mouse: bool = False) -> None:
        """Give it a `link` before it runs, except to simulate a recording again."""
        super().__init__(world, title)
        self.coupling, self._radius, self._by_mouse = Coupling(world), radius, by_mouse
        self.link: Link | None = None
        self._pointer, self._buttons = ZERO, HOVER
        self._hand: Json = {"loads": []}
        world.hands.append(self._pull)

    def scene(self) -> dict[str, Json]:
        return super().scene() | {"touch": {"radius": self._radius, "mouse": self._by_mouse}}

    def check(self, message: Json) -> TouchRequest:
        request = TouchRequest.model_validate(message)
        super().check({key: value for key, value in message.items() if key != "pointer"})
        return request

    def take(self, request: object) -> None:
        assert isinstance(request, TouchRequest)
        if pointer := request.pointer:
            self._pointer, self._buttons = Vec3(*pointer.position), GRAB * pointer.grabs if pointer.pressed else HOVER
        else:
            super().take(request)

    def release(self) -> None:
        super().release()
        self._buttons = HOVER

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        inputs = list(super().read_inputs(paused))
        if self.link:
            if paused and not isinstance(self.link, ReplayLink):
                self._tell(self.link)
            feeling = self.link.listen()
            if feeling.loads or self._hand["loads"]:
                inputs.append({"loads": feeling.loads, "velocity": feeling.velocity, "stiffness": self.link.stiffness})
            self.ended = self.ended or ("finished" if self.link.has_stopped else None)
        return inputs

    def apply(self, given: Json) -> None:
        if "loads" in given:
            self._hand = given
        else:
            super().apply(given)

    def step(self) -> None:
        super().step()
        if self.link:
            self._tell(self.link)

    def status(self) -> dict[str, Json]:
        if not self.link:
            return super().status()
        shown = ("hand", "proxy", "force")
        touch = {name: [round(x, _DECIMALS) for x in getattr(self.link.feeling, name)] for name in shown}
        return super().status() | {"touch": touch, "problems": [self.link.failure] if self.link.failure else []}

    def _tell(self, link: Link) -> None:
        link.exchange(News(self.coupling.poses(), anchor=self._pointer, buttons=self._buttons))

    def _pull(self, seconds: float) -> list[Id]:
        if not self._hand["loads"]:
            return []
        return self.coupling.pull(self._hand["loads"], Vec3(*self._hand["velocity"]), self._hand["stiffness"], seconds)
