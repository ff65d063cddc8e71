"""Sweeps, against the same harvests run one after another in this process."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import product
from pathlib import Path

import pytest
import trimesh

from cab_rig import until
from processes import kill_with_children, spawned
from rig import job_on
from worksite.batch.ledger import Ledger
from worksite.batch.plan import Plan
from worksite.batch.sweep import sweep
from worksite.batch.worker import carry_out
from worksite.errors import InputError
from worksite.forest.tract import load_tract
from worksite.model.machine_file import BUILT_IN
from worksite.operators.skill import Skill
from worksite.timber.price_files import load_prices

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
PLAN = SAMPLES / "plan-v1.toml"
SWEEP = (sys.executable, "-m", "worksite", "sweep")
needs_process_groups = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups to signal")


@pytest.fixture(scope="module")
def serial():
    hashes = []
    for (name, trees), prices, seed in product((("young", 8), ("wide", 14)), ("default", "two-lengths.csv"), range(3)):
        price_list = None if prices == "default" else load_prices(SAMPLES / prices)
        tract = load_tract(seed=seed, generated_trees=trees)
        job = job_on(tract, seed=seed, prices=price_list, trees=2, skill=Skill(feed_pace=0.4))
        hashes.append((name, prices, str(seed), job.run().state_hash))
    assert len({each[-1] for each in hashes}) > 8
    return hashes


@contextmanager
def started(*command, cwd=None):
    process = subprocess.Popen(command, cwd=cwd, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        kill_with_children(process)


def table(folder):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def hashes_in(folder):
    return [(row["stand"], row["prices"], row["seed"], row["state_hash"]) for row in table(folder)]


def journalled(folder):
    return (folder / "runs.jsonl").read_text().count("\n") if (folder / "runs.jsonl").exists() else 0


def test_every_row_comes_once_though_a_worker_is_killed_and_no_disk_is_shared(tmp_path, serial, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL", "60s")  # Else an unnoticed death takes five minutes.
    (inputs := tmp_path / "inputs").mkdir()
    for name in ("plan-v1.toml", "two-lengths.csv"):
        shutil.copy(SAMPLES / name, inputs)
    dask, card, out = (sys.executable, "-m", "dask"), tmp_path / "scheduler.json", tmp_path / "out"
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        stack.enter_context(started(*dask, "scheduler", *local, "--port", "0", "--scheduler-file", card))
        until(lambda: card.exists() and card.read_text().strip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        worker = (*dask, "worker", address, *local, "--nthreads", "1", "--no-nanny")
        workers = [stack.enter_context(started(*worker, cwd=tmp_path)) for _ in range(2)]
        sweeping = stack.enter_context(started(*SWEEP, inputs / PLAN.name, "--out", out, "--scheduler", address))
        until(out.exists)
        shutil.rmtree(inputs)
        until(lambda: journalled(out) >= 3)
        kill_with_children(workers[0])
        assert journalled(out) < 12
        assert sweeping.wait(240) == 0
    assert hashes_in(out) == serial and journalled(out) == 12


def test_a_killed_sweep_carries_on(tmp_path, serial):
    command = (*SWEEP, PLAN, "--out", tmp_path, "--workers", "2")
    with started(*command):
        until(lambda: journalled(tmp_path) >= 3)
    assert (before := journalled(tmp_path)) < 12
    with (tmp_path / "runs.jsonl").open("a") as file:
        file.write('\n{"version": 1, "run": "cut sho')
    again = subprocess.run(command, check=True, capture_output=True, text=True)
    assert f"{before} of 12 runs were done before" in again.stderr and "12 runs, of which 0 failed" in again.stdout
    assert hashes_in(tmp_path) == serial and journalled(tmp_path) == 13
    assert (tmp_path / "comparison.png").read_bytes().startswith(b"\x89PNG")


def test_it_goes_on_while_a_spreadsheet_holds_the_table(tmp_path, monkeypatch):
    (tmp_path / "runs.jsonl").touch()
    (tmp_path / "results.csv").write_text("run\n")
    opened, said = Path.open, []

    def unless_held(path, mode="r", *others, **options):
        if path.name == "results.csv" and mode != "r":
            raise PermissionError(13, "Access is denied")
        return opened(path, mode, *others, **options)

    def results(distributed, client, orders, parcels):
        with pytest.raises(InputError, match="still going"):
            sweep(Plan(PLAN), tmp_path, 1, None, lambda *_: None, said.append)
        yield from ((order, {"status": "ok", "ended": "finished", "m3_per_hour": 9.0}) for order in orders)

    monkeypatch.setattr("worksite.batch.sweep.connected", lambda *_: nullcontext(True))
    monkeypatch.setattr("worksite.batch.sweep._results", results)
    monkeypatch.setattr("worksite.batch.sweep._TABLE_EVERY", -1)
    with monkeypatch.context() as held:
        held.setattr(Path, "open", unless_held)
        written = sweep(Plan(PLAN), tmp_path, 1, None, lambda *_: None, said.append).results
    assert written.name == "results-2.csv" and len(written.read_text().splitlines()) == 13 and len(said) == 1
    assert table(tmp_path) == [] and (tmp_path / "comparison.png").exists()
    sweep(Plan(PLAN), tmp_path, 1, None, lambda *_: None, said.append)
    assert len(table(tmp_path)) == 12


@needs_process_groups
def test_ctrl_c_in_a_terminal_gives_one_message_and_keeps_the_rows(tmp_path):
    command = (*SWEEP, PLAN, "--out", tmp_path, "--workers", "1")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            until(lambda: journalled(tmp_path))
            os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        finally:
            kill_with_children(process)
    assert (process.returncode, "carries on" in said, "Traceback" in said) == (130, True, False)
    assert {row["status"] for row in table(tmp_path)} == {"ok"}


@needs_process_groups
def test_ctrl_c_while_the_workers_start_gives_no_traceback(tmp_path):
    command = (*SWEEP, PLAN, "--out", tmp_path, "--workers", "1")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            until(lambda: any(times.user > 0.2 for times in spawned(process, "cpu_times").values()))
            os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=60)[1]
        finally:
            kill_with_children(process)
    assert (process.returncode, said.count("\n"), "carries on" in said) == (130, 1, True)


def run_here(folder, text):
    (folder / "plan.toml").write_text(f"version = 1\n{text}")
    plan = Plan(folder / "plan.toml")
    ledger = Ledger(folder / "out", plan.orders)
    for order in (waiting := ledger.waiting):
        ledger.add(order, carry_out(order, {role: plan.parcels[digest] for role, digest in order.digests.items()}))
    ledger.results.write_text(ledger.table(), encoding="utf-8")
    return len(waiting), table(folder / "out")


def test_a_failed_run_is_a_row_and_only_what_changed_runs_again(tmp_path):
    (tmp_path / "good.csv").write_text("x,y,dbh\n0,0,22\n")
    (tmp_path / "=bad.csv").write_text("x,y,dbh\n0,0,thick\n")
    plan = 'stands = ["good.csv", "=bad.csv"]\nseconds = 1'
    count, (good, bad) = run_here(tmp_path, plan)
    assert (count, good["status"], good["ended"], bad["status"], bad["stand"]) == (
        2,
        "ok",
        "time",
        "failed",
        "'=bad.csv",
    )
    assert "thick" in bad["reason"] and "/" not in bad["reason"]
    (tmp_path / "=bad.csv").write_text("x,y,dbh\n0,0,25\n")
    count, rows = run_here(tmp_path, plan)
    assert count == 1 and rows[0] == good and rows[1]["status"] == "ok"


def test_a_machines_meshes_travel_with_it(tmp_path):
    (inputs := tmp_path / "inputs" / "machines").mkdir(parents=True)
    (inputs.parent / "meshes").mkdir()
    trimesh.creation.box((1.5, 1.6, 1.9)).export(mesh := inputs.parent / "meshes" / "cab.stl")
    box, text = 'shape = "box", size = [1.5, 1.6, 1.9]', (BUILT_IN / "harvester.toml").read_text()
    (inputs / "mine.toml").write_text(text.replace(box, 'shape = "mesh", file = "../meshes/cab.stl"'))
    (inputs / "plan.toml").write_text(
        'version = 1\nstands = [{generated_trees = 3}]\nmachines = ["mine.toml"]\nseconds = 2'
    )
    here = job_on(load_tract(generated_trees=3), machine=inputs / "mine.toml", seconds=2).run()
    plan = Plan(inputs / "plan.toml")
    (order,) = plan.orders
    trimesh.creation.box((1.5, 1.6, 1.8)).export(mesh)
    assert Plan(inputs / "plan.toml").orders[0].key != order.key
    shutil.rmtree(inputs.parent)
    row = carry_out(order, {role: plan.parcels[digest] for role, digest in order.digests.items()})
    assert (row["reason"], row["state_hash"]) == ("", here.state_hash)


def test_an_operator_that_exits_is_a_row(tmp_path):
    (tmp_path / "good.csv").write_text("x,y,dbh\n0,0,22\n")
    (tmp_path / "mine.py").write_text("class Quit:\n    def act(self, seen):\n        raise SystemExit('enough')\n")
    _, (row,) = run_here(tmp_path, 'stands = ["good.csv"]\noperators = ["mine:Quit"]')
    assert (row["status"], row["reason"]) == ("failed", "SystemExit: enough")


def test_settings_reach_the_automatic_operator_and_a_users_own(tmp_path):
    _, (slow, quick) = run_here(
        tmp_path, "stands = [{generated_trees = 3}]\ntrees = 1\n[settings]\nsizing_up = [21, 1]"
    )
    assert float(slow["time_s"]) - float(quick["time_s"]) == pytest.approx(20, abs=3)
    source = "class Swing:\n def __init__(self, slew): self.slew = slew\n def act(self, seen): return vars(self)\n"
    (tmp_path / "mine.py").write_text(source)
    plan = 'stands = [{generated_trees = 3}]\noperators = ["mine:Swing"]\nseconds = 3\n[settings]\nslew = [0, 0.5]'
    _, (still, swung) = run_here(tmp_path, plan)
    assert float(still["tip_path_m"]) < 0.3 < 1 < float(swung["tip_path_m"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "version 2"),
        ("version = 1\nseed = [1]", "seeds"),
        ("version = 1\nseeds = [1, 1]", "two are the same"),
        ('version = 1\nstands = ["gone.csv"]', "gone.csv does not exist"),
        ("version = 1\n[settings]\nfeed_pase = [0.5]", "feed_pace"),
        ("version = 1\n[settings]\nfeed_pace = [3]", "feed_pace"),
        ('version = 1\noperators = ["Automatic"]\n[settings]\nfeed_pace = [3]', "feed_pace"),
        ('version = 1\ncompare = "m3_per_hr"', "m3_per_hour"),
        (f"version = 1\nseeds = {[*range(999)]}\n[settings]\nsizing_up = {[k / 9 for k in range(300)]}", "limit"),
    ],
    ids=range(9),
)
def test_a_faulty_plan_is_refused_before_anything_runs(tmp_path, text, message):
    (tmp_path / "plan.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        Plan(tmp_path / "plan.toml")


def test_somebody_elses_table_is_kept(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="would be lost"):
        Ledger(tmp_path, [])
    assert (tmp_path / "results.csv").read_text() == "mine"
