import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from worksite.cli.main import main

OPERATORS = """
class Idle:
    def act(self, seen):
        return [0] * 11

class Broken:
    def act(self, seen):
        return 1 / 0

class Misspelt:
    def act(self, seen):
        return {"slue": 1}

class Mute:
    pass
"""
EXAMPLE = Path(__file__).resolve().parents[2] / "examples/own_operator.py"
STAND = "x,y,dbh,height\n0,0,22,18\n"


@pytest.fixture
def harvest(tmp_path, monkeypatch, capsys):
    (tmp_path / "own_operators.py").write_text(OPERATORS)
    (tmp_path / "plot.csv").write_text(STAND)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(["harvest", "--stand", "plot.csv", "--operator", *words])
        return stop.value.code or 0, capsys.readouterr().err

    return run


def test_the_example_works_the_default_stand(tmp_path):
    with pytest.raises(SystemExit):
        main(["harvest", "--operator", f"{EXAMPLE}:Feller", "--out", str(tmp_path)])
    scores = json.loads((tmp_path / "report.json").read_text())["scores"]
    assert (scores["trees"], scores["logs"], scores["automatic_s"]) == (1, 2, 0)


def test_a_users_class_is_scored_like_a_trainee_and_earns_its_timber_in_the_environment(harvest, tmp_path):
    assert harvest(f"{EXAMPLE}:Feller")[0] == 0
    scores = json.loads((tmp_path / "run/report.json").read_text())["scores"]
    assert scores["trees"] == 1 and scores["logs"] == 2
    assert "own_operator.py:Feller" in (tmp_path / "run/report.html").read_text()

    from own_operator import Feller

    env, feller, earned = gymnasium.make("worksite.batch:worksite/Harvest-v0", stand="plot.csv"), Feller(), 0.0
    names = ("drive", "steer", "slew", "lift", "reach", "telescope", "rotator", "feed", "saw", "grip", "tilt_down")
    seen, _ = env.reset(seed=0)
    while not feller.done:
        levers = feller.act(seen)
        seen, reward, *_ = env.step(np.array([levers.get(name, 0) for name in names]))
        earned += reward
    assert earned == pytest.approx(0.1 + scores["volume_m3"], abs=2e-3)


def test_one_that_never_finishes_is_stopped(harvest, tmp_path):
    assert harvest("own_operators.py:Idle", "--seconds", "2")[0] == 0
    assert json.loads((tmp_path / "run/report.json").read_text())["simulated_s"] == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("own_operators:Broken", "ZeroDivisionError"),
        ("own_operators:Misspelt", "slew"),
        ("own_operators:Mute", "needs a method act"),
        ("own_operators:Nobody", "has no class Nobody"),
        ("nowhere:Idle", "cannot be imported"),
        ("Idle", "module:Class"),
    ],
)
def test_a_faulty_one_gets_one_message(harvest, words, message):
    code, errors = harvest(words)
    assert code == 2 and message in errors and "Traceback" not in errors
