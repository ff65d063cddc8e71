"""What the site's plan puts on the operator's map: its roads, and the landing's lots."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.operators.forwarding.route_search import Stroke
from worksite.site.landing import Lot
from worksite.site.roads import RoadPlan
from worksite.site.site import BareSite

OFF_ROAD, _LOT = 1.3, 30.0  # what each costs for a metre of driving, against 1 on a road
_ROAD_WIDTH, _RUN_OUT = 2.0, 10.0  # m to each side, and beyond its trees
_STACK_DEPTH, _GATE = 5.0, 5.0  # m, and m from the landing's ends to its stacks


def ways(site: BareSite[Any], roads: RoadPlan, half_width: float) -> Iterable[NDArray[np.void]]:
    landing = site.landing
    for road in (road for road in roads.roads if road.trees):
        along = road.local(site.forest.places[list(road.trees)]).real
        start, end = road.world(np.array([along.min() - _RUN_OUT, along.max() + _RUN_OUT]))
        yield strokes_of(start, end, _ROAD_WIDTH, 1.0 - OFF_ROAD)
    first, last = landing.ends
    for side in (-1, 1):
        start, end = landing.in_lot(Lot("", first, last, side), [first + _GATE, last - _GATE], _STACK_DEPTH / 2)
        yield strokes_of(start, end, _STACK_DEPTH / 2 + half_width, _LOT)


def strokes_of(
    starts: ArrayLike, ends: ArrayLike, radii: ArrayLike, cost: float, is_bump: bool = False
) -> NDArray[np.void]:
    strokes = np.zeros(np.size(starts), Stroke.DTYPE)
    for name, points in (("start", starts), ("end", ends)):
        strokes[name][:, 0], strokes[name][:, 1] = np.real(points), np.imag(points)
    strokes["radius"], strokes["cost"], strokes["is_bump"] = radii, cost, is_bump
    return strokes
