"""Driving the forwarder along its routes, and standing aside for other machines."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from worksite.forest.centre_line import evenly
from worksite.forest.plane import Points, direction_of
from worksite.operators.forwarding.burden import laden_height, laden_margin
from worksite.operators.forwarding.clearance import tree_in_swing, would_run_into_tree
from worksite.operators.forwarding.company import Company
from worksite.operators.forwarding.cycles import Cycles
from worksite.operators.forwarding.following import creep_on_lock, follow
from worksite.operators.forwarding.routes import DANGER, STALLING, Destination, Route, Router, midpoint
from worksite.operators.hands import Hands, Task, wait
from worksite.operators.lookout import Lookout, axles_of, side_slope
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite

_LONGEST_LEG = 300.0  # m that are planned at once
_MOST_LEGS, _MOST_STALLS = 16, 4
_SHAKING = 14 + 7j  # m ahead, and to the left
_ASTRAY = 1.5  # m from where a route was to end
_WAITING, _WAITS_PER_TRY, _MOST_WAITS = 5.0, 6, 60  # s, and counts
_TWISTED, _MORE_TWISTED = 0.22, 0.05  # rad, at which it stops and looks for another way
_BAD_GROUND, _BACKING = 1.5, 3.0  # m round a place where it has stalled, and m back from there
_HEMMED_IN = 1.0  # m more to a tree than it stops at
_REMEMBERED = 6  # such places. The logs that were in the way at older ones may be gone.


class Driving:
    def __init__(
        self, site: BareSite[Any], seat: BareSeat, hands: Hands, cycles: Cycles, bad_ground: list[complex]
    ) -> None:
        self._machine, self._hands, self._cycles, self._bad_ground = seat.machine, hands, cycles, bad_ground
        self._router, self._crew = Router(site, seat.machine, seat.roads), Company(site, seat)
        self._lookout = Lookout(seat.machine, site.tract.layout)
        self._compared: dict[Destination, Route] = {}  # from where it stands
        self.is_giving_way = False

    def set_off(self) -> Task[None]:
        """A load is driven no faster than gives it the empty machine's kinetic energy."""
        load, mass = self._cycles.look()[1], self._machine.dimensions.mass
        yield from self._cycles.stow()
        self._lookout.margin_at = partial(laden_margin, self._machine, laden_height(self._machine, load))
        self._hands.care = math.sqrt(mass / (mass + float(load.masses.sum())))
        self._hands.activity = "driving loaded" if len(load.numbers) else "driving empty"

    def stand(self, activity: str) -> Task[None]:
        """For a while, with the crane over the bunk, so that others may work close by."""
        yield from self._cycles.stow()
        self._hands.activity, self.is_giving_way = activity, True
        yield from wait(_WAITING)
        self.is_giving_way = False

    def give_way(self) -> Task[None]:
        """For as long as another crane works so near that the two could meet."""
        while self._crew.is_crowded() and not self._crew.is_in_danger():
            yield from self.stand("giving way to another machine")

    def drive_patiently(self, to: Destination) -> Task[None]:
        """Another machine that bars the way may move on."""
        for _ in range(_MOST_WAITS):
            if (yield from self.drive(to)) or not self._crew.is_anyone_busy():
                return
            for _ in range(_WAITS_PER_TRY):
                yield from self.stand("giving way to another machine")

    def shake(self) -> Task[bool]:
        """Drive on a little, and turn."""
        place, heading = midpoint(self._machine)
        return self.drive(Destination(place + heading * _SHAKING, 0.0, 4.0, (0.0, 4.0)))

    def route(self, to: Destination, dearest: float = math.inf) -> Task[Route | None]:
        self._hands.rest_crane()
        here = midpoint(self._machine)[0]
        if (distance := abs(to.place - here)) > _LONGEST_LEG:
            way = direction_of(to.place - here)
            for leg in (0.8 * _LONGEST_LEG, 0.6 * _LONGEST_LEG, 0.95 * _LONGEST_LEG):  # One may end in a stream.
                stage = Destination(here + way * leg, 0.0, 5.0, (0.0, 10.0), way, 0.3)
                if route := (yield from self.route(stage, dearest)):
                    return route._replace(is_whole=False, cost=route.cost + distance - leg)
            return None
        shunned = [(place, radius, DANGER) for place, radius in self._crew.danger_zones()]
        shunned += [(place, _BAD_GROUND, STALLING) for place in self._bad_ground[-_REMEMBERED:]]
        if route := (yield from self._router.route(to, self._crew.places(), shunned, dearest)):
            self._compared[to] = route
        return route

    def drive(self, to: Destination, stop: Callable[[Points], int] | None = None) -> Task[bool]:
        """Returns whether it got there. `stop` may choose an earlier point of the way at which to stand."""
        yield from self.set_off()
        stalls = 0
        for _ in range(_MOST_LEGS + round(abs(to.place - midpoint(self._machine)[0]) / _LONGEST_LEG)):
            if stalls == _MOST_STALLS or not (route := self._compared.get(to) or (yield from self.route(to))):
                break
            self._compared.clear()
            if stop and route.is_whole and route.way > 0:
                route = _cut_short(route, stop)
            before, known = midpoint(self._machine)[0], len(self._bad_ground)
            if not (yield from self._follow(route, minds_sides := stalls < _MOST_STALLS - 1)):
                place, heading = midpoint(self._machine)
                if not (is_tree := self._is_tree_near(route.way)) and len(self._bad_ground) == known:
                    self._bad_ground.append(place + heading * route.way * (self._machine.dimensions.half_wheelbase + 1))
                stalls += 1
                yield from self._back_off(route.way, minds_sides)
                if is_tree and self._is_tree_near(-route.way) and abs(midpoint(self._machine)[0] - before) < _ASTRAY:
                    yield from self._wriggle_out(route.way)
            elif route.is_whole and abs(midpoint(self._machine)[0] - route.points[-1]) < _ASTRAY:
                return True
        return False

    def _follow(self, route: Route, minds_sides: bool) -> Task[bool]:
        """Where it would swing into a tree, the next route is to give that one more room."""
        ahead = self._balking(route.way)

        def balks() -> bool:
            if minds_sides and (tree := tree_in_swing(self._machine)) is not None:
                nearest = complex(route.points[np.abs(route.points - tree).argmin()])
                self._bad_ground.append(nearest + direction_of(tree - nearest) * _BAD_GROUND / 2)
                return True
            return ahead()

        return follow(route, self._machine, self._hands, self._crew, self._cycles.keep_stowed, balks)

    def _balking(self, way: int, minds_trees: bool = True) -> Callable[[], bool]:
        most, machine = max(_TWISTED, self._twist() + _MORE_TWISTED), self._machine
        return lambda: (
            self._twist() > most or self._lookout.balks(way) or (minds_trees and would_run_into_tree(machine, way))
        )

    def _is_tree_near(self, way: int) -> bool:
        return would_run_into_tree(self._machine, way, _HEMMED_IN)

    def _wriggle_out(self, way: int) -> Task[None]:
        """With a tree close at each end, it bends its frames until one end points past. If it must, it pushes by."""
        for minds_trees, each, side in product((True, False), (way, -way), (1, -1)):
            if (yield from creep_on_lock(self._machine, self._hands, each, side, self._balking(each, minds_trees))):
                return

    def _back_off(self, way: int, minds_sides: bool) -> Task[bool]:
        """From whatever has stopped a wheel."""
        place, heading = midpoint(self._machine)
        points = place - way * heading * np.array([0.0, _BACKING])
        return self._follow(Route(points, -way, -way * heading, True, 0.0), minds_sides)

    def _twist(self) -> float:
        """rad between the frames, more than the ground explains. It is large where a wheel climbs a stem or a heap."""
        machine = self._machine
        front, rear = np.arctan(side_slope(machine.forest.terrain, machine.dimensions, *axles_of(machine)))
        twist = machine.front.rotation.z.y - machine.rear.rotation.z.y
        return float(min(abs(twist), abs(twist - (front - rear))))


def _cut_short(route: Route, stop: Callable[[Points], int]) -> Route:
    last = stop(points := evenly(route.points) if len(route.points) > 1 else route.points)
    onward = direction_of(points[last + 1] - points[last]) if last + 1 < len(points) else route.onward
    return route._replace(points=points[: last + 1], onward=onward)
