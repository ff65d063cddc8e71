"""Taking a harvester that has finished off a network's roads, which a forwarder still needs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from worksite.forest.lengths import LEAST_DBH
from worksite.forest.plane import Points, distance_to, slope_along
from worksite.operators.crew import Crew
from worksite.operators.forwarding.clearance import would_run_into_tree
from worksite.operators.forwarding.following import follow
from worksite.operators.forwarding.routes import Destination, Router, midpoint
from worksite.operators.hands import Hands, Task, wait
from worksite.operators.lookout import Lookout
from worksite.site.landing import HALF_WIDTH
from worksite.site.road_network import distance_from
from worksite.site.seat import BareSeat
from worksite.site.site import BareSite

_CELL, _ROUND_ROADS = 4.0, 5  # m between the places that are judged, and how many of those to each side of a road
_FROM_ROAD, _FROM_LOGS, _FROM_TREES, _FROM_LANE = 10.0, 11.0, 4.5, HALF_WIDTH + 5.0  # m
_LEVEL = 0.25  # of slope
_PLACES_TRIED, _APART = 3, 15.0  # and m between them
_MOST_LEGS, _WAITING, _ARRIVED = 30, 10.0, 2.5  # s for another machine to move, and m


def parking_places(site: BareSite[Any], here: complex) -> list[complex]:
    """The nearest first."""
    forest, layout, landing = site.forest, site.tract.layout, site.landing
    steps = np.arange(-_ROUND_ROADS, _ROUND_ROADS + 1)
    roads = np.unique((np.concatenate([branch.points for branch in layout.network]) / _CELL).round())
    places: Points = _CELL * np.unique(roads[:, None, None] + steps[:, None] + 1j * steps)
    logs, lane = forest.tally.logs().places, landing.world(np.arange(*landing.ends).astype(complex))
    trees = forest.places[forest.standing & (forest.stand.dbh >= LEAST_DBH)]
    for others, room in ((logs, _FROM_LOGS), (trees, _FROM_TREES), (lane, _FROM_LANE)):
        places = places[distance_to(others, places, room) >= room]
    is_fit = np.hypot(*(slope_along(forest.terrain, places, way * _CELL) for way in (1, 1j))) < _LEVEL
    is_fit &= distance_from(layout.network, places) > _FROM_ROAD
    places, chosen = places[is_fit & ~layout.avoid.grown(_CELL).holds(places) if layout.avoid else is_fit], []
    while len(places) and len(chosen) < _PLACES_TRIED:
        chosen.append(complex(places[np.abs(places - here).argmin()]))
        places = places[np.abs(places - chosen[-1]) > _APART]
    return chosen


def park(site: BareSite[Any], seat: BareSeat, hands: Hands, crew: Crew, fold: Callable[[], bool]) -> Task[None]:
    """Where there is no room, it stays."""
    machine, hands.activity = seat.machine, "driving"
    router, lookout = Router(site, machine, seat.roads), Lookout(machine, site.tract.layout)
    goals = [Destination(place, 0.0, _ARRIVED, (0.0, _ARRIVED)) for place in parking_places(site, midpoint(machine)[0])]
    costs = [(route.cost, goal) for goal in goals if (route := router.route(goal, np.empty(0, complex), []))]
    if not costs:
        return
    goal = min(costs, key=lambda option: option[0])[1]
    yield from wait(_WAITING, fold)
    for _ in range(_MOST_LEGS):
        if not (route := router.route(goal, crew.places(), [])):
            yield from wait(_WAITING)
            continue

        def balks(way: int = route.way) -> bool:
            return lookout.balks(way) or would_run_into_tree(machine, way)

        if (yield from follow(route, machine, hands, crew, fold, balks)) and route.is_whole:
            return
