import math
from dataclasses import replace

import numpy as np
import pytest

from rig import FAR_TREE, Script, job_on, tract_of
from worksite.forest.layout import Layout
from worksite.operators.automatic import AutomaticOperator
from worksite.scoring.catalogue import ELEMENTS, SCORES


def run_harvest(tract, operator, **options):
    return job_on(tract, operator=operator, **options).run()


TREES = (0, 0, 0.25, 20), (8, 3, 0.2, 18)


def test_the_scores_agree_with_the_logs_the_trace_and_what_the_operator_meant():
    job, meant = job_on(tract_of(*TREES)), {}
    (seat,) = job.site.seats
    while not seat.scorer.is_done:
        job.site.step()
        meant[seat.activity] = meant.get(seat.activity, 0) + 0.01
    scores, logs, rows = seat.scores, job.site.logs, seat.tree_rows
    assert set(scores) <= set(SCORES) and scores["time_s"] == pytest.approx(job.site.time, abs=0.2)
    assert scores["m3_per_hour"] == pytest.approx(3600 * sum(log.volume for log in logs) / job.site.time, 0.01)
    for element, activity in (("moving_s", "driving"), ("felling_s", "felling"), ("processing_s", "processing")):
        assert scores[element] == pytest.approx(meant[activity], 0.3)
    assert sum(row[element] for row in rows for element in ELEMENTS) == pytest.approx(scores["time_s"])
    assert scores["stump_height_m"] == pytest.approx(
        np.mean([min(g.start for g in logs if g.tree == k) for k in (1, 2)]), 1e-4
    )
    assert scores["length_error_cm"] == pytest.approx(
        np.mean([abs(100 * log.length - round(100 * log.length, -1)) for log in logs]), 1e-3
    )
    assert (
        scores["value_percent"] > 99.5 and scores["felling_error_deg"] < 5 and all(3.5 < r["reach_m"] < 8 for r in rows)
    )
    seat.set_controls()
    job.site.step(200)
    assert seat.scores["time_s"] == scores["time_s"]


def test_one_joint_at_a_time_is_one_function_and_an_arc():
    job = job_on(tract_of(FAR_TREE), operator=Script((2, {}), (4, {"tip_mode": False, "slew": 0.4})), seconds=8)
    machine = job.site.seats[0].machine
    radius, scores = math.dist(machine.tip.position[:2], machine.pillar.position[:2]), job.run().scores
    angle = machine.joint(machine.spec.crane.slew).q
    assert scores["functions_at_once"] == pytest.approx(1, abs=0.05)
    assert scores["tip_path_m"] == pytest.approx(radius * angle, 0.05) and scores["boom_out_s"] == pytest.approx(
        4, abs=0.6
    )


def test_climbing_takes_at_least_the_energy_that_it_stores():
    tract = replace(tract_of((0, 0, 0.2, 18), slope=0.25), layout=Layout(start=(14 + 0j, -1 + 0j)))
    result = run_harvest(tract, Script((2, {}), (20, {"drive": -0.6})), seconds=24)
    stored = 24_500 * 9.81 * (result.machines[0].trace[-1, 3] - result.machines[0].trace[10, 3]) / 3.6e6
    assert 0.2 < stored < result.scores["energy_kwh"] < 2 * stored


def test_driving_into_a_tree_damages_it():
    result = run_harvest(tract_of((0, 0, 0.4, 25), (40, 0, 0.2, 18)), Script((20, {"drive": 0.8})), seconds=20)
    assert result.scores["damaged_trees"] == 1 and [row["outcome"] for row in result.trees] == ["damaged"]


def test_sawing_with_the_head_laid_on_the_ground_counts_once_a_press():
    up, down = {"tilt_down": True}, {"tilt_down": True, "lift": -0.2}
    clear = Script((3, up | {"lift": 0.3}), (1, up | {"saw": True}))
    low = Script((3, up), (3, down), (1, up | {"saw": True}), (1, up), (1, up | {"saw": True}))
    assert [run_harvest(tract_of(FAR_TREE), each, seconds=10).scores["ground_cuts"] for each in (clear, low)] == [0, 2]


def test_an_operator_of_ones_own_repeats_bit_for_bit():
    def make(seat):
        return AutomaticOperator(seat.site, seat, 1)

    first, second = (run_harvest(tract_of(*TREES), make, trees=1) for _ in range(2))
    assert (first.ended, first.scores["trees"]) == ("finished", 1)
    assert (first.state_hash, first.scores) == (second.state_hash, second.scores)
