"""The automatic operator, and stems that others have laid down."""

import math

import pytest

import worksite as ws
from rig import site_on, tract_of


def lay_down_a_stem(dbh, logs):
    site = site_on(tract_of((8, 3, dbh, 10 + 50 * dbh), bumps=0.05))
    seat = site.add(position=(0, 0), heading=0)
    seat.automatic()
    while seat.activity != "processing" or len(site.logs) < logs:
        site.step(10)
    site.step(150)
    seat.set_controls(grip=False)
    site.step(400)
    assert seat.scores["stems_left"] == 1
    return site, seat


@pytest.mark.parametrize(("dbh", "logs"), [(0.15, 0), (0.25, 0), (0.25, 1), (0.35, 2)])
def test_a_second_machine_takes_it_up_and_finishes_it(dbh, logs):
    site, first = lay_down_a_stem(dbh, logs)
    first.set_controls(drive=-1, lift=0.15)
    site.step(1200)
    first.set_controls(drive=0, lift=0)
    site.step(600)
    stem = site.forest.trees[0]
    butt = stem.point_at(stem.butt + 1.5)
    second = site.add(position=(butt.x + 8, butt.y - 3.5), heading=math.pi)
    second.automatic()
    site.step(9000)
    assert (second.ended, second.skipped, first.scores["stems_left"]) == ("finished", (), 0)
    assert first.scores["logs"] == logs and second.scores["logs"] == len(site.logs) - logs > 0
    assert site.forest.mass_error() < 1e-12


def test_one_that_was_left_lying_is_finished_on_another_day(tmp_path):
    site, _ = lay_down_a_stem(0.25, 1)
    again = ws.Site.load(site.write(tmp_path))
    again.seats[0].automatic()
    again.step(9000)
    assert [row["outcome"] for row in again.seats[0].tree_rows] == ["taken up"] and len(again.logs) >= 4
