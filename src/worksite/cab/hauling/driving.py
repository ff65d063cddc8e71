"""The next move of the carrier, along the way that the automatic operator would choose."""

import cmath
import math
from typing import Any

import numpy as np

from worksite.cab.reaction import Reaction
from worksite.forest.plane import Points, direction_of, facing, flat
from worksite.operators.forwarding.routes import STALLING, Destination, Route, Router, midpoint
from worksite.operators.hands import Task
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite

_FURTHEST = 250.0  # m that are planned at once
_THERE, _ASTRAY = 0.9, 3.0  # m before a route's end, and off it
_LOOK_AHEAD = 5.0  # m
_AFRESH = 8.0  # m from where a search found nothing
_SLACK, _STEERED = 0.16, 0.08  # rad that the steering may be off, and to which it is then brought
_BAD_GROUND = 1.5  # m round a place where it has stalled
_SHOWN, _SPACING = 6, 3.0  # points of the way, and m between them


class Course:
    def __init__(self, site: BareSite[Any], seat: BareSeat, reaction: Reaction) -> None:
        self._reaction = reaction
        self._site, self._machine, self._router = site, seat.machine, Router(site, seat.machine, seat.roads)
        self._route: Route | None = None
        self._passed, self._failed_at = 0, complex(math.inf)
        self._searching: Task[None] | None = None
        self._bad_ground: list[complex] = []
        self.destination: Destination | None = None

    def set(self, destination: Destination | None) -> None:
        self.destination, self._route, self._failed_at = destination, None, complex(math.inf)
        self._searching = None

    @property
    def is_searching(self) -> bool:
        """That takes several calls of `steer`."""
        return self._searching is not None

    def shun(self, way: float) -> None:
        """Something has stopped it as it drove forward, for 1, or back."""
        (here, heading), half = midpoint(self._machine), self._machine.dimensions.half_wheelbase
        self._bad_ground.append(here + heading * math.copysign(half + _BAD_GROUND, way))
        self.set(self.destination)

    def ahead(self) -> Points:
        """The same points from look to look, so that they stand still on the ground."""
        if self._route is None:
            return np.empty(0, complex)
        along = np.append(0.0, np.cumsum(np.abs(np.diff(self._route.points))))
        marks = np.arange(along[-1], along[self._passed], -_SPACING)[::-1][:_SHOWN]
        return np.asarray(np.interp(marks, along, self._route.points))

    def steer(self, is_steering: bool) -> tuple[int, int] | None:
        """The ways to push `drive` and `steer`, which are 0 if there is no way. None once it has arrived."""
        machine, here = self._machine, midpoint(self._machine)[0]
        if (route := self._route) is not None:
            apart = np.abs(route.points[self._passed :] - here)
            self._passed += int(apart[: np.argmax(np.append(apart, math.inf) > apart[0] + _ASTRAY)].argmin())
            is_at_end = ((route.points[-1] - here) / route.onward).real < _THERE and apart[-1] < _ASTRAY
            if is_at_end and route.is_whole:
                self.set(None)
                return None
            if is_at_end or abs(route.points[self._passed] - here) > _ASTRAY:
                route = None
        if route is None and abs(here - self._failed_at) > _AFRESH and not self.is_searching:
            self._route, self._searching = None, self._search(here)
        if self._searching and next(self._searching, True):
            self._searching = None
        if (route := self._route) is None:
            return 0, 0
        rest = np.append(route.points[self._passed :], route.points[-1] + route.onward * 2 * _LOOK_AHEAD)
        point = complex(np.interp(_LOOK_AHEAD, np.append(0.0, np.cumsum(np.abs(np.diff(rest)))), rest))
        mean = direction_of(facing(machine.front) + facing(machine.rear)) * route.way
        bearing = cmath.phase((point - here) / mean) * route.way
        wanted = 2 * math.atan(machine.dimensions.half_wheelbase * 2 * math.sin(bearing) / abs(point - here))
        bent = machine.steering.q + machine.steering.qd * self._reaction.time
        error = min(max(wanted, machine.steering.lower), machine.steering.upper) - bent
        return route.way, int(math.copysign(abs(error) > (_STEERED if is_steering else _SLACK), error))

    def _search(self, here: complex) -> Task[None]:
        to = self.destination
        assert to is not None
        way, is_far = direction_of(to.place - here), abs(to.place - here) > _FURTHEST
        if is_far:
            to = Destination(here + way * _FURTHEST, 0.0, _LOOK_AHEAD, (0.0, 2 * _LOOK_AHEAD), way, math.pi / 4)
        others = [seat.machine for seat in self._site.seats if seat.machine is not self._machine]
        axles = np.array([flat(body.centre) for other in others for body in (other.front, other.rear)], complex)
        shunned = [(place, _BAD_GROUND, STALLING) for place in self._bad_ground]
        route = yield from self._router.route(to, axles, shunned)
        if route is None and to.aside[0] > 0:  # Anywhere near a pile will have to do.
            near = Destination(to.place, 0.0, _LOOK_AHEAD, (0.0, to.aside[1]))
            route = yield from self._router.route(near, axles, shunned)
        self._route = route and route._replace(is_whole=route.is_whole and not is_far)
        self._passed, self._failed_at = 0, complex(math.inf) if route else here
