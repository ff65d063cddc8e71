"""A class's addresses. A run is named by its key and an exercise by its name, and neither is ever made into a path."""

import asyncio
from pathlib import Path
from urllib.parse import urlencode

import segno
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from worksite.classroom.access import Access, key_of
from worksite.classroom.board_link import BoardLink
from worksite.classroom.cab_link import CabLinks
from worksite.classroom.limits import MAX_JOIN_BURST, MAX_JOIN_RATE
from worksite.classroom.room import Room
from worksite.errors import InputError
from worksite.outputs.class_page import class_page
from worksite.recording.reader import Recording
from worksite.training.roster import Attempt
from worksite.viewer.guard import FORBIDDEN
from worksite.viewer.messages import Allowance
from worksite.viewer.page import served_page
from worksite.viewer.server import BAD_REQUEST, HEADERS, NOT_FOUND, TOO_MANY, Server, file_response, fixed

_NOT_YOURS = "There is no such run among those that you may see."


class Routes:
    def __init__(self, room: Room, access: Access, server: Server) -> None:
        self._room, self._access, self._joins = room, access, Allowance(MAX_JOIN_RATE, MAX_JOIN_BURST)
        self._pages = {role: served_page(role).encode() for role in ("instructor", "trainee")}
        code = segno.make(server.watchers_url, micro=False).svg_data_uri(light="white", omitsize=True)
        self._invitation = {"type": "invitation", "address": server.watchers_url, "qr": code, "local": server.is_local}

    def all(self) -> list[BaseRoute]:
        return [
            Route("/", self._home),
            Route("/join", self._join, methods=["POST"]),
            Route("/results", self._results),
            Route("/report", self._report),
            Route("/recording", self._recording),
            fixed("/cab", served_page("live", draws=False).encode(), "text/html"),
            fixed("/replay", served_page("recording", draws=False).encode(), "text/html"),
            WebSocketRoute("/board", self._board),
            WebSocketRoute("/stream", CabLinks(self._room, self._access).serve),
        ]

    async def _home(self, request: Request) -> Response:
        page = self._pages["instructor" if self._access.is_instructor(request) else "trainee"]
        return Response(page, media_type="text/html", headers=HEADERS)

    async def _board(self, socket: WebSocket) -> None:
        await BoardLink(self._room, self._access, socket, self._invitation).serve()

    async def _join(self, request: Request) -> Response:
        if not self._access.may_join(request):
            return PlainTextResponse("Use the address for joining.", FORBIDDEN)
        try:
            self._joins.spend()
        except ValueError:
            return PlainTextResponse("Too many are joining at once. Try again in a moment.", TOO_MANY)
        room = self._room
        try:
            key = room.register.join(request.query_params.get("name", ""), {k.trainee for k in room.results.attempts})
        except InputError as error:
            return PlainTextResponse(str(error), BAD_REQUEST)
        room.changed()
        return JSONResponse({"key": key}, headers=HEADERS)

    async def _results(self, request: Request) -> Response:
        if not self._access.is_instructor(request):
            return PlainTextResponse("The class's results are for the instructor.", FORBIDDEN)

        def links(attempt: Attempt) -> dict[str, str]:
            query = urlencode({"token": key_of(request), "run": attempt.key, "seat": attempt.seat or 0})
            return {"Report": f"/report?{query}", "Replay": f"/replay?{query}"}

        await self._room.read_results()
        results, course = self._room.results, list(self._room.course.listings)
        page = await asyncio.to_thread(class_page, results.attempts, links, results.damaged, course)
        return Response(page, media_type="text/html", headers=HEADERS)

    async def _report(self, request: Request) -> Response:
        """A shared site's has every driver's scores."""
        attempt = self._attempt(request)
        if not attempt or (attempt.seat is not None and not self._access.is_instructor(request)):
            return PlainTextResponse(_NOT_YOURS, NOT_FOUND)
        return file_response(attempt.run / "report.html")

    async def _recording(self, request: Request) -> Response:
        room, is_member = self._room, self._access.trainee(request) or self._access.is_instructor(request)
        listing = room.course.listings.get(request.query_params.get("automatic", ""))
        if is_member and listing and listing.demonstration in room.demonstrations:
            return await asyncio.to_thread(_recording_in, listing.demonstration)
        if attempt := self._attempt(request):
            return await asyncio.to_thread(_recording_in, attempt.run)
        return PlainTextResponse(_NOT_YOURS, NOT_FOUND)

    def _attempt(self, request: Request) -> Attempt | None:
        results, trainee = self._room.results, self._access.trainee(request)
        seen = results.of(trainee.name) if trainee else results.attempts if self._access.is_instructor(request) else []
        return next((each for each in seen if each.key == request.query_params.get("run")), None)


def _recording_in(folder: Path) -> Response:
    """Its frames are not gone through here, which would hold up the running sites'."""
    try:
        recording = Recording(folder)
        data = recording.path.read_bytes()[: recording.whole_bytes]
    except (InputError, OSError):
        return PlainTextResponse("The recording is missing or damaged.", NOT_FOUND)
    return Response(data, media_type="application/octet-stream", headers=HEADERS)
