"""A stem is worked across the road, with the head over a wheel track, so that its branches make a mat to drive on."""

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.plane import Points, Values
from worksite.ground.soil_map import BEARING

_TRACK = 1.25  # m from the road's middle to the head. The saw is further out, so logs fall clear of the wheels.
_OFF_ROAD = 3.5  # m, beyond which further is no worse


def to_cover(forest: Forest, lane: Points) -> Points:
    """All of a planned road, and the soft part of a strip. Piles are tidier where slash may lie anywhere."""
    return lane if forest.has_network else lane[forest.soil.map.cone_index_at(lane.real, lane.imag) < BEARING]


def over_the_tracks(road: Points) -> Points:
    """Places for the head, on both sides of a road that is given by points in order, a metre apart."""
    strides = np.diff(road)
    is_joined = np.abs(np.abs(strides) - 1) < 0.5
    middles, aside = (road[1:] - strides / 2)[is_joined], 1j * _TRACK * np.exp(1j * np.angle(strides[is_joined]))
    return np.append(middles + aside, middles - aside)


def off_the_road(heads: Points, road: Points) -> Values:
    """m by which branches that are cut at some places would miss a road."""
    return np.asarray(np.abs(heads[..., None] - road).min(axis=-1, initial=np.inf).clip(_TRACK, _OFF_ROAD) - _TRACK)
