"""Where a job's landing goes, and which way its first road leaves it.

On open ground the landing's lane runs on behind the start of that road. Among trees the road itself is the lane: it
starts straight, the machines are set down behind its start, and the stacks go beside it once its trees are felled.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.centre_line import CentreLine
from worksite.forest.plane import Points, Values, distance_to
from worksite.site.landing import FACE, LOT_DEPTH, MOST_LEAN
from worksite.site.planning.lattice import STEPS, Lattice
from worksite.site.planning.mobility import MobilityMap, slope_cost
from worksite.site.roads import HALF_WIDTH

SET_BACK = 30.0  # m from the trees to a landing on open ground
OPEN_ROOM = 12.0  # m from the trees, beyond which a landing is on open ground
STANDING_ROOM = -20.0, 6.0  # m along the lane, in which two machines are set down
_STACKS = FACE + LOT_DEPTH + 1.0  # m from the lane's middle to their far side
_CANDIDATES, _TRIED = 48, 8  # places that are weighed, and searched from
_GROUND = np.outer((6.0, 13.0, 20.0), np.exp(2j * np.pi * np.arange(12) / 12)).ravel()  # m from a landing's middle
NEARLY_ALL = 0.97
_STRIDE, _RUN_ON, _SHORTEST = 2.0, 12.0, 8.0  # m between samples; of straight road past the stacks; and in all
_BEARINGS, _SLIDES = np.exp(2j * np.pi * np.arange(72) / 72), np.arange(0.0, 25.0, 3.0)  # m along the lane
_MOST_PLACES, _NEAR_EDGE = 3000, 40.0  # and m from the trees round the job
_UNLIKE, _TURNED = 14.0, 20.0  # m between two lanes that are both worth trying, and m that a radian counts as
_PASSING, _BEFORE_FORK = 4.5, 3.0  # m between two machines' middles, and of the lane that is left open to other roads
_THROUGH_STACKS = 3.0
_CLEARING, _BEHIND = 25.0, 300.0  # m of haul, for a tree where the machines are set down, and for all trees behind them
_ASKEW = 100.0  # m of haul that a lane square to the strips is as bad as
# What each costs a landing, in m of haul: a slope of 1, soft ground, a metre uphill of the stand, blocked ground,
# ground with no data, and each metre by which its lane is too short
_SLOPING, _SOFT, _CLIMB, _CROWDED, _UNSURVEYED, _SHORT = 1000.0, 20.0, 3.0, 2000.0, 400.0, 10.0
_LEAN, _PITCH, _TOO_STEEP = (
    90.0,
    180.0,
    1800.0,
)  # likewise, for a slope of 1 across its lane, along it, and past the limit


class Lane(NamedTuple):
    """A straight start of the first road, among trees."""

    root: complex
    heading: complex
    length: float  # m

    @property
    def forks_from(self) -> float:
        """m along it, past the stacks."""
        return self.length - _RUN_ON

    def in_the_way(self, places: Points) -> Values:
        """What it adds to a metre of another road. None may pass where the forwarder waits."""
        end = self.forks_from - _BEFORE_FORK
        waiting = within(places, self.root, self.heading, (STANDING_ROOM[0] - HALF_WIDTH, end), _PASSING)
        stacks = within(places, self.root, self.heading, (0.0, end), _STACKS + HALF_WIDTH)
        return np.where(waiting, np.inf, _THROUGH_STACKS * stacks)


def lane_length(dbh: Values, heights: Values, kinds: int) -> float:
    """m, roughly, for the stacks of these trees, which are of so many species."""
    form_factor, stacked, between = 0.5, 6.0, 7.0  # m³ in a metre of lane, and m more for each species
    return float(form_factor * np.pi / 4 * np.sum(dbh**2 * heights)) / stacked + between * kinds


def within(
    places: Points, root: complex, heading: "Points | complex", span: tuple[float, float], aside: float
) -> NDArray[np.bool_]:
    at = (places - root) / heading
    return np.asarray((at.real > span[0]) & (at.real < span[1]) & (np.abs(at.imag) < aside))


def where_set_down(places: Points, root: complex, heading: complex) -> NDArray[np.bool_]:
    return within(places, root, heading, STANDING_ROOM, HALF_WIDTH)


def under_stacks(places: Points, road: CentreLine, length: float) -> NDArray[np.bool_]:
    """Of a landing among trees."""
    return within(road.local(places), 0j, 1 + 0j, (0.0, min(length, road.length)), _STACKS)


def is_among_trees(stand: Points, root: complex, headings: Points, length: float) -> NDArray[np.bool_]:
    """For each way in which the first road may leave it."""
    is_near = distance_to(stand, np.array([root]))[0] < OPEN_ROOM
    return np.asarray(_trees_behind(stand, root, headings, length) & is_near)


def _trees_behind(stand: Points, root: complex, headings: Points, length: float) -> NDArray[np.bool_]:
    span = min(-length, STANDING_ROOM[0]), HALF_WIDTH
    return np.asarray(within(stand, root, headings[:, None], span, _STACKS).any(axis=-1))


def leaving_costs(mobility: MobilityMap, stand: Points, root: complex, headings: Points, length: float) -> Values:
    """Of the lane behind each way of leaving a landing on open ground."""
    line = root - headings[:, None] * np.arange(0.0, max(length, -STANDING_ROOM[0]), _STRIDE)
    return np.asarray(
        _lane_cost(mobility, line, headings[:, None]) + _CROWDED * _trees_behind(stand, root, headings, length)
    )


def _lane_cost(mobility: MobilityMap, line: Points, headings: Points) -> Values:
    seen = mobility.gradient(line) / headings
    lean, pitch = np.abs(seen.imag).max(axis=-1), np.abs(seen.real).max(axis=-1)
    ground = line[..., None] + 1j * headings[..., None] * np.linspace(-_STACKS, _STACKS, 7)
    costs = _CROWDED * mobility.is_blocked(ground, 1.0) + _UNSURVEYED / 4 * mobility.is_unsurveyed(ground)
    slopes = _LEAN * lean + _PITCH * pitch + _TOO_STEEP * (lean - MOST_LEAN).clip(0)
    return np.asarray(slopes + (costs + _SOFT * mobility.softness(ground)).mean(axis=(-2, -1)))


def lanes_at(mobility: MobilityMap, lattice: Lattice, place: complex, stand: Points, length: float) -> Iterator[Lane]:
    """Their stacks may begin a little further on, for the machines to have room."""
    headings, slides = (each.ravel() for each in np.meshgrid(lattice.direction * _BEARINGS, _SLIDES))
    askew = _ASKEW * np.abs((headings / lattice.direction).imag)
    return _lanes(mobility, lattice, place + slides * headings, headings, stand, length, slides + askew)


def lanes_at_edge(
    mobility: MobilityMap, lattice: Lattice, rows: range, trees: Points, stand: Points, length: float
) -> Iterator[Lane]:
    """Of the job, where a lorry could come. They face its trees, since a road needs much room to turn back."""
    is_open = mobility.is_the_jobs(lattice.places) & np.isfinite(lattice.rates).any(axis=-1)
    is_open &= (
        distance_to(mobility.obstacles, lattice.places, _NEAR_EDGE) < _NEAR_EDGE if len(mobility.obstacles) else True
    )
    ways, places = lattice.direction * STEPS / np.abs(STEPS), lattice.places[is_open]
    is_on_strip = np.isin(np.nonzero(is_open)[0], rows)[:, None] & (STEPS.imag == 0)
    behind = [np.searchsorted(np.sort((trees / way).real), (places / way).real) for way in ways.tolist()]
    costs = _ASKEW * ~is_on_strip + _BEHIND * np.transpose(behind) / len(trees) + np.abs(places - trees.mean())[:, None]
    roots, headings = np.broadcast_arrays(places[:, None], ways)
    backs = roots + STANDING_ROOM[0] * headings
    costs += _CLIMB * distance_to(mobility.obstacles, backs).clip(0, _CROWDED)
    costs += _ASKEW * mobility.is_the_jobs(backs - _SHORTEST * headings)
    costs += _CROWDED * (mobility.is_blocked(backs, HALF_WIDTH + _STRIDE / 4) | np.isinf(lattice.rates[is_open]))
    likely = np.argsort(costs, axis=None, kind="stable")[:_MOST_PLACES]
    return _lanes(mobility, lattice, roots.flat[likely], headings.flat[likely], stand, length, costs.flat[likely])


def _lanes(
    mobility: MobilityMap, lattice: Lattice, roots: Points, headings: Points, stand: Points, length: float, more: Values
) -> Iterator[Lane]:
    """The best first, and none that is much like an earlier one."""
    along = np.arange(STANDING_ROOM[0], length + _RUN_ON + _STRIDE, _STRIDE)
    lines, ways = roots[:, None] + headings[:, None] * along, headings[:, None]
    is_clear = np.isfinite(slope_cost(mobility.gradient(lines), ways)) & ~mobility.is_blocked(
        lines, HALF_WIDTH + _STRIDE / 4
    )
    is_clear &= (along < 0) | np.isfinite(lattice.rates.ravel()[lattice.states_at(lines, ways + 0 * lines)])
    lengths = along[0] + _STRIDE * (np.logical_and.accumulate(is_clear, axis=-1).sum(axis=-1) - 1)
    if not len(left := np.flatnonzero(lengths >= _SHORTEST)):
        return
    costs = more[left] + _SHORT * (along[-1] - lengths[left])
    costs += _lane_cost(mobility, lines[left][:, (along >= 0) & (along <= length)], ways[left])
    near = stand[distance_to(roots[left], stand, -2 * STANDING_ROOM[0]) < -2 * STANDING_ROOM[0]]
    costs += _CLEARING * np.array([where_set_down(near, roots[k], headings[k]).sum() for k in left.tolist()])
    left = left[np.argsort(costs, kind="stable")]
    while len(left):
        yield (lane := Lane(complex(roots[left[0]]), complex(headings[left[0]]), float(lengths[left[0]])))
        left = left[np.abs(roots[left] - lane.root) + _TURNED * np.abs(headings[left] - lane.heading) > _UNLIKE]


def open_places(stand: Points, work: Points) -> Points:
    """On all sides of the trees round the work, as far from them as a landing is."""
    near = stand[distance_to(work, stand, 3 * SET_BACK) < np.inf]
    middle, ways = complex(near.mean()), np.exp(2j * np.pi * np.arange(_CANDIDATES) / _CANDIDATES)
    places = []
    for way in ways.tolist():
        seen = (near - middle) / way
        clear = seen.real + np.sqrt(np.maximum(SET_BACK**2 - seen.imag**2, 0.0))
        places.append(middle + way * clear[np.abs(seen.imag) < SET_BACK].max(initial=0.0))
    found = np.round(places)
    return np.asarray(found[distance_to(stand, found) > OPEN_ROOM])


def served_from(lattice: Lattice, place: complex, trees: Points, reach: float) -> int:
    reached = lattice.places_reached(lattice.states_at(place, lattice.direction * STEPS))
    return int(np.count_nonzero(distance_to(reached, trees) < reach))


def most_served(lattice: Lattice, trees: Points, reach: float) -> int:
    """From all ground that can be driven, whether or not a way leads there."""
    return int(np.count_nonzero(distance_to(lattice.places[np.isfinite(lattice.rates).any(axis=-1)], trees) < reach))


def choose_open_place(
    mobility: MobilityMap, lattice: Lattice, places: Points, aim: complex, trees: Points, reach: float
) -> complex:
    """Level, firm, surveyed and clear ground near `aim`, from which as many trees can be reached as from anywhere."""
    ground = places[:, None] + _GROUND
    heights = mobility.terrain.height_at(places.real, places.imag) - mobility.terrain.height_at(aim.real, aim.imag)
    costs: Values = np.abs(places - aim) + _CLIMB * heights.clip(0) + _SOFT * mobility.softness(ground).mean(axis=1)
    costs += (_SLOPING * np.abs(mobility.gradient(ground)) + _CROWDED * mobility.is_blocked(ground, 3.0)).mean(axis=1)
    costs += _UNSURVEYED * mobility.is_unsurveyed(ground).mean(axis=1)
    most, served = most_served(lattice, trees, reach), dict[complex, int]()
    while len(served) < _TRIED and max(served.values(), default=-1) < NEARLY_ALL * most:
        place = complex(places[costs.argmin()])
        served[place] = served_from(lattice, place, trees, reach)
        costs[np.abs(places - place) < SET_BACK / 2] = np.inf
        if not np.isfinite(costs).any():
            break
    return next(place for place, count in served.items() if count >= NEARLY_ALL * max(served.values()))
