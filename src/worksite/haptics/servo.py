"""One tick of the servo loop: read the device, work out the force, guard it, and write it."""

import contextlib
import math
import threading
import time
from dataclasses import replace

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import ZERO, Vec3
from worksite.haptics.devices.device import CLUTCH, GRAB, TICK, Device
from worksite.haptics.guard import Guard
from worksite.haptics.messages import Feeling, News, Setup
from worksite.haptics.renderer import Renderer
from worksite.haptics.workspace import Workspace

_SHORTEST_TICK = 1e-4  # s
STALE_DEVICE, STALE_WORLD = 0.02, 0.25  # s without news, after which there is no force
HOVER = 4  # a bit of the mouse's buttons: it is not pressed, so the proxy just goes where it points

_FORCES = ("magnet", "vibration", "slip_force")
_SLIP = "slip_stiffness"
_RATES = ("viscosity", _SLIP)


class Mouse(Device):
    """Its position comes from the page, and is the scene's."""

    name, max_force, max_stiffness, workspace = "Mouse", math.inf, math.inf, 1.0
    reading: tuple[float, ...] | None = None

    def read(self) -> tuple[float, ...] | None:
        return self.reading

    def write(self, force: object) -> None:
        """The page shows it."""


class Servo:
    def __init__(self, device: Device, setup: Setup) -> None:
        for name in ("max_force", "max_stiffness", "workspace"):
            if not (isinstance(value := getattr(device, name), int | float) and value > 0):
                raise InputError(f"{device.name}: {name} must be a number above 0, not {value!r}")
        self.device, self._setup, self.warnings = device, setup, list[str]()
        self.is_rate, feel = setup.rate or device.centring, setup.feel
        if (stiffest := max(feel.stiffness, feel.effects.get(_SLIP, 0.0))) > device.max_stiffness:
            self.warnings.append(
                f"{device.name} is stable only up to {device.max_stiffness:.0f} N/m, "
                f"so the stiffness is reduced to that from {stiffest:g}."
            )
        scale, start = setup.scale or setup.size / device.workspace, setup.centre
        if isinstance(device, Mouse):
            scale, start = 1.0, ZERO
        self._workspace = Workspace(start, scale, setup.force_scale, device.workspace, self.is_rate, setup.leashed)
        per_rate = 1 / (scale * setup.force_scale)
        self.stiffness = min(feel.stiffness, device.max_stiffness) * per_rate  # in the scene
        factors = dict.fromkeys(_FORCES, 1 / setup.force_scale) | dict.fromkeys(_RATES, per_rate)
        effects = {name: value * factors.get(name, 1.0) for name, value in feel.effects.items()}
        if _SLIP in effects:
            effects[_SLIP] = min(effects[_SLIP], device.max_stiffness * per_rate)
        self._renderer = None if setup.leashed else Renderer(replace(feel, stiffness=self.stiffness, effects=effects))
        if self._renderer:
            self._renderer.show(setup.figures, setup.poses)
        self._guard, self._news = Guard(device.max_force), News(anchor=setup.centre)
        self._anchor, self._bias = setup.centre, ZERO
        self._heard_at = self._read_at = -math.inf
        self._asked_at = math.inf  # when the `read` in hand was called
        self._told_at = math.inf  # and the `write` or `rumble`
        self._writing = threading.Lock()
        self.stall = 0.0  # s: the longest that one of those has taken, if that was too long
        self.is_freed = False  # A zero has been written during the `read` in hand.
        self.feeling, self.force = Feeling(setup.centre, setup.centre), ZERO

    def hear(self, news: News, now: float) -> None:
        self._news, self._heard_at = news, now
        if self._renderer and len(news.poses):
            self._renderer.move(news.poses, self._setup.step)
        if isinstance(self.device, Mouse):
            self.device.reading = (*news.anchor, news.buttons)

    def tick(self, now: float) -> None:
        self._asked_at = now
        try:
            reading = self.device.read()
        finally:
            with self._writing:  # After this, `free_if_stuck` leaves the device alone.
                self._asked_at, self.is_freed = math.inf, False
        if reading is not None and not math.hypot(*reading[:3]) < checks.LARGEST:
            reading, self._read_at = None, -math.inf
        is_heard = now - self._heard_at < STALE_WORLD
        if reading is not None and is_heard:
            if now - self._read_at > STALE_DEVICE:  # The loop was held up, and the hand may be anywhere by now.
                self._guard.cut()
            dt = min(max(now - self._read_at, _SHORTEST_TICK), STALE_DEVICE) if self.feeling.is_live else TICK
            self._read_at = now
            self._answer(Vec3(*reading[:3]), int(reading[3]) if len(reading) > 3 else 0, dt)
        elif now - self._read_at > STALE_DEVICE or not is_heard:
            self._fall_silent()
        self._tell()

    def _tell(self) -> None:
        self._told_at = began = time.perf_counter()
        try:
            self.device.write(self.force)
            self.device.rumble(self._news.rumble if self.feeling.is_live else 0.0)
        finally:
            self._told_at = math.inf
        if (took := time.perf_counter() - began) > STALE_DEVICE:
            self.stall = max(self.stall, took)
            self._fall_silent()

    def waiting(self, now: float) -> tuple[float, str]:
        """For another thread: how long a call to the device has been in hand, and which. It takes no lock."""
        return max((now - self._asked_at, "read"), (now - self._told_at, "write"))

    def free_if_stuck(self, now: float) -> None:
        """For another thread, which this holds up if `write` waits too."""
        with self._writing:
            if now - self._asked_at >= STALE_DEVICE:
                self._fall_silent()
                self.is_freed = _silence(self.device)

    def _fall_silent(self) -> None:
        self.force, self.feeling = self._guard.cut(), Feeling(self.feeling.hand, self.feeling.proxy)

    def _answer(self, handle: Vec3, buttons: int, dt: float) -> None:
        workspace, clutched = self._workspace, bool(buttons & CLUTCH)
        hand = workspace.follow(handle, clutched, dt)
        feeling = self._touched(self._renderer, hand, buttons, dt) if self._renderer else self._leashed(hand, dt)
        if not math.isfinite(math.hypot(*feeling.force)):
            self._fall_silent()
            return
        workspace.hold_near(feeling.proxy, self.device.max_force / (self.stiffness * self._setup.force_scale))
        felt = workspace.felt(feeling.force, self.device.centring)
        self.force = self._guard.cut() if clutched else self._guard.passed(felt, dt)
        if (share := self._guard.share) < 1:  # The hand gives no more than it is made to feel.
            feeling = feeling._replace(loads=[[*k[:-3], *(share * x for x in k[-3:])] for k in feeling.loads])
        self.feeling = feeling._replace(deflection=workspace.deflection, buttons=buttons, is_live=True)

    def _touched(self, renderer: Renderer, hand: Vec3, buttons: int, dt: float) -> Feeling:
        if buttons & HOVER and isinstance(self.device, Mouse):
            renderer.stylus.started = False
        force = Vec3(*renderer.update(*hand, dt, bool(buttons & GRAB)))
        return Feeling(hand, renderer.stylus.shown, force, renderer.stylus.velocity, loads=renderer.loads())

    def _leashed(self, hand: Vec3, dt: float) -> Feeling:
        """Its anchor and bias are smoothed over the simulation's step."""
        share = min(dt / self._setup.step, 1.0)
        self._anchor += (self._news.anchor - self._anchor) * share
        self._bias += (self._news.bias - self._bias) * share
        return Feeling(hand, self._anchor, self._bias + (self._anchor - hand) * (0 if self.is_rate else self.stiffness))


def _silence(device: Device) -> bool:
    """Each of these is tried, whatever the other does. Returns whether the force was written."""
    is_written = False
    with contextlib.suppress(Exception):
        device.write(ZERO)
        is_written = True
    with contextlib.suppress(Exception):
        device.rumble(0.0)
    return is_written


def let_go(device: Device) -> None:
    _silence(device)
    with contextlib.suppress(Exception):
        device.close()
