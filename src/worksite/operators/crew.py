"""What an operator knows of the other machines on its site, as a crew does by sight and by radio.

Each operator has roads for the whole stand, and takes the next that lies well away from those that others are on. Where
two machines come close all the same, only one of them works, while the other stands still with its crane folded.
"""

from collections.abc import Iterable
from typing import Any, Protocol, cast

import numpy as np

from worksite.forest.plane import Points, facing, flat
from worksite.forest.stem import Stem
from worksite.machines.vehicle import Vehicle
from worksite.site.roads import Road
from worksite.site.seat import AUTOMATIC, BareSeat
from worksite.site.site import BareSite

_BETWEEN_CRANES = 2.0  # m, with both at full reach
_LEAD_IN, _RUN_OUT = 6.0, 12.0  # m that a machine drives before a road's first tree, and after its last
_STRIDE = 2.0  # m between the points at which two ways are compared
_QUIET_TIME = 3.0  # s for which someone else must have left the levers alone, to count as standing still


class Colleague(Protocol):
    road: Road | None  # that it is on, or making for
    tree: Stem | None  # that it is about to fell
    left_standing: set[int]  # the trees that it has given up
    is_giving_way: bool
    ended: str | None


class Crew:
    def __init__(self, site: BareSite[Any], seat: BareSeat) -> None:
        self._site, self._seat, self._forest = site, seat, site.forest
        self._worked_at: dict[int, float] = {}  # s, by the number of a machine

    @property
    def others(self) -> list[BareSeat]:
        return [seat for seat in self._site.seats if seat is not self._seat]

    def safe_distance(self, other: Vehicle) -> float:
        """m between the pillars, at which two cranes cannot meet."""
        return self._seat.machine.dimensions.full_reach + other.dimensions.full_reach + _BETWEEN_CRANES

    def is_crowded(self) -> bool:
        """Whether another machine is at work within the safe distance."""
        here, crowded = flat(self._seat.machine.pillar.position), False
        for seat in self.others:
            is_near = abs(flat(seat.machine.pillar.position) - here) < self.safe_distance(seat.machine)
            crowded |= self._is_at_work(seat) and is_near
        return crowded

    def places(self, standing_still: bool = False) -> Points:
        """Of the others' axles and tools."""
        seats = [seat for seat in self.others if not (standing_still and self._is_at_work(seat))]
        return np.array([place for seat in seats for place in _outline(seat.machine)], complex)

    def trees_given_up(self) -> set[int]:
        return {index for each, _ in self._colleagues() for index in each.left_standing}

    def trees_taken(self) -> set[int]:
        """Those on the others' roads, and those that they have given up."""
        return self.trees_given_up().union(*(each.road.trees for each, _ in self._colleagues() if each.road))

    def trees_in_hand(self) -> int:
        """That others are about to fell."""
        return sum(each.tree is not None and each.tree.is_standing for each, _ in self._colleagues())

    def is_anyone_working(self) -> bool:
        return any(each.road for each, _ in self._colleagues())

    def is_clear(self, road: Road) -> bool:
        """Whether the way to a road, and along it, keeps the safe distance from what is left of the others'."""
        own = self._way(self._seat.machine, road)
        return all(
            np.abs(own[:, None] - self._way(machine, each.road)).min() >= self.safe_distance(machine)
            for each, machine in self._colleagues()
            if each.road
        )

    def way_clear_of(self, roads: Iterable[Road], start: complex, direction: complex) -> float:
        """m ahead of a place or, if that is nearer, behind it, where a machine is near nobody who works these roads."""
        roads = [*roads, *(each.road for each, _ in self._colleagues() if each.road)]
        points = np.concatenate([[np.inf], *(_evenly(self._ends(road, _RUN_OUT)) for road in roads)])
        room, distance = max(self.safe_distance(seat.machine) for seat in self.others), 0.0
        while np.abs(points - (start + direction * distance)).min() < room:
            distance = -distance if distance > 0 else _STRIDE - distance
        return distance

    def _colleagues(self) -> list[tuple[Colleague, Vehicle]]:
        seats = (seat for seat in self.others if seat.driver and seat.driver_kind == AUTOMATIC)
        return [(cast("Colleague", seat.driver), seat.machine) for seat in seats]

    def _is_at_work(self, seat: BareSeat) -> bool:
        if seat.driver and seat.driver_kind == AUTOMATIC:
            return not (cast("Colleague", seat.driver).is_giving_way or seat.driver.ended)
        if seat.is_working:
            self._worked_at[seat.machine.number] = self._site.time
        return self._site.time - self._worked_at.get(seat.machine.number, -np.inf) < _QUIET_TIME

    def _ends(self, road: Road, lead_in: float) -> list[complex]:
        """Of the part of a road that still has trees."""
        left = [index for index in road.trees if self._forest.standing[index]] or list(road.trees[-1:])
        along = road.local(self._forest.places[left]).real
        return road.world(np.array([along.min() - lead_in, along.max() + _RUN_OUT])).tolist() if left else []

    def _way(self, machine: Vehicle, road: Road) -> Points:
        return _evenly([flat(machine.pillar.position), *self._ends(road, _LEAD_IN)])


def _outline(machine: Vehicle) -> list[complex]:
    joint, sizes = flat(machine.front.position), machine.dimensions
    axles = joint - sizes.rear_arm * facing(machine.rear), joint + sizes.front_arm * facing(machine.front)
    return [*axles, flat(machine.tool_body.position)]


def _evenly(corners: list[complex]) -> Points:
    if not corners:
        return np.empty(0, complex)
    distances = np.concatenate([[0.0], np.cumsum(np.abs(np.diff(corners)))])
    return np.asarray(np.interp(np.linspace(0.0, distances[-1], 2 + int(distances[-1] / _STRIDE)), distances, corners))
