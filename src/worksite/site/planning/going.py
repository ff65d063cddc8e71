"""Where a loaded forwarder can drive, and what each metre costs there."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, Values, distance_to, shortfall, slope_along
from worksite.ground.terrain import Terrain

if TYPE_CHECKING:
    from worksite.forest.area import Area

ConeIndex = Callable[[Points], Values]  # kPa, at places of the site

MOST_ACROSS, MOST_ALONG = math.tan(math.radians(15)), math.tan(math.radians(25))
WHEEL_ROOM = 2.0  # m from a road's middle to an avoided area, at the least
_EASY_ACROSS, _EASY_ALONG = 0.08, 0.25  # slopes that cost nothing
_SLOPE_SPAN = 2.0  # m to each side, over which slope is judged
_AMONG_TREES = 4.0  # m
_FIRM, _SOFTEST = 1000.0, 100.0  # kPa: above the first, ground is no better
_RUTTING = 1.25  # the power of the cone index by which ruts deepen
# What each adds to a metre's cost of 1
_LEANING, _CLIMBING, _OUTSIDE, _THINNED = 40.0, 10.0, 2.0, 1.0


@dataclass(frozen=True, eq=False)
class Going:
    terrain: Terrain
    obstacles: Points  # trees that cannot be felled to make way
    staying: Points  # trees that can, but were to stay
    boundary: "Area | None" = None
    avoid: "Area | None" = None
    cone_index: ConeIndex | None = None

    def gradient(self, places: Points) -> Points:
        """The way up, as long as the rise in a metre."""
        east, north = (slope_along(self.terrain, places, way * _SLOPE_SPAN) for way in (1, 1j))
        return east + 1j * north

    def is_blocked(self, places: Points, room: float) -> NDArray[np.bool_]:
        is_blocked = distance_to(self.obstacles, places, room) < room
        return is_blocked | self.avoid.grown(room).holds(places) if self.avoid else is_blocked

    def softness(self, places: Points) -> Values:
        """How many times deeper ruts are than on firm ground."""
        if self.cone_index is None:
            return np.ones(places.shape)
        return np.asarray((_FIRM / np.clip(self.cone_index(places), _SOFTEST, _FIRM)) ** _RUTTING)

    def ground_cost(self, places: Points, room: float) -> Values:
        """Whatever the heading. It is infinite within `room` metres of what must not be touched."""
        costs = self.softness(places) + _THINNED * (distance_to(self.staying, places, _AMONG_TREES) < _AMONG_TREES)
        if self.boundary:
            costs += _OUTSIDE * ~self.boundary.holds(places)
        return np.where(self.is_blocked(places, room), np.inf, costs)


def slope_cost(gradient: Points, heading: "Points | complex") -> Values:
    """It is infinite past the limits."""
    seen = gradient / heading
    along, across = np.abs(seen.real), np.abs(seen.imag)
    costs = _LEANING * shortfall(_EASY_ACROSS, across) ** 2 + _CLIMBING * shortfall(_EASY_ALONG, along) ** 2
    return np.where((across > MOST_ACROSS) | (along > MOST_ALONG), np.inf, costs)
