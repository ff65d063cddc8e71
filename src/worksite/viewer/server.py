"""A web server in a thread of its own."""

import ipaddress
import re
import socket
import threading
import webbrowser
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from worksite.errors import InputError
from worksite.viewer.guard import Guard, Tokens

MAX_MESSAGE = 16_384  # bytes, from a client
MAX_REQUEST = 1_000_000  # bytes of headers, which is above all the cookies that a browser keeps for one host
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"}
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
        return Response(contents, media_type=media_type, headers=_HEADERS)

    return Route(path, respond)


class Server:
    """It takes its port when made, so that a refusal comes before any long work."""

    def __init__(self, address: Address) -> None:
        self.tokens = Tokens()
        self._address, self._socket = address, _listen(address)
        bound, port = self._socket.getsockname()[:2]
        self._bound = ipaddress.ip_address(bound)
        host = "localhost" if self._bound.is_unspecified else address.host
        self._root = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        self._shared_root = f"http://{socket.gethostname()}:{port}/" if self._bound.is_unspecified else self._root
        self._running: tuple[uvicorn.Server, threading.Thread] | None = None

    @property
    def url(self) -> str:
        return f"{self._root}?token={self.tokens.drive}"

    @property
    def watchers_url(self) -> str:
        return f"{self._shared_root}?token={self.tokens.watch}"

    def start(self, routes: Sequence[BaseRoute]) -> None:
        config = uvicorn.Config(
            Guard(Starlette(routes=routes), self.tokens, self._address.host, self._bound.is_loopback),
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
        thread = threading.Thread(target=server.run, args=([self._socket],), name="worksite server", daemon=True)
        self._running = server, thread
        thread.start()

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
