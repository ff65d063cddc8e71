"""The strip roads of a tract, and where on them each machine starts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from worksite.errors import InputError
from worksite.forest.forest import Forest
from worksite.forest.layout import Layout
from worksite.forest.plane import Points, distance_to
from worksite.forest.tract import Tract
from worksite.machines.dimensions import Dimensions
from worksite.site.landing import Landing
from worksite.site.road_network import on_roads, share_out
from worksite.site.roads import RoadPlan, in_the_way, lay_roads, plan_roads, starting_place

_RUN_OUT = 10.0  # m
_SPINE, _ROOM, _LEAST_GAP = np.arange(-5.0, 5.0), 2.0, 11.0  # m along a machine, to each side of it, and between two
QUEUE_GAP = 2.5  # reaches of the crane between machines that start on one road


def lay_out(tract: Tract, forest: Forest, machine: Dimensions, seed: int) -> RoadPlan:
    """In a thinning, the trees that stand on the roads are marked too."""
    layout, trees, lines = tract.layout, forest.places, tract.layout.roads
    if layout.network:
        forest.mark(on_roads(layout.network, trees))
        return share_out(layout.network, trees, np.flatnonzero(forest.wanted), machine.full_reach)
    if layout.start and not lines:
        lines = ((layout.start[0], layout.start[0] + layout.start[1]),)
    if not lines:
        plan = plan_roads(tract.terrain, trees, np.flatnonzero(forest.wanted), machine, seed)
        if tract.stand.cut is None or not plan.roads:
            return plan
        lines = tuple((road.origin, road.origin + road.direction) for road in plan.roads)
    if layout.roads or not layout.start:
        forest.mark(in_the_way(lines, trees))
    plan = lay_roads(tract.terrain, trees, np.flatnonzero(forest.wanted), lines)
    return replace(plan, start=layout.start[0], heading=layout.start[1]) if layout.start else plan


def road_lines(layout: Layout, plan: RoadPlan, places: Points) -> list[Points]:
    """The middle of each road. A strip's runs a little past its trees."""
    if layout.network:
        return [branch.points for branch in layout.network]
    spans = [(road, road.local(places[list(road.trees)]).real) for road in plan.roads if road.trees]
    return [road.world(np.array([at.min() - _RUN_OUT, at.max() + _RUN_OUT], complex)) for road, at in spans]


def next_start(plan: RoadPlan, forest: Forest, others: Sequence[complex], reach: float) -> tuple[complex, complex]:
    """A place and a direction: the start of the first road, and then that of the road furthest from other machines."""
    if not others:
        return plan.start, plan.heading
    place, direction = plan.start, plan.heading
    if plan.is_network:
        return _queued(plan, others, reach)
    if left := [road for road in plan.roads if forest.standing[list(road.trees)].any()]:
        road = max(left, key=lambda road: min(abs(float(road.local(other).imag)) for other in others))
        ways = [road] if plan.steep or plan.fixed else [road, road.turned_round()]
        starts = [(starting_place(way, forest.places), way.direction) for way in ways]
        place, direction = max(starts, key=lambda start: min(abs(start[0] - other) for other in others))
    while min(abs(place - other) for other in others) < QUEUE_GAP * reach:
        place -= direction
    return place, direction


def _queued(plan: RoadPlan, others: Sequence[complex], reach: float) -> tuple[complex, complex]:
    """Behind the others on the first road."""
    road = plan.roads[0]
    along = float(road.local(plan.start).real)
    while min(abs(complex(road.world(along)) - other) for other in others) < QUEUE_GAP * reach:
        along -= 1
    return complex(road.world(along)), complex(road.heading(along))


def start_at(
    landing: Landing, forest: Forest, layout: Layout, others: Sequence[complex], reach: float
) -> tuple[complex, complex]:
    """On the landing's lane, facing the road or the stand, and behind any machine there as far as there is room."""
    towards = complex(forest.places.mean()) - landing.place
    if layout.network and abs(layout.network[0].points[0] - landing.place) < 1:
        towards = complex(layout.network[0].route.heading(0.0))
    direction = landing.direction * (1 if (towards / landing.direction).real >= 0 else -1)
    steps = direction * np.arange(np.ceil(QUEUE_GAP * reach * (2 * len(others) + 1)))
    behind, ahead = (_up_to_hindrance(landing.place + way * steps, direction, forest, layout) for way in (-1, 1))
    for places in (behind, ahead, *([] if layout.avoid else [landing.place - steps])):
        gaps = np.abs(places[:, None] - np.array(others, complex)).min(axis=1, initial=QUEUE_GAP * reach)
        if gaps.max(initial=0.0) > _LEAST_GAP:
            return complex(places[gaps.argmax()]), direction
    raise InputError("The landing has no room for the forwarder outside the avoided areas. Give another --landing.")


def _up_to_hindrance(places: Points, direction: complex, forest: Forest, layout: Layout) -> Points:
    """The first run of them at which a machine is clear of standing trees and avoided areas."""
    trees, ground = forest.places[forest.standing & forest.is_timber], places[:, None] + direction * _SPINE
    is_wet = layout.avoid.grown(_ROOM).holds(ground) if layout.avoid else False
    is_blocked = np.asarray(((distance_to(trees, ground, _ROOM) < _ROOM) | is_wet).any(axis=1))
    first = int(is_blocked[: len(_SPINE)].argmin())
    return np.asarray(places[first:][~np.logical_or.accumulate(is_blocked[first:])])
