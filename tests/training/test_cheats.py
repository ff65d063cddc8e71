"""Each exercise against ways of passing it without the work, and what the cab and the reports then say."""

import json
import math
from pathlib import Path

import pytest

from audit import LEVERS
from cab_rig import Cab
from rig import Rig, run_exercise
from worksite.cli.main import main
from worksite.geometry.vectors import Z_AXIS
from worksite.operators.automatic import AutomaticOperator
from worksite.outputs.run_files import write_run
from worksite.site.seat import ProgramDriver
from worksite.training.exercise import Mark
from worksite.training.exercise_file import course, load_exercise

NAMES = [each.name for each in course() if not each.is_forwarding]
WITH_TREES = [name for name in NAMES if name not in ("crane-targets", "strip-road", "soft-ground")]
ONE_TREE = 'version = 1\n[exercise]\ngoal = "Go"\nstart = [0, 0]\ntrees = [{ at = [10, 2], dbh_cm = 20 }%s]\n'


def cab_for(exercise):
    return Cab(exercise=exercise)


def own_exercise(folder, more_trees="", rest=""):
    (folder / "own.toml").write_text(ONE_TREE % more_trees + rest)
    return load_exercise(folder / "own.toml")


def until(quits, then=None):
    """An operator that works well until `quits(seat)`. It then ends, or holds `then` for 5 s first."""

    class Quitter(ProgramDriver):
        ended = None

        def __init__(self, seat):
            self.seat, self.since, self.good = seat, None, AutomaticOperator(seat.site, seat)

        def controls(self):
            if self.since is None and quits(self.seat):
                self.since = self.seat.site.time
            if self.since is None:
                return self.good.controls()
            if then is None or self.seat.site.time > self.since + 5:
                self.ended = "finished"
            return {} if then is None else dict.fromkeys(LEVERS, 0.0) | then

    return Quitter


def holds_the_last_tree(seat):
    head = seat.machine.head
    return not seat.site.forest.woods.trees_left and head.carrying and head.stem.is_down


@pytest.mark.parametrize("name", NAMES)
def test_an_untouched_run_is_no_attempt(name):
    cab = cab_for(load_exercise(name))
    cab.send(press="mode")
    cab.go(2)
    verdict = cab.job.close("finished", 1.0).verdict
    assert (verdict.passed, verdict.attempted, verdict.word, cab.status["clock"]) == (False, False, "not attempted", 0)


@pytest.mark.parametrize("name", WITH_TREES)
def test_finishing_with_the_last_tree_uncut_in_the_head_fails(name):
    verdict = run_exercise(load_exercise(name), until(holds_the_last_tree)).verdict
    assert verdict.failed == ["stems_left"]


def test_dropping_the_last_tree_uncut_fails_where_no_mark_is_on_its_value(tmp_path):
    dropper = until(holds_the_last_tree, {"grip": False})
    assert run_exercise(own_exercise(tmp_path), dropper).verdict.failed == ["stems_left"]
    felling_only = own_exercise(tmp_path, rest="marks = { stems_left = { at_most = 1 } }")
    assert run_exercise(felling_only, dropper).verdict.passed


@pytest.mark.parametrize(("name", "left"), [("crane-targets", "targets_left"), ("strip-road", "gates_left")])
def test_stopping_before_the_last_waypoint_fails(name, left):
    verdict = run_exercise(load_exercise(name), until(lambda at: getattr(at.waypoints.row, left) == 1)).verdict
    assert verdict.failed == [left]


def test_a_spoilt_tree_counts_while_its_top_is_still_in_the_head(tmp_path):
    cab = cab_for(own_exercise(tmp_path, rest="marks = { value_percent = { at_least = 70 } }"))
    cab.send(press="operator")  # It lays the stem so that the butt passes the machine.
    assert cab.go(90, lambda: cab.machine.head.carrying and cab.machine.head.row.fed_length > 1)
    cab.send(press="operator")
    cab.send(levers={"feed": 0.5, "lift": 0.1})
    assert cab.go(30, lambda: cab.machine.head.row.fed_length > 14)
    cab.send(levers={"saw": 1})
    cab.go(3)
    scores = cab.seat.scores
    assert cab.machine.head.carrying and (scores["stems_left"], scores["value_percent"]) == (0, 0)


def test_a_damaged_tree_cannot_be_hidden_in_the_jaws_or_felled_away(tmp_path):
    spare = own_exercise(tmp_path, ", { at = [40, 9], dbh_cm = 20, cut = false }")
    assert Mark("wrong_trees", at_most=0) in spare.marks
    cab = cab_for(spare)
    assert cab.follow_hints(lambda: cab.status["advice"] == "fell")
    scorer = cab.seat.scorer
    scorer.meters.effort.peak_forces.array[0] = 1e5
    assert scorer.damaged() == []
    cab.forest.wanted[0] = False
    assert scorer.damaged() == [0]


@pytest.fixture
def near_a_worker():
    cab = cab_for(load_exercise("danger-zone"))
    cab.send(levers={"lift": 0.2})
    cab.go(0.5)
    cab.send(levers={})
    assert cab.go(40, lambda: "person" in cab.status)
    cab.go(2.5)
    return cab


@pytest.mark.parametrize(
    "controls",
    [{lever: 0.02} for lever in LEVERS] + [{"saw": True}, {"grip": True}, {"tilt_down": True}],
    ids=lambda controls: next(iter(controls)),
)
def test_every_function_is_work_near_people(near_a_worker, controls):
    seat = near_a_worker.seat
    assert seat.scores["work_near_people_s"] == 0
    seat.set_controls(**controls)
    seat.site.step(100)
    assert seat.scores["work_near_people_s"] == pytest.approx(1, abs=0.05)


def test_the_only_hint_near_people_is_to_stop_and_following_the_hints_passes():
    cab, hints = cab_for(load_exercise("danger-zone")), set()

    def is_judged():
        hints.update([cab.status["advice"]] * ("person" in cab.status))
        return cab.status["exercise"]["passed"] is not None

    assert cab.follow_hints(is_judged, 780)
    assert "stop" in hints and hints <= {"stop", "stop_feed"} and cab.status["exercise"]["passed"]


def test_the_workers_cannot_be_waited_out_before_the_clock_starts():
    cab = cab_for(load_exercise("danger-zone"))
    places = cab.site.workers.places
    cab.go(30)
    assert max(map(math.dist, places, cab.site.workers.places)) < 0.01


def test_a_miss_is_never_shown_as_if_it_met_the_mark():
    assert Mark("work_near_people_s", at_most=0).show(0.02) == "0.02 s"
    assert [Mark("value_percent", at_least=95).show(value) for value in (94.96, 95.04)] == ["94.96%", "95.0%"]


def test_a_pass_is_final_and_the_cab_and_the_reports_agree(tmp_path, capsys):
    exercise = own_exercise(tmp_path, rest="marks = { least_tipping_margin = { at_least = 0.1 } }")
    idle, cab = cab_for(exercise), cab_for(exercise)
    write_run(tmp_path / "runs" / "idle", exercise.site, idle.job.close("finished", 1.0))
    cab.go(30)
    assert cab.follow_hints(lambda: cab.status["exercise"]["passed"])
    shown = cab.status
    cab.machine.tool_body.force = Z_AXIS * 1e6
    assert cab.go(20, lambda: cab.status["ended"] == "tipped")
    result = cab.job.close("tipped", 1.0)
    assert result.verdict.passed and cab.status["exercise"] == shown["exercise"]
    for status in (shown, cab.status):
        assert status["clock"] == round(result.scores["time_s"]) < result.simulated_s - 30
        assert status["m3_per_hour"] == round(result.scores["m3_per_hour"], 1) > 0

    write_run(tmp_path / "runs" / "good", exercise.site, result)
    with pytest.raises(SystemExit):
        main(["report", str(tmp_path / "runs"), "--csv", str(tmp_path / "class.csv")])
    assert "passed, then tipped" in capsys.readouterr().out
    (row,) = (tmp_path / "class.csv").read_text(encoding="utf-8").splitlines()[1:]
    assert ",own,1,yes,,tipped," in row
    assert "The machine tipped over" in (tmp_path / "runs" / "good" / "report.html").read_text(encoding="utf-8")
    assert not json.loads((tmp_path / "runs" / "idle" / "report.json").read_text())["exercise"]["attempted"]


@pytest.mark.parametrize(("slope", "steer", "place"), [(0, 0, 9 + 3j), (-0.287, 1, 8 + 5j), (0, -1, 6 - 4j)])
def test_the_margin_warns_while_the_crane_holds_one_side_of_a_frame_in_the_air(slope, steer, place):
    """With ideal drives, since the built-in crane's relief valves open first."""
    rig, lifted = Rig(machine=Path(__file__).parents[1] / "samples/harvester-v1.toml", slope=slope + 0j), []
    rig.run(3, steer=steer)
    rig.run(0, steer=0)
    rig.move_head(place, 1.0, seconds=8)
    machine = rig.machine

    def clearance(bogie):
        hubs = [machine.assembly.body(f"{bogie}_wheel_{number}").position for number in (1, 2)]
        return min(hub.z - slope * hub.x for hub in hubs) - machine.spec.roles.radius_of(f"{bogie}_wheel_1")

    for _ in range(30):
        rig.run(0.25, lift=-0.3)
        if max(clearance("front_left"), clearance("front_right")) > 0.2:
            lifted.append(machine.tipping_margin)
    assert lifted and max(lifted) < 0.25


@pytest.mark.parametrize("name", WITH_TREES)
def test_leaving_the_butt_in_the_stump_fails(name, monkeypatch):
    """Value is judged from the stump up, so it does not show this."""
    monkeypatch.setattr("worksite.operators.felling._STUMP", 1.5)
    assert "stump_height_m" in run_exercise(load_exercise(name), until(holds_the_last_tree), 90).verdict.failed
