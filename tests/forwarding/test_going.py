"""Where the forwarder's operator will drive, and with how much."""

from dataclasses import replace

import numpy as np
import pytest

from forwarder_cab_rig import site_with
from rig import FAR_TREE, outcome, site_on, tract_of
from worksite.forest.set_out import Batch, Pile
from worksite.forest.soil import ROAD, TRAIL, set_tiles, tiles_of
from worksite.ground.soil_map import SoilMap
from worksite.ground.terrain import Terrain
from worksite.kernel import NONE
from worksite.operators.forwarding.burden import bearable_load, laden_height, laden_margin
from worksite.operators.forwarding.clearance import centred, would_run_into_tree
from worksite.operators.forwarding.passes import distances_to_roads, passes_by_promise
from worksite.operators.forwarding.reach import Stances
from worksite.operators.forwarding.routes import Destination, Router, cheapest
from worksite.operators.forwarding.strays import beside
from worksite.operators.hands import TICK
from worksite.operators.hazards import look_along
from worksite.operators.lanes import plan_lane
from worksite.site.roads import Road

GRID = np.arange(-80.0, 81)
NOWHERE = np.empty(0, complex)


def way_over(tract, goal):
    site = site_on(tract)
    seat = site.add("forwarder", (-30, 0), 0.0)
    return outcome(Router(site, seat.machine, seat.roads).route(Destination(goal, aside=(0.0, 2.0)), NOWHERE, []))


def test_it_goes_round_a_mire():
    cone_indices = np.where(np.hypot(GRID, GRID[:, None]) < 10, 150.0, 1500.0)
    route = way_over(replace(tract_of(FAR_TREE), soil=SoilMap("mire", cone_indices, (-80.0, -80.0))), 30 + 0j)
    assert route.is_whole and np.abs(route.points).min() > 11


def test_it_goes_round_a_ditch_in_which_its_tail_would_ground():
    ditch = -0.45 * np.clip(5 - np.abs(GRID), 0, None) * np.clip((18 - np.abs(GRID[:, None])) / 12, 0, 1)
    route = way_over(replace(tract_of(FAR_TREE), terrain=Terrain(ditch, (-80.0, -80.0), 1.0)), 30 + 0j)
    assert abs(route.points[np.abs(route.points.real).argmin()].imag) > 8


def test_a_load_makes_a_side_slope_too_steep_that_the_empty_machine_crosses():
    site = site_with(load=[Batch(60, "Spruce sawlog")], slope=0.4j)
    machine, load = site.seats[0].machine, site.whereabouts().logs
    heights = [laden_height(machine, load.only(np.full(len(load.numbers), each))) for each in (False, True)]
    empty, laden = (laden_margin(machine, height, np.array([0j]), np.array([1 + 0j]))[0] for height in heights)
    assert empty > 0.15 > laden


def test_on_peat_it_takes_lighter_loads_and_does_not_bog_down():
    piles = [Pile(complex(3 * k, side * 5.5), 1j, Batch(5, "Spruce sawlog")) for k in range(3) for side in (-1, 1)]
    site = site_with(piles, soil="peat")
    (seat := site.seats[0]).automatic()
    most, firm = (bearable_load(each.seats[0].machine, np.array([0j])) for each in (site, site_with(piles)))
    while not seat.ended and site.time < 3000:
        site.step(100)
    assert most < 0.5 * firm and firm == seat.machine.bunk.figures.payload
    assert seat.ended == "finished" and seat.scores["loads"] >= 2


def test_a_way_is_drawn_to_the_middle_between_trees():
    machine = site_with(trees=[(x, y, 0.2, 18) for x in (38, 41, 44) for y in (-32, -28)]).seats[0].machine
    wavering = np.arange(20.0, 62, 1.5) - 29.6j + 0.1j * (-1) ** np.arange(28)
    way = outcome(centred(machine, wavering))
    assert np.abs(way.imag + 30)[np.abs(way.real - 41) < 4].max() < 0.15 and way[0] == wavering[0]


@pytest.mark.parametrize(("place", "ways"), [(3.6 + 1j, [1]), (-6.6 - 1j, [-1]), (3.6 + 1.8j, [])])
def test_it_stops_for_a_tree_at_its_leading_end(place, ways):
    machine = site_with(trees=[(place.real, place.imag, 0.2, 18)]).seats[0].machine
    assert [way for way in (1, -1) if would_run_into_tree(machine, way)] == ways


def broken_at(height, places):
    site = site_with(trees=[(place.real, place.imag, 0.12, 11) for place in places])
    for tree in np.flatnonzero(np.abs(site.forest.places[:, None] - places).min(axis=1) < 0.01):
        site.forest.cutting.break_off(site.forest.trees[tree], height, NONE)
    return site


@pytest.mark.parametrize(("height", "stops"), [(0.3, False), (1.9, True)])
def test_it_stops_for_a_snag_and_not_for_a_stump(height, stops):
    assert would_run_into_tree(broken_at(height, [-6.6 - 1j]).seats[0].machine, -1) == stops


def test_it_goes_round_a_long_row_of_snags():
    seat = (site := broken_at(1.9, snags := 20 + 1j * np.arange(-44.0, 45, 2))).seats[0]
    route = outcome(Router(site, seat.machine, seat.roads).route(Destination(40 + 0j, aside=(0.0, 2.0)), NOWHERE, []))
    assert route.is_whole and np.abs(route.points[:, None] - snags).min() > seat.machine.dimensions.half_track + 0.35


def test_a_harvesters_lane_keeps_off_a_snag_though_it_must_cross_a_side_slope():
    site = broken_at(1.9, [20 - 20j])
    trough = Terrain(0.4 * np.abs(GRID[:, None] + 20 + 0 * GRID), (-80.0, -80.0), 1.0)
    hazards = look_along(site.forest, road := Road(-20j, 1 + 0j, ()), -20j, (), None, [])
    lane = outcome(plan_lane(road, -20j, 1 + 0j, 40.0, trough, sizes := site.seats[0].machine.dimensions, hazards))
    assert np.abs(lane - (20 - 20j)).min() > sizes.half_track + 1.0


@pytest.mark.parametrize(("xs", "is_cut"), [((32, 38), True), ((2, 8), True), ((8, 32), False)])
def test_it_loads_from_a_road_as_far_as_that_has_been_cut(xs, is_cut):
    trees = [(x, -20, 0.2, 18) for x in xs] + [(20, -8, 0.2, 18)]
    site = site_with([Pile(20 - 15j, 1j, Batch(1))], trees=trees)
    site.forest.mark(site.forest.standing)
    machine, logs, roads = site.seats[0].machine, site.whereabouts().logs, (Road(-20j, 1 + 0j, ()),)
    passes = outcome(passes_by_promise(roads, logs, outcome(distances_to_roads(roads, logs)), machine, -30 + 0j, 5.0))
    stops = beside(20 - 15j, 100.0, machine, 0, Stances(np.arange(18.0, 23) - 20j, np.ones(5, complex)))
    assert bool(passes) == is_cut == (stops[0].place.imag == -20)


def test_with_a_tree_at_each_end_it_creeps_out_and_delivers():
    site = site_with(load=[Batch(3, "Spruce sawlog")], trees=[(3.6, 1.2, 0.2, 18), (-6.6, -1.2, 0.2, 18)])
    (seat := site.seats[0]).automatic()
    assert all(would_run_into_tree(seat.machine, way) for way in (1, -1))
    while not seat.ended and site.time < 600:
        site.step(100)
    assert (seat.ended, seat.scores["logs"]) == ("finished", 3) and len(site.forest.standing_near(0, 0, 8)) == 2


def test_a_forwarders_detours_are_not_surveyed_with_the_harvesters_road():
    site = site_on(tract_of(FAR_TREE, soil="soft"))
    harvester, forwarder = site.add("harvester", (0, 0), 0.0), site.add("forwarder", (0, 30), 0.0)
    for seat in (harvester, forwarder):
        seat.set_controls(drive=0.7)
    site.step(1200)
    soil, both = site.forest.soil, site.forest.soil.road_ruts()
    places, marks = tiles_of(soil.row.road)
    assert set(np.unique(marks)) == {0.0, TRAIL, ROAD} and len(both) == np.count_nonzero(marks == ROAD)
    set_tiles(soil.row.road, places, np.where(marks == ROAD, 0.0, marks))
    assert 0 < soil.road_ruts().mean() < both.mean()


def test_the_cheapest_of_several_routes_is_found_though_dearer_ones_are_given_up_early():
    site = site_on(tract_of(*[(0, y, 0.3, 20) for y in range(-12, 13, 2)]))
    seat = site.add("forwarder", (-30, 0), 0.0)
    router = Router(site, seat.machine, seat.roads)
    goals = [Destination(place, aside=(0.0, 2.0)) for place in (10 + 0j, -10 + 20j, 40 + 30j)]
    costs = [outcome(router.route(goal, NOWHERE, [])).cost for goal in goals]
    best = cheapest(
        ((k, goal, 0.0) for k, goal in enumerate(goals)), lambda to, most: router.route(to, NOWHERE, [], most)
    )
    assert outcome(best) == (1, pytest.approx(min(costs))) and costs[0] > 45
    assert outcome(router.route(goals[0], NOWHERE, [], 35.0)) is None


@pytest.mark.parametrize(("aside", "has_way"), [(2.2, False), (2.8, True)])
def test_a_goal_that_another_machine_all_but_covers_is_soon_reached_or_given_up(aside, has_way):
    site = site_on(tract_of(FAR_TREE))
    seat = site.add("forwarder", (-30, 0), 0.0)
    goal, axle = Destination(10 + 0j, 0.0, 0.8, (0.0, 1.0), 1j, 0.45), np.array([10.0 - aside + 0j])
    router = Router(site, seat.machine, seat.roads)
    assert len(list(router.route(goal, axle, []))) * TICK < 5.0
    assert (outcome(router.route(goal, axle, [])) is not None) == has_way


def test_a_long_search_is_spread_over_ticks():
    site = site_on(tract_of(FAR_TREE, (-70, -70, 0.2, 18)))
    seat = site.add("forwarder", (-60, -40), 0.0)
    assert 5 < len(list(Router(site, seat.machine, seat.roads).route(Destination(60 + 40j), NOWHERE, []))) < 60
