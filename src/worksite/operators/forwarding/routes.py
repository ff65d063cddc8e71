"""The map by which the operator chooses its way: roads, logs, stumps, stones, trees, stacks and other machines."""

import cmath
import math
from collections.abc import Callable, Iterable
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, facing, flat
from worksite.kernel import NONE, Table
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.clearance import centred, tail_of
from worksite.operators.forwarding.route_search import (
    BLOCKED,
    CELL,
    MOST_POSES,
    UNFINISHED,
    Goal,
    Pose,
    Queued,
    Search,
    Stroke,
    find_route,
)
from worksite.operators.forwarding.ways import is_thinning, open_ground, root_patches, softness, strokes_of, ways
from worksite.operators.hands import Task
from worksite.operators.hazards import snags_of
from worksite.site.roads import RoadPlan
from worksite.site.site import BareSite
from worksite.site.timber_places import BUNK

_ROOM, _MOST_ROOM = 24.0, 150.0  # m of map round the two ends; and at most, to get round a stand
_TIGHTEST = 1.2  # times its turning radius
_TYRE, _CAUTION = 0.35, 0.5  # m from the wheels' track to their outside, and m beyond that it would rather keep
_HIGH_STUMP = 0.55  # m, which may catch the belly
_MACHINE_RADIUS = 3.2  # m round each axle of another machine
# What each costs for a metre of driving, against 1 on a road
_LOG, _NEAR_LOG, _STUMP, _TALL, _SAPLING = 1.5, 0.2, 0.6, 15.0, 1.0
_GRAZING, _NEAR_TREE, _AMONG_TREES = 25.0, 6.0, 1.0
_SHUNTING = 8.0  # in a thinning, where turning round between the trees skins them
DANGER, STALLING = 25.0, 8.0  # in another machine's danger zone, and where a wheel has stalled
_CELLS_A_TICK, _KEPT_POSES = 40_000, 300_000

T = TypeVar("T")
Shunned = Iterable[tuple[complex, float, float]]  # the middles, radii and costs of places to keep out of


class Destination(NamedTuple):
    """To have `place` so many metres ahead of the pillar, and to one side, while facing a direction."""

    place: complex
    ahead: float = 0.0
    ahead_leeway: float = 1.0
    aside: tuple[float, float] = (0.0, 0.6)
    direction: complex = 1 + 0j
    askew: float = math.pi  # rad, at most
    either_way: bool = False


class Route(NamedTuple):
    """Only as far as the first change of gear."""

    points: Points  # that the point halfway between the axles passes
    way: int  # 1 or −1
    onward: complex  # the direction of travel at the end
    is_whole: bool
    cost: float  # of all of it, in metres of road


def midpoint(machine: Vehicle) -> tuple[complex, complex]:
    """Halfway between its axles, and its direction there."""
    joint, sizes = flat(machine.front.position), machine.dimensions
    front, rear = joint + facing(machine.front) * sizes.front_arm, joint - facing(machine.rear) * sizes.rear_arm
    return (front + rear) / 2, (front - rear) / abs(front - rear)


def cheapest(
    options: Iterable[tuple[T, Destination, float]], route: Callable[[Destination, float], Task[Route | None]]
) -> Task[tuple[T | None, float]]:
    """Of things that each have a destination and a further cost: the best, and its whole cost."""
    best, least = None, math.inf
    for option, to, further in options:
        if further < least and (found := (yield from route(to, least - further))) and found.cost + further < least:
            best, least = option, found.cost + further
    return best, least


class Router:
    def __init__(self, site: BareSite[Any], machine: Vehicle, roads: RoadPlan) -> None:
        self._site, self._forest, self._machine, self._roads = site, site.forest, machine, roads
        self._width = machine.dimensions.half_track + _TYRE
        self._lists: tuple[Table[Pose], Table[Queued]] | None = None
        if is_thinning(site):
            root_patches(site.tract)  # Now, since it would hold up a step.

    def route(
        self, to: Destination, machines: Points, shunned: Shunned, dearest: float = math.inf
    ) -> Task[Route | None]:
        """`machines` are others' axles. It looks for no route that costs more than `dearest`."""
        (start, heading), sizes = midpoint(self._machine), self._machine.dimensions
        search = yield from self._blank_map(start, to.place)
        search.dearest, (search.poses, search.queue) = dearest, self._empty_lists()
        search.set(half_track=sizes.half_track, half_length=sizes.half_wheelbase + 1.0)
        search.overhang = max(tail_of(self._machine) - sizes.rear_arm, CELL)
        search.curvature = 1 / (_TIGHTEST * sizes.turning_radius)
        search.shunting = _SHUNTING if is_thinning(self._site) else 0.0
        yield
        strokes = list(ways(self._site, self._roads, self._width))
        yield
        strokes += self._wood()
        strokes += [strokes_of(machines, machines, _MACHINE_RADIUS + _CAUTION, BLOCKED)]
        strokes += [strokes_of(place, place, radius, cost) for place, radius, cost in shunned]
        search.strokes.set_bytes(np.concatenate(strokes, dtype=Stroke.DTYPE).tobytes())
        search.goal = self._goal(to)
        search.poses.add().set(place=(start.real, start.imag, 0.0), heading=cmath.phase(heading), parent=NONE)
        yield
        while (last := find_route(search)) == UNFINISHED:
            yield
        return None if last == NONE else (yield from self._first_leg(search, last))

    def _empty_lists(self) -> tuple[Table[Pose], Table[Queued]]:
        """With all the room that a search may need, since growing would hold up a step. So would fresh memory."""
        if self._lists is None or len(self._lists[0]) > _KEPT_POSES:
            self._lists = Table(Pose), Table(Queued)
        for table in self._lists:
            table.resize(0)
            table.reserve(MOST_POSES)
        return self._lists

    def _first_leg(self, search: Search, last: int) -> Task[Route]:
        chain = [last]
        while chain[-1]:
            chain.append(search.poses[chain[-1]].parent)
        first, *poses = (search.poses[index] for index in reversed(chain))
        way = poses[0].way if poses else 1
        leg = [first, *takewhile(lambda pose: pose.way == way, poses)]
        points, onward = np.array([flat(pose.place) for pose in leg]), cmath.rect(way, leg[-1].heading)
        points = yield from centred(self._machine, points)
        return Route(points, round(way), onward, len(leg) > len(poses), search.poses[chain[0]].cost)

    def _goal(self, to: Destination) -> Goal:
        sizes = self._machine.dimensions
        ahead = to.ahead + sizes.pillar.x - (sizes.front_axle + sizes.rear_axle) / 2
        goal = Goal(place=(to.place.real, to.place.imag, 0.0), ahead=ahead, ahead_leeway=to.ahead_leeway)
        goal.set(least_aside=to.aside[0], most_aside=to.aside[1], either_way=to.either_way)
        return goal.set(direction=(to.direction.real, to.direction.imag, 0.0), alignment=math.cos(to.askew) - 1e-9)

    def _blank_map(self, start: complex, end: complex) -> Task[Search]:
        ends = np.array([[start.real, start.imag], [end.real, end.imag]])
        lower, upper = ends.min(axis=0), ends.max(axis=0)
        if abs(end - start) > _ROOM:
            west, south, east, north = self._forest.stand.bounds
            lower, upper = (
                np.clip((west, south), lower - _MOST_ROOM, lower),
                np.clip((east, north), upper, upper + _MOST_ROOM),
            )
        corner = np.floor(lower - _ROOM)
        columns, rows = np.ceil((upper + _ROOM - corner) / CELL).astype(int).tolist()
        search = Search(woods=self._forest.woods, corner=(*corner.tolist(), 0.0), columns=columns, rows=rows)
        search.open_ground, soil = open_ground(self._site.tract.layout), self._forest.soil.map
        for cells in (search.costs, search.bumps, search.estimates, search.visited):
            cells.resize(columns * rows)
        search.costs.array[:] = search.open_ground
        for first in range(0, columns * rows if soil.cone_indices.size > 1 else 0, _CELLS_A_TICK):
            band = slice(first, min(first + _CELLS_A_TICK, columns * rows))
            row, column = np.divmod(np.arange(band.start, band.stop), columns)
            middles = np.asarray(complex(*corner) + CELL * (column + 0.5 + 1j * (row + 0.5)), complex)
            search.bumps.array[band] = softness(soil, middles) / 3
            search.costs.array[band] += search.bumps.array[band]  # The middle pays a third, as does each wheel.
            yield
        return search

    def _wood(self) -> Iterable[NDArray[np.void]]:
        forest, found, width = self._forest, self._site.whereabouts(), self._width
        logs = found.logs.only((found.places != BUNK) & ~found.held)
        ends = logs.places - logs.headings * logs.lengths / 2, logs.places + logs.headings * logs.lengths / 2
        yield strokes_of(*ends, width + logs.radii, _LOG)
        yield strokes_of(*ends, width + logs.radii + _CAUTION, _NEAR_LOG)
        rows, is_timber = forest.woods.stems.array[: len(forest.trees)], forest.is_timber
        for tree in map(forest.stem, np.flatnonzero(~forest.standing & is_timber & (rows["body"] != NONE)).tolist()):
            yield strokes_of(flat(tree.point_at(tree.butt)), flat(tree.point_at(tree.row.top)), width + _CAUTION, _LOG)
        stems = (forest.standing & is_timber) | snags_of(forest)
        for which, room, cost, is_bump in (
            (stems, width + _CAUTION / 3, BLOCKED, False),
            (stems, width + _CAUTION, _GRAZING, False),
            (stems, width + 1.5 * _CAUTION, _NEAR_TREE, False),
            (forest.standing & is_timber, width + 4 * _CAUTION, _AMONG_TREES, False),
            (forest.standing & ~is_timber, width, _SAPLING, False),
            (~forest.standing & (rows["stump_left"] > _HIGH_STUMP), width, _TALL, False),
            (~forest.standing & is_timber, _TYRE, _STUMP, True),
        ):
            places = forest.places[which]
            yield strokes_of(places, places, room + forest.stand.dbh[which] / 2, cost, is_bump)
        stones = forest.obstacles.all
        yield strokes_of(stones.places, stones.places, _TYRE + stones.radii, _STUMP, True)
