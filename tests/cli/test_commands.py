import io
import json
import os
import re
import signal
import subprocess
import sys
import types
from datetime import datetime
from pathlib import Path

import pytest

from made_up_harvest import made_up_result
from worksite.cli.main import main
from worksite.cli.options import parse_columns
from worksite.cli.progress import showing_progress
from worksite.errors import InputError
from worksite.outputs.run_files import COMMON_FILES, HARVEST_FILES

LIVE_FILES = ["recording.wsr", "site.wss"]
COMMAND = [sys.executable, "-m", "worksite"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def engine(monkeypatch):
    """Stands in for the physics. Tests set what happens while it starts and while it runs."""
    script = types.SimpleNamespace(starting=lambda: None, running=lambda: None, ended="finished", started=0)

    class HarvestJob:
        autosave = None

        def __init__(self, work, **others):
            self.site = types.SimpleNamespace(notes=(), started=datetime.now(), tract=work.origin.tract)
            self.shift = types.SimpleNamespace(unit="trees", goal=work.trees or 2)
            script.started += 1
            script.starting()

        def record(self, path, label):
            path.write_bytes(b"")
            path.with_name("site.wss").write_bytes(b"")

        def run(self, progress, should_stop):
            for second in range(100):
                progress(0, second, "driving")
            script.running()
            ended = "interrupted" if should_stop() else script.ended
            return made_up_result(self.site.tract, self.shift.goal, ended=ended)

    monkeypatch.setattr("worksite.app.harvest.HarvestJob", HarvestJob)
    monkeypatch.setattr("worksite.outputs.map.draw_map", lambda site, result: b"")
    return script


def report(folder="run"):
    return json.loads(Path(folder, "report.json").read_text())


def listing(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert done.returncode == 0 and "harvest" in done.stdout
    assert not [name for name in ("numpy", "numba", "matplotlib") if name in done.stderr]


@pytest.mark.parametrize("name", ["harvest", "draw", "report", "timber", "walk", "sweep"])
def test_help_shows_defaults_in_one_style_and_no_python_types(run, name):
    code, out, _ = run(f"{name} --help")
    text = " ".join(out.split())
    assert code == 0 and not re.search(r"<\w+(\[\w+\])?>|default: \(", text)
    assert text.lower().count("default") == text.count("[default: ")


def test_version(run):
    code, out, _ = run("--version")
    assert code == 0 and out.startswith("worksite 0.")


def test_stand_prints_a_table_that_reads_back_the_same(run):
    Path("s.csv").write_text("E;N;D1,3;H;Art\n6581642,95;20;215;18,5;Gran\n")
    code, out, err = run("stand s.csv --columns dbh=D1,3,height=H --dbh-unit mm")
    assert (code, out) == (0, "x,y,species,dbh_cm,height_m\n6581642.950,20.000,spruce,21.50,18.50\n")
    assert "dbh = 'D1,3'" in err
    Path("again.csv").write_text(out)
    assert run("stand again.csv")[1] == out


def test_an_ascii_console_and_a_reader_that_leaves(tmp_path):
    path = tmp_path / "s.csv"
    path.write_text("x,y,dbh,art\n0,0,20,Rönn\n", encoding="utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "stand", path], env={**os.environ, "PYTHONIOENCODING": "ascii"}, **pipes) as child:
        child.stdout.close()
        err = child.stderr.read()
    assert child.returncode == 0 and b"R?nn" in err and b"Error" not in err


def test_columns_option():
    assert parse_columns(["DBH=d 1,3, x = E", "height="]) == {"dbh": "d 1,3", "x": "E", "height": ""}
    with pytest.raises(InputError, match="twice"):
        parse_columns(["x=a,x=b"])


def test_harvest(run, engine):
    code, out, err = run("harvest --auto --trees 3 --seed 4 --out deep/er")
    assert code == 0 and "Felled 3 trees: 9 logs" in out
    assert "from seed 4" in err and err.count("of 3 trees") == 1
    assert listing("deep/er") == sorted([*COMMON_FILES, *HARVEST_FILES, *LIVE_FILES])
    assert report("deep/er")["inputs"]["seed"] == 4


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("harvest --port 70000", "--port"),
        ("replay file", "not a recording"),
        ("replay none", "does not exist"),
        ("view puma --record file", "exists already"),
        ("harvest --auto --stand none.csv --out a/b", "none.csv does not exist"),
        ("harvest --auto --terrain file", "neither a GeoTIFF"),
        ("harvest --auto --out file/run", "is a file"),
        ("harvest --auto --out " + "long" * 100, "Nothing can be written"),
        ("harvest --auto --trees 0", "--trees"),
        ("harvest --auto --seed -1", "--seed"),
        ("harvest --auto --dbh-unit cm", "--stand"),
        ("stand file --columns dbh", "FIELD=NAME"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_leaves_nothing(run, engine, line, cause):
    Path("file").write_text("text")
    code, out, err = run(line)
    assert (code, out, engine.started, listing()) == (2, "", 0, ["file"])
    assert cause in err


def test_an_earlier_run_is_kept_unless_asked(run, engine):
    run("harvest --auto --trees 1")
    run("harvest --auto --trees 2")
    code, _, err = run("harvest --auto --trees 3 --out run")
    assert (code, engine.started) == (2, 2) and "--overwrite" in err
    assert (report()["trees_felled"], report("run-2")["trees_felled"]) == (1, 2)
    Path("run/notes.txt").write_text("mine")
    assert run("harvest --auto --trees 3 --out run --overwrite")[0] == 0
    assert (report()["trees_felled"], Path("run/notes.txt").read_text()) == (3, "mine")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


@pytest.mark.parametrize("earlier", [False, True])
def test_a_second_run_is_refused_a_folder_that_is_in_use(run, engine, earlier):
    if earlier:
        run("harvest --auto --trees 1")
    second = []

    def start_another():
        engine.running = lambda: None
        second.extend(run("harvest --auto --trees 2 --overwrite"))

    engine.running = start_another
    assert run("harvest --auto --trees 3 --overwrite")[0] == 0
    assert second[0] == 2 and "still going" in second[2]
    assert report()["trees_felled"] == 3 and listing("run") == sorted([*COMMON_FILES, *HARVEST_FILES, *LIVE_FILES])


def test_an_overwritten_run_stays_whole_if_its_replacement_is_stopped(run, engine):
    run("harvest --auto --trees 1")
    Path("run/recording.wsr").write_bytes(b"\x89WSR of the first")
    before = contents("run")
    engine.running = lambda: (press_ctrl_c(), press_ctrl_c())
    assert run("harvest --auto --overwrite")[0] == 130
    assert contents("run") == before and listing("run/unfinished") == LIVE_FILES


@pytest.mark.parametrize("held", ["report.json", "trace.csv", "recording.wsr"])
def test_a_run_that_cannot_be_replaced_stays_whole_and_so_does_the_new_one(run, engine, monkeypatch, held):
    run("harvest --auto --trees 1")
    before, replace = contents("run"), Path.replace

    def unless_held(source, target):
        if source == Path("run", held):
            raise OSError(16, "Busy")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unless_held)
    assert run("harvest --auto --trees 2 --overwrite")[0] == 0
    assert contents("run") == before and listing("run") == listing("run-2") and report("run-2")["trees_felled"] == 2


def test_one_file_that_fails_does_not_cost_the_others(run, engine, monkeypatch):
    monkeypatch.setattr("worksite.outputs.map.draw_map", lambda site, result: 1 / 0)
    code, _, err = run("harvest --auto")
    assert code == 1 and "map.png could not be made" in err and "--recover" in err
    assert {*COMMON_FILES, *HARVEST_FILES} - {*listing("run")} == {"map.png"}


@pytest.mark.parametrize("overwrite", ["", "--overwrite"])
@pytest.mark.parametrize(
    ("name", "text", "option", "cause"),
    [
        ("trees.csv", "x,y,dbh\n0,0,20\n", "--stand trees.csv", "is an input"),
        ("trees.csv", "tree,x,y,dbh\n1,0,0,20\n", "", "another kind"),
        ("production.hpr", "<?xml version='1.0'?><HarvestedProduction/>", "", "not a run's"),
    ],
)
def test_a_users_file_with_the_name_of_a_runs_is_kept(run, engine, overwrite, name, text, option, cause):
    Path(name).write_text(text)
    code, _, err = run(f"harvest --auto --out . {option} {overwrite}")
    assert code == 2 and cause in err and "--overwrite" not in err
    assert (listing(), Path(name).read_text()) == ([name], text)


def test_a_run_is_not_replaced_by_one_that_reads_its_files(run, engine):
    run("harvest --auto")
    Path("run/trees.csv").write_text("tree,outcome,marked,species,dbh_cm,x,y\n1,felled,1,pine,20,0,0\n")
    code, _, err = run("harvest --auto --stand run/../run/trees.csv --columns cut= --overwrite")
    assert code == 2 and "is an input" in err


def test_a_folder_taken_during_the_run_loses_neither_run(run, engine):
    Path("out").mkdir()
    engine.running = lambda: Path("out/report.json").write_text("1")
    code, out, _ = run("harvest --auto --out out")
    assert (code, report("out"), report("out-2")["trees_felled"]) == (0, 1, 2)
    assert "out-2" in out and "recording.wsr" in listing("out-2")


@pytest.mark.parametrize("ended", ["tipped", "stuck", "diverged"])
def test_a_failed_run_is_written(run, engine, ended):
    engine.ended = ended
    code, _, err = run("harvest --auto")
    assert (code, report()["ended"]) == (1, ended) and ended in err


def test_ctrl_c_writes_what_was_done(run, engine):
    handler = signal.getsignal(signal.SIGINT)
    engine.running = press_ctrl_c
    assert (run("harvest --auto")[0], report()["ended"]) == (130, "interrupted")
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_second_ctrl_c_stops_at_once(run, engine):
    engine.running = lambda: (press_ctrl_c(), press_ctrl_c())
    assert (run("harvest --auto")[0], listing("run")) == (130, LIVE_FILES)


@pytest.mark.parametrize("becomes", [KeyboardInterrupt, RuntimeError, None])
def test_ctrl_c_while_compiling(run, engine, becomes):
    def compile_kernels():
        try:
            press_ctrl_c()
        except KeyboardInterrupt:
            if becomes:
                raise becomes from None

    engine.starting = compile_kernels
    assert (run("harvest --auto")[0], listing()) == (130, [])


def test_a_terminal_gets_a_bar(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    with showing_progress(20) as progress:
        progress(5, 3725.0, "felling")
    assert "5/20" in screen.getvalue() and "1:02:05 simulated, felling" in screen.getvalue()
