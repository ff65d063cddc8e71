import math
from dataclasses import replace
from pathlib import Path

import pytest

from rig import Script, run_exercise
from worksite.errors import InputError
from worksite.operators.automatic import AutomaticOperator
from worksite.site.roads import Road
from worksite.site.seat import ProgramDriver
from worksite.training.exercise_file import course, load_exercise


@pytest.mark.parametrize("name", [each.name for each in course() if not each.is_forwarding])
def test_the_automatic_operator_passes(name):
    result = run_exercise(load_exercise(name), seconds=900)
    assert result.ended == "finished" and result.verdict.passed, result.verdict.reasons()


class Careless(ProgramDriver):
    """Works as the automatic operator does, but for one bad habit."""

    def __init__(self, seat):
        self.seat, self.site, self.machine = seat, seat.site, seat.machine
        self.good = self.model()

    def model(self):
        return AutomaticOperator(self.site, self.seat)

    @property
    def ended(self):
        return self.good.ended

    def controls(self):
        return self.good.controls()


class WavesTheCraneAbout(Careless):
    def controls(self):
        time = self.site.time
        return (
            {"slew": math.copysign(0.8, math.cos(time)), "reach": 0.5 * (time < 3), "lift": 0.3 * (time < 2)}
            if time < 40
            else self.good.controls()
        )


class NeverSteers(Careless):
    def controls(self):
        return {"drive": 0.8}


class FellsAnyWay(Careless):
    def model(self):
        self.site.tract = replace(self.site.tract, layout=replace(self.site.tract.layout, felling_direction=None))
        return super().model()


class CutsShort(Careless):
    def model(self):
        head, proposed = self.machine.head, self.machine.head.lengths
        head.lengths = lambda: [length - 0.12 for length in proposed()]
        return super().model()


class TakesAFineTreeToo(Careless):
    def model(self):
        good = super().model()
        (road,) = self.seat.roads.roads
        good._roads, good._may_fell = [Road(road.origin, road.direction, (1, *road.trees))], lambda tree: True
        good._boom.is_among_trees = False
        return good


class LeavesHighStumps(Careless):
    def model(self):
        good = super().model()
        low = good._felling._grip_height
        good._felling._grip_height = lambda *where: low(*where) + 0.4
        return good


class SwingsTheLoadOut(Careless):
    """With the first tree down, it takes it right out to the side."""

    since = None

    def controls(self):
        if self.since is None and self.good.activity == "processing":
            self.since = self.site.time
        if self.since is None or self.site.time > self.since + 9:
            return self.good.controls()
        return self.machine.neutral | {"grip": True, "tilt_down": True, "slew": 0.3, "reach": 0.6, "lift": 0.2}


@pytest.mark.parametrize(
    ("name", "operator", "seconds", "reasons"),
    [
        ("crane-targets", WavesTheCraneAbout, 150, ["tip_path_m"]),
        ("strip-road", NeverSteers, 60, ["gates_left", "damaged_trees"]),
        ("felling-direction", FellsAnyWay, 480, ["felling_error_deg"]),
        ("processing", CutsShort, 540, ["length_error_cm", "value_percent"]),
        ("thinning", TakesAFineTreeToo, 720, ["wrong_trees"]),
        ("final-felling", LeavesHighStumps, 900, ["stump_height_m"]),
        ("slope", SwingsTheLoadOut, 600, ["least_tipping_margin"]),
    ],
)
def test_a_careless_operator_fails_for_its_own_fault(name, operator, seconds, reasons):
    verdict = run_exercise(load_exercise(name), operator, seconds).verdict
    assert not verdict.passed and verdict.failed == reasons, verdict.reasons()


def test_doing_nothing_passes_nothing():
    verdict = run_exercise(load_exercise("processing"), Script(), 2).verdict
    assert verdict.failed == ["trees_left", "length_error_cm", "stump_height_m", "value_percent"]


def test_the_manuals_own_exercise_can_be_passed(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    (tmp_path / "own.toml").write_text(manual.split("```toml")[1].split("```")[0], encoding="utf-8")
    result = run_exercise(load_exercise(tmp_path / "own.toml"))
    assert result.felled == (1, 2) and result.verdict.passed, result.verdict.reasons()


OWN = 'version = 1\n[exercise]\ngoal = "Go"\nstart = [0, 0]\ntrees = [{ at = [12, 3], dbh_cm = 20 }]\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OWN + "marks = { stump_hight_m = { at_most = 1 } }", "Did you mean 'stump_height_m'"),
        (OWN + "marks = { time_s = {} }", "at_least, at_most or both"),
        (OWN + "gates = [[500, 0]]", "off the ground"),
        (OWN + "generate = 5", "one of trees, stand and generate"),
        (OWN + "[terrain]\nrpy = [0, 16, 0]", "0.79 rad"),
        (OWN + "[world]\ndt = 0.1", "world: an exercise cannot"),
        (OWN.replace("20 }", "20, cut = false }"), "nothing to do"),
        (OWN.replace("version = 1", ""), "no version"),
    ],
    ids=range(8),
)
def test_an_instructor_is_told_what_is_wrong(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_exercise(tmp_path / "own.toml")
