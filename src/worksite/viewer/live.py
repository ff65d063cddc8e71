"""Shows a run as it goes. One client drives, and the others watch.

The loop runs in the caller's thread and the clients in the server's. They meet only at the stage,
from which each client takes frames at its own pace, and at the loop's queue of posted actions.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from worksite.recording.frames import Json, to_json
from worksite.recording.stage import Cursor
from worksite.scene.realtime import RealTime
from worksite.scene.simulation import Run
from worksite.viewer.drawings import drawing_route, shown_live
from worksite.viewer.messages import MESSAGE, Allowance, Command, Input, Message, Overlays, Seen
from worksite.viewer.page import served_page
from worksite.viewer.server import Server, fixed

MAX_CLIENTS = 64
_UNSEEN = 4  # frames on their way to a client, beyond which it gets none
_SILENCE = 1.0  # s without input from the driver, after which the controls are let go
_POLL = 0.01  # s
_OVERLAY_TIME = 0.08  # s
_BAD_MESSAGE, _FULL = 1008, 1013  # close codes


@dataclass(frozen=True)
class _Showing:
    loop: RealTime
    hello: str


@dataclass(eq=False)
class _Client:
    socket: WebSocket
    name: str  # chosen by its page, and kept over a reload
    may_drive: bool
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    overlays: tuple[str, ...] = ()
    unseen: int = 0


class Live:
    def __init__(self, server: Server, commands: tuple[str, ...] = ("pause", "restart", "finish")) -> None:
        """`commands` are those that the driver is offered."""
        self.request: str | None = None  # "restart" or "finish", once the driver has asked
        self._server, self._commands = server, commands
        self._showing: _Showing | None = None
        self._clients: tuple[_Client, ...] = ()  # replaced whole, because the loop's thread reads it
        self._driver: _Client | None = None
        self._heard_at: float | None = None
        self._awaits_driver = False
        self._farewell: str | None = None
        self._overlays: dict[str, str] = {}
        self._overlaid_at = 0.0
        self._events: asyncio.AbstractEventLoop | None = None
        drawings = drawing_route(lambda _: shown_live(self._showing.loop.run.simulation if self._showing else None))
        server.start([fixed("/", served_page("live"), "text/html"), WebSocketRoute("/stream", self._serve), drawings])

    def show(self, run: Run, paused: bool = False, await_driver: bool = False) -> RealTime:
        """Returns the loop, for the caller to keep. With `await_driver`, time starts when someone sits down."""
        self.request, self._awaits_driver = None, await_driver
        loop = RealTime(run, self._publish, paused or self._awaits_driver)
        hello = {"type": "hello", "scene": run.simulation.scene(), "commands": self._commands}
        self._showing = _Showing(loop, to_json(hello).decode())
        loop.show()
        return loop

    def say_farewell(self, text: str) -> None:
        """Tell the pages that there will be no more, so that they do not try to connect again."""
        self._farewell = text
        self._wake_from_outside()
        deadline = time.monotonic() + _SILENCE
        while self._clients and time.monotonic() < deadline:
            time.sleep(_POLL)

    def _publish(self) -> None:
        assert self._showing is not None
        simulation, now, heard_at = self._showing.loop.run.simulation, time.monotonic(), self._heard_at
        if self._awaits_driver and self._driver:
            self._awaits_driver = self._showing.loop.paused = False
        if heard_at is not None and now - heard_at > _SILENCE:
            self._heard_at = None
            simulation.release()
        if now - self._overlaid_at > _OVERLAY_TIME:
            names, self._overlaid_at = {name for client in self._clients for name in client.overlays}, now
            overlays = ({"type": "overlay", "name": name, "data": simulation.overlay(name)} for name in names)
            self._overlays = {overlay["name"]: to_json(overlay).decode() for overlay in overlays}
        self._wake_from_outside()

    def _wake_from_outside(self) -> None:
        if self._events and self._clients:
            with contextlib.suppress(RuntimeError):  # The server has closed.
                self._events.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        for client in self._clients:
            client.woken.set()

    def _post(self, action: Callable[[RealTime], None]) -> None:
        if showing := self._showing:
            showing.loop.post(partial(action, showing.loop))

    async def _serve(self, socket: WebSocket) -> None:
        self._events = asyncio.get_running_loop()
        await socket.accept()
        if len(self._clients) >= MAX_CLIENTS:
            await socket.close(_FULL, f"{MAX_CLIENTS} are connected already")
            return
        client = _Client(socket, socket.query_params.get("client", ""), self._server.tokens.may_drive(socket))
        self._clients += (client,)
        if self._driver is None or (client.name and client.name == self._driver.name):
            self._seat(client)
        sending = asyncio.create_task(self._send(client))
        try:
            await self._receive(client)
        finally:
            sending.cancel()
            self._clients = tuple(other for other in self._clients if other is not client)
            if self._driver is client:
                self._driver = None
                self._post(lambda loop: loop.run.simulation.release())
            self._wake()

    def _seat(self, client: _Client) -> None:
        if client.may_drive:
            self._driver = client
            self._post(lambda loop: loop.run.simulation.release())

    async def _receive(self, client: _Client) -> None:
        allowance = Allowance()
        while (received := await client.socket.receive())["type"] == "websocket.receive":
            try:
                allowance.spend()
                self._obey(client, MESSAGE.validate_json(received.get("text") or ""))
            except ValueError:
                with contextlib.suppress(RuntimeError, WebSocketDisconnect):
                    await client.socket.close(_BAD_MESSAGE, "a message was malformed, or they came too fast")
                return

    def _obey(self, client: _Client, message: Message) -> None:
        match message:
            case Seen():
                client.unseen = max(client.unseen - 1, 0)
                if client.unseen == _UNSEEN - 1:
                    client.woken.set()
            case Overlays(names=names):
                client.overlays = tuple(names)
            case Command(name="sit") if self._driver is None:
                self._seat(client)
            case Input(data=data) if client is self._driver and self._showing:
                request = self._showing.loop.run.simulation.check(data)
                self._heard_at = time.monotonic()
                self._post(lambda loop: loop.run.simulation.take(request))
            case Command(name="pause" | "play" as name) if client is self._driver and "pause" in self._commands:
                self._post(lambda loop: setattr(loop, "paused", name == "pause"))
            case Command(name=name) if client is self._driver and name in self._commands:
                self.request = name

    async def _send(self, client: _Client) -> None:
        socket, shown, cursor = client.socket, None, Cursor()
        said: dict[str, Json] = {}
        with contextlib.suppress(RuntimeError, WebSocketDisconnect):
            while True:
                client.woken.clear()
                if showing := self._showing:
                    if showing is not shown:
                        shown, cursor, said = showing, Cursor(), {}
                        await socket.send_text(showing.hello)
                    news = {f"overlay {name}": self._overlays.get(name) for name in client.overlays}
                    for topic, text in {"state": self._state(client, showing.loop), **news}.items():
                        if text and text != said.get(topic) and (topic == "state" or client.unseen < _UNSEEN):
                            said[topic] = text
                            await socket.send_text(text)
                    said = {topic: text for topic, text in said.items() if topic == "state" or topic in news}
                    if client.unseen < _UNSEEN and (frame := showing.loop.run.simulation.stage.frame(cursor)):
                        client.unseen += 1
                        await socket.send_bytes(frame.message())
                if self._farewell is not None:
                    await socket.send_text(to_json({"type": "farewell", "text": self._farewell}).decode())
                    await socket.close()
                    return
                await client.woken.wait()

    def _state(self, client: _Client, loop: RealTime) -> str:
        state = {
            "type": "state",
            "driving": client is self._driver,
            "vacant": self._driver is None and client.may_drive,
            "watchers": len(self._clients) - (self._driver is not None),
            "paused": loop.paused,
            "failure": loop.run.failure,
        }
        return to_json(state).decode()
