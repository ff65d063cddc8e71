"""The operator's look ahead before it drives: where its wheels may not go, and where the ground is too steep."""

from collections.abc import Callable
from functools import partial

import numpy as np

from worksite.forest.layout import Layout
from worksite.forest.plane import Points, Values, facing, flat, slope_along
from worksite.ground.terrain import Terrain
from worksite.machines.dimensions import Dimensions
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.route_search import BRINK_SPAN, MOST_CLIMB
from worksite.operators.statics import LEAST_MARGIN, tipping_margin
from worksite.operators.tip_control import FOLDED

AVOIDED, STEEP = "an avoided area is in the way", "the ground on the way is too steep"
TYRE_ROOM = 0.55  # m from the wheels' track to an avoided area
_BOGIE = 0.8  # m from an axle to its wheels
_JOLT = 0.22  # of side slope, that a stump or a log under one bogie may add
_STOPPING = 1.8  # m ahead of an axle, to which the ground is looked at while driving
_END = 1.0  # m beyond an axle
_WORSE = 0.01  # of margin


def axles_of(machine: Vehicle) -> tuple[Points, Points]:
    """The places and headings of the front one and the rear one."""
    headings, sizes = np.array([facing(machine.front), facing(machine.rear)]), machine.dimensions
    return flat(machine.front.position) + headings * (sizes.front_arm, -sizes.rear_arm), headings


def side_slope(terrain: Terrain, sizes: Dimensions, axles: Points, headings: "Points | complex") -> Values:
    """The rise to the left under a pair of bogies at each place."""
    aside = 1j * np.asarray(headings) * sizes.half_track
    ahead, behind = slope_along(terrain, np.array([axles + _BOGIE * headings, axles - _BOGIE * headings]), aside)
    return np.asarray((ahead + behind) / 2)


def driving_margin(terrain: Terrain, sizes: Dimensions, axles: Points, headings: "Points | complex") -> Values:
    """The tipping margin with the crane folded, if both frames leant as one does at each place, and met a stump."""
    left = side_slope(terrain, sizes, axles, headings)
    ahead = slope_along(terrain, axles, np.asarray(headings) * sizes.half_wheelbase)
    return tipping_margin(sizes, FOLDED, 0.0, ahead, np.abs(left) + _JOLT)


def is_at_brink(machine: Vehicle, way: int) -> bool:
    """Whether the leading end comes to a fall that it could not get back up, and the other is not on one yet."""
    axles, headings = axles_of(machine)
    rises = slope_along(machine.forest.terrain, axles + headings * (_END, -_END), way * BRINK_SPAN * headings)
    leading, trailing = rises[::way]
    return bool(leading < -MOST_CLIMB <= trailing)


class Lookout:
    def __init__(self, machine: Vehicle, layout: Layout) -> None:
        self._machine = machine
        self.margin_at: Callable[[Points, Points], Values]  # with an axle at some places and headings
        self.margin_at = partial(driving_margin, machine.forest.terrain, machine.dimensions)
        self._banks = layout.avoid and layout.avoid.grown(TYRE_ROOM)
        self.refusal: str | None = None  # why it last stopped short

    def balks(self, way: int) -> bool:
        """Whether to stop before going any further forwards (1) or backwards (−1). It may always make things better."""
        (axles, headings), sizes = axles_of(self._machine), self._machine.dimensions
        places = axles + way * headings * np.array([[0.0], [_STOPPING]])
        now, soon = self.margin_at(places, headings).min(axis=1)
        self.refusal = STEEP if soon < min(LEAST_MARGIN, now - _WORSE) or is_at_brink(self._machine, way) else None
        if self._banks:
            wheels = places[1] + 1j * headings * sizes.half_track * np.array([[-1.0], [0.0], [1.0]])
            self.refusal = AVOIDED if self._banks.holds(wheels[:, int(way < 0)]).any() else self.refusal
        return self.refusal is not None
