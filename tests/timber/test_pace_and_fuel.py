"""Times, places and fuel in StanForD files, and `worksite compare`."""

import json
import re
import zipfile
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from lxml import etree

import worksite as ws
from rig import job_on, tract_of
from stanford_files import mom, period
from worksite.app.calibrating import calibrate, skill_at
from worksite.app.comparing import Comparison
from worksite.app.harvest import HarvestJob
from worksite.cli.main import main
from worksite.forest.tract import load_tract
from worksite.operators.skill import SKILLS, read_skill
from worksite.timber.pace import Cycle, Stamp, cycles_of
from worksite.timber.stanford.documents import Names
from worksite.timber.stanford.monitoring_writer import monitoring_file
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.stems import CutLog, CutStem

TREES = [(0, 0, 0.2, 17), (5, 3, 0.24, 19), (9, -3, 0.16, 15), (14, 2, 0.2, 18)]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, words)))
        out, err = capsys.readouterr()
        return ended.value.code, json.loads(out) if "--json" in words and not ended.value.code else out, err

    return run


@pytest.fixture(scope="module")
def harvested(tmp_path_factory):
    job = job_on(tract_of(*TREES))
    result = job.run()
    return job.site.write(tmp_path_factory.mktemp("pace") / "run"), result


@pytest.mark.parametrize(
    ("name", "hours", "litres"),
    [("ponsse-harvester-v3.1", 47.35, 916), ("ponsse-forwarder-v3.1", 59.03, 782), ("komatsu-combined-v3.0", 1.55, 16)],
)
def test_real_monitoring_files_give_their_hours_and_fuel_once(run, shared_data, name, hours, litres):
    path = shared_data / "stanford" / f"{name}.mom"
    with zipfile.ZipFile("packed.momz", "w") as archive:
        archive.write(path, "inside.mom")
    for files in ([path], [path, "packed.momz"]):
        code, totals, _ = run("timber", *files, "--json")
        assert code == 0 and (round(totals["engine_h"], 2), totals["fuel_l"], totals["stems"]) == (hours, litres, 0)


def test_a_production_file_and_a_monitoring_file_are_summed_up_together(run, shared_data):
    real = shared_data / "stanford"
    totals = run("timber", real / "komatsu-v3.3.hpr", real / "komatsu-combined-v3.0.mom", "--json")[1]
    assert (totals["stems"], totals["fuel_l"], totals["timed_stems"], totals["median_stem_s"]) == (59, 16, 54, 39.36)
    assert "m3_per_h" not in run("timber", real / "deere-v3.6.hpr", "--json")[1]


def test_a_bad_figure_in_a_monitoring_file_is_an_error_that_names_its_line(run, shared_data, tmp_path):
    text = (shared_data / "stanford" / "komatsu-combined-v3.0.mom").read_text(encoding="utf-8")
    (tmp_path / "bad.mom").write_text(text.replace("<FuelConsumption>7<", "<FuelConsumption>7,5<"), encoding="utf-8")
    code, _, words = run("timber", "bad.mom")
    assert code == 2 and re.search(r"line \d+: <FuelConsumption> has '7,5'", words)


def test_thousands_of_periods_that_begin_together_each_count_once(run, tmp_path):
    (tmp_path / "early.mom").write_text(mom(*[period()] * 4000), encoding="utf-8")
    (tmp_path / "late.mom").write_text(mom(*[period()] * 5000), encoding="utf-8")
    assert run("timber", "late.mom", "early.mom", "--json")[1]["engine_h"] == 5000


def test_a_vanishing_engine_time_gives_no_rate(run, tmp_path):
    (tmp_path / "brief.mom").write_text(mom(period(seconds=1e-320)), encoding="utf-8")
    totals = run("timber", "brief.mom", "--json")[1]
    assert totals["fuel_l"] == 12.5 and not {"fuel_l_per_h", "m3_per_engine_h"} & totals.keys()


def test_a_stems_time_runs_to_the_next_of_its_own_machine_and_a_bunch_shares_it():
    stamps = [("a", 0, 1), ("b", 5, 9), ("a", 30, 2), ("a", 30, 3), ("a", 70, 4), ("a", 400, 5)]
    assert [cycle[:2] for cycle in cycles_of(Stamp(*each) for each in stamps[::-1])] == [(30, 1), (20, 3), (20, 2)]


def test_a_runs_files_are_valid_and_give_back_its_times_places_and_fuel(run, harvested, shared_data):
    folder, result = harvested
    for name, kind in (("monitoring.mom", "OperationalMonitoring"), ("production.hpr", "HarvestedProduction")):
        schema = etree.XMLSchema(file=str(shared_data / "stanford" / "schema" / f"{kind}_V3p1.xsd"))
        schema.assertValid(etree.parse(folder / name))
    totals = run("timber", folder / "monitoring.mom", folder / "production.hpr", "--json")[1]
    assert totals["fuel_l"] == pytest.approx(result.scores["fuel_l"], abs=1e-3)
    assert totals["engine_h"] == pytest.approx(result.scores["time_s"] / 3600, abs=3e-4)
    assert totals["monitored_m3sob"] == pytest.approx(totals["m3sob"], abs=1e-3)
    assert totals["median_stem_s"] == pytest.approx(
        np.median(np.diff([k["felled_at_s"] for k in result.trees])), abs=0.02
    )
    stand, felled = load_tract(folder / "production.hpr").stand, np.array(TREES)[np.array(result.felled) - 1]
    places, true = stand.x + 1j * stand.y, felled[:, 0] + 1j * felled[:, 1]
    assert np.abs(places - places[0]) == pytest.approx(np.abs(true - true[0]), abs=0.03)


def test_a_stand_in_a_known_system_is_written_in_its_own_degrees_even_when_resumed(tmp_path):
    (tmp_path / "stand.csv").write_text("lat,lon,dbh_cm\n60.5,15.25,20\n60.50005,15.2501,22\n", encoding="utf-8")
    site = ws.Site(stand=tmp_path / "stand.csv")
    site.add()
    site = ws.Site.load(site.write(tmp_path / "first"))
    site.seats[0].automatic()
    while not site.seats[0].ended:
        site.step(500)
    stems = sorted(StanfordFile(site.write(tmp_path / "run") / "production.hpr").stems(), key=lambda stem: stem.key)
    assert np.array([stem.position for stem in stems]) == pytest.approx(
        np.array([(15.25, 60.5), (15.2501, 60.50005)]), abs=1e-7
    )


def test_a_stem_is_placed_by_the_cranes_angle_and_reach_where_only_the_machine_has_a_receiver(harvested, tmp_path):
    boom = "<BoomAngle>30</BoomAngle><BoomExtension>800</BoomExtension><MachineBearing>60</MachineBearing>"
    text = (harvested[0] / "production.hpr").read_text(encoding="utf-8")
    tip = r'<StemCoordinates receiverPosition="Crane.*?</StemCoordinates>'
    text = re.sub(
        tip, f'<BoomPositioning boomPositioningCategory="Felling">{boom}</BoomPositioning>', text, flags=re.DOTALL
    )
    (tmp_path / "boom.hpr").write_text(text, encoding="utf-8")
    for stem in StanfordFile(tmp_path / "boom.hpr").stems():
        assert np.subtract(stem.position, stem.machine_position) * 111_300 == pytest.approx([8, 0], abs=0.01)


def test_compared_with_its_own_file_the_simulator_agrees_and_a_novice_is_slower(run, harvested, tmp_path):
    file = harvested[0] / "production.hpr"
    usual, novice = (run("compare", file, "--json", "--skill", skill)[1] for skill in ("experienced", "novice"))
    assert usual["simulated_m3"] == pytest.approx(usual["real_m3"], rel=0.03)
    assert usual["simulated_median_s"] == pytest.approx(usual["real_median_s"], rel=0.25)
    assert novice["simulated_median_s"] > 1.2 * usual["simulated_median_s"] and not list(tmp_path.iterdir())
    code, table, _ = run("compare", file)
    assert code == 0 and f"{usual['real_median_s']:.1f}" in table
    assert (tmp_path / "compare.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_without_times_says_so_and_cannot_calibrate(run, shared_data, tmp_path):
    file = shared_data / "stanford" / "deere-v3.0.hpr"
    code, report, words = run("compare", file, "--json", "--trees", 2)
    assert code == 0 and "has no times" in words and report["real_median_s"] is None and report["real_m3"] > 0
    code, _, words = run("compare", file, "--calibrate", "out.toml")
    assert code == 2 and "needs the times" in words and not list(tmp_path.iterdir())


def test_calibrating_never_writes_over_another_toml_file(run, shared_data, tmp_path):
    (tmp_path / "machine.toml").write_text('version = 2\nname = "mine"\n', encoding="utf-8")
    code, _, words = run("compare", shared_data / "stanford" / "komatsu-v3.3.hpr", "--calibrate", "machine.toml")
    assert code == 2 and "another kind" in words and "mine" in (tmp_path / "machine.toml").read_text(encoding="utf-8")


def test_calibration_finds_a_known_skill_without_reading_the_other_half():
    def harvest(skill, spoilt=1.0):
        times = [(20 + k) * skill.reaction_time**0.5 * (spoilt if k % 2 else 1) for k in range(30)]
        return [Cycle(seconds, 0.2, k) for k, seconds in enumerate(times)]

    real = harvest(wanted := skill_at(-0.6))
    fit = calibrate(real, lambda skill: Comparison(real, harvest(skill, 1.3), 1, 1, 30, ()))
    assert fit.skill.reaction_time == pytest.approx(wanted.reaction_time, rel=0.04)
    assert (fit.fitted_error, fit.held_out_error) == pytest.approx((0, 0.3), abs=0.03)
    assert (skill_at(-1), skill_at(0), skill_at(1)) == (SKILLS["novice"], read_skill("experienced"), SKILLS["expert"])


def test_calibration_refuses_a_harvest_of_too_few_of_the_stems():
    real = [Cycle(20.0 + k, 0.2, k) for k in range(30)]
    with pytest.raises(ws.InputError, match="Allow more --trees"):
        calibrate(real, lambda skill: Comparison(real[:4], real[:3], 1, 1, 4, ()))


def test_a_bunch_shares_its_time_though_each_stem_has_a_stamp_of_its_own():
    stamps = [Stamp("a", time, 1, None, bunch) for time, bunch in ((0, "7"), (8, "7"), (40, "8"), (45, "8"), (70, ""))]
    assert [cycle.seconds for cycle in cycles_of(stamps)] == [20, 20, 15, 15]


def test_a_rate_is_over_the_machines_that_report_both_of_its_figures(run, tmp_path):
    for name, stems, fuel in (("harvester", 1, 20.0), ("forwarder", 0, 10.0), ("unmetered", 0, 0.0)):
        log = CutLog("1", 0, 400, {"m3sob": 25.0}, {})
        own = [CutStem("", "", "1", "1", "SingleTreeProcessing", None, 200, (), (log,), {}, None, None)] * stems
        names = Names(name, "Stand", "Driver", datetime(2026, 1, 5, tzinfo=UTC))
        (tmp_path / f"{name}.mom").write_bytes(monitoring_file(own, names, 3600, 100, fuel))
    totals = run("timber", *tmp_path.glob("*.mom"), "--json")[1]
    names = ("engine_h", "fuel_l", "fuel_l_per_h", "m3_per_engine_h", "fuel_l_per_m3")
    assert [totals[name] for name in names] == [3, 30, 15, 25, 0.8]
    assert "fuel_l_per_h" not in run("timber", "unmetered.mom", "--json")[1]


def test_a_machine_that_starts_late_has_only_its_own_time_in_its_monitoring_file(run, tmp_path):
    site = ws.Site()
    first, _ = site.add(), site.step(1000)
    first.automatic()
    site.step(2000)
    totals = run("timber", site.write(tmp_path / "run") / "monitoring.mom", "--json")[1]
    assert 3600 * totals["engine_h"] == pytest.approx(20, abs=0.5)
    assert totals["fuel_l_per_h"] == pytest.approx(first.scores["fuel_l_per_h"], rel=0.03)


def test_compare_says_which_real_stems_the_simulated_machine_leaves(run, shared_data):
    code, report, words = run("compare", shared_data / "stanford" / "komatsu-v3.3-multitree.hpr", "--json")
    assert (code, report["stems"]) == (0, 4) and "2 of the stems, with 0.031 m3 of the real logs, are under 8" in words


def test_a_machine_that_never_began_has_a_valid_monitoring_file(shared_data):
    schema = etree.XMLSchema(file=str(shared_data / "stanford" / "schema" / "OperationalMonitoring_V3p1.xsd"))
    names = Names("run", "Stand", "Driver", datetime(2026, 1, 5, tzinfo=UTC))
    schema.assertValid(etree.fromstring(monitoring_file([], names, 0.0, 0.0, 0.0)))


def test_a_harvest_that_gets_stuck_is_compared_as_far_as_it_came(run, harvested, monkeypatch):
    folder, result = harvested
    machine = replace(result.machines[0], stems=result.machines[0].stems[:3])
    rows = {stem.key: str(row) for row, stem in enumerate(StanfordFile(folder / "production.hpr").stems(), 1)}
    machine = replace(
        machine,
        stems=tuple(replace(stem, key=rows[stem.key]) for stem in machine.stems),
        felled_at={rows[key]: time for key, time in machine.felled_at.items()},
    )
    stuck = replace(result, ended="stuck", felled=tuple(int(stem.key) for stem in machine.stems), machines=(machine,))
    monkeypatch.setattr(HarvestJob, "run", lambda *_: stuck)
    code, out, words = run("compare", folder / "production.hpr", "--json")
    report = json.loads(out)
    assert (code, report["ended"], report["stems"]) == (1, "stuck", 3) and "ended as stuck, after 3 trees" in words
    assert report["real_m3"] == pytest.approx(report["simulated_m3"], abs=1e-3)
