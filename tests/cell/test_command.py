"""`worksite program`, program files, and the shipped example."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import worksite as ws
from cells import at, box, cell
from robots import URDFS
from worksite.app.program import load_setup, program_setup, start_run
from worksite.cli.main import main

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "samples" / "program-v1.toml"
PLACES = """[frames]
above = { position = [0.5, 0, 0.3], rpy = [3.141592653589793, 0, 0] }
[poses]
rest = { joint1 = -0.5 }
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, words)))
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("robot", [None, str(URDFS["ur5_robot"])], ids=["puma", "ur5"])
def test_the_example_stacks_its_cartons(robot):
    run = start_run(*load_setup(program_setup("palletising", (), robot, ())))
    report = run.finish()
    assert report.problems == ()
    assert report.time_lost_s > 1
    assert report.least_distance_moving_m > 0.5
    places = [run.rig.world.body(f"carton {number}").position for number in range(1, 9)]
    wanted = [(x, y, z) for z in (0.115, 0.185) for y in (0.395, 0.525) for x in (0.275, 0.445)]
    assert np.array(places) == pytest.approx(np.array(wanted), abs=1e-3)


def test_a_program_of_version_1_opens_whole_and_saves_as_it_was(tmp_path):
    scene = cell(tmp_path, PLACES, box("part", (0.1, 0.1, 0.1), (0.5, 0, 0.05)))
    ws.load_program(SAMPLE).save(tmp_path / "again.toml")
    assert ws.load_program(tmp_path / "again.toml")._table() == ws.load_program(SAMPLE)._table()
    run = start_run(scene, [ws.load_program(SAMPLE)])
    report = run.finish()
    assert (report.problems, len(report.steps), report.q[0, 0]) == ((), 10, -0.5)
    assert run.rig.world.body("part").position == pytest.approx([0.5, 0.2, 0.05], abs=1e-3)


def test_the_command_writes_its_files_and_exits_with_1_on_a_problem(run, tmp_path):
    cell(tmp_path, PLACES, box("<b>=part", (0.1, 0.1, 0.1), (0.5, 0, 0.05)), '[[programs]]\nfile = "p.toml"')
    program = ws.Program(start="above")
    program.line(at(0.5, 0, 0.15))
    program.save("p.toml")
    assert run("program", "cell.toml")[:2] == (0, run("program", "cell.toml", "--program", "p.toml")[1])
    program.line(at(0.5, 0, 0.05))
    program.save("p.toml")
    code, out, _ = run("program", "cell.toml", "--json", "--csv", "a.csv", "--storyboard", "a.pdf", "--record", "a.wsr")
    report = json.loads(out)
    assert (code, report["cycle_time_s"]) == (1, 1.34)
    assert [(each["step"], each["kind"], each["parts"]) for each in report["problems"]] == [
        (2, "collision", ["puma.tool", "<b>=part"])
    ]
    rows = list(csv.DictReader(Path("a.csv").read_text(encoding="utf-8").splitlines()))
    assert (len(rows), rows[77]["puma.step"], rows[78]["puma.step"]) == (135, "1", "2")
    assert b"/Count 1" in Path("a.pdf").read_bytes()
    assert run("replay", "a.wsr", "--verify")[0] == 0


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ('{ line = "abov" }', "Did you mean 'above'"),
        ('{ line = "above", wait = 1 }', "exactly one"),
        ("{ wait = 1, speed = 2 }", "takes no speed"),
        ('{ lien = "above" }', "Did you mean 'line'"),
        ('{ line = "above", speed = 0 }', "speed"),
        ('{ line = "above", speed = 1e-9 }', "would take"),
        ('{ arc = "above" }', "via"),
        ('{ arc = "above", via = "above" }', "no circle"),
        ("{ joint = [0.5, 0, 0.3] }", "6 joints, not 3"),
        ("{ joint = { position = [1, 2] } }", "position"),
        ('{ grip = "nothing" }', "no loose body"),
        ("{ repeat = 1000, steps = [{ repeat = 1000, steps = [] }] }", "100,000"),
        ("{ repeat = 2, shift = { rest = [0, 0, 1] }, steps = [] }", "no frame 'rest'"),
        ("{ repeat = 1, steps = [" * 12 + "] }" * 12, "nested"),
    ],
)
def test_a_wrong_program_gets_one_message(run, tmp_path, steps, words):
    cell(tmp_path, PLACES, f"[[programs]]\nsteps = [{steps}]")
    code, out, message = run("program", "cell.toml")
    assert (code, out, message.count("cell.toml")) == (2, "", 1)
    assert words in message


def test_the_cell_is_not_written_over(run, tmp_path):
    cell(tmp_path, "[[programs]]\nsteps = [{ wait = 0.1 }]")
    before = Path("cell.toml").read_bytes()
    code, _, message = run("program", "cell.toml", "--csv", "cell.toml")
    assert (code, "is an input" in message, Path("cell.toml").read_bytes()) == (2, True, before)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs" / "programs.md").read_text(encoding="utf-8"), {}
    Path("cell.toml").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    assert ws.check_program("cell.toml").problems == ()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["report"].problems == ()
    assert names["report"].cycle_time_s > 1


def test_the_example_is_drawn_and_touched_from_its_one_file(run):
    assert run("draw", "palletising", "--time", 6, "-o", "a.json")[0] == 0
    drawn = json.loads(Path("a.json").read_text(encoding="utf-8"))
    carton = np.concatenate(
        [line for line, name in zip(drawn["visible"], drawn["links"], strict=True) if name == "carton 1"]
    )
    assert carton[:, 1].min() > 0.3  # It is on the pallet.
    Path("p.csv").write_text("t,x,y,z\n0,0.6,0.03,0.5\n0.1,0.6,0.03,0.358\n", encoding="utf-8")
    assert "Greatest force: 2 N" in run("touch", "palletising", "--device", "replay:p.csv")[1]
