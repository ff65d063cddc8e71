"""The WebSocket of a cab, relayed to its site's process. The server alone says which seat a page may drive."""

import asyncio
import contextlib
from collections import Counter

from starlette.websockets import WebSocket, WebSocketDisconnect

from worksite.classroom import orders
from worksite.classroom.access import Access, key_of
from worksite.classroom.limits import MAX_OWN_PAGES
from worksite.classroom.room import Room
from worksite.classroom.session import RUNNING, Outbox, Session
from worksite.viewer.messages import BAD_MESSAGE, FULL, MALFORMED, Allowance


class CabLinks:
    def __init__(self, room: Room, access: Access) -> None:
        self._room, self._access = room, access
        self._open: Counter[str] = Counter()  # by key

    async def serve(self, socket: WebSocket) -> None:
        site, key, trainee = socket.query_params.get("site"), key_of(socket), self._access.trainee(socket)
        session = next((each for each in self._room.sessions if each.id == site and each.phase == RUNNING), None)
        if not session or not (trainee.name in session.names if trainee else self._access.is_instructor(socket)):
            await socket.close()
            return
        await socket.accept()
        if self._open[key] >= MAX_OWN_PAGES:
            await socket.close(FULL, f"you have {MAX_OWN_PAGES} cabs open already")
            return
        seats = {str(seat): seat for seat in range(len(session.order.crew))}
        seat = session.seat_of(trainee.name) if trainee else seats.get(socket.query_params.get("seat", ""), 0)
        page, outbox = session.join(seat, may_drive=trainee is not None)
        self._open[key] += 1
        tasks = [self._send(socket, outbox), self._receive(socket, session, page), self._await_loss_of_key(socket)]
        running = [asyncio.create_task(each) for each in tasks]
        try:
            await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._open -= Counter([key])
            session.leave(page)
            for task in running:
                task.cancel()

    async def _await_loss_of_key(self, socket: WebSocket) -> None:
        self._room.watchers.add(changed := asyncio.Event())
        try:
            while self._access.is_known(socket):
                changed.clear()
                await changed.wait()
        finally:
            self._room.watchers.discard(changed)

    @staticmethod
    async def _receive(socket: WebSocket, session: Session, page: int) -> None:
        allowance = Allowance()
        with contextlib.suppress(RuntimeError, WebSocketDisconnect):
            while (received := await socket.receive())["type"] == "websocket.receive":
                try:
                    allowance.spend()
                except ValueError:
                    await socket.close(BAD_MESSAGE, MALFORMED)
                    return
                session.relay(page, received.get("text") or "")

    @staticmethod
    async def _send(socket: WebSocket, outbox: Outbox) -> None:
        with contextlib.suppress(RuntimeError, WebSocketDisconnect):
            while isinstance(news := await outbox.get(), orders.Show):
                for message in news.messages:
                    await (socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message))
            await socket.close(news.code, news.reason)
