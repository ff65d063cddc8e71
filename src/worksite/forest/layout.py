"""What has been marked out on a site. Places are x + iy, in the site's local coordinates."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from worksite.forest.centre_line import Branch
from worksite.forest.plane import Points
from worksite.ground.terrain import Bounds

if TYPE_CHECKING:
    from worksite.forest.area import Area  # Shapely is slow to import, and most sites have no areas.

MAX_WORKERS = 20
_BEYOND = 40 + 40j  # m


@dataclass(frozen=True)
class Walk:
    """Of one worker on foot, who leaves the site at its end."""

    route: tuple[complex, ...]
    after: float = 0.0  # s before setting out
    pause: float = 0.0  # s at each point
    speed: float = 1.1  # m/s


def walk_across(bounds: Bounds) -> Walk:
    """From beyond one corner of a stand to beyond the opposite one."""
    west, south, east, north = bounds
    return Walk((complex(west, south) - _BEYOND, complex(east, north) + _BEYOND))


@dataclass(frozen=True)
class Layout:
    roads: tuple[tuple[complex, complex], ...] = ()  # two points of each straight strip road, in the order of driving
    start: tuple[complex, complex] | None = None  # the machine's place and direction
    gates: tuple[complex, ...] = ()  # to drive through, in order
    gate_radius: float = 1.0  # m
    targets: tuple[tuple[complex, float], ...] = ()  # for the head, in order: a place, and m over the ground
    target_radius: float = 0.5  # m
    felling_direction: complex | None = None
    walks: tuple[Walk, ...] = ()
    landing: complex | None = None  # the roadside, if it is not left to the site
    stays_loaded: bool = False  # A forwarder's work ends with the logs in its bunk.
    danger_zone: float | None = None  # m round the crane
    boundary: "Area | None" = None
    avoid: "Area | None" = None
    drawn: tuple[tuple[complex, ...], ...] = ()  # a user's roads, until they have been joined into the network
    network: tuple[Branch, ...] = ()

    def may_cut(self, places: "Points | complex") -> NDArray[np.bool_]:
        is_inside = self.boundary.holds(places) if self.boundary else np.ones(np.shape(places), bool)
        return is_inside & ~self.avoid.holds(places) if self.avoid else is_inside

    def lasting(self) -> "Layout":
        """Without an exercise's gates and targets, and the people who walk there."""
        return Layout(self.roads, landing=self.landing, boundary=self.boundary, avoid=self.avoid, network=self.network)
