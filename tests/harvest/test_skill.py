import json
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest

import worksite as ws
from rig import job_on, site_on, tract_of
from worksite.operators.skill import SKILLS, Skill, read_skill, write_skill

TREES = (8, 3, 0.3, 23), (13, -4, 0.24, 20), (18, 2, 0.2, 18)
CRANE = ("slew", "reach", "lift", "rotator")


def seconds(skill):
    scores = job_on(tract_of(*TREES), skill=skill).run().scores
    assert (scores["trees"], scores["stems_left"]) == (3, 0)
    return scores["time_s"]


def test_the_more_skilled_are_quicker():
    novice, experienced, expert = map(seconds, SKILLS)
    assert novice > 1.3 * experienced > 1.3 * 1.1 * expert


@pytest.mark.parametrize("limit", [{"reaction_time": 0.8}, {"functions_at_once": 1}, {"aim_error": 0.4}])
def test_each_limit_costs_time(limit):
    assert seconds(Skill(**limit)) > 1.02 * seconds(Skill())


def test_it_works_two_levers_at_once_and_changes_them_once_in_a_reaction_time():
    site, levers = site_on(tract_of(*TREES)), []
    (seat := site.add()).automatic(functions_at_once=2)
    while seat.machine.head.stem is None:
        site.step(5)
        if seat.activity == "reaching":
            levers.append(tuple(seat.controls[name] for name in CRANE))
    # A third may give way to a touch.
    assert np.percentile(np.count_nonzero(np.round(levers, 6), axis=1), [50, 90]).tolist() == [2, 2]
    changes = sum(not np.allclose(before, after) for before, after in pairwise(levers))
    assert 5 < changes < 1.3 * 0.05 * len(levers) / Skill().reaction_time + 2


def test_products_lie_in_piles_of_their_own():
    (job := job_on(tract_of(TREES[0]))).run()
    logs = job.site.logs
    across = np.cross(logs[0].direction, (0, 0, 1))
    piles = [
        np.mean([log.position @ across for log in logs if log.product == p]) for p in {log.product for log in logs}
    ]
    assert len(piles) > 1
    assert min(abs(one - other) for one, other in combinations(piles, 2)) > 0.7


def test_a_skill_is_kept_with_its_site(tmp_path):
    write_skill(path := tmp_path / "fitted.toml", fitted := Skill(reaction_time=0.55, aim_error=0.2))
    site = ws.Site(generated_trees=3, skill=path)
    site.add().automatic()
    site.step(300)
    run = site.write(tmp_path / "run")
    assert read_skill(path) == site.skill == ws.Site.load(run).skill == fitted
    assert ws.Site.load(run, skill="Expert").skill == SKILLS["expert"]
    assert json.loads((run / "report.json").read_bytes())["inputs"]["skill"] == "fitted.toml"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("reaction_time = 0.5", "no version"),
        ("version = 1\nreaction = 0.5", "Did you mean 'reaction_time'"),
        ("version = 1\naim_error = 12", "from 0 to 0.4"),
        ("version = 1\naim_error = nan", "from 0 to 0.4"),
        ("version = 1\naim_error = '0.1'", "must be a number"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, text, cause):
    (path := tmp_path / "skill.toml").write_text(text)
    with pytest.raises(ws.InputError, match=cause):
        read_skill(path)
    with pytest.raises(ws.InputError, match="Did you mean 'expert'"):
        read_skill("expret")


def test_version_1_of_a_skill_file_is_read():
    assert read_skill(Path(__file__).parents[1] / "samples/skill-v1.toml") == Skill(0.55, 1.8, 0.2, 2, 0.6, 0.7, 0.5)
