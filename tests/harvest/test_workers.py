"""People on foot in the stand, and the danger zone."""

from dataclasses import replace

import numpy as np
import pytest

from rig import FAR_TREE, job_on, run_exercise, tract_of
from worksite.app.harvest import HarvestJob
from worksite.app.harvest_inputs import Work
from worksite.app.replay import verify
from worksite.forest.layout import Layout, Walk
from worksite.recording.reader import Recording
from worksite.site.seat import ProgramDriver
from worksite.training.exercise_file import load_exercise


def site_with(*walks, trees=(FAR_TREE,), zone=20.0):
    return replace(tract_of(*trees, bumps=0.1), layout=Layout(start=(0j, 1 + 0j), walks=walks, danger_zone=zone))


def test_a_worker_walks_through_the_trees_and_round_the_machine():
    trees = [(1 + 0.3 * np.sin(y), y, 0.4, 20) for y in (-12, -9, -6, 7, 10)]
    site = job_on(site_with(Walk((1 - 16j, 1 + 16j)), trees=trees), unattended=False).site
    machine, track = site.seats[0].machine, []
    wheels = [machine.assembly.body(name) for name in machine.assembly.indices if "wheel" in name]
    site.seats[0].set_controls(brake=True)
    while site.workers.places and site.time < 45:
        track.append(site.workers.places[0][:2])
        site.step()
    track = np.array(track)
    assert not site.workers.places and track[-1, 1] > 14.5
    assert min(np.hypot(*(track - tree[:2]).T).min() for tree in trees) > 0.4
    assert min(np.hypot(*(track - wheel.position[:2]).T).min() for wheel in wheels) > 0.5
    crossing, axles = track[np.argmax(track[:, 1] > 0), 0], [wheel.position[0] for wheel in wheels]
    assert not min(axles) < crossing < max(axles)


@pytest.mark.parametrize(("stops_after", "charged"), [(1.5, 0.0), (5.0, 3.0)])
def test_work_counts_against_a_driver_once_there_has_been_time_to_stop(stops_after, charged):
    site = job_on(site_with(Walk((2 - 23j, 2 - 12j))), unattended=False).site
    (seat,) = site.seats
    seat.set_controls(slew=0.1)
    while not site.is_anyone_in_danger(seat.machine):
        site.step()
    site.step(round(100 * stops_after))
    seat.set_controls(slew=0)
    site.step(700 - round(100 * stops_after))
    scores = seat.scores
    assert scores["work_near_people_s"] == pytest.approx(charged, abs=0.05)
    assert scores["nearest_person_m"] == pytest.approx(20 - 1.1 * stops_after, abs=0.1)


def test_the_operator_stops_for_people_and_passes_the_exercise(tmp_path):
    exercise = load_exercise("danger-zone")
    job, moved = HarvestJob(Work.of(exercise)), []
    job.record(tmp_path / "run.wsr")
    machine, waited = job.site.seats[0].machine, [0]

    def watch(trees, seconds, activity):
        waited[0] = waited[0] + 1 if job.site.is_anyone_in_danger(machine) else 0
        if waited[0] > 4:
            assert activity == "waiting for the danger zone to clear"
            moved.append(np.linalg.norm(machine.tip.velocity))

    result = job.run(watch)
    assert len(moved) > 60 and max(moved) < 0.1
    assert result.verdict.passed
    assert verify(Recording(tmp_path / "run.wsr")).differed_at is None


def test_a_driver_who_works_on_fails_the_exercise():
    class Careless(ProgramDriver):
        def controls(self):
            return {"rotator": 0.2}

    verdict = run_exercise(load_exercise("danger-zone"), lambda seat: Careless(), seconds=40).verdict
    assert "work_near_people_s" in verdict.failed
