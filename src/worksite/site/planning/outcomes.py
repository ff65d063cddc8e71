"""What a plan means for each tree."""

import numpy as np
from numpy.typing import NDArray

from worksite.forest.tract import Tract
from worksite.site.road_network import distance_from, on_roads

ROAD, CUT, STAYS, PROTECTED, UNREACHED = "road", "cut", "stays", "protected", "unreached"


def outcomes(tract: Tract, reach: float, is_thinned: bool = False) -> NDArray[np.str_]:
    """`reach` is the crane's. Where the plan `is_thinned` by a share, every tree was to be reached."""
    stand, layout, places = tract.stand, tract.layout, tract.places
    is_timber, is_marked = stand.is_timber, stand.is_marked
    cases = {
        PROTECTED: ~layout.may_cut(places),
        ROAD: is_timber & on_roads(layout.network, places),
        UNREACHED: is_timber & (is_marked | is_thinned) & (distance_from(layout.network, places) > reach),
        STAYS: ~is_marked,
    }
    return np.select(list(cases.values()), list(cases), CUT)
