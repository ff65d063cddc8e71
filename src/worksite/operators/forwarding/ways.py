"""What the site's plan puts on the operator's map: its roads, soft ground, avoided areas, and the landing's lots."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.forest.layout import Layout
from worksite.forest.plane import Points, Values
from worksite.forest.tract import Tract
from worksite.ground.soil_map import BEARING, BOGGY, SoilMap
from worksite.operators.forwarding.route_search import BLOCKED, Stroke
from worksite.site.landing import LOT_DEPTH
from worksite.site.road_network import distance_from
from worksite.site.roads import RoadPlan
from worksite.site.site import BareSite
from worksite.site.starts import road_lines

# What each costs for a metre of driving, against 1 on a road
_OFF_STRIPS, _OFF_NETWORK, _LOT, _NEAR_BANK, _SOFT, _MIRE = 1.3, 4.0, 30.0, 2.0, 3.0, 60.0
_TURNING_ROOM = 13.0  # m round the landing's lane
_ROAD_WIDTH, _BANK = 2.0, 0.9  # m to each side of a road, and from the tyres to an avoided area
_PATCH, _BETWEEN_ROADS = 2.0, 300.0  # m, and its cost, which makes it a last resort
_ROUND_TREE = (np.arange(-2, 3)[:, None] + 1j * np.arange(-2, 3)).ravel()  # patches
_STRIDE = 8  # points of a road in one stroke


def open_ground(layout: Layout) -> float:
    """Where roads have been planned, it keeps to them."""
    return _OFF_NETWORK if layout.network else _OFF_STRIPS


def is_thinning(site: BareSite[Any]) -> bool:
    """With planned roads."""
    return bool(site.tract.layout.network) and site.forest.stand.cut is not None


def softness(soil: SoilMap, places: Points) -> Values:
    """What it costs more than the best of those places."""
    cone_indices = soil.cone_index_at(places.real, places.imag)
    costs = _SOFT * BEARING / np.minimum(cone_indices, BEARING) + _MIRE * (cone_indices < BOGGY)
    return np.asarray(costs - costs.min())


def ways(site: BareSite[Any], roads: RoadPlan, half_width: float) -> Iterable[NDArray[np.void]]:
    landing, layout = site.laid_landing, site.tract.layout
    for line in road_lines(layout, roads, site.forest.places):
        corners = np.append(line[:-1:_STRIDE], line[-1])
        yield _as_road(strokes_of(corners[:-1], corners[1:], _ROAD_WIDTH, 1.0 - open_ground(layout)))
    if layout.network and landing:
        start, end = landing.world(np.array(landing.ends, complex))
        yield _as_road(strokes_of(start, end, _TURNING_ROOM, _OFF_STRIPS - _OFF_NETWORK))
    if is_thinning(site):
        places = _between_roads(site)
        yield strokes_of(places, places, _PATCH / math.sqrt(2), _BETWEEN_ROADS)
    for ring in layout.avoid.rings if layout.avoid else ():
        yield strokes_of(ring[:-1], ring[1:], half_width + _BANK, BLOCKED)
        yield strokes_of(ring[:-1], ring[1:], half_width + 2 * _BANK, _NEAR_BANK)
    lots = [landing.in_lot(lot, [lot.start, lot.end], LOT_DEPTH / 2) for lot in landing.lots] if landing else []
    for start, end in lots:
        yield strokes_of(start, end, LOT_DEPTH / 2 + half_width, _LOT)


def _as_road(strokes: NDArray[np.void]) -> NDArray[np.void]:
    strokes["is_road"] = True
    return strokes


@lru_cache(maxsize=1)
def root_patches(tract: Tract) -> tuple[Points, NDArray[np.intp], NDArray[np.bool_]]:
    """The patches of ground round its trees; those of each tree; and which are off the roads."""
    cells, of_trees = np.unique((tract.places[:, None] / _PATCH + _ROUND_TREE).round().ravel(), return_inverse=True)
    places = np.asarray(_PATCH * cells, complex)
    is_off_roads = distance_from(tract.layout.network, places) > _ROAD_WIDTH + _PATCH
    return places, of_trees.reshape(-1, len(_ROUND_TREE)), is_off_roads


def _between_roads(site: BareSite[Any]) -> Points:
    """Patches of a thinning's ground, where wheels would tear the roots of the trees that stay."""
    places, of_trees, is_off_roads = root_patches(site.tract)
    has_roots = np.zeros(len(places), bool)
    has_roots[of_trees[site.forest.standing]] = True
    return places[has_roots & is_off_roads]


def strokes_of(
    starts: ArrayLike, ends: ArrayLike, radii: ArrayLike, cost: float, is_bump: bool = False
) -> NDArray[np.void]:
    strokes = np.zeros(np.size(starts), Stroke.DTYPE)
    for name, points in (("start", starts), ("end", ends)):
        strokes[name][:, 0], strokes[name][:, 1] = np.real(points), np.imag(points)
    strokes["radius"], strokes["cost"], strokes["is_bump"] = radii, cost, is_bump
    return strokes
