import math

import numpy as np
import pytest

from rig import FAR_TREE, site_of
from worksite.app.harvest import AutomaticHarvest
from worksite.app.trial import run_harvest
from worksite.forestry.harvester.controls import Controls
from worksite.operators.automatic import AutomaticOperator
from worksite.scoring.catalogue import ELEMENTS, SCORES

TREES = (0, 0, 0.25, 20), (8, 3, 0.2, 18)


class Script:
    """Controls for some seconds each."""

    def __init__(self, *steps):
        self.steps = iter([controls for seconds, controls in steps for _ in range(100 * seconds)])

    def controls(self):
        return next(self.steps, Controls())


def test_the_scores_agree_with_the_logs_the_trace_and_what_the_operator_meant():
    job, meant = AutomaticHarvest(site_of(*TREES)), {}
    while not job.harvest.scorer.is_done:
        job.harvest.step(job.operator.controls())
        meant[job.operator.activity] = meant.get(job.operator.activity, 0) + 0.01
    scores, logs, rows = job.harvest.scorer.scores(), job.harvest.logs(), job.harvest.scorer.rows()
    assert set(scores) <= set(SCORES) and scores["time_s"] == pytest.approx(job.harvest.time, abs=0.2)
    assert scores["m3_per_hour"] == pytest.approx(3600 * sum(log.volume for log in logs) / job.harvest.time, 0.01)
    for element, activity in (("moving_s", "driving"), ("felling_s", "felling"), ("processing_s", "processing")):
        assert scores[element] == pytest.approx(meant[activity], 0.3)
    assert sum(row[element] for row in rows for element in ELEMENTS) == pytest.approx(scores["time_s"])
    assert scores["stump_height_m"] == pytest.approx(
        np.mean([min(g.start for g in logs if g.tree == k) for k in (1, 2)]), 1e-4
    )
    assert scores["length_error_cm"] == pytest.approx(np.mean([100 * log.length % 10 for log in logs]), 1e-3)
    assert (
        scores["value_percent"] > 99.5 and scores["felling_error_deg"] < 5 and all(3.5 < r["reach_m"] < 8 for r in rows)
    )
    for _ in range(200):
        job.harvest.step(Controls())
    assert job.harvest.scorer.scores()["time_s"] == scores["time_s"]


def test_one_joint_at_a_time_is_one_function_and_an_arc():
    job = AutomaticHarvest(
        site_of(FAR_TREE), operator=Script((2, Controls()), (4, Controls(tip_mode=False, slew=0.4))), seconds=8
    )
    machine = job.harvest.harvester
    radius, scores = math.dist(machine.tip.position[:2], machine.pillar.position[:2]), job.run().scores
    angle = machine.assembly.link(machine.spec.link_of(machine.spec.crane.slew).name).q
    assert scores["functions_at_once"] == pytest.approx(1, abs=0.05)
    assert scores["tip_path_m"] == pytest.approx(radius * angle, 0.05) and scores["boom_out_s"] == pytest.approx(
        4, abs=0.6
    )


def test_climbing_takes_at_least_the_energy_that_it_stores():
    result = run_harvest(
        site_of((0, 0, 0.2, 18), slope=0.25), Script((2, Controls()), (20, Controls(drive=-0.6))), seconds=24
    )
    stored = 24_500 * 9.81 * (result.trace[-1, 3] - result.trace[10, 3]) / 3.6e6
    assert 0.2 < stored < result.scores["energy_kwh"] < 2 * stored


def test_driving_into_a_tree_damages_it():
    result = run_harvest(site_of((0, 0, 0.4, 25), (40, 0, 0.2, 18)), Script((20, Controls(drive=0.8))), seconds=20)
    assert result.scores["damaged_trees"] == 1 and [row["outcome"] for row in result.trees] == ["damaged"]


def test_sawing_with_the_head_laid_on_the_ground_counts_once_a_press():
    up, down = Controls(tilt_down=True), Controls(tilt_down=True, lift=-0.2)
    clear = Script((3, up._replace(lift=0.3)), (1, up._replace(saw=True)))
    low = Script((3, up), (3, down), (1, up._replace(saw=True)), (1, up), (1, up._replace(saw=True)))
    assert [run_harvest(site_of(FAR_TREE), each, seconds=10).scores["ground_cuts"] for each in (clear, low)] == [0, 2]


def test_an_operator_of_ones_own_repeats_bit_for_bit():
    def make(harvest):
        return AutomaticOperator(harvest.harvester, harvest.forest, harvest.roads)

    first, second = (run_harvest(site_of(*TREES), make, trees=1) for _ in range(2))
    assert (first.ended, first.scores["trees"]) == ("finished", 1)
    assert (first.state_hash, first.scores) == (second.state_hash, second.scores)
