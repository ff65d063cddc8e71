"""Where a harvester that has finished can stand off a network's roads, which a forwarder still needs."""

from typing import Any

import numpy as np

from worksite.forest.plane import Points, distance_to, slope_along
from worksite.operators.forwarding.routes import Destination
from worksite.site.landing import HALF_WIDTH
from worksite.site.road_network import distance_from
from worksite.site.site import BareSite

_CELL, _ROUND_ROADS = 4.0, 5  # m between the places that are judged, and how many of those to each side of a road
_FROM_ROAD, _FROM_LOGS, _FROM_TREES, _FROM_LANE = 10.0, 11.0, 4.5, HALF_WIDTH + 5.0  # m
_LEVEL = 0.25  # of slope
_PLACES_TRIED, _APART = 3, 15.0  # and m between them
_ARRIVED = 2.5  # m


def parking_places(site: BareSite[Any], here: complex) -> list[Destination]:
    """The nearest first."""
    forest, layout, landing = site.forest, site.tract.layout, site.landing
    steps = np.arange(-_ROUND_ROADS, _ROUND_ROADS + 1)
    roads = np.unique((np.concatenate([branch.points for branch in layout.network]) / _CELL).round())
    places: Points = _CELL * np.unique(roads[:, None, None] + steps[:, None] + 1j * steps)
    logs, lane = forest.tally.logs().places, landing.lane
    trees = forest.places[forest.standing & forest.is_timber]
    for others, room in ((logs, _FROM_LOGS), (trees, _FROM_TREES), (lane, _FROM_LANE)):
        places = places[distance_to(others, places, room) >= room]
    is_fit = np.hypot(*(slope_along(forest.terrain, places, way * _CELL) for way in (1, 1j))) < _LEVEL
    is_fit &= distance_from(layout.network, places) > _FROM_ROAD
    if layout.avoid:
        is_fit &= ~layout.avoid.grown(_CELL).holds(places)
    places, chosen = places[is_fit], list[complex]()
    while len(places) and len(chosen) < _PLACES_TRIED:
        chosen.append(complex(places[np.abs(places - here).argmin()]))
        places = places[np.abs(places - chosen[-1]) > _APART]
    return [Destination(place, 0.0, _ARRIVED, (0.0, _ARRIVED)) for place in chosen]
