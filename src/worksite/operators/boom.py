"""Taking the head to a place with the boom-tip levers, round the trees that stand in the way."""

import cmath
import math

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import facing, flat
from worksite.geometry.rotations import wrapped
from worksite.geometry.vectors import TINY, clamp, norm
from worksite.machines.vehicle import Vehicle
from worksite.operators.hands import Hands, Patience, Task, ticks

TRAVEL_HEIGHT = 1.6  # m from the ground to the head's pivot
FOLDED = 2.7  # m of reach
_GAIN = 1.3  # 1/s
_ROTATOR_GAIN = 2.0  # lever for each radian
_HEAD_ROOM = 1.0  # m that the open head needs from a stem
_ARRIVED = 0.5  # m of arc left, within which nothing counts as in the way
_LIGHT_TOUCH, _FIRM_TOUCH = 1500.0, 4000.0  # N
_GIVE = 1.5e-5  # lever for each newton beyond a firm touch
_STALLED = 0.04  # m/s
_LONGEST_MOVE = 20.0  # s
_SQUARE = 0.15  # rad from the heading wanted
_NEARLY_FOLDED = 2.0  # m
_SLACK = 0.3  # m
_PATIENCE = 1.5  # s of that


class Boom:
    def __init__(self, harvester: Vehicle, forest: Forest, hands: Hands) -> None:
        self._machine, self._forest, self._hands = harvester, forest, hands

    @property
    def base(self) -> complex:
        return flat(self._machine.pillar.position)

    @property
    def head(self) -> complex:
        return flat(self._machine.tool_body.position)

    def ground(self, *points: complex) -> float:
        """The highest ground at some points."""
        return float(max([self._forest.ground_height(point.real, point.imag) for point in points]))

    def aim(self, place: complex, height: float, pace: float | None = None, heading: complex | None = None) -> float:
        """Set the levers for one tick towards the head hanging over a place at a height. Returns the distance left."""
        machine, base, pace = self._machine, self.base, pace or self._hands.manner.crane_pace
        arm, wanted = flat(machine.tip.position) - base, place - base
        turn = self._turn(arm, wanted)
        errors = (turn * abs(arm), abs(wanted) - abs(arm), height - machine.tool_body.position.z)
        distance = math.hypot(*errors)
        scale = min(_GAIN / machine.spec.crane.tip_speed, pace / max(math.hypot(*errors[:2]), TINY))
        lift = clamp(errors[2] * _GAIN / machine.spec.crane.tip_speed, -pace, pace)
        twist = 0.0 if heading is None else cmath.phase(heading / facing(machine.hanger))
        rotator = clamp(_ROTATOR_GAIN * twist, -1.0, 1.0)
        outward = arm / abs(arm)
        along, lift = self._yielding(complex(errors[1], errors[0]) * scale * outward, lift)
        along /= outward
        self.move(slew=along.imag, reach=along.real, lift=lift, rotator=rotator)
        return distance

    def move(self, **shares: float) -> None:
        """At shares of the functions' whole speeds. The hand knows its valves."""
        lever_for = self._machine.hydraulics.lever_for
        self._hands.set(tip_mode=True, **{name: lever_for(share) for name, share in shares.items()})

    def _yielding(self, along: complex, lift: float) -> tuple[complex, float]:
        """Ease off against what the crane presses on. It is strong enough to lift the machine or shove it aside."""
        pressure = self._machine.crane_pressure
        sideways = flat(pressure)
        if abs(sideways) > _LIGHT_TOUCH:
            away = sideways / abs(sideways)
            against = (along / away).real
            along += away * max(_GIVE * (abs(sideways) - _FIRM_TOUCH) - against, 0.0)
        if pressure.z > _LIGHT_TOUCH:
            lift = max(lift, min(_GIVE * (pressure.z - _FIRM_TOUCH), self._hands.manner.crane_pace))
        return along, lift

    def fold(self) -> bool:
        """For one tick, make for the pose in which the machine drives. Returns whether it is near enough to start."""
        forward = facing(self._machine.front)
        place = self.base + FOLDED * forward
        self.aim(self._waypoint(place), self.ground(self.head, place, place + forward) + TRAVEL_HEIGHT, heading=forward)
        return abs(self.head - place) < _NEARLY_FOLDED

    def go_to(self, place: complex, height: float, heading: complex, within: float) -> Task[bool]:
        """Take the empty head over the ground and round the trees, and lower it at the end."""
        patience = Patience(_PATIENCE)
        for _ in ticks(_LONGEST_MOVE):
            head, waypoint = self.head, self._waypoint(place)
            clear = self.ground(head, (head + waypoint) / 2) + TRAVEL_HEIGHT
            left = abs(head - place)
            self.aim(waypoint, max(height, min(clear, height + left - within)), heading=heading)
            twist = abs(cmath.phase(heading / facing(self._machine.hanger)))
            if left < within and abs(self._machine.tool_body.position.z - height) < within and twist < _SQUARE:
                return True
            if not patience.tick(not self.is_stalled()):
                break
            yield
        return False

    def is_stalled(self) -> bool:
        head = self._machine.tool_body
        return norm(head.velocity) < _STALLED and norm(head.spin) < 2 * _STALLED

    def _turn(self, arm: complex, wanted: complex) -> float:
        """The slew from one direction to another, never by way of the machine's back."""
        forward = facing(self._machine.front)
        return cmath.phase(wanted / forward) - cmath.phase(arm / forward)

    def _waypoint(self, place: complex) -> complex:
        """The place itself, unless the head must first come in to pass inside a tree."""
        forest, base = self._forest, self.base
        arm, wanted = flat(self._machine.tip.position) - base, place - base
        turn = self._turn(arm, wanted)
        if abs(turn) * abs(arm) < _ARRIVED:
            return place
        near = forest.standing_near(base.real, base.imag, max(abs(arm), abs(wanted)) + _HEAD_ROOM)
        clear = math.inf
        for tree in forest.places[near[forest.stand.dbh[near] >= LEAST_DBH]].tolist():
            offset = tree - base
            bearing = wrapped(cmath.phase(offset / arm)) * np.sign(turn)
            if 0 < bearing < abs(turn) + _HEAD_ROOM / abs(offset):
                clear = min(clear, max(abs(offset) - _HEAD_ROOM - _SLACK, FOLDED))
        if abs(arm) > clear + _SLACK:
            return base + arm / abs(arm) * (clear - _SLACK)
        return base + wanted / abs(wanted) * min(abs(wanted), clear)
