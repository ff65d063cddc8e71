import csv
import json
import math
from dataclasses import replace

import numpy as np
import pytest

import worksite as ws
from audit import DEEPEST_STEM, Audit, check_owners, fetch_a_tree, flail
from rig import FAR_TREE, Rig, Script, job_on, site_on, tract_of
from worksite.app.replay import verify
from worksite.cli.main import main
from worksite.forest.layout import Layout
from worksite.geometry.vectors import Z_AXIS
from worksite.recording.reader import Recording
from worksite.site.stored.document import packed
from worksite.timber.totals import total_up

ROWS = [(x, y, 0.2, 18) for y in (-30, -18, -6, 6, 18, 30) for x in (0, 22, 66)]


def touching(site):
    return {frozenset((each.body_a.name, each.body_b.name)) for each in site.world.contacts()}


def facing_each_other(*trees, apart=16):
    first = Rig(*trees)
    return first, Rig(site=first.site, position=(apart, 0), heading=math.pi)


def test_a_machine_that_drives_into_another_is_stopped_by_it():
    first = Rig()
    second = Rig(site=first.site, position=(-12, 0), heading=math.pi)
    first.run(20, drive=-0.5)
    assert first.seat.position[0] - second.seat.position[0] > 6.5  # Their engines reach 3.55 m behind each.
    assert second.seat.position[0] > -13


def test_a_boom_meets_its_own_cab():
    rig = Rig()
    rig.move_head(2.45 + 6j, 1.5)
    rig.run(8, tip_mode=False, slew=0.5)
    assert {"boom", "front_frame"} in touching(rig.site) and rig.joint("slew").q < 2.18


def test_a_levelling_base_keeps_the_boom_off_the_cab():
    rig = Rig(slope=-0.5)
    rig.run(6, tip_mode=False, lift=0.3)
    assert rig.joint("boom").q > 1.45 and rig.joint("level").q < -0.1
    assert {"boom", "front_frame"} not in touching(rig.site)


def test_each_holds_its_own_tree_and_neither_can_take_the_others():
    first, second = facing_each_other((8, 0, 0.3, 22))
    assert first.grip() is first.tree
    assert second.grip() is None and first.tree.row.owner == 0
    second.do(second.felling.back_off(-1))
    check_owners(first.site)

    first, second = facing_each_other((7, 3, 0.25, 20), (13, -3, 0.25, 20), apart=20)
    second.tree = second.forest.trees[1]
    assert (first.grip(), second.grip()) == (first.tree, second.tree)
    for rig in (first, second):
        rig.run(1.5, reach=-0.2)
        rig.run(0, reach=0)
    grips = [joint for joint in first.engine.joints() if not joint.lets_sleep]
    assert len(grips) == 2 and all(math.hypot(*joint.force) > 5000 for joint in grips)


def test_one_lays_a_stem_down_and_the_other_finishes_it():
    first = Rig((4.5, 5.5, 0.26, 22))
    first.fell(turn=-1.1)
    first.move_head(first.boom.head, 1.5, seconds=4)
    first.run(4, feed=1, length=4.305)
    first.run(3, feed=0, saw=True)
    first.run(2, saw=False, grip=False)
    first.move_head(5 - 3j, 2.5)
    stem = first.tree
    spot = stem.point_at(stem.butt + 2)
    second = Rig(site=first.site, position=(spot.x + 1, spot.y + 8.5), heading=-math.pi / 2)
    second.take_up(stem, stem.butt + 2)
    assert second.head.held_mass == stem.mass > 300 and stem.row.owner == 1
    second.seat.automatic()
    first.site.step(8000)
    logs = first.site.logs
    assert [log.machine for log in logs] == [1, 2, 2, 2] and second.seat.scores["stems_left"] == 0
    assert [log.start for log in logs[1:]] == pytest.approx([log.start + log.length for log in logs[:-1]])
    scores = [rig.seat.scores for rig in (first, second)]
    assert [(each["trees"], each["logs"]) for each in scores] == [(1, 1), (0, 3)]
    assert sum(each["volume_m3"] for each in scores) == pytest.approx(sum(log.volume for log in logs))
    assert first.forest.mass_error() < 1e-12


@pytest.mark.parametrize("way", [1, -1])
def test_a_head_takes_up_a_cut_log_either_way_and_can_cut_it_in_two(way):
    rig = Rig((4.5, 5.5, 0.26, 22))
    rig.fell(turn=-1.1)
    rig.move_head(rig.boom.head, 1.2, seconds=4)
    rig.run(4, feed=1, length=4.9)
    rig.run(3, feed=0, saw=True)
    rig.run(0, saw=False, length=0)
    rig.move_head(7 + 1j, 1.5, seconds=8)
    rig.run(3, grip=False)
    (log,), volume = rig.forest.logs, rig.forest.logs[0].volume
    rig.take_up(log, log.butt + 2.45, way)
    assert rig.head.stem is log and rig.head.row.way == way
    lay = rig.site.logs[0].position[2]
    rig.run(2, lift=0.25)
    rig.run(4, lift=0, feed=0.5, length=2.4)
    assert rig.site.logs[0].position[2] > lay + 0.6
    rig.run(3, feed=0, saw=True)
    assert sorted(each.length for each in rig.site.logs) == pytest.approx([2.4, 2.5], abs=0.01)
    assert sum(each.volume for each in rig.site.logs) == pytest.approx(volume) and rig.forest.mass_error() < 1e-12


def test_the_operators_share_the_roads_and_keep_apart():
    job = job_on(tract_of(*ROWS), machines=2)
    machines, least = [seat.machine for seat in job.site.seats], [math.inf]

    def look(*_):
        least[0] = min(least[0], math.dist(*(machine.pillar.position for machine in machines)))

    result = job.run(look)
    assert (result.ended, sorted(result.felled), result.skipped) == ("finished", list(range(1, 19)), ())
    assert min(each.scores["trees"] for each in result.machines) >= 6
    assert least[0] > 2 * machines[0].dimensions.full_reach
    assert result.simulated_s < 0.75 * job_on(tract_of(*ROWS)).run().simulated_s


@pytest.mark.parametrize("position", [None, (40, 0)])
def test_a_machine_with_no_road_left_does_not_drive_through_the_others(position):
    site = site_on(tract_of(*((x, (-1) ** x, 0.2, 18) for x in range(0, 25, 5))))
    first, spare = site.add(), site.add(position=position, heading=position and math.pi)
    first.automatic()
    spare.automatic()
    while not first.ended and site.time < 400:
        site.step(100)
        assert math.dist(first.position, spare.position) > 2 * first.machine.dimensions.full_reach
    assert (first.ended, spare.ended, first.scores["trees"]) == ("finished", "finished", 5)


def test_the_command_gives_each_its_scores_and_production_file(tmp_path):
    with pytest.raises(SystemExit) as stop:
        main(["harvest", "--auto", "--machines", "2", "--trees", "4", "--out", str(tmp_path)])
    report = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
    logs = list(csv.DictReader((tmp_path / "logs.csv").read_text(encoding="utf-8").splitlines()))
    assert (stop.value.code, report["trees_felled"]) == (0, 4)
    for number, machine in enumerate(report["machines"], 1):
        totals, scores = total_up([tmp_path / machine["production"]]).overall, machine["scores"]
        assert totals["stems"] == scores["trees"] > 0
        assert totals["logs"] == scores["logs"] == sum(log["machine"] == str(number) for log in logs)
        assert totals["m3sob"] == pytest.approx(scores["volume_m3"], abs=1e-3)
    assert verify(Recording(tmp_path)).differed_at is None


def test_no_machine_is_set_down_on_another_or_off_the_ground():
    site = site_on(tract_of(FAR_TREE))
    site.add(position=(0, 0))
    with pytest.raises(ws.InputError, match=r"2\.0 m from harvester"):
        site.add(position=(2, 0))
    with pytest.raises(ws.InputError, match="off the site"):
        site.add(position=(500, 0))
    assert len(site.seats) == len(site.world.robots) == 1


def test_a_machine_that_tips_ends_the_run_and_is_righted_for_the_next(tmp_path):
    """Parked across 30°, it swings the crane out high on the lower side."""
    swing = Script((2, {}), (4, {"lift": 0.6}), (5, {"slew": -0.6}), (20, {"reach": 1}))
    tract = replace(tract_of(FAR_TREE, slope=0.58j), layout=Layout(start=(0j, 1 + 0j)))
    job = job_on(tract, operator=swing, seconds=60)
    result = job.run()
    assert result.ended == job.site.seats[0].ended == "tipped" and result.simulated_s < 40
    assert (job.site.seats[0].machine.front.rotation @ Z_AXIS).z < math.cos(math.radians(45))
    (tmp_path / "site.wss").write_bytes(packed(job.site.document()))
    assert ws.Site.load(tmp_path).seats[0].ended == "tipped"
    with pytest.raises(SystemExit) as stop:
        main(["harvest", "--auto", "--resume", str(tmp_path), "--seconds", "5", "--out", str(tmp_path / "next")])
    report = (tmp_path / "next" / "report.json").read_text(encoding="utf-8")
    assert (stop.value.code, json.loads(report)["ended"]) == (0, "finished") and "righted" in report
    assert verify(Recording(tmp_path / "next")).differed_at is None


@pytest.mark.parametrize("seed", range(6))
def test_random_controls_on_two_machines_among_saplings_logs_and_trees(seed):
    random = np.random.default_rng(seed)
    saplings = [(*random.uniform((3, -7), (17, 7)), *random.uniform((0.02, 3), (0.07, 7))) for _ in range(40)]
    trees = [(x, y, dbh := random.uniform(0.1, 0.3), 8 + 50 * dbh) for x in (7.5, 10, 12.5) for y in (-4, 0.5, 4)]
    site = site_on(tract_of(*trees, *saplings, bumps=0.05, soil="firm"))
    first, second = site.add(position=(0, 0), heading=0), site.add(position=(20, 0), heading=math.pi)
    audit = Audit(site)
    for seat in (first, second):
        fetch_a_tree(seat)
        while not site.logs and site.time < 200:
            site.step(100)
        site.step(500)
        seat.set_controls()
    assert site.logs
    flail(site, random, 60, grip=0.6)
    assert audit.is_finite and audit.fastest < 30 and audit.deepest < 0.2 and audit.bent < DEEPEST_STEM
    assert site.forest.mass_error() < 1e-12 and site.bodies_lost() == 0
