"""Runs in the browser that are ended from outside."""

import json
import os
import signal
import subprocess
import sys

import pytest

from browser_rig import command
from cab_rig import PATIENCE, Client
from worksite.recording.reader import Recording


@pytest.fixture
def watched(tmp_path):
    """The operator has been at work for two seconds."""
    (tmp_path / "plot.csv").write_text("x,y,dbh_cm\n0,0,22\n")
    with command("harvest", "--auto", "--view", "--stand", "plot.csv", cwd=tmp_path) as (process, url):  # noqa: SIM117
        with Client(url) as client:
            client.read_until(lambda: client.head and client.head["time"] > 2)
            assert client.head["status"]["operator"] == "driving"
            yield process, client


def test_a_kill_loses_under_a_second(watched, tmp_path):
    process, client = watched
    process.kill()
    process.wait()
    recording = Recording(tmp_path / "run")
    assert not recording.is_complete and recording.duration > client.head["time"] - 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends Ctrl-C to a whole console")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_ctrl_c_or_a_closed_terminal_writes_the_files_and_tells_the_page(watched, tmp_path, name):
    process, client = watched
    process.send_signal(getattr(signal, name))
    assert "Results are in run" in client.read_until(lambda: client.said.get("farewell"))["text"]
    assert process.wait(PATIENCE) == 130 and "Traceback" not in process.stderr.read()
    assert json.loads((tmp_path / "run" / "report.json").read_text())["ended"] == "interrupted"
    assert Recording(tmp_path / "run").is_complete


def test_finish_ends_a_watched_simulation_and_keeps_its_rows(tmp_path):
    line = ["simulate", "puma", "--view", "--seconds", 1e6, "--every", 1, "--csv", "a.csv"]
    with command(*line, cwd=tmp_path) as (process, url), Client(url) as client:
        client.read_until(lambda: client.head and client.head["time"] > 0.2)
        client.send(type="command", name="finish")
        assert process.wait(PATIENCE) == 0
    assert 3 <= len((tmp_path / "a.csv").read_text().splitlines()) < 100


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")
def test_a_terminal_that_closes_under_the_progress_bar_loses_nothing(tmp_path):
    ours, theirs = os.openpty()
    line, settings = [sys.executable, "-m", "worksite", "harvest", "--auto"], {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(line, cwd=tmp_path, stdout=theirs, stderr=theirs, env=settings) as process:
        os.close(theirs)
        shown = b""
        while b"simulated" not in shown:
            shown += os.read(ours, 4096)
        os.close(ours)
        process.send_signal(signal.SIGHUP)
        process.wait(PATIENCE)
    assert json.loads((tmp_path / "run" / "report.json").read_text())["ended"] == "interrupted"
