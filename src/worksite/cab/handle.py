"""The boom tip, steered and felt through a force-feedback device.

In position control the tip chases the hand and the hand is tied to the tip by a spring, so the
crane's pace, an obstacle and the end of its reach are all felt. Contact and load are added to that.
Places are in the front frame's axes, turned so that x is to the driver's right and y ahead. A forwarder's
driver faces the bunk, so its places are in the rear frame's, turned the other way.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import X_AXIS, Z_AXIS, ZERO, Vec3, across, clamp, cross, dot, norm, unit, unrotate
from worksite.haptics.devices.device import GRAB
from worksite.haptics.devices.finding import MOUSE, REPLAY, parse_device
from worksite.haptics.messages import Feeling, News, Setup
from worksite.haptics.renderer import Feel
from worksite.machines.part import Controls
from worksite.machines.vehicle import Vehicle
from worksite.model.machine import STANDARD_GRAVITY

_STIFFNESS = 300.0  # N/m at the device
_SIZE = 3.0  # m of the tip's travel that half of the device's stands for
_FORCE_SCALE = 2e-4  # A tonne is felt as 2 N.
_GAIN = 1.2  # 1/s: the tip's speed for each metre that it lags
_DEAD_ZONE = 0.04  # m
_MOST_FELT = 20_000.0  # N, of contact and of load
_BACKING = 1.2  # A lever into a contact is eased off, and past that force even reversed a little.
_RESISTANCE = 12_000.0  # N, in rate control, when the tip does not follow a full lever at all
_SMOOTHING, _SLOWNESS = 0.1, 0.5  # s, for contact and load, and for that resistance
_JOLT, _FADING = 30_000.0, 0.15  # N of sudden contact that rumbles in full, and s for which it lasts
_SAW_IN_WOOD, _SAW_RUNNING, _KNIVES, _LEAST_JOLT = 0.7, 0.3, 0.1, 0.1  # of full rumble; the knives' for each m/s
_LEVER_STEPS = 200  # so that a still hand gives no new input


@dataclass(frozen=True)
class HandleOptions:
    device: str
    scale: float | None = None
    force_scale: float | None = None
    rate: bool = False

    def __post_init__(self) -> None:
        if parse_device(self.device)[0] in (MOUSE, REPLAY):
            raise InputError(f"--device {self.device} cannot steer the crane. For a path, give simulated:FILE.csv")
        for flag, value in (("--workspace-scale", self.scale), ("--force-scale", self.force_scale)):
            if value is not None:
                checks.size(flag, value)


class HandleLink(Protocol):
    is_rate: bool
    failure: str | None

    def exchange(self, news: News) -> Feeling: ...


def setup_for(options: HandleOptions, machine: Vehicle, dt: float) -> Setup:
    scales = options.scale, options.force_scale or _FORCE_SCALE
    return Setup(
        options.device, Feel(stiffness=_STIFFNESS), _tip(machine), _SIZE, *scales, options.rate, step=dt, leashed=True
    )


def _seen(machine: Vehicle, direction: Vec3) -> Vec3:
    if machine.spec.is_forwarder:
        own = unrotate(machine.rear.rotation, direction)
        return Vec3(own.y, -own.x, own.z)
    own = unrotate(machine.front.rotation, direction)
    return Vec3(-own.y, own.x, own.z)


def _tip(machine: Vehicle) -> Vec3:
    return _seen(machine, machine.tip.position - machine.front.position)


def _limited(force: Vec3) -> Vec3:
    return force * (_MOST_FELT / max(norm(force), _MOST_FELT))


class Handle:
    def __init__(self, link: HandleLink, machine: Vehicle, dt: float, say: Callable[[str], None]) -> None:
        self._link, self._machine, self._dt, self._say = link, machine, dt, say
        self._has_failed = False
        self._pressure = self._load = self._resistance = self._wanted = ZERO
        self._tip, self._jolt, self._was_pressed = _tip(machine), 0.0, False
        self.is_clicked = False  # Its button has just gone down.

    def exchange(self, controls: Controls) -> None:
        """Once a tick, whoever drives."""
        machine, link, tip = self._machine, self._link, _tip(self._machine)
        bias = self._felt((tip - self._tip) * (1 / (self._dt * machine.spec.crane.tip_speed)))
        feeling, self._tip = link.exchange(News(rumble=self._rumble(controls), anchor=tip, bias=bias)), tip
        self._wanted = feeling.deflection
        if link.failure and not self._has_failed:
            self._has_failed = True
            self._say(f"{link.failure}. The keys still work.")
        if feeling.is_live and not link.is_rate:
            lag = feeling.hand - tip
            self._wanted = unit(lag, ZERO) * min(
                max(norm(lag) - _DEAD_ZONE, 0) * _GAIN / machine.spec.crane.tip_speed, 1
            )
        is_pressed = bool(feeling.buttons & GRAB)
        self.is_clicked, self._was_pressed = is_pressed and not self._was_pressed, is_pressed

    def steered(self, controls: Controls) -> Controls:
        """The crane's own levers come first, and then the handle is drawn along."""
        if any(controls[name] for name in ("slew", "lift", "reach", "telescope")) or self._wanted == ZERO:
            return controls
        up = _seen(self._machine, Z_AXIS)
        outward = unit(
            across(_seen(self._machine, self._machine.tip.position - self._machine.pillar.position), up), X_AXIS
        )
        yielding = min(norm(self._pressure) / _MOST_FELT, _BACKING)
        against = unit(self._pressure, ZERO)  # Else the crane would jack the machine up, and the ground feel soft.
        wanted = self._wanted - against * (min(dot(self._wanted, against), 0) * yielding)
        slew, lift, reach = (_lever(dot(wanted, way)) for way in (cross(up, outward), up, outward))
        return {**controls, "tip_mode": True, "slew": slew, "lift": lift, "reach": reach}

    def _felt(self, speed: Vec3) -> Vec3:
        """`speed` is the tip's, as a share of its greatest."""
        machine, share = self._machine, self._dt / _SMOOTHING
        pressure = _seen(machine, machine.crane_pressure)
        self._jolt = max(self._jolt * math.exp(-self._dt / _FADING), norm(pressure - self._pressure) / _JOLT)
        self._pressure += (pressure - self._pressure) * share
        self._load += (_seen(machine, STANDARD_GRAVITY * machine.tool.held_mass) - self._load) * share
        if self._link.is_rate:
            short = unit(self._wanted, ZERO) * max(norm(self._wanted) - max(dot(speed, unit(self._wanted, ZERO)), 0), 0)
            self._resistance += (short * -_RESISTANCE - self._resistance) * (self._dt / _SLOWNESS)
        return _limited(self._pressure) + _limited(self._load) + self._resistance

    def _rumble(self, controls: Controls) -> float:
        jolt = min(self._jolt, 1.0) if self._jolt > _LEAST_JOLT else 0.0
        if self._machine.spec.is_forwarder:
            return jolt
        head = self._machine.head
        saw, knives = (
            _SAW_IN_WOOD if head.row.through > 0 else _SAW_RUNNING * controls["saw"],
            _KNIVES * abs(head.row.feed_speed),
        )
        return min(max(saw, knives, jolt), 1.0)


def _lever(value: float) -> float:
    return round(clamp(value, -1.0, 1.0) * _LEVER_STEPS) / _LEVER_STEPS
