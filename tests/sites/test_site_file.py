"""site.wss"""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import worksite as ws
from rig import job_on, tract_of
from worksite.app.replay import verify
from worksite.cli.main import main
from worksite.recording.reader import Recording
from worksite.site.stored.document import packed

SAMPLE = Path(__file__).parent / "samples" / "version-1.wss"
STAND = "x,y,dbh_cm,species\n" + "".join(
    f"{500_000 + 5 * k},{6_700_000 + 3 * (-1) ** k},{18 + k},pine\n" for k in range(6)
)


def command(*words):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, words)))
    return stop.value.code


def report(folder):
    return json.loads((folder / "report.json").read_text(encoding="utf-8"))


def figures(site):
    return np.array([(log.tree, log.start, log.length, log.volume, *log.position, *log.direction) for log in site.logs])


@pytest.mark.parametrize("seconds", [14, 19, 31, 70])
def test_a_run_is_resumed_from_wherever_it_stopped(tmp_path, seconds):
    (tmp_path / "s.csv").write_text(STAND)
    monday, tuesday = tmp_path / "monday", tmp_path / "tuesday"
    assert command("harvest", "--auto", "--stand", tmp_path / "s.csv", "--seconds", seconds, "--out", monday) == 0
    (tmp_path / "s.csv").unlink()
    assert command("harvest", "--auto", "--resume", monday, "--out", tuesday) == 0
    first, second, site = report(monday), report(tuesday), ws.Site.load(tuesday)
    assert first["trees_felled"] + second["trees_felled"] == 6 and second["skipped"] == []
    assert first["logs"] + second["logs"] == len(site.logs) and {log.tree for log in site.logs} == {1, 2, 3, 4, 5, 6}
    assert first["volume_m3"] + second["volume_m3"] == pytest.approx(sum(log.volume for log in site.logs), abs=1e-5)
    assert site.time == pytest.approx(first["simulated_s"] + second["simulated_s"])
    assert site.forest.mass_error() < 1e-9 and verify(Recording(tuesday)).differed_at is None


def test_it_opens_as_it_was_left_and_stays_so(tmp_path):
    site = ws.Site(generated_trees=40, seed=2)
    for _ in range(2):
        site.add().automatic()
    site.step(12000)
    for seat in site.seats:
        seat.set_controls()
    site.step(1000)
    again = ws.Site.load(site.write(tmp_path))
    assert figures(again) == pytest.approx(figures(site), abs=1e-6) and len(site.logs) > 10
    assert [log.product for log in again.logs] == [log.product for log in site.logs]
    assert (again.forest.standing == site.forest.standing).all()
    assert again.forest.slash.table()[:, -1].sum() == pytest.approx(site.forest.slash.table()[:, -1].sum())
    for old, new in zip(site.seats, again.seats, strict=True):
        assert (*new.position, *new.robot.q) == pytest.approx((*old.position, *old.robot.q), abs=1e-6)
        assert new.machine.head.held_mass == pytest.approx(old.machine.head.held_mass)
    again.step(500)
    assert figures(again) == pytest.approx(figures(site), abs=0.03)
    assert verify(Recording(tmp_path)).state_hash == site.state_hash


def test_it_is_kept_while_the_run_goes_on(tmp_path):
    job = job_on(tract_of(*[(6 * k, 0, 0.2, 18) for k in range(8)]))
    job.record(tmp_path / "recording.wsr")

    def crash(trees, seconds, activity):
        if seconds > 150:
            job.autosave._writing.join()
            raise MemoryError

    with pytest.raises(MemoryError):
        job.run(crash)
    job.ticker.close("interrupted")
    site = ws.Site.load(tmp_path)
    assert site.time == 120 and len(site.logs) > 5


def test_a_run_is_never_resumed_into_its_own_folder(tmp_path, capsys):
    assert command("harvest", "--auto", "--seconds", 1, "--out", tmp_path) == 0
    before = (tmp_path / "site.wss").read_bytes()
    assert command("harvest", "--auto", "--resume", tmp_path, "--out", tmp_path, "--overwrite") == 2
    assert (tmp_path / "site.wss").read_bytes() == before and "site.wss" in capsys.readouterr().err


def test_the_sample_of_version_1_opens_whole_and_is_worked_on():
    site = ws.Site.load(SAMPLE)
    assert (site.time, len(site.forest.trees), int(site.forest.standing.sum()), len(site.seats)) == (50, 6, 3, 2)
    assert site.seats[1].machine.head.carrying and site.forest.mass_error() < 1e-9
    logs = len(site.logs)
    site.seats[1].automatic()
    site.step(3000)
    assert len(site.logs) > logs == 8


def changed(tmp_path, change):
    document = json.loads(gzip.decompress(SAMPLE.read_bytes()))
    change(document)
    (path := tmp_path / "site.wss").write_bytes(gzip.compress(json.dumps(document).encode(), 1))
    return path


def test_a_later_version_a_cut_file_and_a_released_run_are_named(tmp_path):
    with pytest.raises(ws.InputError, match=r"version 2.*Upgrade"):
        ws.Site.load(changed(tmp_path, lambda document: document.update(version=2)))
    (tmp_path / "site.wss").write_bytes(SAMPLE.read_bytes()[:-200])
    with pytest.raises(ws.InputError, match="damaged"):
        ws.Site.load(tmp_path)
    (tmp_path / "site.wss").unlink()
    shutil.copy(SAMPLE.parents[2] / "recording" / "samples" / "version-1.wsr", tmp_path / "recording.wsr")
    with pytest.raises(ws.InputError, match=r"site\.wss does not exist"):
        ws.Site.load(tmp_path)


@settings(max_examples=150)
@given(st.randoms(use_true_random=False), st.sampled_from([None, -1, 0, 7, 1e300, 10**30, "x", [], {}, True, [[1]]]))
def test_any_value_changed_is_either_refused_or_can_be_stepped(tmp_path_factory, random, wrong):
    def change(document):
        while True:
            key = random.choice(list(document) if isinstance(document, dict) else range(len(document)))
            if not (isinstance(document[key], dict | list) and document[key] and random.random() < 0.9):
                document[key] = wrong
                return
            document = document[key]

    try:
        site = ws.Site.load(changed(tmp_path_factory.mktemp("site"), change))
        site.step(20)
    except (ws.InputError, ws.SimulationError):
        return
    assert np.isfinite(figures(site)).all()


def test_a_thinning_that_stopped_in_a_turn_goes_on_along_its_strip_roads(tmp_path):
    rows = [f"{x},{y},16,14,{int((x + 2 * y) % 35 == 0)}\n" for x in range(0, 30, 5) for y in range(0, 35, 5)]
    (tmp_path / "stand.csv").write_text("x,y,dbh_cm,height,cut\n" + "".join(rows))
    (tmp_path / "roads.csv").write_text("x1,y1,x2,y2\n24.55,0,24.55,30\n12.5,30,12.5,0\n0.45,0,0.45,30\n")
    site = ws.Site(tmp_path / "stand.csv", roads=tmp_path / "roads.csv")
    (seat := site.add()).automatic()
    start, second = np.exp(1j * seat.heading), seat.roads.roads[1]
    for degrees in (45, 90, 130):
        while abs(np.angle(np.exp(1j * seat.heading) / start, deg=True)) < degrees:
            assert not seat.ended
            site.step(10)
        (tmp_path / "site.wss").write_bytes(packed(site.document()))
        later = ws.Site.load(tmp_path)
        (resumed := later.seats[0]).automatic()
        while resumed.scores["trees"] < 2 and later.time < site.time + 200:
            later.step(100)
        aside = second.local(complex(*(resumed.position - later.tract.offset)[:2])).imag
        assert abs(aside) < 2 and (np.exp(1j * resumed.heading) / second.direction).real > 0.9
        assert (resumed.scores["trees"], resumed.scores["damaged_trees"], resumed.skipped) == (2, 0, ())
