"""The WebSocket of a trainee's or the instructor's page: commands come in, and whatever has changed goes out."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Iterator

from pydantic import ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from worksite.classroom import boards
from worksite.classroom.access import Access, key_of
from worksite.classroom.instructor_commands import obey_instructor
from worksite.classroom.limits import MAX_COMMAND_BURST, MAX_COMMAND_RATE, MAX_OWN_PAGES
from worksite.classroom.room import Room
from worksite.classroom.trainee_commands import obey_trainee
from worksite.errors import LONGEST_CAUSE, InputError
from worksite.recording.frames import Json, to_json
from worksite.viewer.messages import BAD_MESSAGE, FULL, MALFORMED, Allowance

_LIVE_TIME = 0.5  # s between the instructor's looks at the running sites
_INSTRUCTOR = ""  # No trainee has this name.


class BoardLink:
    def __init__(self, room: Room, access: Access, socket: WebSocket, invitation: Json) -> None:
        self._room, self._access, self._socket, self._invitation = room, access, socket, invitation
        self._is_instructor, self._woken = access.is_instructor(socket), asyncio.Event()
        self._counted: Counter[str | int] = Counter()  # as whom it is present
        self._edition: object = None
        self._said: dict[str, str] = {}  # by type

    async def serve(self) -> None:
        room, socket = self._room, self._socket
        await socket.accept()
        if (who := self._who()) is not None and room.present[who] >= MAX_OWN_PAGES:
            await socket.close(FULL, f"you have {MAX_OWN_PAGES} pages open already")
            return
        room.watchers.add(self._woken)
        self._count(who)
        sending = asyncio.create_task(self._send())
        try:
            with contextlib.suppress(RuntimeError, WebSocketDisconnect):
                await self._receive()
        finally:
            sending.cancel()
            room.watchers.discard(self._woken)
            self._count(None)

    def _who(self) -> str | int | None:
        """A claim may be settled, and a name given to another browser, while the link is open."""
        if self._is_instructor:
            return _INSTRUCTOR
        if trainee := self._access.trainee(self._socket):
            return trainee.name
        return claim.number if (claim := self._room.register.claim_with(key_of(self._socket))) else None

    def _count(self, who: str | int | None) -> None:
        if (counted := Counter([] if who is None else [who])) != self._counted:
            self._room.present += counted
            self._room.present -= self._counted
            self._counted = counted
            self._room.changed()

    async def _receive(self) -> None:
        allowance = Allowance(MAX_COMMAND_RATE, MAX_COMMAND_BURST)
        while (received := await self._socket.receive())["type"] == "websocket.receive":
            try:
                allowance.spend()
                reply = self._obey(received.get("text") or "")
            except ValueError:
                await self._socket.close(BAD_MESSAGE, MALFORMED)
                return
            self._room.changed()
            await self._socket.send_text(to_json({"type": "reply", **reply}).decode())

    def _obey(self, text: str) -> Json:
        """Raises ValueError for what this page may not say."""
        try:
            if self._is_instructor:
                return {"done": True, "text": obey_instructor(self._room, text)}
            if trainee := self._access.trainee(self._socket):
                obey_trainee(self._room, trainee.name, text)
                return {"done": True, "text": None}
        except (InputError, OSError) as error:
            return {"done": False, "text": str(error)}
        except ValidationError as failure:
            if self._is_instructor:  # They may have typed a figure that is out of range.
                place, cause = ".".join(map(str, failure.errors()[0]["loc"][1:])), failure.errors()[0]["msg"]
                return {"done": False, "text": f"{place:.{LONGEST_CAUSE}}: {cause:.{LONGEST_CAUSE}}."}
        raise ValueError("that is no command of theirs")

    async def _send(self) -> None:
        with contextlib.suppress(RuntimeError, WebSocketDisconnect):
            while True:
                self._count(who := self._who())
                self._woken.clear()
                for message in list(self._news(who)):
                    if (text := to_json(message).decode()) != self._said.get(message["type"]):
                        self._said[message["type"]] = text
                        await self._socket.send_text(text)
                if who is None:
                    await self._socket.close()
                    return
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_LIVE_TIME if self._is_instructor else None):
                        await self._woken.wait()

    def _news(self, who: str | int | None) -> Iterator[Json]:
        room = self._room
        if who is None:
            yield {"type": "unknown"}
        elif isinstance(who, int):
            yield {"type": "claim", "number": who}
        else:
            if (edition := boards.edition_of_records(room, who or None)) != self._edition:
                self._edition = edition
                yield boards.instructor_records(room) if self._is_instructor else boards.trainee_records(room, who)
            if self._is_instructor:
                yield from (self._invitation, boards.instructor_board(room))
            else:
                yield boards.trainee_board(room, room.register.named(who))
