"""Where a loaded forwarder can drive, and what each metre costs there."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, Values, distance_to, gradient_at, shortfall
from worksite.ground.soil_map import BEARING, BOGGY
from worksite.ground.terrain import Terrain

if TYPE_CHECKING:
    from worksite.forest.area import Area

ConeIndex = Callable[[Points], Values]  # kPa, at places of the site

MOST_ACROSS, MOST_ALONG = math.tan(math.radians(15)), math.tan(math.radians(25))
WHEEL_ROOM = 2.0  # m from a road's middle to an avoided area, at the least
_EASY_ACROSS, _EASY_ALONG = 0.08, 0.25  # slopes that cost nothing
_AMONG_TREES = 4.0  # m
_SOFTEST = 100.0  # kPa
_RUTTING = 1.25  # the power of the cone index by which ruts deepen
# What each adds to a metre's cost of 1
_LEANING, _CLIMBING, _OUTSIDE, _EXCLUDED, _THINNED, _UNSURVEYED = 40.0, 10.0, 2.0, 12.0, 1.0, 4.0
_CROSS = np.array([0, 1, 1j, -1, -1j])
_VERGE = 2.0  # m outside the boundary that a strip may run


@dataclass(frozen=True, eq=False)
class MobilityMap:
    terrain: Terrain
    obstacles: Points  # trees that cannot be felled to make way
    staying: Points  # trees that can, but were to stay
    boundary: "Area | None" = None
    avoid: "Area | None" = None
    cone_index: ConeIndex | None = None

    @cached_property
    def _holes(self) -> "Area | None":
        return self.boundary and self.boundary.holes()

    def gradient(self, places: Points) -> Points:
        return gradient_at(self.terrain, places)

    def is_blocked(self, places: Points, room: float) -> NDArray[np.bool_]:
        is_blocked = (distance_to(self.obstacles, places, room) < room) | ~self.terrain.holds(places.real, places.imag)
        is_blocked |= self.is_boggy(places)
        return is_blocked | self.avoid.grown(room).holds(places) if self.avoid else is_blocked

    def is_boggy(self, places: Points) -> NDArray[np.bool_]:
        """Under any wheel."""
        if self.cone_index is None:
            return np.zeros(places.shape, bool)
        return np.asarray(self.cone_index(places[..., None] + WHEEL_ROOM * _CROSS).min(axis=-1) < BOGGY)

    def is_unsurveyed(self, places: Points) -> NDArray[np.bool_]:
        """A hole in the data that is narrower than a road does not count."""
        around = places[..., None] + WHEEL_ROOM * _CROSS
        return np.asarray(self.terrain.is_estimated(around.real, around.imag).all(axis=-1))

    def is_the_jobs(self, places: Points) -> NDArray[np.bool_]:
        return self.boundary.grown(_VERGE).holds(places) if self.boundary else np.ones(places.shape, bool)

    def softness(self, places: Points) -> Values:
        """How many times deeper ruts are than on firm ground."""
        if self.cone_index is None:
            return np.ones(places.shape)
        return np.asarray((BEARING / np.clip(self.cone_index(places), _SOFTEST, BEARING)) ** _RUTTING)

    def ground_cost(self, places: Points, room: float) -> Values:
        """Whatever the heading. It is infinite within `room` metres of what must not be touched."""
        costs = self.softness(places) + _THINNED * (distance_to(self.staying, places, _AMONG_TREES) < _AMONG_TREES)
        costs += _UNSURVEYED * self.is_unsurveyed(places)
        if self._holes:
            costs += _EXCLUDED * self._holes.holds(places)
        if self.boundary:
            costs += _OUTSIDE * ~self.boundary.holds(places)
        return np.where(self.is_blocked(places, room), np.inf, costs)


def slope_cost(gradient: Points, heading: "Points | complex") -> Values:
    """It is infinite past the limits."""
    seen = gradient / heading
    along, across = np.abs(seen.real), np.abs(seen.imag)
    costs = _LEANING * shortfall(_EASY_ACROSS, across) ** 2 + _CLIMBING * shortfall(_EASY_ALONG, along) ** 2
    return np.where((across > MOST_ACROSS) | (along > MOST_ALONG), np.inf, costs)
