"""Force Dimension's devices and the Novint Falcon, through the maker's C library."""

import ctypes
import ctypes.util
import os
from collections.abc import Sequence
from ctypes import POINTER, byref, c_byte, c_char_p, c_double, c_int, c_ubyte

from worksite.errors import InputError
from worksite.haptics.devices.device import CLUTCH, GRAB, Device

_NAMES = ("dhd", "drd", "dhd64", "drd64")
_CALLS = {  # each one's result and arguments. The last argument is a device's number.
    "dhdOpen": (c_int, ()),
    "dhdClose": (c_int, (c_byte,)),
    "dhdEnableForce": (c_int, (c_ubyte, c_byte)),
    "dhdGetSystemName": (c_char_p, (c_byte,)),
    "dhdGetPosition": (c_int, (*[POINTER(c_double)] * 3, c_byte)),
    "dhdSetForce": (c_int, (*[c_double] * 3, c_byte)),
    "dhdGetButton": (c_int, (c_int, c_byte)),
    "dhdErrorGetLastStr": (c_char_p, ()),
}
_FALCON, _OTHERS = (8.0, 3000.0, 0.04), (12.0, 5000.0, 0.075)  # N and N/m at most, and m from the middle to the edge


class ForceDimension(Device):
    """The library's x axis points at the user, and its y axis to the right. Its errors are negative."""

    max_force, max_stiffness, workspace = _FALCON  # the weakest

    def __init__(self, library: str = "") -> None:
        self._calls = calls = _load(library or os.environ.get("WORKSITE_DHD_LIBRARY", ""))
        if (number := calls.dhdOpen()) < 0:
            raise InputError(f"No Force Dimension device could be opened: {self._cause()}")
        self._number, self._place = number, (c_double(), c_double(), c_double())
        self.name = (calls.dhdGetSystemName(number) or b"Force Dimension").decode(errors="replace")
        if "falcon" not in self.name.lower():
            self.max_force, self.max_stiffness, self.workspace = _OTHERS
        self._is_enabled = False
        self._emulate_button(True)

    def read(self) -> Sequence[float] | None:
        self._check(self._calls.dhdGetPosition(*map(byref, self._place), self._number))
        towards, right, up = (each.value for each in self._place)
        pressed = [self._calls.dhdGetButton(index, self._number) > 0 for index in (0, 1)]
        return right, -towards, up, GRAB * pressed[0] | CLUTCH * pressed[1]

    def write(self, force: Sequence[float]) -> None:
        if not self._is_enabled:
            self._check(self._calls.dhdEnableForce(1, self._number))
            self._is_enabled = True
        self._check(self._calls.dhdSetForce(-force[1], force[0], force[2], self._number))

    def close(self) -> None:
        self._emulate_button(False)
        self._calls.dhdClose(self._number)

    def _emulate_button(self, on: bool) -> None:
        """A gripper is a button only if asked. A device without one refuses, and an old library has no such call."""
        if call := getattr(self._calls, "dhdEmulateButton", None):
            call(c_ubyte(on), c_byte(self._number))

    def _check(self, result: int) -> None:
        if result < 0:
            raise OSError(self._cause())

    def _cause(self) -> str:
        return str((self._calls.dhdErrorGetLastStr() or b"no reason was given").decode(errors="replace"))


def _load(path: str) -> ctypes.CDLL:
    path = path or next(filter(None, map(ctypes.util.find_library, _NAMES)), "")
    if not path:
        raise InputError("Force Dimension's library was not found. Install its SDK, or give forcedimension:LIBRARY")
    try:
        library = ctypes.CDLL(path)
        for name, (result, arguments) in _CALLS.items():
            call = getattr(library, name)
            call.restype, call.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise InputError(f"{path} is not Force Dimension's library: {error}") from None
    return library
