"""Taking up a felled tree that someone has laid down with logs still in it."""

import cmath
import math
from collections.abc import Container, Iterator

import numpy as np

from worksite.forest.plane import direction_of, facing, flat
from worksite.forest.stem import Stem
from worksite.geometry.vectors import norm
from worksite.kernel import NONE
from worksite.machines.vehicle import Vehicle
from worksite.operators.boom import Boom
from worksite.operators.felling import open_jaws
from worksite.operators.hands import Hands, Patience, Task, ticks, wait
from worksite.operators.statics import LEAST_MARGIN, LIFT_RESERVE, liftable_reach, margin_at

_HOLDS = (1.5, 2.5, 3.5, 1.0, 4.5)  # m from the butt, in the order in which they are tried
_NEAREST, _FURTHEST = 3.0, 0.9  # m from the pillar, and the share of the crane's reach
_WIDEST_SLEW = 1.9  # rad
_STILL = 0.2  # m/s
_HOVER, _NEAR = 1.6, 0.25  # m over the stem, and from there
_SEATED, _PRESS = 0.12, 0.05  # m from its seat, and past it
_TOUCH, _DIGGING = 1000.0, 8000.0  # N; the second presses the knives into the ground beside a thin stem
_CREEP = 0.25  # of full lever
_LOWERING_TIME, _STALL_TIME, _JAW_TIME, _RAISING_TIME = 6.0, 0.6, 2.5, 3.0  # s


class LyingStems:
    def __init__(self, harvester: Vehicle, hands: Hands, boom: Boom) -> None:
        self._machine, self._head, self._hands, self._boom = harvester, harvester.head, hands, boom

    def within_reach(self, given_up: Container[int]) -> Stem | None:
        forest = self._machine.forest
        rows = forest.woods.stems.array[: len(forest.trees)]
        is_free = ~forest.standing & (rows["is_timber"] != 0) & (rows["body"] != NONE) & (rows["owner"] == NONE)
        stems = (forest.trees[index] for index in np.flatnonzero(is_free).tolist() if index not in given_up)
        lying = (stem for stem in stems if stem.is_down and norm(stem.body.velocity) < _STILL)
        return next((stem for stem in lying if any(self._holds(stem)) and self._head.lengths_in(stem)), None)

    def take_up(self, stem: Stem) -> Task[bool]:
        """Come down on it with the head level. Returns whether the head carries it."""
        hands, head = self._hands, self._head
        hands.activity = "taking up a stem"
        for height in self._holds(stem):
            hands.set(grip=False, tilt_down=True, saw=False, feed=0.0)
            self._boom.pressing = _DIGGING
            yield from self._lower_onto(stem, height)
            self._boom.pressing = 0.0
            hands.rest_crane()
            hands.set(grip=True)
            yield from wait(_STALL_TIME, lambda: head.stem is not None)
            hands.set(lift=_CREEP)  # so that the jaws do not shut on the ground, or on logs under it
            is_held = yield from wait(_JAW_TIME, lambda: head.carrying or head.stem is None)
            hands.rest_crane()
            if is_held and head.stem is stem:
                return True
            yield from open_jaws(self._machine, hands)
            yield from self._rise()
        hands.set(tilt_down=False)
        return False

    def _holds(self, stem: Stem) -> Iterator[float]:
        """The heights on it at which the crane can safely take it, as it now lies."""
        machine, sizes = self._machine, self._machine.dimensions
        furthest = min(_FURTHEST * sizes.full_reach, LIFT_RESERVE * liftable_reach(sizes, stem.mass))
        for height in (stem.butt + hold for hold in _HOLDS if hold < stem.length):
            arm = (place := flat(stem.point_at(height))) - self._boom.base
            slew = abs(cmath.phase(arm / facing(machine.front)))
            is_in_reach = _NEAREST < abs(arm) < furthest and slew < _WIDEST_SLEW
            if is_in_reach and not stem.is_slash and margin_at(machine, place, stem.mass) > LEAST_MARGIN:
                yield height

    def _lower_onto(self, stem: Stem, height: float) -> Task[None]:
        boom, patience = self._boom, Patience(_STALL_TIME + self._hands.skill.reaction_time)
        spot, heading = stem.point_at(height), direction_of(flat(stem.axis))
        yield from boom.go_to(flat(spot), spot.z + _HOVER, heading, _NEAR)
        seat = self._head.figures.face + stem.form.taper.diameter(height) / 2 - _PRESS
        for _ in ticks(_LOWERING_TIME):
            near_enough = math.inf if self._machine.crane_pressure.z > _TOUCH else _SEATED
            if stem.is_slash or self._head.misfit(stem) < near_enough or not patience.tick(not boom.is_stalled()):
                return
            boom.aim(flat(stem.point_at(height)), stem.point_at(height).z + seat, _CREEP, heading)
            yield

    def _rise(self) -> Task[None]:
        boom, place = self._boom, self._boom.head
        yield from wait(_RAISING_TIME, lambda: boom.aim(place, boom.ground(place) + _HOVER) < _NEAR)
        self._hands.rest_crane()
