"""A web server in a thread of its own."""

import asyncio
import ipaddress
import re
import socket
import threading
import webbrowser
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from worksite.errors import InputError
from worksite.viewer.guard import Guard, Tokens

MAX_MESSAGE = 16_384  # bytes, from a client
MAX_REQUEST = 1_000_000  # bytes of headers, which is above all the cookies that a browser keeps for one host
BAD_REQUEST, NOT_FOUND, TOO_MANY = 400, 404, 429
HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "SAMEORIGIN"}
_PING = 5.0  # s between pings
_PATIENCE = 20.0  # s for an answer
_CLOSING_TIME = 2  # s
_COOKIES = re.compile(rb"^cookie:.*\n", re.IGNORECASE | re.MULTILINE)


class _CookielessStream(WebSocketsSansIOProtocol):
    """A browser sends the cookies of every program on localhost, and a handshake fails on a line of over 8 kB."""

    _has_request = False

    def data_received(self, data: bytes) -> None:
        """The first call has the whole request, which uvicorn has read already."""
        super().data_received(data if self._has_request else _COOKIES.sub(b"", data))
        self._has_request = True


@dataclass(frozen=True)
class Address:
    host: str = "127.0.0.1"
    port: int = 0  # 0 for any that is free
    browser: bool = True  # whether to open one


def fixed(path: str, contents: str | bytes, media_type: str) -> Route:
    async def respond(request: Request) -> Response:
        return Response(contents, media_type=media_type, headers=HEADERS)

    return Route(path, respond)


def file_response(page: Path) -> Response:
    try:
        return Response(page.read_bytes(), media_type="text/html", headers=HEADERS)
    except OSError as error:
        return PlainTextResponse(f"{page.name} cannot be read: {error.strerror}.", NOT_FOUND)


class Server:
    """It takes its port when made, so that a refusal comes before any long work."""

    def __init__(self, address: Address) -> None:
        self.tokens = Tokens()
        self._address, self._socket = address, _listen(address)
        bound, port = self._socket.getsockname()[:2]
        self._bound = ipaddress.ip_address(bound)
        host = "localhost" if self._bound.is_unspecified else address.host
        self.port, self.is_local = int(port), self._bound.is_loopback
        self.root = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        self.shared_root = f"http://{_own_name()}:{port}/" if self._bound.is_unspecified else self.root
        self._events: Future[asyncio.AbstractEventLoop] = Future()
        self._running: tuple[uvicorn.Server, threading.Thread] | None = None

    @property
    def url(self) -> str:
        return f"{self.root}?token={self.tokens.drive}"

    @property
    def watchers_url(self) -> str:
        return f"{self.shared_root}?token={self.tokens.watch}"

    @property
    def events(self) -> asyncio.AbstractEventLoop:
        """Its thread's, once it has been started."""
        return self._events.result()

    def start(self, routes: Sequence[BaseRoute], admits: Callable[[HTTPConnection], bool] | None = None) -> None:
        """`admits` says whose token is good, in place of the two `tokens`."""
        config = uvicorn.Config(
            Guard(Starlette(routes=routes), admits or self.tokens.may_watch, self._address.host, self.is_local),
            loop="asyncio",
            http="h11",
            h11_max_incomplete_event_size=MAX_REQUEST,
            ws=_CookielessStream,
            lifespan="off",
            log_config=None,
            log_level="critical",
            proxy_headers=False,
            ws_max_size=MAX_MESSAGE,
            ws_per_message_deflate=False,
            ws_ping_interval=_PING,
            ws_ping_timeout=_PATIENCE,
            timeout_graceful_shutdown=_CLOSING_TIME,
        )
        config.load()
        server = uvicorn.Server(config)
        thread = threading.Thread(target=asyncio.run, args=(self._serve(server),), name="worksite server", daemon=True)
        self._running = server, thread
        thread.start()

    async def _serve(self, server: uvicorn.Server) -> None:
        self._events.set_result(asyncio.get_running_loop())
        await server.serve([self._socket])

    def invite(self, announce: Callable[[str], None], others: str | None = None) -> None:
        """Give the address, and open it. `others` says what the watchers' address is for."""
        announce(f"Open {self.url}")
        if others:
            announce(f"{others} {self.watchers_url}")
        if self._address.browser:  # A text-mode browser would hold the caller up.
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def close(self) -> None:
        if self._running:
            server, thread = self._running
            server.should_exit = True
            thread.join(2 * _CLOSING_TIME)
            self._running = None
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _own_name() -> str:
    """Its address if it knows of just one, since a phone may not know its name."""
    name = socket.gethostname()
    try:
        found = [each for each in socket.gethostbyname_ex(name)[2] if not ipaddress.ip_address(each).is_loopback]
    except OSError:
        return name
    return found[0] if len(found) == 1 else name


def _listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"Nothing can be served on host {address.host!r}, port {address.port}: {cause}. "
            "Give an address of this computer as the host, and leave the port out to get a free one."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
