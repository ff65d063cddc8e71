"""`worksite replay RUN --recover`, against the files that the run itself wrote."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cab_rig import until
from worksite.cli.main import main
from worksite.outputs.run_files import COMMON_FILES, HARVEST_FILES
from worksite.recording.reader import Recording

EXERCISE = 'version = 1\n[exercise]\ngoal = "Go"\nstart = [0, 0]\n'
EXERCISE += "trees = [{ at = [10, 2], dbh_cm = 20 }, { at = [9, -3], dbh_cm = 95 }]\n"
PRICES = Path(__file__).parents[1] / "samples" / "two-lengths.csv"


def run(*words):
    with pytest.raises(SystemExit) as stop:
        main(list(words))
    return stop.value.code


def report(folder):
    return json.loads(Path(folder, "report.json").read_text())


def test_it_gives_the_runs_own_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("own.toml").write_text(EXERCISE)
    shutil.copy(PRICES, "prices.csv")
    assert run("harvest", "--auto", "--exercise", "own.toml", "--prices", "prices.csv", "--trainee", "Åsa") == 0
    Path("lost").mkdir()
    shutil.copy("run/recording.wsr", "lost")
    Path("own.toml").unlink()
    Path("prices.csv").unlink()
    assert run("replay", "lost", "--recover") == 0
    for name in ("logs.csv", "trees.csv", "trace.csv", "production.hpr", "map.png", "site.wss"):
        assert Path("lost", name).read_bytes() == Path("run", name).read_bytes(), name
    own, again = report("run"), report("lost")
    assert {key for key in own if own[key] != again[key]} <= {"wall_s", "step_ms", "notes"}
    assert [tree["tree"] for tree in again["skipped"]] == [2]

    Path("run/map.png").unlink()
    assert run("replay", "run", "--recover") == 0 and Path("run/map.png").exists() and report("run") == own


def test_a_killed_run_is_recovered_and_the_one_that_it_was_to_replace_is_whole(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert run("harvest", "--auto", "--seconds", "1") == 0
    before, recording = (
        {path: path.read_bytes() for path in Path("run").iterdir()},
        Path("run/unfinished/recording.wsr"),
    )
    with subprocess.Popen([sys.executable, "-m", "worksite", "harvest", "--auto", "--overwrite"]) as child:
        try:
            until(
                lambda: (
                    recording.exists()
                    and recording.stat().st_size > 400_000
                    and Recording("run/unfinished").duration > 45
                )
            )
            assert run("replay", "run", "--recover") == 2 and "still going" in capsys.readouterr().err
        finally:
            child.kill()
    assert run("replay", "run", "--recover") == 0
    found = report("run/unfinished")
    assert (found["ended"], found["simulated_s"]) == ("interrupted", Recording(recording).duration) and found["logs"]
    assert all(Path("run/unfinished", name).exists() for name in COMMON_FILES | HARVEST_FILES)
    assert {path: path.read_bytes() for path in before} == before
    assert run("harvest", "--auto", "--seconds", "1", "--overwrite") == 0
