"""Taking the harvester's head to a place."""

import cmath
from functools import cached_property

from worksite.forest.plane import facing, flat
from worksite.operators.fending import Fending
from worksite.operators.hands import Patience, Task, ticks
from worksite.operators.statics import pace_on_slope
from worksite.operators.tip_control import FOLDED, TipControl

TRAVEL_HEIGHT = 1.6  # m from the ground to the head's pivot

_LIGHT_TOUCH, _FIRM_TOUCH = 1500.0, 4000.0  # N
_GIVE = 1.5e-5  # lever for each newton beyond a firm touch
_LONGEST_MOVE = 20.0  # s
_SQUARE = 0.15  # rad from the heading wanted
_NEARLY_FOLDED, _FOLDED_AMONG_TREES = 2.0, 1.0  # m
_PATIENCE = 1.5  # s of standing still


class Boom(TipControl):
    pressing = 0.0  # N more than a firm touch, with which it means to bear down

    @cached_property
    def fending(self) -> Fending:
        return Fending(self._machine)

    @cached_property
    def is_among_trees(self) -> bool:
        """Whether the site has timber trees that stay."""
        return bool((~self._forest.wanted & self._forest.is_timber).any())

    def _safe_pace(self, pace: float) -> float:
        return pace * pace_on_slope(self._machine)

    def _yielding(self, along: complex, lift: float) -> tuple[complex, float]:
        """Ease off against what the crane presses on. It is strong enough to lift the machine or shove it aside."""
        pressure, top_speed = self._machine.crane_pressure, self._machine.spec.crane.tip_speed
        if self.is_among_trees or self._machine.head.carrying:
            along = self.fending.spared(along * top_speed) / top_speed
        sideways = flat(pressure)
        if abs(sideways) > _LIGHT_TOUCH:
            away = sideways / abs(sideways)
            against = (along / away).real
            along += away * max(_GIVE * (abs(sideways) - _FIRM_TOUCH) - against, 0.0)
        if pressure.z > _LIGHT_TOUCH + self.pressing:
            lift = max(lift, min(_GIVE * (pressure.z - _FIRM_TOUCH - self.pressing), self._hands.skill.crane_pace))
        return along, lift

    def fold(self) -> bool:
        """For one tick, make for the pose in which the machine drives. Returns whether it is near enough to start."""
        forward = facing(self._machine.front)
        place = self.base + FOLDED * forward
        self.aim(self.waypoint(place), self.ground(self.head, place, place + forward) + TRAVEL_HEIGHT, heading=forward)
        return abs(self.head - place) < (_FOLDED_AMONG_TREES if self.is_among_trees else _NEARLY_FOLDED)

    def go_to(self, place: complex, height: float, heading: complex, within: float) -> Task[bool]:
        """Take the empty head over the ground and round the trees, and lower it at the end."""
        patience = Patience(_PATIENCE + self._hands.skill.reaction_time)
        for _ in ticks(_LONGEST_MOVE):
            head, waypoint = self.head, self.waypoint(place)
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
