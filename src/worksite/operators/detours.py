"""Driving a harvester across country, by the forwarder's map and routes."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from worksite.operators.crew import Crew
from worksite.operators.forwarding.clearance import would_run_into_tree
from worksite.operators.forwarding.following import follow
from worksite.operators.forwarding.routes import DANGER, Destination, Router, cheapest, midpoint
from worksite.operators.hands import Hands, Task, wait
from worksite.operators.lookout import Lookout
from worksite.site.roads import Road
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite

_MOST_LEGS, _WAITING = 30, 10.0  # and s for the crane to fold, or another machine to move
_BAD_GROUND = 2.5  # m round a place where it has stalled
_ASTRAY = 1.5  # m from where a route was to end
_BEFORE_TREES = (8.0, 14.0, 22.0)  # m along a road, at which it may be joined
_GENTLY, _STRAIGHT = 0.4, 0.05  # of the steering's lever, and rad
_ON_ROAD, _IN_LINE = 1.2, 0.35  # m and rad


def onto(road: Road, first_tree: float) -> list[Destination]:
    """Where to join a road whose first tree is so many metres along it."""
    stations = np.maximum(min(first_tree, road.end) - np.array(_BEFORE_TREES), 0.0)
    spots = zip(road.world(stations + 0j).tolist(), road.heading(stations).tolist(), strict=True)
    return [Destination(place, 0.0, 2 * _ON_ROAD, (0.0, _ON_ROAD), heading, _IN_LINE) for place, heading in spots]


class Detours:
    def __init__(self, site: BareSite[Any], seat: BareSeat, hands: Hands, crew: Crew, fold: Callable[[], bool]) -> None:
        self._machine, self._hands, self._crew, self._fold = seat.machine, hands, crew, fold
        self._router, self._lookout = Router(site, seat.machine, seat.roads), Lookout(seat.machine, site.tract.layout)

    def drive_to_any(self, goals: list[Destination], bad_ground: Iterable[complex] = ()) -> Task[bool]:
        """To the one that is cheapest to reach. Returns whether it got there."""
        machine, shunned = self._machine, [(place, _BAD_GROUND, DANGER) for place in bad_ground]
        self._hands.rest_crane()
        goal, _ = yield from cheapest(
            ((goal, goal, 0.0) for goal in goals),
            lambda to, dearest: self._router.route(to, np.empty(0, complex), shunned, dearest),
        )
        if goal is None:
            return False
        self._hands.activity = "driving"
        self._hands.set(grip=False, tilt_down=False)
        yield from wait(_WAITING, self._fold)
        for _ in range(_MOST_LEGS):
            self._hands.rest_crane()
            if not (route := (yield from self._router.route(goal, self._crew.places(), shunned))):
                if not self._crew.others:
                    break
                yield from wait(_WAITING)
                continue

            def balks(way: int = route.way) -> bool:
                return self._lookout.balks(way) or would_run_into_tree(machine, way)

            if all(map(self._lookout.balks, (1, -1))):
                yield from self._straighten()
            has_come = yield from follow(route, machine, self._hands, self._crew, self._fold, balks)
            place, heading = midpoint(machine)
            if not has_come:
                ahead = heading * route.way * 2 * machine.dimensions.half_wheelbase
                shunned.append((place + ahead, _BAD_GROUND, DANGER))
            elif route.is_whole and abs(place - route.points[-1]) < _ASTRAY:
                return True
        return False

    def _straighten(self) -> Task[None]:
        """Bent on a hillside, with one frame across the slope, it may be too steep both ways until it does."""
        steering, hands = self._machine.steering, self._hands
        side = math.copysign(1.0, steering.q)
        hands.set(drive=0.0, steer=-side * _GENTLY)
        yield from wait(_WAITING, lambda: side * steering.q < _STRAIGHT)
        hands.set(steer=0.0)
