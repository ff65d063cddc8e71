"""On soft ground a stem is worked across the road, and delimbed over it, so its branches make a mat to drive on."""

import numpy as np

from worksite.forest.forest import Forest
from worksite.forest.plane import Points, Values, direction_of, flat
from worksite.forest.stem import Stem
from worksite.ground.soil_map import WET

_STRETCH = 2.4  # m that the head goes along the stem from its pile, at most
_ALONG = np.linspace(0.0, _STRETCH, 7)
_ON_ROAD, _OFF_ROAD = 0.6, 3.0  # m from its middle


def needing_a_mat(forest: Forest, lane: Points) -> Points:
    """The part of a lane that is soft."""
    return lane[forest.soil.map.cone_index_at(lane.real, lane.imag) < WET]


def short_of_road(heads: Points, stems: Points, road: Points) -> Values:
    """m by which branches would miss a road, for a head that saws at some places, with the stem in some directions."""
    apart = np.abs((heads + stems * _STRETCH)[..., None] - road).min(axis=-1, initial=np.inf)
    return np.asarray(apart.clip(_ON_ROAD, _OFF_ROAD) - _ON_ROAD)


def delimbing_place(tree: Stem, pile: complex, length: float, road: Points) -> complex:
    """Where to hold the head while a log is fed: as near to the road's middle as the stem leads, if it has branches."""
    if not len(road) or tree.row.next_branch > tree.butt + length:
        return pile
    places = pile + direction_of(flat(tree.axis)) * _ALONG
    apart = np.abs(places[:, None] - road).min(axis=1)
    return complex(places[apart.argmin()]) if apart.min() < _OFF_ROAD / 2 else pile
