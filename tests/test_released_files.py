"""Files that release 0.1.0 wrote or read. The other kinds are tested beside their readers."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import worksite as ws
from worksite.batch.ledger import Ledger
from worksite.batch.plan import Plan
from worksite.cli.main import main

SAMPLES = Path(__file__).parent / "samples"


def command(*words):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    return stop.value.code


def test_a_harvester_of_version_1_cuts_the_logs_that_the_built_in_one_does():
    cut = []
    for machine in (SAMPLES / "harvester-v1.toml", "harvester"):
        site = ws.Site(generated_trees=5, trees=1)
        site.add(machine).automatic()
        site.step(8000)
        cut.append([log.length for log in site.logs])
    assert cut[0] and cut[0] == pytest.approx(cut[1], abs=0.08)


def test_a_fault_in_one_is_named_as_its_file_has_it(tmp_path):
    text = (SAMPLES / "harvester-v1.toml").read_text(encoding="utf-8")
    (tmp_path / "own.toml").write_text(text.replace("feed_speed = 5.0", "feed_speed = -5"), encoding="utf-8")
    with pytest.raises(ws.InputError, match=r"harvester\.head\.feed_speed"):
        ws.Site(generated_trees=5).add(tmp_path / "own.toml")


def test_a_runs_report_is_read_and_the_run_can_be_overwritten_by_one_with_all_its_fields(tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    old = json.loads((run / "report.json").read_bytes())
    assert command("report", run, "--csv", tmp_path / "class.csv") == 0
    (row,) = csv.DictReader((tmp_path / "class.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["trainee"], row["passed"]) == ("Trainee", "yes")
    assert float(row["volume_m3"]) == pytest.approx(old["volume_m3"], 1e-3)

    assert command("harvest", "--auto", "--trees", 1, "--out", run, "--overwrite") == 0
    new = json.loads((run / "report.json").read_bytes())
    assert new.keys() >= old.keys() and new["scores"].keys() >= old["scores"].keys()
    for table in (SAMPLES / "run-v1").glob("*.csv"):
        assert (run / table.name).read_bytes().startswith(table.read_bytes().splitlines()[0])


def test_a_sweep_knows_the_runs_that_it_has_done(tmp_path):
    shutil.copy(SAMPLES / "runs-v1.jsonl", tmp_path / "runs.jsonl")
    ledger = Ledger(tmp_path, Plan(SAMPLES / "plan-v1.toml").orders)
    assert (len(ledger.rows()), ledger.waiting) == (12, [])
