"""A gamepad or joystick through SDL. The left stick moves level, and the right one up and down."""

import math
import os
import time
import warnings
from collections.abc import Sequence
from typing import Any

from worksite.errors import InputError
from worksite.haptics.devices.device import GRAB, Device

_FULL_AXIS, _FULL_MOTOR = 32768, 65535
_LASTS = 100  # ms for which one call rumbles
_RENEW = 0.03  # s
_UP, _DOWN = 2, 3  # buttons of a joystick
_CENTRED = _FULL_AXIS // 8


def start_sdl() -> Any:
    os.environ.setdefault("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")  # It has no window of its own.
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import sdl2
    except ImportError:
        raise InputError('Gamepads need an extra: pip install "worksite[gamepad]"') from None
    if sdl2.SDL_Init(sdl2.SDL_INIT_GAMECONTROLLER) < 0:
        raise InputError(f"SDL cannot start: {sdl2.SDL_GetError().decode(errors='replace')}")
    return sdl2


def gamepad_names() -> list[str]:
    sdl = start_sdl()
    names = (sdl.SDL_JoystickNameForIndex(index) for index in range(sdl.SDL_NumJoysticks()))
    return [(name or b"Gamepad").decode(errors="replace") for name in names]


class Gamepad(Device):
    """It shows a force as rumble.

    A joystick's further axes may be throttles, which stay where they are left, so its hat or buttons go up and down.
    """

    max_force, max_stiffness, workspace, centring = 5.0, math.inf, 0.05, True

    def __init__(self, number: str = "") -> None:
        self._sdl, names = start_sdl(), gamepad_names()
        if (number or "0") not in map(str, range(len(names))):
            raise InputError(f"There is no gamepad {number or 0}: {len(names)} are attached")
        sdl, index = self._sdl, int(number or 0)
        self.name, self._stick = names[index], sdl.SDL_JoystickOpen(index)
        self._pad = sdl.SDL_GameControllerOpen(index) if sdl.SDL_IsGameController(index) else None
        self._pressing = self._renewed = 0.0
        self._is_on = False
        self._centred = [False, False]  # which of a joystick's two axes have been seen in the middle

    def read(self) -> Sequence[float] | None:
        sdl = self._sdl
        sdl.SDL_JoystickUpdate()
        sdl.SDL_FlushEvents(sdl.SDL_FIRSTEVENT, sdl.SDL_LASTEVENT)
        if not sdl.SDL_JoystickGetAttached(self._stick):
            raise OSError("it was unplugged")
        if self._pad:
            wanted = sdl.SDL_CONTROLLER_AXIS_LEFTX, sdl.SDL_CONTROLLER_AXIS_LEFTY, sdl.SDL_CONTROLLER_AXIS_RIGHTY
            axes = [sdl.SDL_GameControllerGetAxis(self._pad, axis) for axis in wanted]
            grabs = sdl.SDL_GameControllerGetButton(self._pad, sdl.SDL_CONTROLLER_BUTTON_A)
        else:
            axes = [self._stick_axis(0), self._stick_axis(1), self._sinking() * _FULL_AXIS]
            grabs = sdl.SDL_JoystickGetButton(self._stick, 0)
        right, back, down = (axis * self.workspace / _FULL_AXIS for axis in axes)
        return right, -back, -down, GRAB * bool(grabs)

    def _stick_axis(self, axis: int) -> int:
        """Nothing until it has been centred, since on a throttle unit or pedals even these do not spring back."""
        value: int = self._sdl.SDL_JoystickGetAxis(self._stick, axis)
        self._centred[axis] |= abs(value) < _CENTRED
        return value * self._centred[axis]

    def _sinking(self) -> int:
        sdl, stick = self._sdl, self._stick
        hat = sdl.SDL_JoystickGetHat(stick, 0)
        up = hat & sdl.SDL_HAT_UP or sdl.SDL_JoystickGetButton(stick, _UP)
        down = hat & sdl.SDL_HAT_DOWN or sdl.SDL_JoystickGetButton(stick, _DOWN)
        return bool(down) - bool(up)

    def write(self, force: Sequence[float]) -> None:
        self._pressing = math.hypot(*force) / self.max_force

    def rumble(self, strength: float) -> None:
        """SDL ends a timed rumble only when it is next called, so this ends it outright."""
        now, is_on = time.perf_counter(), strength + self._pressing > 0
        if is_on != self._is_on or (is_on and now - self._renewed > _RENEW):
            low, high = (round(min(share, 1.0) * _FULL_MOTOR) for share in (strength, self._pressing))
            self._sdl.SDL_JoystickRumble(self._stick, low, high, _LASTS)
            self._renewed, self._is_on = now, is_on

    def close(self) -> None:
        if self._pad:
            self._sdl.SDL_GameControllerClose(self._pad)
        self._sdl.SDL_JoystickClose(self._stick)
