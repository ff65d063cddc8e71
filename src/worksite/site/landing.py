"""The roadside: a straight lane, with a lot on either side of it for each product's stack."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.errors import InputError
from worksite.forest.forest import Forest
from worksite.forest.layout import Layout
from worksite.forest.plane import Points, ground_at, slope_along
from worksite.ground.terrain import Terrain
from worksite.site.roads import HALF_WIDTH as ROAD_HALF_WIDTH
from worksite.site.roads import RoadPlan

FACE = 3.0  # m from the lane's middle to the near ends of a stack's logs
HALF_WIDTH = 11.0  # m from that middle, within which a log is at the landing
_BEYOND = 5.0  # m past the outermost lots, likewise
_GAP, _SLOPES = 4.0, 3.0  # m between two lots, and m that a stack's sloping sides add to one
_GATEWAY = 12.0  # m that widen the gap through which machines come in
LOT_DEPTH = 5.0  # m
_STACKED = 4.0  # m³ in each metre of a stack
_SOLD = 0.8  # of a standing tree's mass, as logs
_ROOMY = 1.6  # times a product's even share of its species, that room is kept for while the trees stand
_SET_BACK = 30.0  # m from the stand to a landing that nobody has placed
_CANDIDATES, _BEARINGS = 24, 12  # places round the stand, and directions at each
_RUN_IN = 10.0  # m of clear lane at each end
_TREE_ROOM = 5.0  # m from the landing's middle to a standing tree
_BANK_ROOM = 4.0  # m from it to an avoided area
_OVERHANG = 1.5  # m round a lot, which its logs may reach
_AT_ROOT = 1.0  # m
_BOTH, _HILLSIDE = (-1, 1), 0.12  # sides of the lane, which have lots up to this rise across it
MOST_LEAN = 0.25  # across the lane. On steeper ground it runs uphill, though logs then roll off their stacks.
_TREE, _STUMP, _LOG, _SIDE_SLOPE, _SLOPE, _CLIMB, _HAUL = 10.0, 0.5, 1.0, 30.0, 60.0, 0.3, 0.03  # what each costs
_ASKEW, _UNUSUAL, _ON_ROAD, _IN_LOT = (
    150.0,
    3.0,
    3.0,
    30.0,
)  # a lane off the road's line, and lots that are shifted, on a road or round a tree


class Lot(NamedTuple):
    """Where one product is to be stacked, with its logs square to the lane."""

    label: str  # the assortment's
    start: float  # m along the lane, from the landing's middle
    end: float
    side: int  # 1 for the left, and −1


@dataclass(frozen=True)
class Landing:
    place: complex
    direction: complex
    lots: tuple[Lot, ...] = ()

    @property
    def ends(self) -> tuple[float, float]:
        """m along the lane."""
        spans = [0.0, *(end for lot in self.lots for end in (lot.start, lot.end))]
        return min(spans) - _BEYOND, max(spans) + _BEYOND

    @property
    def lane(self) -> Points:
        """Its middle, at every metre."""
        return self.world(np.arange(*self.ends).astype(complex))

    def local(self, points: "Points | complex") -> Points:
        """Along the lane (real) and to its left (imaginary)."""
        return np.asarray((points - self.place) / self.direction)

    def world(self, points: "Points | complex") -> Points:
        return np.asarray(self.place + points * self.direction)

    def contains(self, points: "Points | complex") -> NDArray[np.bool_]:
        at, (start, end) = self.local(points), self.ends
        return np.asarray((at.real > start) & (at.real < end) & (np.abs(at.imag) < HALF_WIDTH))

    def in_lot(self, lot: Lot, along: ArrayLike, depth: float) -> Points:
        """So many metres along the lane, and behind a stack's face."""
        return self.world(np.asarray(along, complex) + 1j * lot.side * (FACE + depth))

    def lot_of(self, label: str) -> Lot | None:
        return next((lot for lot in self.lots if lot.label == label), None)


def lay_landing(forest: Forest, layout: Layout, roads: RoadPlan, stored: Landing | None = None) -> Landing:
    """Where the layout says, or else on easy ground near the first road. A stored one keeps its lots.

    Trees that are still to be felled are in its way too, since the forwarder starts on it.
    """
    place = layout.landing
    if stored and place in (None, stored.place):
        return replace(stored, lots=_with_lots(stored.lots, forest, _sides(stored, forest.terrain)))
    if stored:  # Its old stacks are then in the forest, however near they lie.
        forest.woods.stems.array["was_lifted"] = False
    is_planned = place is not None and bool(layout.network) and abs(layout.network[0].points[0] - place) < _AT_ROOT
    if place is not None and not is_planned:
        check_place(place, layout)
        staying = forest.standing & forest.is_timber
        if (nearest := float(np.abs(forest.places[staying] - place).min(initial=math.inf))) < _TREE_ROOM:
            raise InputError(
                f"The landing is {nearest:.1f} m from a standing tree, and needs {_TREE_ROOM:g} m of room."
            )
    taken = np.append(forest.tally.logs().places, [] if is_planned else _headlands(forest, roads))
    stays = forest.standing & ~forest.wanted if is_planned else forest.standing
    in_the_way = forest.standing.copy()
    if is_planned:  # The trees beside the first road are felled before any log is brought.
        at = layout.network[0].route.local(forest.places)
        in_the_way &= stays | (at.real < 0) | (np.abs(at.imag) > HALF_WIDTH)
    options = [each for each in _options(forest, layout, is_planned) if not _is_wet(each[0], layout)]
    if not options:
        raise InputError("The landing has no room for its stacks outside the avoided areas. Give another --landing.")
    costs = (
        more + _cost(k, forest, stays, taken, roads.start) + _in_lots(k, forest, in_the_way, layout)
        for k, more in options
    )
    return options[int(np.argmin(list(costs)))][0]


def check_place(place: complex, layout: Layout, named: str = "") -> None:
    if layout.avoid and layout.avoid.grown(_BANK_ROOM).holds(place):
        raise InputError(f"The landing{f' at {named}' * bool(named)} is in an avoided area, or at its edge.")


def _options(forest: Forest, layout: Layout, is_planned: bool) -> Iterator[tuple[Landing, float]]:
    """Each with what it costs to be unusual. A planned one's lane usually runs on from the road's start."""
    lots_on = cache(lambda sides: _centred(_with_lots((), forest, sides)))
    ways = {cmath.rect(1.0, math.pi * turn / _BEARINGS): _ASKEW * is_planned for turn in range(_BEARINGS)}
    if is_planned:
        ways[-complex(layout.network[0].route.heading(0.0))] = 0.0
    is_free = layout.landing is not None and bool(layout.network or layout.avoid)
    for place in _round_stand(forest) if layout.landing is None else [layout.landing]:
        for way, askew in ways.items():
            usual = _sides(Landing(place, way), forest.terrain)
            yield Landing(place, way, lots_on(usual)), askew + _UNUSUAL * is_planned
            for sides in (_BOTH, (1,), (-1,)) if is_free else ():
                lots = lots_on(sides)
                unusual = (_UNUSUAL if usual == _BOTH else _ASKEW) * 2 * (sides != usual)
                for shift in (-min((k.start for k in lots), default=0), 0.0, -max((k.end for k in lots), default=0)):
                    shifted = tuple(lot._replace(start=lot.start + shift, end=lot.end + shift) for lot in lots)
                    yield Landing(place, way, shifted), askew + unusual + _UNUSUAL * (shift <= 0 or not is_planned)


def _sides(landing: Landing, terrain: Terrain) -> tuple[int, ...]:
    """On a hillside only the upper, since a bundle swung out downhill could tip the emptied machine."""
    left, right = ground_at(terrain, landing.world(np.array([1j, -1j]) * HALF_WIDTH)).tolist()
    return _BOTH if abs(left - right) < 2 * HALF_WIDTH * _HILLSIDE else (1 if left > right else -1,)


def _centred(lots: tuple[Lot, ...]) -> tuple[Lot, ...]:
    """A long row on one side has a gateway in its middle."""
    middle, gate = max((lot.end for lot in lots), default=0.0) / 2, 0.0
    if len(lots) > 2 and len({lot.side for lot in lots}) == 1:
        middle, gate = min((lot.start - _GAP / 2 for lot in lots[1:]), key=lambda at: abs(at - middle)), _GATEWAY
    shifts = (math.copysign(gate / 2, lot.start - middle) - middle for lot in lots)
    return tuple(k._replace(start=k.start + by, end=k.end + by) for k, by in zip(lots, shifts, strict=True))


def _with_lots(lots: tuple[Lot, ...], forest: Forest, sides: tuple[int, ...]) -> tuple[Lot, ...]:
    """The largest product first, each on the side that is the shorter so far."""
    labels, volumes = [each.label for each in forest.tally.assortments], _expected_volumes(forest)
    for kind in np.argsort(-volumes, kind="stable").tolist():
        if volumes[kind] > 0 and labels[kind] not in (lot.label for lot in lots):
            first = min((lot.start for lot in lots), default=0.0)
            start, side = min((max((k.end + _GAP for k in lots if k.side == s), default=first), s) for s in sides)
            lots = (*lots, Lot(labels[kind], start, start + _SLOPES + float(volumes[kind]) / _STACKED, side))
    return lots


def _expected_volumes(forest: Forest) -> NDArray[np.float64]:
    """m³ of each assortment: what lies there, and a guess at what is still to be felled."""
    logs, kinds = forest.tally.logs(), forest.tally.assortments
    volumes = np.bincount(logs.kinds, logs.volumes, len(kinds)).astype(float)
    for tree in map(forest.stem, np.flatnonzero(forest.standing & forest.wanted).tolist()):
        own = [index for index, kind in enumerate(kinds) if kind.species is tree.form.species]
        volumes[own] += _ROOMY * _SOLD * tree.form.mass / tree.form.density / max(len(own), 1)
    return volumes


def _headlands(forest: Forest, roads: RoadPlan) -> Points:
    """Beyond the ends of the roads that are still to be worked, where a harvester turns and parks."""
    left = [
        (road, road.local(forest.places[list(road.trees)]).real)
        for road in roads.roads
        if forest.standing[list(road.trees)].any()
    ]
    beyond = np.arange(0.0, _SET_BACK, 2.0)
    return np.concatenate([[], *(road.world(np.r_[at.min() - beyond, at.max() + beyond] + 0j) for road, at in left)])


def _round_stand(forest: Forest) -> list[complex]:
    west, south, east, north = forest.stand.bounds
    middle, half = (
        complex(west + east, south + north) / 2,
        complex(east - west, north - south) / 2 + _SET_BACK * (1 + 1j),
    )
    ways = np.exp(2j * np.pi * np.arange(_CANDIDATES) / _CANDIDATES)
    ways /= np.maximum(np.abs(ways.real), np.abs(ways.imag))
    return [
        complex(round(at.real), round(at.imag)) for at in middle + ways.real * half.real + 1j * ways.imag * half.imag
    ]


def _cost(landing: Landing, forest: Forest, stays: NDArray[np.bool_], taken: Points, start: complex) -> float:
    (first, last), terrain = landing.ends, forest.terrain

    def count(points: Points) -> int:
        at = landing.local(points)
        return int(((at.real > first - _RUN_IN) & (at.real < last + _RUN_IN) & (abs(at.imag) < HALF_WIDTH)).sum())

    lane, is_timber = landing.world(np.linspace(first, last, _CANDIDATES).astype(complex)), forest.is_timber
    across = slope_along(terrain, lane, 1j * landing.direction * FACE)
    along = slope_along(terrain, lane, landing.direction * FACE)
    cost = _TREE * count(forest.places[is_timber & stays]) + _STUMP * count(forest.places[is_timber & ~stays])
    lean, pitch = float(np.abs(across).max()), float(np.abs(along).max())
    cost += _LOG * count(taken) + _SIDE_SLOPE * lean + _SLOPE * pitch + _TREE * _SLOPE * max(lean - MOST_LEAN, 0.0)
    middle = complex(forest.places.mean())
    climb = float(ground_at(terrain, landing.place) - ground_at(terrain, middle))
    return cost + _CLIMB * max(climb, 0.0) + _HAUL * (abs(landing.place - start) + abs(landing.place - middle))


def _is_wet(landing: Landing, layout: Layout) -> bool:
    """Whether its lane, or any log of its stacks, would lie in an avoided area."""
    if not layout.avoid:
        return False
    lane = np.arange(*landing.ends)[:, None] + 1j * np.linspace(-FACE, FACE, 7)
    depths = np.arange(0.0, LOT_DEPTH + 2 * _OVERHANG, _OVERHANG / 2)
    spans = ((lot, np.arange(lot.start - _OVERHANG, lot.end + _OVERHANG)) for lot in landing.lots)
    lots = (along[:, None] + 1j * lot.side * (FACE + depths) for lot, along in spans)
    return any(layout.avoid.holds(landing.world(ground)).any() for ground in (lane, *lots))


def _in_lots(landing: Landing, forest: Forest, stays: NDArray[np.bool_], layout: Layout) -> float:
    """The cost of planned roads and of trees in its lots, and of avoided ground where machines run in."""
    cost, (first, last) = 0.0, landing.ends
    if layout.avoid:
        run_in = np.r_[first - np.arange(_RUN_IN), last + np.arange(_RUN_IN)][:, None] + 1j * np.array([-FACE, 0, FACE])
        cost += _LOG * float(layout.avoid.holds(landing.world(run_in)).sum())
    if not layout.network:
        return cost
    roads = landing.local(np.concatenate([branch.points for branch in layout.network]))
    trees = landing.local(forest.places[stays & forest.is_timber])
    for lot in landing.lots:
        for at, room, each in ((roads, ROAD_HALF_WIDTH, _ON_ROAD), (trees, _OVERHANG, _IN_LOT)):
            depths = at.imag[(at.real > lot.start - room) & (at.real < lot.end + room)] * lot.side - FACE
            cost += each * float(((depths > -room) & (depths < LOT_DEPTH + room)).sum())
    return cost
