"""The forwarder's automatic operator: its routes, its grabs and its whole work."""

import copy

import numpy as np
import pytest

import worksite as ws
from forwarder_cab_rig import GROVE, site_with
from rig import outcome
from worksite.forest.area import Area
from worksite.forest.plane import distance_to_segment
from worksite.forest.set_out import Batch, Pile, lay_pile
from worksite.geometry.vectors import Y_AXIS
from worksite.model.machine_file import BUILT_IN
from worksite.operators.forwarding.bunk_view import BunkView
from worksite.operators.forwarding.clearance import tree_in_swing
from worksite.operators.forwarding.easing import Easing
from worksite.operators.forwarding.grabs import grab_from_bunk, grab_from_ground
from worksite.operators.forwarding.passes import Pass
from worksite.operators.forwarding.reach import is_within_reach
from worksite.operators.forwarding.routes import Destination, Router, midpoint
from worksite.site.roads import Road
from worksite.site.timber_places import FOREST, LANDING

SAW, PULP = "Spruce sawlog", "Spruce pulpwood"


def worked(site, seconds=2500):
    seat = site.seats[0]
    seat.automatic()
    while not seat.ended and site.time < seconds:
        site.step(100)
    return seat


def among_trees(*places):
    """And their numbers."""
    piles = [
        Pile(4.7 + 5.5j, 1j, Batch(3, SAW)),
        Pile(9.5 + 5.2j, 0.3 + 1j, Batch(2, SAW)),
        Pile(8 - 5j, 1j, Batch(3, SAW)),
    ]
    site = site_with(piles, trees=[(at.real, at.imag, 0.2, 18) for at in places])
    return site, np.abs(site.forest.places[:, None] - places).argmin(axis=0)


def route(site, to):
    return outcome(Router(site, site.seats[0].machine, site.seats[0].roads).route(to, np.empty(0, complex), []))


@pytest.mark.parametrize(("seed", "slope"), [(0, 0j), (1, 0.21 + 0j), (2, -0.1 + 0.1j)])
def test_scattered_piles_of_two_products_end_in_two_stacks(seed, slope):
    random = np.random.default_rng(seed)
    places = [complex(6 + 7 * k, side * random.uniform(4.5, 6.5)) for k in range(3) for side in (-1, 1)]
    batches = [Batch(int(random.integers(1, 5)), (SAW, PULP)[k % 3 == 0]) for k in range(len(places))]
    piles = [Pile(at, np.exp(1j * random.uniform(0, 3)), batch) for at, batch in zip(places, batches, strict=True)]
    site = site_with(piles, slope=slope, bumps=0.04)
    mass, volume = site.forest.mass(), site.whereabouts().logs.volumes.sum()
    seat = worked(site)
    assert seat.ended == "finished" and (site.whereabouts().places == LANDING).all()
    assert seat.scores["volume_m3"] == pytest.approx(volume) and site.forest.mass() == pytest.approx(mass)
    assert seat.scores["missorted_logs"] == 0 and seat.scores["loads"] >= 2


@pytest.mark.parametrize("aside", [-0.9, 0.9])
def test_a_log_that_rides_on_the_wheels_is_fetched_once_it_has_fallen_off(aside):
    site = site_with([Pile(30 + 5j, 1, Batch(1, SAW))], load=[Batch(3, SAW)], start=(-25 + 0j, -1 + 0j))
    site.step(200)
    found, view = site.whereabouts(), BunkView(site.seats[0].machine)
    log = site.forest.stem(int(found.logs.numbers[found.places == FOREST][0]))
    place = complex(*view.world_point(view.figures.middle + 0.5, aside, 0.0)[:2])
    lay_pile(site.forest, [log], place, 1j * view.heading, over=0.7 * view.figures.floor)
    site.step(100)
    assert view.has_caught(site.forest.tally.logs([log.number])).all()
    seat = worked(site)
    assert seat.ended == "finished" and (site.whereabouts().places == LANDING).all()
    assert seat.scores["missorted_logs"] == 0


def test_on_a_hillside_the_lane_is_level_and_the_lots_are_above_it():
    piles = [Pile(6 + 5j, 1j, Batch(2, SAW)), Pile(12 + 5j, 1j, Batch(2, PULP))]
    landing = site_with(piles, slope=0.2 + 0j).landing
    assert abs(landing.direction.real) < 0.01 and len(landing.lots) > 1
    assert all(landing.in_lot(lot, 0.0, 0.0).real > landing.place.real for lot in landing.lots)
    assert {lot.side for lot in site_with(piles).landing.lots} == {-1, 1}


def test_it_keeps_its_wheels_and_its_stacks_out_of_avoided_ground():
    ring = np.array([-20 - 9j, -16 - 9j, -16 + 40j, -20 + 40j, -20 - 9j])
    site = site_with([Pile(6 + 5j, 1j, Batch(2, SAW))], avoid=(stream := Area.of([[ring]])))
    seat = worked(site)
    track, logs = seat.haul_scorer.trace(), site.whereabouts()
    assert seat.ended == "finished" and (logs.places == LANDING).all() and not stream.holds(logs.logs.places).any()
    assert not stream.grown(1.5).holds(track[:, 1] + 1j * track[:, 2]).any()


def test_piles_between_standing_trees_are_fetched_without_a_bruise():
    site, trees = among_trees(2.5 + 4j, 7 + 4.2j, 12 + 3.8j, 5 - 4j, 10.5 - 4.4j)
    seat = worked(site)
    assert site.forest.standing[trees].all() and seat.scores["damaged_trees"] == 0
    assert seat.ended == "finished" and (site.whereabouts().places == LANDING).all()


def test_nothing_is_within_reach_beyond_a_tree_that_the_boom_cannot_pass():
    for tree, is_reached in ((-0.5 + 3j, False), (-0.5 + 5j, True)):
        site = among_trees(tree)[0]
        places = np.array([-4 + 5j, 2 + 5j, 2 - 5j])
        assert is_within_reach(site.seats[0].machine, places).tolist() == [True, is_reached, True]


def test_it_stops_where_a_log_shows_between_the_trees():
    """One tree hides the log from the usual stop, 6.5 m past it."""
    site = site_with([Pile(10 + 6j, 1j, Batch(1))], trees=[(12.0, 4.0, 0.2, 18)])
    machine, logs, way = site.seats[0].machine, site.whereabouts().logs, np.arange(0.0, 25.0, 0.5) + 0j
    along, pillar = Pass(Road(0j, 1 + 0j, ())), machine.dimensions.pillar.x + 0.975
    stop = way[along.stop(logs, machine, way)] + pillar
    assert 10 < stop.real < 15 and distance_to_segment(12 + 4j, stop, logs.places[0]) > 0.55


def test_it_sees_a_tree_that_its_wheels_are_about_to_swing_into():
    seen = []
    for steer in (0.0, 1.0):
        seat = (site := among_trees(-3.0 - 2.4j)[0]).seats[0]
        seat.set_controls(drive=-0.3, steer=steer)
        while site.time < 8 and tree_in_swing(seat.machine) is None:
            site.step(5)
        seen.append(tree_in_swing(seat.machine))
        assert seat.haul_scorer.effort.peak_forces.array.max() == 0
    assert seen == [None, pytest.approx(-3.0 - 2.4j)]


def test_a_crane_that_would_strike_a_stem_is_eased_past_it():
    knocks = []
    for is_eased in (False, True):
        seat = (site := among_trees(-2 + 2.6j)[0]).seats[0]
        easing, controls = Easing(seat.machine, 0.5), {**seat.machine.neutral, "slew": -1.0}
        for _ in range(100):
            seat.set_controls(**(easing.eased(controls) if is_eased else controls))
            site.step(5)
        knocks.append(seat.haul_scorer.effort.peak_forces.array.max())
    assert knocks[0] > 3000 > 10 * knocks[1]


def test_there_is_no_grab_from_an_empty_bunk():
    site = site_with([Pile(4 + 5j, 1j, Batch(1))])
    none = site.whereabouts().logs.only(np.zeros(1, bool))
    assert grab_from_bunk(site.seats[0].machine, none, np.zeros(0, bool), np.zeros(0), 1000.0) is None


def test_a_row_that_is_laid_from_stake_to_stake_is_unloaded_on_a_slope():
    site = site_with(load=[Batch(24, SAW)], slope=0.15 + 0.1j)
    assert worked(site, 500).ended == "finished" and (site.whereabouts().places == LANDING).sum() >= 23


def test_a_log_too_heavy_for_the_crane_is_left_with_its_reason():
    site = site_with([Pile(4 + 5j, 1j, Batch(1)), Pile(12 + 5j, 1j, Batch(1))])
    heavy = site.forest.stem(int(site.whereabouts().logs.numbers[0]))
    heavy.body.mass = 5000.0
    seat = worked(site)
    assert seat.ended == "finished" and seat.scores["logs"] == 1 and list(seat.driver.left) == [heavy.number]


def test_a_log_near_the_cranes_limit_is_fetched_from_close_by():
    site = site_with([Pile(10 + 12j, 1j, Batch(1))])
    site.forest.stem(int(site.whereabouts().logs.numbers[0])).body.mass = 1200.0
    assert worked(site).scores["logs"] == 1


def test_a_small_payload_takes_more_trips(tmp_path):
    text = (BUILT_IN / "forwarder.toml").read_text(encoding="utf-8")
    (tmp_path / "own.toml").write_text(text.replace("payload = 15000", "payload = 300"), encoding="utf-8")
    piles = [Pile(4 + side, 1j, Batch(1, SAW)) for side in (5j, -5j)]
    scores = worked(site_with(piles, machine=tmp_path / "own.toml")).scores
    assert (scores["logs"], scores["loads"]) == (2, 2)


def test_a_landing_among_trees_that_are_yet_to_be_felled_is_refused():
    with pytest.raises(ws.InputError, match="from a standing tree"):
        site_with(landing=60 + 50j)


def test_a_copy_takes_over_in_the_middle_of_a_lift_and_finishes():
    site = site_with([Pile(2 + 5j, 1j, Batch(3, SAW))])
    site.seats[0].automatic()
    while not site.seats[0].machine.grapple.held:
        site.step(10)
    twin = copy.deepcopy(site)
    while not twin.seats[0].ended and twin.time < 600:
        twin.step(100)
    assert (twin.whereabouts().places == LANDING).all() and (site.whereabouts().places == FOREST).all()


def test_a_long_way_behind_is_driven_forwards_after_turning_round():
    site = site_with(start=(30 - 40j, 1 + 0j))
    far, near = (route(site, Destination(30 - 40j - distance)) for distance in (100, 12))
    assert near.way == -1 and near.is_whole
    assert (far.way == 1 and far.is_whole) or np.abs(np.diff(far.points)).sum() < 20


def test_a_route_goes_round_a_grove_within_the_turning_radius():
    site = site_with([Pile(0j, 1, Batch(1))], start=(30 + 50j, 1 + 0j))
    points, sizes = route(site, Destination(78 + 10j, aside=(0.0, 3.0))).points, site.seats[0].machine.dimensions
    trees = site.forest.places[site.forest.standing]
    assert len(trees) >= len(GROVE) - 1 and abs(points[-1] - (78 + 10j)) < 5
    assert points[0] == pytest.approx(midpoint(site.seats[0].machine)[0])
    assert distance_to_segment(trees[:, None], points[:-1], points[1:]).min() > sizes.half_track + 0.35
    steps = np.diff(points)
    assert np.abs(np.angle(steps[1:] / steps[:-1]) / np.abs(steps[1:])).max() <= 1 / sizes.turning_radius


def test_a_grab_spans_its_own_product_and_not_the_pile_beside_it():
    site = site_with([Pile(-2 + 4.5j, 1, Batch(3, SAW)), Pile(-2 + 5.6j, 1, Batch(3, PULP))])
    logs = site.whereabouts().logs
    for kind in set(logs.kinds.tolist()):
        plan = grab_from_ground(site.seats[0].machine, logs, logs.kinds == kind, np.zeros(6), 0.0)
        is_between = np.abs(((logs.places - plan.place) / plan.heading).imag) < plan.gap / 2
        assert plan.is_clean and (is_between == (logs.kinds == kind)).all()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('link = "rear_frame"', 'link = "boom"', "must be the carrier's"),
        ("middle = -4.0", "middle = 0.0", "behind the headboard"),
        ("point = [0, -0.2, -0.76]", "point = [0, -0.2, 0.76]", "must hang 0.2 m"),
        ('tongs = ["left_tong", "right_tong"]', 'tongs = ["right_tong", "left_tong"]', "grapple.tongs"),
    ],
)
def test_a_fault_in_a_forwarders_file_is_named(tmp_path, old, new, cause):
    text = (BUILT_IN / "forwarder.toml").read_text(encoding="utf-8")
    (tmp_path / "own.toml").write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(ws.InputError, match=cause):
        ws.Site(seed=0).add(tmp_path / "own.toml")


def test_among_trees_it_lays_a_log_again_that_sticks_out_of_the_bunk():
    site = site_with([Pile(-3 + 5j, 1, Batch(1, SAW))], [Batch(1, SAW)], trees=[(-3, -7, 0.2, 18)])
    site.step(100)
    log, view = site.forest.stem((seat := site.seats[0]).machine.bunk.load()[0]), BunkView(seat.machine)
    middle = complex(*view.world_point(view.figures.middle, 0, 0)[:2])
    lay_pile(site.forest, [log], middle, np.exp(1j), view.figures.floor + 0.1)
    site.engine.wake_heap(log.row.body)
    site.step(100)
    assert abs(log.axis.y) * log.length / 2 > view.figures.width / 2 + 0.4
    seat.automatic()
    while seat.scores["distance_m"] < 3 and site.time < 200:
        site.step(100)
    assert seat.scores["bunk_logs"] == 2 and abs(np.dot(log.axis, seat.machine.rear.rotation @ Y_AXIS)) < 0.3
