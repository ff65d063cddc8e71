"""A head that can slip, stall, mismeasure, split a log, blunt its chain, lose a stem and gather several."""

import math
import pickle

import numpy as np
import pytest

import worksite as ws
from audit import check_owners
from rig import Rig, job_on, tract_of
from worksite.forest.form import TreeForm
from worksite.forest.prognosis import Prognosis
from worksite.model.machine_file import BUILT_IN
from worksite.operators.felling import saw
from worksite.timber.price_files import load_prices
from worksite.timber.species import Species
from worksite.timber.stanford.reader import StanfordFile

HARVESTER = (BUILT_IN / "harvester.toml").read_text(encoding="utf-8")
TREE = (8, 2, 0.3, 22)
CLUMP = [(0, 0, 0.1, 10), (1.3, 0.6, 0.11, 10.5), (2.4, -0.2, 0.095, 10)]


def harvester_with(folder, old, new):
    assert old in HARVESTER
    (path := folder / "harvester.toml").write_text(HARVESTER.replace(old, new), encoding="utf-8")
    return path


def held_level(tree=TREE, **options):
    rig = Rig(tree, **options)
    rig.fell(turn=1.2)  # so that the butt misses the machine
    rig.move_head(8 + 2j, 2.2, seconds=5)
    return rig


def feed_to(rig, length, pace=0.6):
    rig.run(8, lambda: abs(rig.head.row.fed_length - length) < 0.001, feed=pace, length=length)
    rig.run(0.5)
    rig.run(0, feed=0.0)


@pytest.mark.parametrize(("friction", "slides"), [(0.55, False), (0.1, True)])
def test_an_upright_stem_slides_when_it_weighs_more_than_the_rollers_friction(tmp_path, friction, slides):
    rig = Rig(
        TREE, machine=harvester_with(tmp_path, "feed_force = 30e3", f"feed_force = 30e3\nroller_friction = {friction}")
    )
    assert rig.grip() is rig.tree and rig.do(saw(rig.machine, rig.hands))
    assert (rig.tree.mass * 9.81 > 2 * friction * 25e3) == slides
    rig.run(1.5, lift=0.6)
    assert (rig.head.row.fed_length > 0.3) == slides


def test_rollers_turn_faster_than_the_stem_that_they_pull():
    rig, slips = held_level(), []
    rig.run(1.5, feed=0.5)
    for _ in range(200):
        rig.run(0.01)
        slips.append(1 - rig.head.row.feed_speed / rig.head.row.rolling)
    assert 0.05 < np.mean(slips) < 0.15


def test_a_thick_whorl_stops_a_slow_feed_and_gives_way_to_a_run_at_it(tmp_path):
    rig = held_level((8, 2, 0.4, 24), machine=harvester_with(tmp_path, "feed_force = 30e3", "feed_force = 14e3"))
    form, whorl = rig.tree.form, rig.tree.row.next_branch
    radii = form.branches.radii[form.branches.starts[:, 2] == whorl]
    assert rig.tree.row.whorl_work == pytest.approx(12e6 * np.sum(math.pi * radii**2 * 2 * radii))
    assert rig.tree.row.whorl_work / 0.1 > 14e3
    feed_to(rig, whorl - 2)
    rig.run(7, feed=0.05, length=0.0)
    fed = rig.head.row.fed_length
    rig.run(1, feed=0.05, length=0.0)  # The stem judders against the whorl, so its speed at one moment says little.
    assert rig.tree.row.branches_cut == 0 and abs(rig.head.row.fed_length - fed) < 0.1 * rig.head.row.rolling
    feed_to(rig, rig.head.row.fed_length - 1)
    assert rig.run(2, lambda: rig.tree.row.branches_cut > 0, feed=1.0, length=0.0)


def test_the_measured_length_is_out_by_about_two_centimetres_with_no_bias():
    forms = [TreeForm(Species.SPRUCE, 0.25, 20, (0, row)) for row in range(400)]
    errors = 100 * np.array([np.diff(form.measured([0.3, 4.8, 9.3])) - 4.5 for form in forms])
    assert 1.6 < errors.std() < 2.1 and abs(errors.mean()) < 0.25


def test_the_head_stops_by_its_wheel_and_the_files_keep_both_lengths(tmp_path):
    job = job_on(tract_of((0, 0, 0.3, 24)))
    job.run()
    (stem,) = StanfordFile(job.site.write(tmp_path / "run") / "production.hpr").stems()
    errors = np.array([100 * true.length - log.length for true, log in zip(job.site.logs, stem.logs, strict=True)])
    assert 0.9 < np.abs(errors).max() < 7
    assert all(log.product for log in job.site.logs)


def test_the_prognosis_knows_nothing_above_the_knives_and_learns_as_it_goes():
    heights = np.arange(0.2, 15, 0.5)
    short, tall = (TreeForm(Species.SPRUCE, 0.25, height, (0, 1)) for height in (17, 27))
    above = heights[heights > 1.3]
    assert Prognosis(short, 1.0).diameters(above) == pytest.approx(Prognosis(tall, 1.0).diameters(above))
    for form in (short, tall):
        misses = [
            np.abs(Prognosis(form, to).diameters(heights) - form.taper.diameters(heights)).max() for to in (1, 5, 11)
        ]
        assert misses[0] > 0.015 and misses[0] > misses[1] > misses[2] and misses[2] < 0.25 * misses[0]


@pytest.mark.parametrize(("height", "logs"), [(28, 1), (14, 0)])
def test_a_stem_that_is_expected_to_be_just_too_thin_is_fed_and_measured(tmp_path, height, logs):
    (tmp_path / "p.csv").write_text("species,product,min_top_mm,length_cm,price\nspruce,Sawlog,172,490,650\n")
    job = job_on(tract_of((0, 0, 0.2, height)), prices=load_prices(tmp_path / "p.csv"))
    assert Prognosis(job.site.forest.trees[0].form, 1.0).diameters(np.array([5.1])) < 0.171
    result = job.run()
    assert len(result.logs) == logs and not result.skipped and job.site.forest.trees[0].row.knifed_to > 5


@pytest.mark.parametrize(("dbh", "length", "splits"), [(0.45, 5.5, True), (0.45, 1.5, False), (0.18, 5.5, False)])
def test_a_long_thick_log_splits_when_it_is_sawn_in_the_air(dbh, length, splits):
    rig = held_level((8, 2, dbh, 22))
    rig.move_head(8 + 2j, 3.0, seconds=3)
    feed_to(rig, length)
    assert rig.do(saw(rig.machine, rig.hands))
    assert (rig.forest.logs[0].row.split > 0.1) == splits


def test_a_log_whose_end_rests_on_the_ground_does_not_split():
    rig = held_level((8, 2, 0.45, 22))
    feed_to(rig, 5.5)
    butt = lambda: rig.tree.point_at(rig.tree.butt).z  # noqa: E731
    assert rig.run(8, lambda: butt() < 0.3, lift=-0.4)
    rig.run(0.6, lift=-0.3)
    rig.run(1, lift=0.0)
    assert rig.do(saw(rig.machine, rig.hands)) and rig.forest.logs[0].row.split == 0


def test_a_split_costs_its_share_of_the_logs_value():
    job = job_on(tract_of((0, 0, 0.5, 26)))
    scores, forest = job.run().scores, job.site.forest
    priced = forest.pricing.priced(forest.trees[0])
    lost = sum(piece.value * log.row.split / log.length for piece, log in zip(priced, forest.logs, strict=True))
    assert lost > 0 and scores["value"] == pytest.approx(sum(piece.value for piece in priced) - lost, abs=0.01)


def test_sawing_into_the_ground_makes_every_later_cut_slower(tmp_path):
    def felling_time(rig):
        assert rig.grip() is rig.tree
        start = rig.time
        assert rig.run(10, lambda: rig.head.carrying, saw=True)
        return rig.time - start - 0.2

    rig = Rig(TREE)
    rig.move_head(6 - 2j, 0.6, seconds=6)
    rig.run(1, lift=-0.3)
    rig.run(20, saw=True, lift=0.0)
    rig.run(0.1, saw=False)
    assert (blunt := rig.head.row.bluntness) > 0.1
    resumed = ws.Site.load(rig.site.write(tmp_path / "run"))
    assert resumed.seats[0].machine.head.row.bluntness == blunt
    assert felling_time(rig) == pytest.approx(felling_time(Rig(TREE)) / (1 - blunt), rel=0.08)


@pytest.mark.parametrize(("push", "is_torn_out"), [(10e3, False), (60e3, True)])
def test_a_stem_is_torn_out_of_jaws_that_it_prises_too_hard(push, is_torn_out):
    rig = held_level()
    stem, head = (rig.site.world.handles.of(index) for index in (rig.tree.row.body, rig.head.row.body))
    for _ in range(200):
        if rig.head.carrying:
            at = head.position + head.rotation @ (0.4, 0, 0.15)
            stem.apply_force(head.rotation[:, 0] * push, at)
            head.apply_force(head.rotation[:, 0] * -push, at)
        rig.site.step()
    assert rig.head.carrying != is_torn_out
    assert rig.forest.mass_error() < 1e-9


def test_small_trees_are_felled_and_cut_together_and_reported_as_a_bunch(tmp_path):
    job = job_on(tract_of(*CLUMP))
    result = job.run()
    assert len(result.felled) == 3 and not result.skipped and result.mass_error < 1e-9
    stems = list(StanfordFile(job.site.write(tmp_path / "run") / "production.hpr").stems())
    bunch = [stem for stem in stems if stem.bunch]
    assert len(bunch) >= 2 and {(stem.category, stem.bunch) for stem in bunch} == {
        ("MultiTreeProcessing", bunch[0].bunch)
    }
    assert len({stem.logs[0].length for stem in bunch}) == 1
    assert all(set(log.volumes) == {"m3sobEstimated", "m3subEstimated"} for stem in bunch for log in stem.logs)
    assert sum(stem.volume for stem in stems) == pytest.approx(result.scores["volume_m3"], rel=1e-3)
    single = job_on(tract_of(*CLUMP), machine=harvester_with(tmp_path, "gather_diameter = 0.2", "")).run()
    assert result.scores["time_s"] < 0.9 * single.scores["time_s"]


@pytest.mark.parametrize("how", ["state", "file"])
def test_a_bunch_in_the_arms_survives_saving_and_is_finished(tmp_path, how):
    site = job_on(tract_of(*CLUMP)).site
    while not (site.seats[0].machine.head.carried and site.seats[0].machine.head.stem is None):
        site.step(5)
        assert site.time < 90
    site = pickle.loads(pickle.dumps(site)) if how == "state" else ws.Site.load(site.write(tmp_path / "run"))
    (seat,) = site.seats
    assert len(seat.machine.head.carried) == 1
    seat.automatic()
    while not seat.ended:
        site.step(50)
        check_owners(site)
    assert {log.tree for log in site.logs} == {1, 2, 3} and site.forest.mass_error() < 1e-9


@pytest.mark.parametrize(("dbh", "stays"), [(0.12, True), (0.25, False)])
def test_the_arms_keep_only_a_small_tree_and_drop_it_when_they_open(dbh, stays):
    rig = Rig((8, 2, dbh, 12))
    assert rig.grip() is rig.tree and rig.do(saw(rig.machine, rig.hands))
    rig.run(1.5, gather=True, grip=False)
    assert rig.head.carried == [rig.tree] * stays and rig.head.stem is None
    rig.run(0.1, gather=False)
    assert not rig.head.carried and rig.tree.row.owner == -1
