"""Scene files, and `worksite simulate`."""

import csv
import re
from pathlib import Path

import pytest

import worksite as ws
from robots import URDFS
from scenes import G
from worksite.cli.main import main

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "samples" / "scene-v1.toml"
BALL = '[[bodies]]\nshape = "sphere"\nradius = 0.1\n'


@pytest.fixture
def simulate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, scene=None):
        if scene is not None:
            Path("s.toml").write_text(scene, encoding="utf-8")
        with pytest.raises(SystemExit) as stop:
            main(["simulate", *map(str, words)])
        return stop.value.code, capsys.readouterr().err

    return run


def rows_of(name):
    with Path(name).open(encoding="utf-8", newline="") as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def test_a_scene_of_version_1_opens_whole():
    world = ws.load_scene(SAMPLE).build()
    assert (world.dt, len(world.bodies), [robot.name for robot in world.robots]) == (0.005, 4, ["puma", "crane"])
    assert (world.body("crate").mass, world.body("dumb-bell").mass) == pytest.approx((32, 8))
    world.step(400)
    assert world.body("crate").position == pytest.approx([3 + 2**2 / (2 * 0.5 * G), 0, 0.45], abs=0.01)
    assert world.body("dumb-bell").position[2] == pytest.approx(0.35, abs=1e-3)
    assert world.robot("puma").q == pytest.approx([1.2, 0.3, 0, 0, 0, 1], abs=0.01)
    assert world.raycast((0, 4, 5), (0, 0, -1)).position[2] == pytest.approx(0.75, abs=1e-6)


def test_the_manuals_scene_runs(simulate):
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "scenes.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert simulate("s.toml", "--seconds", 5, "--csv", "yard.csv", scene=text)[0] == 0
    rows = rows_of("yard.csv")
    assert (len(rows), rows[-1]["t"]) == (501, 5)
    assert rows[-1]["puma.joint1.q"] == pytest.approx(1.2, abs=1e-4)
    assert rows[10]["crate.z"] == pytest.approx(1.5 - G * 0.1 * 0.11 / 2)


def test_a_urdf_runs_as_it_is_or_limp(simulate):
    for flags, falls in (((), False), (("--passive",), True)):
        assert simulate(URDFS["ur5_robot"], "--seconds", 0.3, "--every", 0.1, "--csv", "a.csv", *flags)[0] == 0
        rows = rows_of("a.csv")
        assert [row["t"] for row in rows] == [0, 0.1, 0.2, 0.3]
        assert (rows[-1]["potential_j"] < rows[0]["potential_j"] - 1) == falls


def test_a_run_that_diverges_says_why_and_keeps_its_rows(simulate):
    scene = f'version = 1\n[terrain]\n{BALL}name = "=pea"\nposition = [0, 0, 0.5]\n'
    code, message = simulate("s.toml", "--integrator", "explicit", "--csv", "a.csv", scene=scene)
    assert code == 1
    assert "'=pea'" in message
    assert "would be stable" in message
    assert rows_of("a.csv")[-1]["'=pea.z"] < 0.2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BALL, "no version"),
        ("version = 2", "version 2"),
        ("version = 1\n[world]\ndt = -1", "world.dt"),
        ("version = 1\n[world]\nintegrator = 'rk4'", "explicit"),
        ("version = 1\n[wrold]", "world"),
        (f"version = 1\n{BALL}position = [1, 2]", "position"),
        (f"version = 1\n{BALL}position = [1, 2, nan]", "position"),
        (f"version = 1\n{BALL}material = 'oak'", "oak"),
        (f"version = 1\n{BALL}name = 'a'\n{BALL}name = 'a'", "already"),
        (f"version = 1\n{BALL}static = true\nvelocity = [1, 0, 0]", "static"),
        ("version = 1\n[[bodies]]\nname = 'nothing'", "either a shape"),
        ("version = 1\n[[machines]]\nmodel = 'gone.urdf'", "gone.urdf"),
        ("version = 1\n[[machines]]\nmodel = 'puma'\nq = { joint9 = 1 }", "joint6"),
        ("version = 1\n[[machines]]\nmodel = 'puma'\nq = { joint1 = 9 }", "outside"),
        ("version = 1\n[terrain]\nheights = [[0, 1], [0]]\ncell = 1", "terrain"),
        ("version = 1\nname = ", "line 2"),
    ],
)
def test_a_wrong_scene_gets_one_message_that_names_the_place(simulate, text, words):
    code, message = simulate("s.toml", scene=text + "\n")
    assert (code, len(message.strip().splitlines())) == (2, 1)
    assert "s.toml" in message
    assert words in message


def test_the_rows_never_replace_the_scene(simulate):
    code, message = simulate("s.toml", "--csv", "./s.toml", scene="version = 1\n")
    assert code == 2 and "would be lost" in message and Path("s.toml").read_text() == "version = 1\n"


def test_a_target_in_degrees_gets_a_warning(simulate):
    scene = 'version = 1\n[[machines]]\nmodel = "puma"\ntarget = { joint1 = 90, joint2 = 0.5 }\n'
    code, message = simulate("s.toml", "--seconds", 0, scene=scene)
    assert code == 0 and "target of joint1 is 90" in message and "joint2" not in message


def test_a_path_that_the_system_refuses_gets_one_message(simulate):
    code, message = simulate("a" * 300)
    assert code == 2 and message.startswith("Error: aaa") and message.count("\n") == 1
