"""The line that the machine really drives along a road, by dynamic programming.

It bends round whatever will still be standing, avoids side slopes, straddles stumps, and goes closer to heavy trees.
The work is spread over several ticks, while the machine stands, so that no step of a cab has to wait for it.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from worksite.forest.plane import Points, Values, shortfall, slope_along
from worksite.ground.terrain import Terrain
from worksite.machines.dimensions import Dimensions
from worksite.operators.hands import Task
from worksite.operators.hazards import Hazards, Obstacle, TreeToReach
from worksite.operators.lookout import driving_margin
from worksite.operators.statics import LEAST_MARGIN, SAFE_MARGIN, tipping_margin
from worksite.site.roads import Road

T = TypeVar("T", Obstacle, TreeToReach)

STAND_OFF = 4.4  # m from the pillar to the next tree along the road
_STAGE = 2.0  # m along the road
_SHIFT = 0.25  # m across it
_STEEPEST = 5  # shifts in a stage
_SHARPEST = 2  # change in that from one stage to the next
_LEEWAY = 7.0  # m on either side of the centre line
_ROAD_LEEWAY = 3.0  # m, likewise, on a road of a network
_SPARE_MARGIN = 0.05
_CLEARANCE = 1.2  # m from the wheels' track to an obstacle
_TYRE = 0.6  # m from the wheels' track to a stump that they miss
_FAR_SIDE = 0.62  # of the reach: the furthest that a tree should be from the lane
_SIDE_SLOPE = 0.15  # that costs nothing
_DESCENT = 0.5  # likewise
_OBSTACLE_REACH, _STUMP_REACH = 6.0, 3.0  # m along the road, within which they matter
_CROSSWISE = 0.1  # cosine: a heading further from the road's counts as this
_TIGHTEST = 1.1  # times the turning radius
_WIDEST_TURN = 7.0  # m of radius

# What each fault costs for a stage
_OFF_CENTRE, _BEND, _OBSTACLE, _TIPPING, _TOO_FAR, _LEANING = 0.01, 0.12, 300.0, 25.0, 4.0, 60.0
_STUMP, _STUMP_ON_SLOPE, _OFF_ROAD = 0.2, 12.0, 0.15
_TURN_POINTS = 8  # on a quarter of a circle
_STAGES_A_TICK, _THINGS_A_TICK = 24, 50


def _ground_costs(road: Road, grid: Points, terrain: Terrain, sizes: Dimensions, hazards: Hazards) -> Values:
    """With the slopes ahead and to the left, along a first axis."""
    points, headings = road.world(grid), road.heading(grid.real)
    ahead = slope_along(terrain, points, headings * sizes.half_wheelbase)
    left = slope_along(terrain, points, 1j * headings * sizes.half_track)
    costs = (_OFF_ROAD if road.branch else _OFF_CENTRE) * grid.imag**2
    costs += _OBSTACLE * shortfall(driving_margin(terrain, sizes, points, headings), LEAST_MARGIN + _SPARE_MARGIN)
    if hazards.banks:
        costs += _OBSTACLE * hazards.banks.holds(points)
    costs += _LEANING * (shortfall(_SIDE_SLOPE, np.abs(left)) ** 2 + shortfall(_DESCENT, np.abs(ahead)) ** 2)
    return np.array([costs, ahead, left])


def _each(road: Road, things: Sequence[T], weigh: Callable[[T, complex], None]) -> Task[None]:
    """`weigh` gets each, with its place along and across the road."""
    for first in range(0, len(things), _THINGS_A_TICK):
        some = things[first : first + _THINGS_A_TICK]
        for thing, place in zip(some, road.local(np.array([each.place for each in some])).tolist(), strict=True):
            weigh(thing, place)
        yield


def _costs(road: Road, grid: Points, terrain: Terrain, sizes: Dimensions, hazards: Hazards) -> Task[Values]:
    along, bands = grid.real[:, 0], []
    for first in range(0, len(grid), _STAGES_A_TICK):
        bands.append(_ground_costs(road, grid[first : first + _STAGES_A_TICK], terrain, sizes, hazards))
        yield
    costs, ahead, left = np.concatenate(bands, axis=1)
    if road.branch:
        strides = np.abs(np.gradient(road.world(grid), _STAGE, axis=0))
        costs += _OBSTACLE * shortfall(strides, _least_stride(road, along, sizes))

    def rows(start: float, end: float) -> slice:
        return slice(*np.searchsorted(along, (start, end)))

    def avoid(obstacle: Obstacle, place: complex) -> None:
        near = rows(place.real - _OBSTACLE_REACH, place.real + _OBSTACLE_REACH)
        apart = np.hypot(shortfall(_STAGE, np.abs(grid[near].real - place.real)), grid[near].imag - place.imag)
        room = sizes.half_track + _CLEARANCE + obstacle.radius
        costs[near] += _OBSTACLE * obstacle.weight * shortfall(apart, room) ** 2

    def straddle(stump: Obstacle, place: complex) -> None:
        near = rows(place.real - _STUMP_REACH, place.real + _STUMP_REACH)
        from_wheels = np.abs(np.abs(grid[near].imag - place.imag) - sizes.half_track)
        climb = _STUMP + _STUMP_ON_SLOPE * np.abs(ahead[near])
        costs[near] += stump.weight * climb * shortfall(from_wheels, _TYRE + stump.radius)

    def reach(tree: TreeToReach, place: complex) -> None:
        near = rows(place.real - STAND_OFF - 2 * _STAGE, place.real - STAND_OFF + _STAGE)
        aside = place.imag - grid[near].imag
        margin = tipping_margin(sizes, STAND_OFF + 1j * aside, tree.mass, ahead[near], left[near])
        too_far = shortfall(_FAR_SIDE * sizes.full_reach, np.abs(aside))
        costs[near] += tree.weight * (_TIPPING * shortfall(margin, SAFE_MARGIN) + _TOO_FAR * too_far**2)

    yield from _each(road, hazards.obstacles, avoid)
    yield from _each(road, hazards.stumps, straddle)
    yield from _each(road, hazards.trees, reach)
    return np.asarray(costs)


def _least_stride(road: Road, along: Values, sizes: Dimensions) -> Values:
    """m of lane for each metre of road, below which the lane is too far inside a bend for the machine to turn."""
    bends = np.abs(np.angle(road.heading(along + _STAGE) / road.heading(along - _STAGE))) / (2 * _STAGE)
    return np.minimum(bends * sizes.turning_radius * _TIGHTEST, _TIGHTEST - 0.2)[:, None]


def _cheapest(costs: Values, first: int, first_slope: int, last: int) -> Task[list[int]]:
    """The column for each stage, from a column and slope to a column, driving straight at the end."""
    stages, columns = costs.shape
    slopes = np.arange(-_STEEPEST, _STEEPEST + 1)
    bends = np.abs(slopes[:, None] - slopes)  # to, from
    bend_costs = np.where(bends <= _SHARPEST, _BEND * bends**2, np.inf)
    sources = np.arange(columns)[:, None] - slopes  # the column that each column and slope is reached from
    outside, sources = np.where((sources < 0) | (sources >= columns), np.inf, 0.0), sources.clip(0, columns - 1)
    best = np.full((columns, len(slopes)), np.inf)
    best[first, first_slope + _STEEPEST] = 0.0
    choices = []
    for stage in range(1, stages):
        options = best[sources] + bend_costs
        choices.append(options.argmin(axis=2))
        best = options.min(axis=2) + outside + costs[stage][:, None]
        if stage % _STAGES_A_TICK == 0:
            yield
    ending = best + np.abs(np.arange(columns) - last)[:, None] + np.abs(slopes)
    column, slope = (int(index) for index in np.unravel_index(ending.argmin(), ending.shape))
    path = [column]
    for choice in reversed(choices):
        column, slope = int(sources[column, slope]), int(choice[column, slope])
        path.append(column)
    return path[::-1]


def plan_lane(
    road: Road,
    start: complex,
    heading: complex,
    end: float,
    terrain: Terrain,
    sizes: Dimensions,
    hazards: Hazards,
) -> Task[Points]:
    """From where the front axle is to the road's centre line, `end` metres along it."""
    here, turned = complex(road.local(start)), heading / road.heading_at(start)
    leeway = _ROAD_LEEWAY if road.branch else _LEEWAY
    right, left = (math.ceil((max(side * here.imag, 0.0) + leeway) / _SHIFT) for side in (-1, 1))
    across = np.arange(-right, left + 1) * _SHIFT
    along = here.real + _STAGE * np.arange(max(math.ceil((end - here.real) / _STAGE), 3) + 1)
    grid = along[:, None] + 1j * across
    slope = int(np.clip(round(turned.imag / max(turned.real, _CROSSWISE) * _STAGE / _SHIFT), -_STEEPEST, _STEEPEST))
    costs = yield from _costs(road, grid, terrain, sizes, hazards)
    columns = yield from _cheapest(costs, right + round(here.imag / _SHIFT), slope, right)
    return road.world(np.array([here, *grid[np.arange(len(along)), columns][1:]]))


def plan_turn(start: complex, road: Road, following: Road) -> Points:
    """From the end of one road, round the headland, onto the next, which runs the other way."""
    here = complex(road.local(start))
    apart = float(road.local(following.origin).imag) - here.imag
    side, radius = math.copysign(1.0, apart), min(abs(apart) / 2, _WIDEST_TURN)
    quarter = np.exp(1j * side * np.linspace(0.0, math.pi / 2, _TURN_POINTS)) * (-1j * side * radius)
    turning_out = here + 1j * side * radius + quarter
    turning_in = here + 1j * (apart - side * radius) + quarter * 1j * side
    return road.world(np.concatenate([turning_out, turning_in]))
