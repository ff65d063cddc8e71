"""Where to stand for a log that no road's stop has reached."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.forest.centre_line import Branch
from worksite.forest.plane import Points, direction_of, distance_to_segment, flat, ground_at, shortfall
from worksite.machines.vehicle import Vehicle
from worksite.operators.forwarding.grabs import lifting_reach
from worksite.operators.forwarding.reach import Stances, in_reach_from, is_on_cut_road
from worksite.operators.forwarding.routes import Destination, midpoint

_FROM_STRAY = (3.2, 0.68)  # m, and the share of the reach, at which a log off the roads is best taken
_BEHIND, _SURELY = 3.0, 0.85  # m from the pillar, likewise; and the share of the reach at which it could be lifted
_UPHILL = 0.5  # m too near a tree, that standing 1 m above the log is as bad as
_VIEWS = np.outer((0.8, 1.0, 1.2), np.exp(2j * np.pi * np.arange(24) / 24)).ravel()  # of that share, round a log
_STRETCH = 1.3  # times that share, from a road
_STANDING_ROOM, _BOOM_ROOM = 3.8, 1.2  # m from a tree to the pillar, and to the boom
_SPARE, _STOPPING = 0.15, 1.2  # m by which a stop may be out: from the limits of its reach, and along the road
_CHOICES, _ON_ROADS = 3, 4  # stops on a road whose routes are compared; and tries from such
_TURNING, _ASKEW = 30.0, 0.22  # m of driving that are as bad as 1 m too near a tree; rad


def stances_on(network: Sequence[Branch]) -> Stances:
    """All along its roads, facing either way."""
    lines = [np.array([each.points, np.gradient(each.points)]) for each in network]
    points, tangents = np.concatenate([np.empty((2, 0), complex), *lines], axis=1)
    return Stances(np.tile(points, 2), np.r_[tangents, -tangents] / np.tile(np.abs(tangents), 2))


def beside(place: complex, mass: float, machine: Vehicle, tries: int, roads: Stances) -> list[Destination]:
    """Some to choose from. Among trees that stay they are on the `roads`, if the log can be taken from there."""
    is_among_trees = len(machine.forest.timber_near(place, machine.dimensions.full_reach)) > 0
    if len((roads := roads.only(np.abs(roads.pillars - place) < machine.dimensions.full_reach)).pillars):
        roads = roads.only(is_on_cut_road(machine, roads))
    on_roads = _on_roads(place, mass, machine, roads) if is_among_trees and tries < _ON_ROADS else []
    return on_roads or [_anywhere(place, mass, machine, tries, roads.pillars)]


def _on_roads(place: complex, mass: float, machine: Vehicle, roads: Stances) -> list[Destination]:
    """For each way that it might face, one in the middle of a stretch from which the log is in reach."""
    furthest = min(machine.dimensions.full_reach, _SURELY * lifting_reach(machine, mass))
    is_near = (np.abs(roads.pillars - place) < furthest) & (np.abs(roads.pillars - flat(machine.pillar.position)) > 1)
    if not is_near.any():
        return []
    near = roads.only(is_near)
    is_good = in_reach_from(machine, near, np.array([place]), _SPARE)[:, 0]
    pillars, headings = near.only(is_good)
    is_alike = (headings[:, None] / headings).real > 0
    company = (is_alike & (np.abs(pillars[:, None] - pillars) < _STOPPING)).sum(axis=1)
    found = []
    while company.any():
        best = int(company.argmax())
        found.append(Destination(complex(pillars[best]), 0.0, 0.8, (0.0, 0.8), complex(headings[best]), 2 * _ASKEW))
        company[is_alike[best] & (np.abs(pillars - pillars[best]) < 2 * _STOPPING)] = 0
    return found[:_CHOICES]


def _anywhere(place: complex, mass: float, machine: Vehicle, tries: int, roads: Points) -> Destination:
    """At first it keeps its heading, and then it tries other places. A heavy log is taken from close by, and below."""
    forest, furthest = machine.forest, _FROM_STRAY[1] * machine.dimensions.full_reach
    is_heavy = (strong := _SURELY * lifting_reach(machine, mass)) < math.hypot(furthest, _BEHIND)
    furthest = min(furthest, max(strong, _FROM_STRAY[0] + 1.0)) if is_heavy else furthest
    trees = forest.places[forest.timber_near(place, 2 * furthest)]
    if tries < 2:
        ahead, askew = -1.0 if is_heavy else 0.5 * tries - _BEHIND, math.pi if tries else _ASKEW
        return Destination(place, ahead, 1.5, (_FROM_STRAY[0], furthest), midpoint(machine)[1], askew, True)
    spots, apart = place + _VIEWS * furthest, np.abs(roads - place)
    if len(trees) and (is_handy := (apart > _FROM_STRAY[0]) & (apart < _STRETCH * furthest)).any():
        spots = roads[is_handy]
    costs = shortfall(np.abs(spots[:, None] - trees), _STANDING_ROOM).sum(axis=1)
    costs += 3 * shortfall(distance_to_segment(trees, spots[:, None], place), _BOOM_ROOM).sum(axis=1)
    costs += (
        _UPHILL * (ground_at(forest.terrain, spots) - ground_at(forest.terrain, place))
        + is_heavy * np.abs(spots - place) / furthest
    )
    costs += np.abs(spots - flat(machine.pillar.position)) / _TURNING
    for _ in range(tries - 2):
        costs[np.abs(spots - spots[costs.argmin()]) < _STANDING_ROOM] += _TURNING
    spot = complex(spots[costs.argmin()])
    return Destination(spot, 0.0, 0.8, (0.0, 0.8), direction_of(spot - place), math.pi if len(trees) else 2.0)
