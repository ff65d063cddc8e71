"""The pages that are shown a run: who drives each seat, what they may ask, and what each is to be sent next.

It knows nothing of how messages travel. The loop's thread publishes, and that or one other thread does all the rest.
They meet only at the stage, from which each client takes frames at its own pace, and at the loop's posted actions.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from worksite.recording.frames import Json, to_json
from worksite.recording.stage import Cursor
from worksite.scene.realtime import RealTime
from worksite.scene.simulation import Run
from worksite.viewer.messages import MESSAGE, Command, Input, Overlays, Seen

MAX_CLIENTS = 64
_UNSEEN = 4  # frames on their way to a client, beyond which it gets none
_SILENCE = 1.0  # s without input from a driver, after which the controls are let go
_OVERLAY_TIME = 0.08  # s
_AWAITING = "Nothing moves until a driver takes the controls."
_PAUSED = "The driver has paused."
_VACANT = "Nobody is at the controls."


class SeatInput(Protocol):
    """What one driver's messages go to. A `Simulation` is its own first seat's."""

    def check(self, message: Json) -> object: ...

    def take(self, request: object) -> None: ...

    def release(self) -> None: ...


@dataclass(frozen=True)
class _Showing:
    loop: RealTime
    hello: str
    seats: Mapping[int, SeatInput]
    needs_driver: bool  # Else it has a motion of its own.


@dataclass(eq=False)
class Client:
    name: str  # A later client of the same name takes over its seat, as after a reload.
    may_drive: bool
    seat: int = 0  # that it drives or watches
    overlays: tuple[str, ...] = ()
    unseen: int = 0
    shown: _Showing | None = None
    cursor: Cursor = field(default_factory=Cursor)
    said: dict[str, str] = field(default_factory=dict)  # by topic


class Audience:
    def __init__(self, commands: tuple[str, ...], on_news: Callable[[], None]) -> None:
        """`commands` are those that a driver is offered. `on_news` is called in the loop's thread."""
        self.request: str | None = None  # "restart", "finish" or "edit", once a driver has asked
        self.clients: tuple[Client, ...] = ()  # replaced whole, because the loop's thread reads it
        self.drivers: dict[int, Client] = {}  # by seat, likewise
        self.on_request: Callable[[int, str], None] = lambda seat, name: setattr(self, "request", name)
        self.commands, self._on_news = commands, on_news
        self._showing: _Showing | None = None
        self._heard_at: dict[int, float] = {}  # by seat
        self._awaits_driver = self._wants_pause = False
        self._held: str | None = None
        self._ending: str | None = None
        self._overlays: dict[str, str] = {}
        self._overlaid_at = 0.0

    @property
    def run(self) -> Run | None:
        return self._showing.loop.run if self._showing else None

    def show(
        self, run: Run, paused: bool = False, await_driver: bool = False, seats: Mapping[int, SeatInput] | None = None
    ) -> RealTime:
        """Returns the loop, for the caller to keep. With `await_driver`, time starts when someone sits down."""
        self.request, self._ending = None, None
        self._awaits_driver, self._wants_pause = await_driver, paused and not await_driver
        loop = RealTime(run, self._publish)
        hello = {"type": "hello", "scene": run.simulation.scene(), "commands": self.commands}
        self._showing = _Showing(loop, to_json(hello).decode(), seats or {0: run.simulation}, bool(seats))
        self._set_pause()
        loop.show()
        return loop

    def hold(self, why: str | None) -> None:
        """In the loop's thread: stop time whatever the drivers ask, or with None let it go on."""
        self._held = why
        self._set_pause()

    def await_driver(self) -> None:
        """In the loop's thread: stop time until someone sits down."""
        self._awaits_driver = True
        self._set_pause()

    def begin_saving(self) -> None:
        """Tell the pages that the run is over, until another is shown."""
        self._end({"saving": True})

    def debrief(self, debrief: Json, is_open: bool) -> None:
        """Tell them how it went. If it `is_open`, a driver may ask for "restart" or "finish" once more."""
        self.request = None
        self._end({"debrief": debrief, "open": is_open})

    def _end(self, ending: Json) -> None:
        self._ending = to_json({"type": "ending", **ending}).decode()
        self._on_news()

    def join(self, client: Client) -> bool:
        """False if there is no room."""
        if len(self.clients) >= MAX_CLIENTS:
            return False
        self.clients += (client,)
        driver = self.drivers.get(client.seat)
        if driver is None or (client.name and client.name == driver.name):
            self._sit(client)
        return True

    def leave(self, client: Client) -> None:
        self.clients = tuple(other for other in self.clients if other is not client)
        if self._drives(client):
            self.drivers = {seat: driver for seat, driver in self.drivers.items() if driver is not client}
            self._release(client.seat)

    def hear(self, client: Client, text: str) -> bool:
        """Raises ValueError. Returns whether the client may now be due something."""
        match MESSAGE.validate_json(text):
            case Seen():
                client.unseen = max(client.unseen - 1, 0)
                return client.unseen == _UNSEEN - 1
            case Overlays(names=names):
                client.overlays = tuple(names)
            case Command(name="sit") if client.seat not in self.drivers:
                self._sit(client)
                return True
            case Input(data=data) if self._drives(client) and (showing := self._showing):
                request = (seat := showing.seats[client.seat]).check(data)
                self._heard_at[client.seat] = time.monotonic()
                if self._ending is None:
                    showing.loop.post(lambda: seat.take(request))
            case Command(name="pause" | "play" as name) if self._drives(client) and "pause" in self.commands:
                if self._showing and not self._held:
                    self._showing.loop.post(lambda: self._pause(name == "pause"))
            case Command(name=name) if self._drives(client) and name in self.commands:
                self.on_request(client.seat, name)
        return False

    def news(self, client: Client) -> Iterator[str | bytes]:
        """Whatever it has not been sent yet."""
        if not (showing := self._showing):
            return
        if showing is not client.shown:
            client.shown, client.cursor, client.said = showing, Cursor(), {}
            yield showing.hello
        overlays = {f"overlay {name}": self._overlays.get(name) for name in client.overlays}
        topics = {"state": self._state(client, showing), "ending": self._ending, **overlays}
        for topic, text in topics.items():
            if text and text != client.said.get(topic) and (topic not in overlays or client.unseen < _UNSEEN):
                client.said[topic] = text
                yield text
        client.said = {topic: text for topic, text in client.said.items() if topic in topics}
        if client.unseen < _UNSEEN and (frame := showing.loop.run.simulation.stage.frame(client.cursor)):
            client.unseen += 1
            yield frame.message()

    def _drives(self, client: Client) -> bool:
        return self.drivers.get(client.seat) is client

    def _sit(self, client: Client) -> None:
        if client.may_drive:
            self.drivers = self.drivers | {client.seat: client}
            self._release(client.seat)

    def _release(self, seat: int) -> None:
        if showing := self._showing:
            showing.loop.post(showing.seats[seat].release)

    def _pause(self, is_wanted: bool) -> None:
        self._wants_pause = is_wanted
        self._set_pause()

    def _set_pause(self) -> None:
        if self._showing:
            self._showing.loop.paused = self._wants_pause or self._awaits_driver or bool(self._held)

    def _publish(self) -> None:
        assert self._showing is not None
        simulation, now = self._showing.loop.run.simulation, time.monotonic()
        if self._awaits_driver and self.drivers:
            self._awaits_driver = False
            self._set_pause()
        for seat, heard_at in tuple(self._heard_at.items()):
            if now - heard_at > _SILENCE:
                del self._heard_at[seat]
                self._showing.seats[seat].release()
        if now - self._overlaid_at > _OVERLAY_TIME:
            names, self._overlaid_at = {name for client in self.clients for name in client.overlays}, now
            overlays = ({"type": "overlay", "name": name, "data": simulation.overlay(name)} for name in names)
            self._overlays = {overlay["name"]: to_json(overlay).decode() for overlay in overlays}
        self._on_news()

    def _why_still(self, client: Client, showing: _Showing) -> str | None:
        """For a client that cannot know."""
        if self._held or self._drives(client):
            return self._held
        if self._awaits_driver:
            return _AWAITING
        if client.seat in self.drivers:
            return _PAUSED if showing.loop.paused else None
        if showing.loop.paused:
            return f"Paused. {_VACANT}"
        return _VACANT if showing.needs_driver and client.seat in showing.seats else None

    def _state(self, client: Client, showing: _Showing) -> str:
        state = {
            "type": "state",
            "driving": self._drives(client),
            "vacant": client.may_drive and client.seat not in self.drivers,
            "watchers": len(self.clients) - len(self.drivers),
            "paused": showing.loop.paused,
            "held": bool(self._held),
            "why": self._why_still(client, showing),
            "failure": showing.loop.run.failure,
        }
        return to_json(state).decode()
