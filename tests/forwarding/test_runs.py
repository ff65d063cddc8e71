"""`worksite forward`, and the files of a run with a forwarder."""

import csv
import json
import shutil
from collections import Counter

import pytest
from lxml import etree

import worksite as ws
from by_hand import Hand
from commands import run_command
from worksite.model.machine_file import BUILT_IN
from worksite.site.timber_places import LANDING

EXERCISE = """version = 1
[exercise]
goal = "Go"
generate = 12
start = [0, -14]
landing = [-25, -14]
load = [{ logs = 2, product = "Pine sawlog" }]
piles = [{ at = [-3, -9], heading_deg = 90, logs = 2, product = "Spruce sawlog" }, { at = [20, -9], logs = 1 }]
"""


def report(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def places(folder):
    return Counter(row["place"] for row in table(folder / "logs.csv"))


def succeeds(*words):
    status, out, said = run_command(*words)
    assert status == 0, said
    return out


@pytest.fixture(scope="module")
def hauled(tmp_path_factory):
    """Two logs have been brought to the landing, two are in the bunk, and one is in the forest."""
    folder = tmp_path_factory.mktemp("hauled")
    (folder / "own.toml").write_text(EXERCISE)
    hand = Hand((site := ws.Site(exercise=folder / "own.toml")).seats[0])
    pile = hand.bunk + 0.75 + 5j
    hand.do(hand.hold(15, drive=-1), hand.hold(2))
    hand.do(hand.unload(hand.bunk - 5j), hand.hold(15, drive=1), hand.hold(2), hand.load(pile, 1j), hand.hold(2))
    return site.write(folder / "run")


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    """A harvest that was stopped with a tree in the head."""
    site = ws.Site(generated_trees=4)
    (seat := site.add()).automatic()
    while not site.logs:
        site.step(20)
    assert seat.machine.head.carrying
    return site.write(tmp_path_factory.mktemp("cut") / "run")


def test_the_files_agree_with_each_other_and_with_where_the_logs_lie(hauled):
    found, logs, (load,) = report(hauled), table(hauled / "logs.csv"), table(hauled / "loads.csv")
    assert places(hauled) == {"landing": 2, "bunk": 2, "forest": 1}
    there = [row for row in logs if row["place"] == "landing"]
    assert {(row["species"], row["product"], row["load"], row["missorted"]) for row in there} == {
        ("pine", "Sawlog", "1", "0")
    }
    volume = pytest.approx(sum(float(row["volume_m3"]) for row in there), abs=1e-4)
    assert (found["volume_m3"], found["scores"]["volume_m3"], float(load["volume_m3"])) == (volume,) * 3
    assert (found["loads"], found["logs_left"], found["landing"]) == (1, 3, {"x": -25, "y": -14})
    assert Counter(each["reason"] for each in found["left"]) == {
        "in the bunk when the run ended": 2,
        "not fetched before the run ended": 1,
    }
    assert (load["products"], found["stacks"][0]["assortment"]) == ("Pine sawlog", "Pine sawlog")
    xs = [float(row["x"]) for row in table(hauled / "trace.csv")]
    assert float(load["loaded_m"]) == pytest.approx(-min(xs), rel=0.03)
    totals = json.loads(succeeds("timber", hauled / "forwarded.fpr", hauled / "monitoring.mom", "--json"))
    assert (totals["loads"], totals["m3sob"], totals["logs"]) == (1, volume, 2)
    assert 0.8 < totals["m3sub"] / totals["m3sob"] < 0.95
    assert totals["fuel_l"] == pytest.approx(found["scores"]["fuel_l"], abs=1e-3)
    assert 1000 * totals["driven_km"] == pytest.approx(found["scores"]["distance_m"], abs=0.5)
    page = (hauled / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Time study", "1. Pine sawlog", "not fetched before the run ended"))


def test_its_stanford_files_are_valid(hauled, shared_data):
    for name, kind in (("forwarded.fpr", "ForwardedProduction"), ("monitoring.mom", "OperationalMonitoring")):
        schema = etree.XMLSchema(file=str(shared_data / "stanford" / "schema" / f"{kind}_V3p1.xsd"))
        schema.assertValid(etree.parse(hauled / name))


def test_its_recording_alone_gives_the_same_files(hauled, tmp_path):
    shutil.copy(hauled / "recording.wsr", tmp_path)
    succeeds("replay", tmp_path, "--recover")
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in hauled.iterdir()}
    assert report(tmp_path) | {"notes": []} == report(hauled) | {"notes": []}
    assert (tmp_path / "loads.csv").read_bytes() == (hauled / "loads.csv").read_bytes()
    assert "lacks none" in succeeds("replay", tmp_path, "--recover")


def test_a_recovered_report_has_the_operators_reasons(tmp_path):
    (tmp_path / "own.toml").write_text(EXERCISE.split("load =")[0] + "piles = [{ at = [-3, -9], logs = 1 }]")
    weak = (BUILT_IN / "forwarder.toml").read_text(encoding="utf-8").replace("effort = 125e3", "effort = 30e3")
    (tmp_path / "weak.toml").write_text(weak, encoding="utf-8")
    ws.Site(exercise=tmp_path / "own.toml", machine=tmp_path / "weak.toml").write(tmp_path / "set")
    run_command("forward", tmp_path / "set", "--auto", "--out", out := tmp_path / "out")
    (left,) = report(out)["left"]
    (out / "report.json").unlink()
    succeeds("replay", out, "--recover")
    assert report(out)["left"] == [left] and "safely lift" in left["reason"]


def test_a_forwarder_goes_on_with_its_load_and_the_run_is_left_alone(hauled, tmp_path):
    before = {path: path.read_bytes() for path in hauled.iterdir()}
    assert run_command("forward", hauled, "--auto", "--out", hauled, "--overwrite")[0] == 2
    succeeds("forward", hauled / "site.wss", "--auto", "--seconds", 0.5, "--seed", 5, "--out", tmp_path)
    assert before == {path: path.read_bytes() for path in hauled.iterdir()}
    assert [(k["product"], k["volume_m3"], k["place"]) for k in table(tmp_path / "logs.csv")] == [
        (k["product"], k["volume_m3"], k["place"]) for k in table(hauled / "logs.csv")
    ]
    assert float(table(tmp_path / "trace.csv")[0]["x"]) == pytest.approx(
        float(table(hauled / "trace.csv")[-1]["x"]), abs=0.01
    )
    assert (report(tmp_path)["volume_m3"], report(tmp_path)["loads"]) == (report(hauled)["volume_m3"], 0)
    assert "Verified" in succeeds("replay", tmp_path, "--verify")


def test_lifting_an_earlier_runs_stack_earns_nothing(hauled):
    hand = Hand(ws.Site.load(hauled).seats[0])
    hand.do(hand.hold(15, drive=-1), hand.hold(2))
    place, along = hand.lying(LANDING)
    hand.do(hand.take(place, along))
    assert len(hand.machine.grapple.held) == 2
    scores = hand.do(hand.put(place, along), hand.hold(2)).seat.scores
    assert (scores["loads"], scores["volume_m3"], scores["logs_left"]) == (0, 0, 3)


def test_a_bundle_that_was_left_hanging_counts_for_the_run_that_stacks_it(hauled, tmp_path):
    hand = Hand(ws.Site.load(hauled).seats[0])
    hand.do(hand.hold(15, drive=-1), hand.hold(2))
    hand.do(hand.take(hand.bunk, 1, 1.7))
    hand.do(hand.move(place := hand.bunk + 5j, hand.high, 1j))
    count = len(hand.machine.grapple.held)
    hand = Hand(ws.Site.load(hand.site.write(tmp_path)).seats[0])
    assert hand.do(hand.put(place, 1j), hand.hold(2)).seat.scores["logs"] == count > 0


def test_the_stacks_of_a_landing_that_is_moved_a_little_are_to_be_fetched(hauled):
    assert Counter(log.place for log in ws.Site.load(hauled, landing=(-26, -12)).logs) == {"bunk": 2, "forest": 3}


def test_without_a_run_it_harvests_first_and_stops_after_its_loads(tmp_path):
    succeeds("forward", "--auto", "--trees", 2, "--loads", 1, "--out", tmp_path)
    found = report(tmp_path)
    assert (found["ended"], found["loads"], found["trees_felled"]) == ("finished", 1, 0)
    assert found["logs"] == places(tmp_path)["landing"] > 0 and found["logs_left"] == places(tmp_path)["forest"] > 0
    assert not ws.Site.load(tmp_path).forest.standing.any()


def test_both_machines_leave_their_files_in_one_folder(tmp_path):
    (tmp_path / "stand.csv").write_text("x,y,dbh_cm,species\n0,0,14,spruce\n")
    out, line = tmp_path / "out", "harvest --auto --forward --landing -45,0 --stand"
    succeeds(*line.split(), tmp_path / "stand.csv", "--out", out)
    found = report(out)
    assert [each["production"] for each in found["machines"]] == ["production.hpr", "forwarded.fpr"]
    assert (found["trees_felled"], found["loads"], found["logs_left"]) == (1, 1, 0)
    hauled, billed = found["forwarding_scores"], found["cost"]["machines"][1]
    assert found["scores"]["time_s"] < hauled["standby_s"] < hauled["other_s"] and hauled["standby_fuel_l"] > 0
    assert billed["time_s"] == pytest.approx(hauled["time_s"] - hauled["standby_s"])
    assert hauled["m3_per_hour"] == pytest.approx(3600 * hauled["volume_m3"] / billed["time_s"], rel=1e-3)
    assert billed["fuel_l"] == pytest.approx(hauled["fuel_l"] - hauled["standby_fuel_l"], abs=1e-5)
    totals = json.loads(succeeds("timber", out / "production.hpr", out / "forwarded.fpr", "--json"))
    assert totals["m3sob"] == totals["forwarded"]["m3sob"] == pytest.approx(found["volume_m3"], abs=1e-4)
    for name in ("forwarded.fpr", "loads.csv"):
        (out / name).unlink()
    succeeds("replay", out, "--recover")
    assert {"trees.csv", "loads.csv", "forwarded.fpr", "trace-2.csv", "monitoring-2.mom"} < {
        k.name for k in out.iterdir()
    }


def test_a_harvest_resumes_beside_the_parked_forwarder(hauled, tmp_path):
    succeeds("harvest", "--resume", hauled, "--auto", "--seconds", 3, "--out", tmp_path)
    site = ws.Site.load(tmp_path)
    assert [seat.name for seat in site.seats] == ["harvester", "forwarder"] and "loads" not in report(tmp_path)
    assert Counter(log.place for log in site.logs) == places(hauled)
    assert "Verified" in succeeds("replay", tmp_path, "--verify")


def test_the_harvester_has_left_and_its_tree_lies_still(cut, tmp_path):
    succeeds("forward", cut, "--auto", "--seconds", 0.5, "--landing", "-180,-40.5", "--out", tmp_path)
    found, site, before = report(tmp_path), ws.Site.load(tmp_path), ws.Site.load(cut)
    assert [each["name"] for each in found["machines"]] == ["forwarder"] and found["landing"] == {"x": -180, "y": -40.5}
    assert [log.volume for log in site.logs] == [log.volume for log in before.logs]
    assert site.forest.mass() == pytest.approx(before.forest.mass())
    assert all(stem.is_down and max(map(abs, stem.body.velocity)) < 0.05 for stem in site.forest.loose_stems())
    assert site.seats[0].position[:2] == pytest.approx([-180, -40.5], abs=0.1)
    assert "Verified" in succeeds("replay", tmp_path, "--verify")


def test_a_class_of_your_own_works_the_grapple_and_a_report_lists_its_run(hauled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(
        "class Opener:\n    def act(self, seen):\n"
        "        self.done = seen['grapple'][0] > 0.95\n        return {'grapple': 1}\n"
    )
    succeeds("forward", hauled, "--operator", "own.py:Opener", "--trainee", "Åsa")
    assert 0.5 < report(tmp_path / "run")["simulated_s"] < 5
    lines = succeeds("report", "run").splitlines()
    assert "grapple m3" in lines[1] and "s/tree" not in lines[1] and "free forwarding" in lines[2]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("forward --machine harvester", "harvester is no forwarder"),
        ("harvest --machine forwarder", "this work needs a harvester"),
        ("forward --landing 12", "--landing takes two numbers"),
        ("forward --landing 1,5,2,5", "--landing takes two numbers"),
        ("forward --landing nan,0", "--landing takes two numbers"),
        ("forward --landing 6500000,500000", "Use the stand's coordinates"),
        ("forward nowhere", "does not exist"),
        ("forward RUN --trees 3", "--trees does not go with RUN"),
        ("forward RUN --exercise bundle", "RUN does not go with --exercise"),
        ("forward RUN --machine forwarder", "whose own forwarder carries on"),
        ("forward --exercise bundle --landing 0,0", "--landing does not go with --exercise"),
        ("harvest --exercise thinning --forward", "--forward does not go with --exercise"),
        ("harvest --loads 1", "--loads is for a forwarder"),
    ],
)
def test_bad_input_gets_one_error_and_makes_nothing(hauled, tmp_path, words, cause):
    given = [hauled if word == "RUN" else word for word in words.split()]
    status, _, said = run_command(*given, "--auto", "--out", tmp_path / "out")
    assert status == 2 and cause in said.splitlines()[-1] and not any(tmp_path.iterdir())


def test_a_sites_own_machine_stands_only_for_its_own_kind(tmp_path):
    for kind in ("harvester", "forwarder"):
        text = (BUILT_IN / f"{kind}.toml").read_text(encoding="utf-8").replace(f'name = "{kind}"', 'name = "own"')
        (tmp_path / "own.toml").write_text(text, encoding="utf-8")
        site = ws.Site(machine=tmp_path / "own.toml", generated_trees=3, landing=(-40, 10))
        names = [site.add(each).name for each in ("forwarder", "harvester")]
        assert names == ["own" if each == kind else each for each in ("forwarder", "harvester")]
        assert site.seats[0].position[:2] == pytest.approx([-40, 10], abs=0.1)
    site.step(10)
    moved = ws.Site.load(site.write(tmp_path / "run"), landing=(60, 0))
    assert moved.landing.place + complex(*moved.tract.offset[:2]) == 60
    assert [each["production"] for each in report(tmp_path / "run")["machines"]] == ["production.hpr"]
