"""A road with its trees, and the parallel strips in which open, gentle ground is cleared."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.forest.centre_line import Branch
from worksite.forest.plane import Points, Values, gradient_at, ground_at
from worksite.ground.terrain import Terrain
from worksite.machines.dimensions import Dimensions

Indices = NDArray[np.intp]
STEEP = math.tan(math.radians(10))  # above which roads follow the fall line and are all worked downhill
CLOSE_SPACING = 1.2  # times the crane's reach
_STEEP_SPACING = 0.9
_TURNING_ROOM = 2.1  # turning radii between roads, at least
_LEAD_IN = 9.0  # m from the edge of the stand to the machine's starting place
HALF_WIDTH = 2.25  # m from a road's middle, within which no tree is left standing
_SLOPE_SAMPLE = 8.0  # m round each tree
_ROUND_TREE = np.append(
    0.0, np.outer((6.0, 14.0), np.exp(2j * np.pi * np.arange(6) / 6))
)  # m, at which slope is judged,
_MOST_SAMPLES = 5000  # round so many trees at most
_ROUGH = math.tan(math.radians(15))
_RIGHT_ANGLE, _HEADING_STEP = 90, 2  # degrees
_EDGING = 1.0  # m round the trees, so that a single row has an area


@dataclass(frozen=True)
class Road:
    """A straight line without ends, or else the way from the landing to the end of one branch of a network."""

    origin: complex  # a point of its centre line
    direction: complex  # there
    trees: tuple[int, ...]  # indices in the stand, in the order in which they come
    branch: Branch | None = None
    way: int = 1  # −1 along a branch towards the landing

    @classmethod
    def along(cls, branch: Branch, trees: tuple[int, ...] = ()) -> "Road":
        return cls(complex(branch.route.points[0]), complex(branch.route.heading(0.0)), trees, branch)

    @property
    def end(self) -> float:
        """m along it, past which a machine does not drive."""
        return self.branch.route.length if self.branch and self.way > 0 else math.inf

    def local(self, points: "Points | complex") -> "Points":
        """Along the road (real) and to its left (imaginary)."""
        if self.branch:
            return self.way * self.branch.route.local(points)
        return np.asarray((points - self.origin) / self.direction)

    def world(self, points: "Points | complex") -> "Points":
        if self.branch:
            return self.branch.route.world(self.way * points)
        return np.asarray(self.origin + points * self.direction)

    def heading(self, along: ArrayLike) -> "Points":
        if self.branch:
            return self.way * self.branch.route.heading(np.multiply(self.way, along))
        return np.full(np.shape(along), self.direction, complex)

    def heading_at(self, place: complex) -> complex:
        """Where it passes a place."""
        return complex(self.heading(self.local(place).real))

    def distance(self, points: "Points | complex") -> Values:
        return self.branch.route.distance(points) if self.branch else np.abs(self.local(points).imag)

    def is_in_line_with(self, other: "Road") -> bool:
        return abs(float(self.local(other.origin).imag)) < HALF_WIDTH

    def turned_round(self) -> "Road":
        return Road(self.origin, -self.direction, self.trees[::-1], self.branch, -self.way if self.branch else 1)

    def with_tree(self, index: int, places: Points) -> "Road":
        return replace(self, trees=tuple(sorted((*self.trees, index), key=lambda k: float(self.local(places[k]).real))))


@dataclass(frozen=True)
class RoadPlan:
    roads: tuple[Road, ...]
    steep: bool
    start: complex  # on the first road, outside the stand
    heading: complex
    fixed: bool = False  # They were laid by someone, or cut through a thinning, and there is no other way to drive.
    unreached: tuple[int, ...] = ()  # the wanted trees that no road comes near

    @property
    def is_network(self) -> bool:
        return any(road.branch for road in self.roads)


def _downhill(terrain: Terrain, trees: Points) -> complex:
    """The mean fall of the ground under the stand, per metre."""
    points = np.concatenate([trees + _SLOPE_SAMPLE * way for way in (1, 1j, -1, -1j)])
    offsets = points - points.mean()
    design = np.c_[offsets.real, offsets.imag, np.ones(len(points))]
    east, north, _ = np.linalg.lstsq(design, ground_at(terrain, points), rcond=None)[0]
    return -complex(east, north)


def long_side(trees: Points) -> complex:
    """Of the smallest rectangle round the stand."""

    def sides(degrees: int) -> tuple[float, float]:
        turned = trees / cmath.rect(1.0, math.radians(degrees))
        return float(np.ptp(turned.real)) + _EDGING, float(np.ptp(turned.imag)) + _EDGING

    best = min(range(0, _RIGHT_ANGLE, _HEADING_STEP), key=lambda degrees: math.prod(sides(degrees)))
    along, across = sides(best)
    return cmath.rect(1.0, math.radians(best + (0 if along >= across else _RIGHT_ANGLE)))


def is_gentle(terrain: Terrain, trees: Points) -> bool:
    """Whether a machine can drive and turn anywhere in a stand and on its headlands."""
    points = (trees[:: math.ceil(len(trees) / _MOST_SAMPLES), None] + _ROUND_TREE).ravel()
    return bool(np.abs(gradient_at(terrain, points)).max() < _ROUGH and abs(_downhill(terrain, trees)) <= STEEP)


def road_spacing(machine: Dimensions, steep: bool) -> float:
    return (
        machine.full_reach * _STEEP_SPACING
        if steep
        else max(machine.full_reach * CLOSE_SPACING, _TURNING_ROOM * machine.turning_radius)
    )


def plan_roads(terrain: Terrain, trees: Points, wanted: Indices, machine: Dimensions, seed: int) -> RoadPlan:
    """`trees` is the whole stand, and `wanted` those to take. The seed chooses the corner to start from."""
    random, fall = np.random.default_rng(seed), _downhill(terrain, trees)
    steep, side, end = abs(fall) > STEEP, float(random.choice((-1, 1))), float(random.choice((-1, 1)))
    direction = fall / abs(fall) if steep else long_side(trees) * end
    spacing = road_spacing(machine, steep)
    roads: list[Road] = []
    if len(wanted):
        across = (trees[wanted] / direction).imag * side
        count = max(math.ceil(float(np.ptp(across)) / spacing), 1)
        edge = (across.min() + across.max() - count * spacing) / 2
        strips = np.clip((across - edge) // spacing, 0, count - 1)
        for strip in np.unique(strips).tolist():
            heading = direction if steep or len(roads) % 2 == 0 else -direction
            members = wanted[strips == strip]
            order = members[np.argsort((trees[members] / heading).real, kind="stable")]
            roads.append(Road(1j * direction * side * (edge + (strip + 0.5) * spacing), heading, tuple(order.tolist())))
    return RoadPlan(
        tuple(roads), steep, starting_place(roads[0] if roads else Road(0j, direction, (0,)), trees), direction
    )


def lay_roads(terrain: Terrain, trees: Points, wanted: Indices, lines: Sequence[tuple[complex, complex]]) -> RoadPlan:
    """Along given lines, each taken to run right through the stand. A tree belongs to the nearest."""
    bare = [Road(start, (end - start) / abs(end - start), ()) for start, end in lines]
    nearest = np.argmin([np.abs(road.local(trees[wanted]).imag) for road in bare], axis=0)
    roads = [_with_trees(road, wanted[nearest == number], trees) for number, road in enumerate(bare)]
    first = next((road for road in roads if road.trees), replace(bare[0], trees=(0,)))
    steep = abs(_downhill(terrain, trees)) > STEEP
    return RoadPlan(
        tuple(road for road in roads if road.trees), steep, starting_place(first, trees), first.direction, True
    )


def in_the_way(lines: Sequence[tuple[complex, complex]], trees: Points) -> NDArray[np.bool_]:
    """Which trees stand on the roads along these lines."""
    aside = [np.abs(((trees - start) * abs(end - start) / (end - start)).imag) for start, end in lines]
    return np.asarray(np.min(aside, axis=0) < HALF_WIDTH)


def _with_trees(road: Road, members: Indices, trees: Points) -> Road:
    return replace(road, trees=tuple(members[np.argsort(road.local(trees[members]).real, kind="stable")].tolist()))


def starting_place(road: Road, trees: Points) -> complex:
    """Back along the road from its first tree, until well outside the stand's bounds."""
    place = complex(road.world(float(road.local(trees[road.trees[0]]).real)))
    west, east, south, north = trees.real.min(), trees.real.max(), trees.imag.min(), trees.imag.max()
    while max(west - place.real, place.real - east, south - place.imag, place.imag - north) < _LEAD_IN / 2:
        place -= road.direction
    return place - road.direction * _LEAD_IN
