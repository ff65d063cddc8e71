"""Short whole runs. The long ones are in benchmarks/acceptance.py."""

import csv
import json
import re
import subprocess
import sys

import numpy as np
import pytest

import worksite as ws
from rig import job_on, tract_of
from twins import TWINS, write_twin
from worksite.forest.tract import load_tract
from worksite.machines.spec import VehicleSpec
from worksite.model.machine_file import BUILT_IN
from worksite.operators.automatic import AutomaticOperator
from worksite.operators.hands import wait

HARVESTER = (BUILT_IN / "harvester.toml").read_text(encoding="utf-8")
WHEELS = re.search(r"wheels = \[[^]]*", HARVESTER)[0]


def check_sound(result, trees, knocked_over=0):
    assert (result.ended, len(result.felled), result.bodies_lost) == ("finished", trees, 0)
    missed = [tree.reason for tree in result.skipped if not tree.beyond_limits]
    assert len(missed) <= knocked_over and all(reason.startswith("knocked over") for reason in missed)
    assert result.mass_error < 1e-9
    assert result.least_tipping_margin > 0.05


def test_the_command_harvests_a_generated_stand_from_any_folder(tmp_path):
    command = [sys.executable, "-m", "worksite", "harvest", "--auto", "--trees", "2", "--seed", "3", "--out", "kör"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    report = json.loads((tmp_path / "kör" / "report.json").read_text(encoding="utf-8"))
    with (tmp_path / "kör" / "logs.csv").open(encoding="utf-8") as file:
        logs = list(csv.DictReader(file))
    assert (report["trees_felled"], report["logs"], report["skipped"]) == (2, len(logs), [])
    assert report["volume_m3"] == pytest.approx(sum(float(log["volume_m3"]) for log in logs), abs=1e-3)
    assert report["bodies_peak"] > report["bodies_start"] + 10
    assert (tmp_path / "kör" / "map.png").stat().st_size > 20_000

    again, other = (job_on(load_tract(seed=seed), seed=seed, trees=2).run() for seed in (3, 4))
    assert report["state_hash"] == again.state_hash != other.state_hash


@pytest.mark.parametrize(("stand", "terrain"), [("spruces", None), ("longleaf", None), ("chablais", "chablais")])
def test_real_stands(shared_data, stand, terrain):
    stands, terrains = shared_data / "stands", shared_data / "terrain"
    check_three_trees(load_tract(stands / f"{stand}.csv", terrain and terrains / f"{terrain}.asc"))


@pytest.mark.parametrize("name", TWINS)
def test_generated_twins_of_the_real_stands(tmp_path, name):
    """On the steep one a falling tree breaks a slender one 15 m away, which does not count among the three."""
    check_three_trees(load_tract(*write_twin(name, tmp_path)), knocked_over=name == "chablais")


def check_three_trees(site, knocked_over=0):
    result = job_on(site, trees=3).run()
    check_sound(result, 3, knocked_over)
    west, south, east, north = site.stand.bounds
    _, x, y, *_ = result.machines[0].trace[0]
    assert not (west < x < east and south < y < north)
    assert np.abs(np.diff(result.machines[0].trace[:, [1, 2, 3, 7, 8, 9]], axis=0)).max() < 0.5  # Nothing jumps.
    for log in result.logs:
        assert min(abs(100 * log.length - cm) for cm in (310, 370, 400, 430, 460, 490)) < 7  # as the wheel errs
        x, y, z = log.position - site.offset
        assert 0 < z - site.terrain.height_at(x, y) < 1.5


def test_it_clears_two_roads_leaves_undergrowth_and_names_what_is_too_big():
    trees = [
        (0, -9, 0.2, 18),
        (25, -9, 0.25, 20),
        (12, -9.5, 0.9, 33),
        (3, 9, 0.12, 12),
        (24, 9, 0.3, 23),
        (9, 0, 0.05, 5),
    ]
    result = job_on(tract_of(*trees)).run()
    check_sound(result, 4)
    assert sorted(result.felled) == [1, 2, 4, 5]
    assert [(tree.tree, "head fells 800 mm" in tree.reason) for tree in result.skipped] == [(3, True)]


def test_on_a_slope_the_roads_follow_the_fall_line_with_the_crane_level():
    job = job_on(tract_of((0, -7, 0.3, 23), (9, -7, 0.2, 18), (1, 7, 0.2, 18), (8, 7, 0.3, 23), slope=0.33))
    seen = []

    def look(*_):
        if job.site.seats[0].activity == "felling":
            seen.append((job.site.seats[0].machine.front.rotation.x.x, job.site.seats[0].machine.pillar.rotation.z.z))

    result = job.run(look)
    check_sound(result, 4)
    assert min(abs(heading) for heading, _ in seen) > 0.65
    assert min(upright for _, upright in seen) > np.cos(np.radians(9))


def test_the_steeper_the_ground_the_less_is_cut_in_an_hour():
    trees = [(4 * k, 4 * (-1) ** k, 0.22, 19) for k in range(4)]
    results = [job_on(tract_of(*trees, slope=slope)).run() for slope in (0.0, 0.22, 0.4)]
    level, moderate, steep = (result.scores["m3_per_hour"] for result in results)
    assert [len(result.felled) for result in results] == [4, 4, 4]
    assert level > moderate > steep
    assert 0.65 < steep / level < 0.9


@pytest.mark.parametrize(("barred", "ended"), [(1, "finished"), (2, "stuck")])
def test_a_road_that_cannot_be_reached_is_left_for_the_next(tmp_path, monkeypatch, barred, ended):
    (tmp_path / "s.csv").write_text("x,y,dbh_cm\n70,0,15\n35,30,15\n35,-30,15\n", encoding="utf-8")
    site, enter = ws.Site(tmp_path / "s.csv", road_spacing=20), AutomaticOperator._enter
    seat = site.add()
    lost = [road for road in seat.roads.roads if road.trees][barred]
    monkeypatch.setattr(
        AutomaticOperator, "_enter", lambda self, road: wait(1) if road.trees == lost.trees else enter(self, road)
    )
    seat.automatic()
    while not seat.ended and site.time < 900:
        site.step(500)
    assert (seat.ended, seat.scores["trees"]) == (ended, 2)
    assert ["got stuck on its way" in each.reason for each in seat.skipped] == [True]


def test_it_recovers_from_a_missed_grip():
    job = job_on(tract_of((0, 0, 0.25, 20)))
    seat, closings = job.site.seats[0], []
    take, set_control = seat.machine.head._take, seat.machine.set_control
    seat.machine.set_control = lambda name, value: (
        closings.extend([0] * (name == "grip" and value)),
        set_control(name, value),
    )
    seat.machine.head._take = lambda stem: take(stem) if len(closings) > 2 else None
    check_sound(job.run(), 1)
    assert len(closings) == 3


def test_it_grips_higher_up_when_the_foot_of_a_tree_cannot_be_reached():
    job = job_on(tract_of((0, 0, 0.17, 17)))
    head, tree = job.site.seats[0].machine.head, job.site.forest.trees[0]
    take = head._take
    head._take = lambda stem: take(stem) if head.body.position.z + head.figures.saw_height > 0.6 else None
    check_sound(job.run(), 1)
    assert 0.6 < tree.stump_height < 0.9


def test_it_works_up_a_tree_that_can_only_fall_into_others():
    ring = [(2.6 * np.cos(angle), 2.6 * np.sin(angle), 0.85, 32) for angle in np.radians(np.arange(-110, 111, 20))]
    job, activities = job_on(tract_of((0, 0, 0.2, 19), *ring, (-30, 0, 0.2, 19))), set()
    result = job.run(lambda trees, seconds, activity: activities.add(activity))
    assert "freeing a hung-up tree" in activities
    check_sound(result, 2)


def test_a_butt_that_only_just_fits_the_head_is_cut_where_it_does():
    result = job_on(tract_of((0, 0, 0.605, 34))).run()
    check_sound(result, 1)
    assert result.logs[0].start > 0.2


def test_on_ground_too_steep_for_any_road_it_stays_put_and_lists_every_tree():
    trees = [(x, y, 0.2, 18) for x in (0, 8) for y in (-12, 0, 12)]
    result = job_on(tract_of(*trees, slope=0.62)).run()
    assert result.ended == "finished" and [tree.tree for tree in result.skipped] == [1, 2, 3, 4, 5, 6]
    assert all("no road" in tree.reason for tree in result.skipped)


def test_a_stubby_tree_gives_the_longest_log_that_the_rollers_can_feed():
    result = job_on(tract_of((0, 0, 0.3, 5.0))).run()
    check_sound(result, 1)
    assert [round(log.length, 1) for log in result.logs] == [3.7]


def test_a_stand_of_undergrowth_alone_is_no_work():
    check_sound(job_on(tract_of((0, 0, 0.05, 5))).run(), 0)


def test_stopping_early_reports_what_was_done():
    job = job_on(load_tract())
    result = job.run(should_stop=lambda: len(job.site.forest.logs) >= 1)
    assert (result.ended, len(result.felled), len(result.logs)) == ("interrupted", 1, 1)
    assert result.mass_error < 1e-9


def test_a_users_own_machine_sets_the_limits(tmp_path):
    (tmp_path / "small.toml").write_text(HARVESTER.replace("max_diameter = 0.8", "max_diameter = 0.35"))
    result = job_on(tract_of((0, 0, 0.2, 18), (9, 4, 0.35, 24)), machine=tmp_path / "small.toml").run()
    check_sound(result, 1)
    assert "fells 350 mm" in result.skipped[0].reason


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            'slew = "slew"',
            'slew = "slow"',
            "vehicle.crane.slew: no moving joint is named 'slow'. Did you mean 'slew'",
        ),
        ("feed_speed = 5.0", "feed_speed = -5", "vehicle.harvester_head.feed_speed"),
        ('boom = "boom"', 'boom = "telescope"', "'telescope' more than once"),
        ('boom = "boom"', 'boom = "swing_along"', "must have an effort"),
        ('boom = "boom"\nouter_boom = "outer_boom"', 'boom = "outer_boom"\nouter_boom = "boom"', "must be carried by"),
        ("saw_height = -0.68", "saw_height = -50", "vehicle.harvester_head.saw_height"),
        (WHEELS, re.sub(r'"\w+_left_\w+", ', "", WHEELS), "wheels on both sides"),
        (WHEELS, re.sub(r' "\w+_right_\w+",', "", WHEELS), "wheels on both sides"),
        ('joint = { type = "free" }', "", "first link needs"),
        (HARVESTER[HARVESTER.index("[vehicle.carrier]") :], "", r"no \[vehicle\] tables"),
    ],
    ids=range(10),
)
def test_a_machine_that_cannot_harvest_is_refused_with_the_reason(tmp_path, old, new, words):
    (tmp_path / "m.toml").write_text(HARVESTER.replace(old, new, 1))
    with pytest.raises(ws.InputError, match=words):
        VehicleSpec(ws.load_machine(tmp_path / "m.toml"))


@pytest.mark.parametrize("slope", [0.0, 0.33])
def test_logs_make_a_low_pile_that_stays_where_it_was_cut(slope):
    result = job_on(tract_of((0, 0, 0.3, 24), slope=slope)).run()
    x, y, z = np.array([log.position for log in result.logs]).T
    assert len(z) >= 4 and (z - slope * x).max() < 0.55  # a column of them would reach 1 m
    assert max(np.ptp(x), np.ptp(y)) < 2.5


@pytest.mark.parametrize(("dbh", "height", "slope"), [(0.55, 30, 0.4), (0.6, 22, 0.0)])
def test_the_thick_whorls_of_a_big_tree_are_cut_by_runs_at_them(dbh, height, slope):
    check_sound(job_on(tract_of((0, 0, dbh, height), slope=slope), seed=1).run(), 1)
