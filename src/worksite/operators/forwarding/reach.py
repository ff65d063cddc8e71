"""Which places on the ground the grapple can get at: from where the machine stands, and from where it might."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, Values, distance_to_segment, flat
from worksite.geometry.vectors import TINY
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.swings import INSIDE, main_boom

NEAREST, FURTHEST = 2.6, 0.92  # m from the pillar, and the share of the crane's reach
BESIDE = 0.55  # m from the machine's outline to the grapple's middle

_AHEAD = 3.0  # m before the pillar, beyond which the cab is in the way
_BOOM_ROOM = 0.35  # m from the boom's line to a standing stem
_SIGHT, _BRUSHING = 15.0, 1.0  # m along a road, and beside the wheels' track


class Stances(NamedTuple):
    pillars: Points
    headings: Points  # of the bunk

    def only(self, which: NDArray[np.bool_]) -> "Stances":
        return Stances(self.pillars[which], self.headings[which])


def is_on_cut_road(machine: Vehicle, stances: Stances) -> NDArray[np.bool_]:
    """Where trees that are to be felled stand both ahead and behind, a road is as yet only planned."""
    forest, middle = machine.forest, complex(stances.pillars.mean())
    near = forest.timber_near(middle, _SIGHT + float(np.abs(stances.pillars - middle).max()))
    seen = (forest.places[near[forest.wanted[near]]] - stances.pillars[:, None]) / stances.headings[:, None]
    is_in_way = (np.abs(seen) < _SIGHT) & (np.abs(seen.imag) < machine.dimensions.half_track + _BRUSHING)
    return np.asarray(~((is_in_way & (seen.real > 0)).any(axis=1) & (is_in_way & (seen.real < 0)).any(axis=1)))


def is_within_reach(machine: Vehicle, places: Points) -> NDArray[np.bool_]:
    """With no tree in the boom's way."""
    here = Stances(np.array([flat(machine.pillar.position)]), np.array([BunkView(machine).heading]))
    return np.asarray(in_reach_from(machine, here, places)[0])


def in_reach_from(machine: Vehicle, stances: Stances, places: Points, spare: float = 0.0) -> NDArray[np.bool_]:
    """(stances, places), with so many metres to `spare` from each limit."""
    view, forest, furthest = BunkView(machine), machine.forest, FURTHEST * machine.dimensions.full_reach
    pillars, headings = (each[:, None] for each in stances)
    arms = (places - pillars) / headings
    is_free = (np.abs(arms) > NEAREST + spare) & (np.abs(arms) < furthest - spare) & (arms.real < _AHEAD - spare)
    is_free &= view.room(arms + view.pillar) > BESIDE + spare
    middle = complex(pillars.mean())
    near = forest.timber_near(middle, furthest + float(np.abs(pillars - middle).max()))
    stance, place = np.nonzero(is_free)
    if len(near):
        trees, radii = ((forest.places[near] - pillars) / headings)[stance], forest.stand.dbh[near] / 2
        is_free[stance, place] = _is_boom_clear(machine, arms[stance, place, None], trees, radii, spare)
    return np.asarray(is_free)


def _is_boom_clear(machine: Vehicle, arms: Points, trees: Points, radii: Values, spare: float) -> NDArray[np.bool_]:
    """Close in, the elbow stands out beyond the grapple. It slews from over the bunk, and cannot pass a near tree."""
    ends = arms * np.maximum(main_boom(machine) / np.abs(arms), 1.0)
    is_apart = distance_to_segment(trees, 0j, ends) - radii > _BOOM_ROOM + spare
    shares = np.angle(-trees) / (np.angle(-arms) + TINY)
    return np.asarray((is_apart & ~((np.abs(trees) < INSIDE) & (shares > 0) & (shares < 1))).all(axis=1))
