"""Who may reach the server: a request needs a token, a Host that is ours, and no Origin but our own."""

import ipaddress
import secrets
import socket
from collections.abc import Callable
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_TOKEN_BYTES = 16
FORBIDDEN = 403


class Tokens:
    def __init__(self) -> None:
        self.drive, self.watch = secrets.token_urlsafe(_TOKEN_BYTES), secrets.token_urlsafe(_TOKEN_BYTES)

    def may_drive(self, connection: HTTPConnection) -> bool:
        return has_token(connection, self.drive)

    def may_watch(self, connection: HTTPConnection) -> bool:
        return has_token(connection, self.watch) or self.may_drive(connection)


def has_token(connection: HTTPConnection, token: str) -> bool:
    return secrets.compare_digest(connection.query_params.get("token", "").encode(), token.encode())


class Guard:
    def __init__(self, app: ASGIApp, admits: Callable[[HTTPConnection], bool], host: str, is_local: bool) -> None:
        self._app, self._admits, self._is_local = app, admits, is_local
        self._names = {"localhost", host.lower()}
        if not is_local:
            self._names |= {socket.gethostname().lower(), f"{socket.gethostname().lower()}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not (refusal := self._refusal(HTTPConnection(scope))):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(refusal, FORBIDDEN)(scope, receive, send)

    def _refusal(self, connection: HTTPConnection) -> str | None:
        host = connection.headers.get("host", "")
        if not self._is_ours(host):
            return "Worksite is not served under this name. Use the address that it printed."
        if connection.headers.get("origin", f"http://{host}").lower() != f"http://{host}".lower():
            return "Worksite does not answer other sites' pages."
        if not self._admits(connection):
            return "This address is out of date, or lacks its token. Use the whole address that Worksite last printed."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but it cannot do that with a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or ipaddress.ip_address(name).is_loopback or not self._is_local
        except ValueError:
            return False
