"""Messages between the class's server and a process of its own, over a pair of sockets that nothing else can reach."""

import asyncio
import contextlib
import multiprocessing
import os
import pickle
import signal
import socket
from collections.abc import AsyncIterator, Callable
from typing import Any

from worksite.recording.frames import LENGTH_BYTES, with_length

_CHUNK = 1 << 16  # bytes
_MOST_WAITING = 1 << 20  # bytes on their way to a process, past which it counts as not listening
_POLL = 0.05  # s
_NICENESS = 5  # It still gets a quarter of a core that is busy.


def _packed(message: object) -> bytes:
    return with_length(pickle.dumps(message))


class Parent:
    """The child's end. The server has gone once it `is_closed`."""

    def __init__(self, link: socket.socket) -> None:
        self._link, self._unread = link, b""
        self.is_closed = False
        link.setblocking(False)

    def send(self, message: object) -> None:
        try:
            self._link.setblocking(True)
            self._link.sendall(_packed(message))
        except OSError:
            self.is_closed = True
        self._link.setblocking(False)

    def receive(self) -> list[Any]:
        """Whatever has come, without waiting."""
        try:
            self._unread += (data := self._link.recv(_CHUNK))
            self.is_closed |= not data
        except BlockingIOError:
            return []
        except OSError:
            self.is_closed = True
        messages = []
        while len(self._unread) >= (end := LENGTH_BYTES + int.from_bytes(self._unread[:LENGTH_BYTES], "little")):
            messages.append(pickle.loads(self._unread[LENGTH_BYTES:end]))
            self._unread = self._unread[end:]
        return messages

    def hang_up(self) -> None:
        """Closing with messages unread would reset the link, and could lose the last that were sent."""
        with contextlib.suppress(OSError):
            self._link.setblocking(True)
            self._link.shutdown(socket.SHUT_WR)
            while self._link.recv(_CHUNK):
                pass

    def has_gone(self) -> bool:
        """For a child that expects no messages."""
        self.receive()
        return self.is_closed


class Child:
    """The server's end. The process is spawned, as on Windows, and calls `work(parent, *arguments)`."""

    def __init__(self, work: Callable[..., None], *arguments: object) -> None:
        self._link, theirs = socket.socketpair()
        self._writer: asyncio.StreamWriter | None = None
        self._early: list[bytes] = []
        self._process = multiprocessing.get_context("spawn").Process(target=_begin, args=(theirs, work, arguments))
        with theirs:
            self._process.start()

    @property
    def is_listening(self) -> bool:
        return self._writer is not None and self._writer.transport.get_write_buffer_size() < _MOST_WAITING

    def send(self, message: object) -> None:
        if self._writer is None:
            self._early.append(_packed(message))
        elif not self._writer.is_closing():
            self._writer.write(_packed(message))

    async def messages(self) -> AsyncIterator[Any]:
        """Until the process has ended."""
        reader, self._writer = await asyncio.open_connection(sock=self._link)
        self._writer.write(b"".join(self._early))
        with contextlib.closing(self._writer), contextlib.suppress(asyncio.IncompleteReadError, OSError):
            while True:
                length = int.from_bytes(await reader.readexactly(LENGTH_BYTES), "little")
                yield pickle.loads(await reader.readexactly(length))
        while self._process.is_alive():
            await asyncio.sleep(_POLL)

    def kill(self) -> None:
        self._process.kill()


def give_way() -> None:
    """For work that can wait: let the running sites have the processor first, where the system offers that."""
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


def _begin(link: socket.socket, work: Callable[..., None], arguments: tuple[object, ...]) -> None:
    """Ctrl-C and a closed terminal reach every process. It is the server that ends them, once they have saved."""
    for name in ("SIGINT", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if link.family != getattr(socket, "AF_UNIX", None):
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    parent = Parent(link)
    with link:
        work(parent, *arguments)
        parent.hang_up()
