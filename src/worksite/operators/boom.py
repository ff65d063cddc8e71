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
from worksite.operators.aiming import Aiming
from worksite.operators.hands import TICK, Hands, Patience, Task, ticks

TRAVEL_HEIGHT = 1.6  # m from the ground to the head's pivot
FOLDED = 2.7  # m of reach
_ROTATOR_GAIN = 0.8  # s: of its top speed for each radian, over the gain of the aim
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
        self._aiming = Aiming(hands)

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
        hands, engine, arm = self._hands, self._forest.engine, flat(self._machine.tip.position) - self.base
        if (now := engine.steps * engine.dt) >= hands.held_until:
            movement = self._aiming.judged(place, height, self.base + arm, self._machine.tool_body.position.z, now)
            errors = self._errors(arm, place + movement.miss, height + movement.too_high)
            hands.held = self._aiming.within_attention(self._shares(errors, pace or hands.skill.crane_pace, heading))
            hands.held_until = now + hands.skill.reaction_time - TICK / 2
        held, outward = hands.held, arm / abs(arm)
        along, lift = self._yielding(complex(held["reach"], held["slew"]) * outward, held["lift"])
        along /= outward
        hands.set(tip_mode=True, slew=along.imag, reach=along.real, lift=lift, rotator=held["rotator"])
        return math.hypot(*self._errors(arm, place, height))

    def _errors(self, arm: complex, place: complex, height: float) -> tuple[float, float, float]:
        """m to the left, outward and up."""
        wanted = place - self.base
        return self._turn(arm, wanted) * abs(arm), abs(wanted) - abs(arm), height - self._machine.tool_body.position.z

    def _shares(self, errors: tuple[float, float, float], pace: float, heading: complex | None) -> dict[str, float]:
        (left, outward, up), gain = errors, self._aiming.gain
        per_metre = gain / self._machine.spec.crane.tip_speed
        scale = min(per_metre, pace / max(math.hypot(left, outward), TINY))
        twist = 0.0 if heading is None else cmath.phase(heading / facing(self._machine.hanger))
        lift, rotator = clamp(up * per_metre, -pace, pace), clamp(_ROTATOR_GAIN * gain * twist, -1.0, 1.0)
        return {"slew": left * scale, "reach": outward * scale, "lift": lift, "rotator": rotator}

    def _yielding(self, along: complex, lift: float) -> tuple[complex, float]:
        """Ease off against what the crane presses on. It is strong enough to lift the machine or shove it aside."""
        pressure = self._machine.crane_pressure
        sideways = flat(pressure)
        if abs(sideways) > _LIGHT_TOUCH:
            away = sideways / abs(sideways)
            against = (along / away).real
            along += away * max(_GIVE * (abs(sideways) - _FIRM_TOUCH) - against, 0.0)
        if pressure.z > _LIGHT_TOUCH:
            lift = max(lift, min(_GIVE * (pressure.z - _FIRM_TOUCH), self._hands.skill.crane_pace))
        return along, lift

    def fold(self) -> bool:
        """For one tick, make for the pose in which the machine drives. Returns whether it is near enough to start."""
        forward = facing(self._machine.front)
        place = self.base + FOLDED * forward
        self.aim(self._waypoint(place), self.ground(self.head, place, place + forward) + TRAVEL_HEIGHT, heading=forward)
        return abs(self.head - place) < _NEARLY_FOLDED

    def go_to(self, place: complex, height: float, heading: complex, within: float) -> Task[bool]:
        """Take the empty head over the ground and round the trees, and lower it at the end."""
        patience = Patience(_PATIENCE + self._hands.skill.reaction_time)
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
