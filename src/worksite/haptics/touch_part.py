"""The part by which a hand touches a world. The device's loads are its recorded inputs."""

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
from worksite.scene.simulation_part import SimulationPart

DeviceLink = ServoLink | ReplayLink

_DECIMALS = 5  # that the page is sent


class _Pointer(Section):
    position: Triple
    pressed: bool = False
    grabs: bool = False


class _Request(Section):
    pointer: _Pointer | None = None


class TouchPart(SimulationPart[_Request]):
    reading = "loads"

    def __init__(self, world: World, radius: float = 0.0, by_mouse: bool = False) -> None:
        """Give it a `link` before it runs, except to simulate a recording again."""
        super().__init__(_Request)
        self.coupling, self._radius, self._by_mouse = Coupling(world), radius, by_mouse
        self.link: DeviceLink | None = None
        self._pointer, self._buttons = ZERO, HOVER
        self._hand: Json = {"loads": []}
        self._has_stopped = False
        world.hands.append(self._pull)

    @property
    def ended(self) -> str | None:
        return "finished" if self._has_stopped else None

    def scene(self) -> dict[str, Json]:
        return {"touch": {"radius": self._radius, "mouse": self._by_mouse}}

    def status(self) -> dict[str, Json]:
        if not self.link:
            return {}
        shown = ("hand", "proxy", "force")
        touch = {name: [round(x, _DECIMALS) for x in getattr(self.link.feeling, name)] for name in shown}
        return {"touch": touch, "problems": [self.link.failure] if self.link.failure else []}

    def take(self, request: _Request) -> None:
        """The pointer moves the device, and reaches the world only through the loads."""
        if pointer := request.pointer:
            self._pointer, self._buttons = Vec3(*pointer.position), GRAB * pointer.grabs if pointer.pressed else HOVER

    def release(self) -> None:
        self._buttons = HOVER

    def read_inputs(self, paused: bool) -> Iterable[Json]:
        if not self.link:
            return ()
        if paused and not isinstance(self.link, ReplayLink):
            self._tell(self.link)
        feeling = self.link.listen()
        self._has_stopped |= self.link.has_stopped
        if not (feeling.loads or self._hand["loads"]):
            return ()
        return [{"loads": feeling.loads, "velocity": feeling.velocity, "stiffness": self.link.stiffness}]

    def apply(self, given: Json) -> None:
        self._hand = given

    def after_tick(self) -> None:
        if self.link:
            self._tell(self.link)

    def _tell(self, link: DeviceLink) -> None:
        link.exchange(News(self.coupling.poses(), anchor=self._pointer, buttons=self._buttons))

    def _pull(self, seconds: float) -> list[Id]:
        if not self._hand["loads"]:
            return []
        return self.coupling.pull(self._hand["loads"], Vec3(*self._hand["velocity"]), self._hand["stiffness"], seconds)
