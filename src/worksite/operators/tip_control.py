"""Taking any tool to a place with the boom-tip levers, round the trees that stand in the way."""

import cmath
import math

from worksite.forest.forest import Forest
from worksite.forest.plane import facing, flat
from worksite.geometry.vectors import TINY, clamp, norm
from worksite.machines.vehicle import Vehicle
from worksite.operators.aiming import Aiming
from worksite.operators.hands import TICK, Hands

FOLDED = 2.7  # m of reach

_ROTATOR_GAIN = 0.8  # s: of its top speed for each radian, over the gain of the aim
_HEAD_ROOM = 1.0  # m that the open tool needs from a stem
_ARRIVED = 0.5  # m of arc left, within which nothing counts as in the way
_STALLED = 0.04  # m/s
_SLACK = 0.3  # m


class TipControl:
    def __init__(self, machine: Vehicle, forest: Forest, hands: Hands) -> None:
        self._machine, self._forest, self._hands = machine, forest, hands
        self._aiming = Aiming(hands)

    @property
    def base(self) -> complex:
        return flat(self._machine.pillar.position)

    @property
    def head(self) -> complex:
        return flat(self._machine.tool_body.position)

    @property
    def forward(self) -> complex:
        """Where the crane points with its slew at 0."""
        return facing(self._machine.front)

    def ground(self, *points: complex) -> float:
        """The highest ground at some points."""
        return float(max([self._forest.ground_height(point.real, point.imag) for point in points]))

    def aim(self, place: complex, height: float, pace: float | None = None, heading: complex | None = None) -> float:
        """Set the levers for one tick towards the head hanging over a place at a height. Returns the distance left."""
        hands, engine, base = self._hands, self._forest.engine, self.base
        arm, head_height = flat(self._machine.tip.position) - base, self._machine.tool_body.position.z
        if (now := engine.steps * engine.dt) >= hands.held_until:
            movement = self._aiming.judged(place, height, base + arm, head_height, now)
            errors = self._errors(arm, place + movement.miss - base, height + movement.too_high - head_height)
            shares = self._shares(errors, self._safe_pace(pace or hands.skill.crane_pace), heading)
            hands.held = self._aiming.within_attention(shares)
            hands.held_until = now + hands.skill.reaction_time - TICK / 2
        held, outward = hands.held, arm / abs(arm)
        along, lift = self._yielding(complex(held["reach"], held["slew"]) * outward, held["lift"])
        along /= outward
        hands.set(tip_mode=True, slew=along.imag, reach=along.real, lift=lift, rotator=held["rotator"])
        return math.hypot(*self._errors(arm, place - base, height - head_height))

    def _errors(self, arm: complex, wanted: complex, up: float) -> tuple[float, float, float]:
        """m to the left, outward and up."""
        return self._turn(arm, wanted) * abs(arm), abs(wanted) - abs(arm), up

    def _shares(self, errors: tuple[float, float, float], pace: float, heading: complex | None) -> dict[str, float]:
        (left, outward, up), gain = errors, self._aiming.gain
        per_metre = gain / self._machine.spec.crane.tip_speed
        scale = min(per_metre, pace / max(math.hypot(left, outward), TINY))
        twist = 0.0 if heading is None else cmath.phase(heading / facing(self._machine.hanger))
        lift, rotator = clamp(up * per_metre, -pace, pace), clamp(_ROTATOR_GAIN * gain * twist, -1.0, 1.0)
        return {"slew": left * scale, "reach": outward * scale, "lift": lift, "rotator": rotator}

    def _safe_pace(self, pace: float) -> float:
        return pace

    def _yielding(self, along: complex, lift: float) -> tuple[complex, float]:
        """The levers, eased off against what the crane presses on."""
        raise NotImplementedError

    def is_stalled(self) -> bool:
        head = self._machine.tool_body
        return norm(head.velocity) < _STALLED and norm(head.spin) < 2 * _STALLED

    def _turn(self, arm: complex, wanted: complex) -> float:
        """The slew from one direction to another, never by way of the machine's back."""
        forward = self.forward
        return cmath.phase(wanted / forward) - cmath.phase(arm / forward)

    def waypoint(self, place: complex) -> complex:
        """The place itself, unless the head must first come in to pass inside a tree."""
        forest, base = self._forest, self.base
        arm, wanted = flat(self._machine.tip.position) - base, place - base
        turn = self._turn(arm, wanted)
        if abs(turn) * abs(arm) < _ARRIVED:
            return place
        near = forest.stems_near(base, max(abs(arm), abs(wanted)) + _HEAD_ROOM)
        clear, way = math.inf, math.copysign(1.0, turn)
        for tree in forest.places[near].tolist():
            offset = tree - base
            bearing = cmath.phase(offset / arm) * way
            if 0 < bearing < abs(turn) + _HEAD_ROOM / abs(offset):
                clear = min(clear, max(abs(offset) - _HEAD_ROOM - _SLACK, FOLDED))
        if abs(arm) > clear + _SLACK:
            return base + arm / abs(arm) * (clear - _SLACK)
        return base + wanted / abs(wanted) * min(abs(wanted), clear)
