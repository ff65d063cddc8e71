"""The Haply Inverse3, through its maker's service, which answers each message with one state."""

import contextlib
import json
import os
from collections.abc import Sequence
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from worksite.errors import InputError
from worksite.haptics.devices.device import CLUTCH, GRAB, Device

_URL = "ws://127.0.0.1:10001"  # Windows tries "localhost" as ::1 first, for longer than we wait.
_PATIENCE = 1.0  # s


class Haply(Device):
    """Where the handle is at the start is taken for the middle."""

    max_force, max_stiffness, workspace = 7.0, 1000.0, 0.1
    _pushes = False

    def __init__(self, url: str = "", key: str = "vector") -> None:
        """`key` names the force in a command: version 3.1 of the service calls it "values"."""
        url, self._key = url or os.environ.get("WORKSITE_HAPLY_URL") or _URL, key
        self._exit = contextlib.ExitStack()
        try:
            socket = connect(url, open_timeout=_PATIENCE, close_timeout=_PATIENCE, proxy=None, compression=None)
            self._socket = self._exit.enter_context(socket)
            first = json.loads(self._socket.recv(_PATIENCE))
            self._id = next((each["device_id"] for each in first.get("inverse3") or ()), None)
        except (OSError, ValueError, LookupError, AttributeError, TypeError, WebSocketException) as error:
            self._exit.close()
            raise InputError(f"Haply's Inverse Service does not answer at {url} ({error})") from None
        if self._id is None:
            self._exit.close()
            raise InputError(f"Haply's Inverse Service at {url} has no Inverse3 attached")
        self.name, self._middle, self._is_answered = f"Haply Inverse3 {self._id}", list[float](), True

    def read(self) -> Sequence[float] | None:
        try:
            message = json.loads(self._socket.recv(0))
        except TimeoutError:
            return None
        self._is_answered = True
        own = next((each for each in message.get("inverse3") or () if each.get("device_id") == self._id), None)
        if own is None:
            raise OSError("it was unplugged")
        position = [own["state"]["cursor_position"][axis] for axis in "xyz"]
        self._middle = self._middle or position
        return (*(value - middle for value, middle in zip(position, self._middle, strict=True)), _buttons(message))

    def write(self, force: Sequence[float]) -> None:
        """Commands never queue up, except that a zero always goes."""
        if self._is_answered or (not any(force) and self._pushes):
            command = {"set_cursor_force": {self._key: dict(zip("xyz", force, strict=True))}}
            self._socket.send(json.dumps({"inverse3": [{"device_id": self._id, "commands": command}]}))
            self._is_answered, self._pushes = False, any(force)

    def close(self) -> None:
        self._exit.close()


def _buttons(message: dict[str, Any]) -> int:
    """Of a VerseGrip: a and b on the wireless one, and the only one on the wired."""
    bits = 0
    for grip in (*(message.get("wireless_verse_grip") or ()), *(message.get("verse_grip") or ())):
        state = grip.get("state") or {}
        buttons = state.get("buttons") or {}
        bits |= GRAB * bool(buttons.get("a") or state.get("button")) | CLUTCH * bool(buttons.get("b"))
    return bits
