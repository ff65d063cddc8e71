"""Neither operator drives over the edge of a slope that its machine could not get back up."""

import math
from dataclasses import replace

import numpy as np
import pytest

from rig import site_on, tract_of
from worksite.app.site_result import result_of
from worksite.forest.layout import Layout
from worksite.ground.terrain import Terrain
from worksite.operators.lookout import STEEP, axles_of
from worksite.operators.path_follower import PathFollower


def site_with_slope(degrees, layout, *trees, edge=1):
    """Level up to x = `edge`."""
    heights = np.tile(math.tan(math.radians(degrees)) * np.clip(np.arange(-80.0, 81) - edge, 0, 30), (161, 1))
    return site_on(replace(tract_of(*trees), terrain=Terrain(heights, (-80.0, -80.0), 1.0), layout=layout))


def furthest_axle(site, seat):
    """The greatest x, through its operator's whole job."""
    seat.automatic()
    furthest = -math.inf
    while not seat.ended:
        site.step(50)
        furthest = max(furthest, axles_of(seat.machine)[0].real.max())
    return furthest


@pytest.mark.parametrize("stalls", [0, 7])
def test_past_a_roads_end_the_harvester_keeps_off_a_fall_that_is_too_steep_for_a_road(monkeypatch, stalls):
    """To reach a tree, and for a run-up when it cannot reverse. Over 4 m, the ground has 25° from x = 2.5."""
    drive_to, left = PathFollower.drive_to, [None] * stalls

    def stalling_in_reverse(follower, goal, *others, **named):
        if goal < follower.place and left:
            return left.pop()
        return (yield from drive_to(follower, goal, *others, **named))

    monkeypatch.setattr(PathFollower, "drive_to", stalling_in_reverse)
    roads = Layout(drawn=((-60 + 0j, 0j), (-45 + 0j, -35 + 3j, -25 + 14j, -20 + 30j)))
    site = site_with_slope(-28, roads, (-20, -4, 0.2, 18), (8.5, 1, 0.15, 14), (-23, 32, 0.2, 18))
    seat = site.add()
    assert 2 < furthest_axle(site, seat) < 3.3
    assert (seat.ended, list(site.forest.woods.felled), left) == ("finished", [0, 1, 2], [])


def test_it_leaves_a_heavy_tree_far_up_such_a_bank_and_says_why():
    site = site_with_slope(30, Layout(drawn=((-60 + 0j, 0j),)), (8, -2, 0.45, 27), edge=-1)
    seat = site.add()
    assert furthest_axle(site, seat) < 1
    assert seat.ended == "finished" and "too steep" in result_of(site, seat.ended).skipped[0].reason


def test_it_does_not_turn_between_strips_on_a_headland_that_falls_away_and_says_why():
    strips = Layout(roads=((-50 + 0j, 0j), (14j, -50 + 14j)))
    site = site_with_slope(-35, strips, (-15, -4, 0.2, 18), (-1, 3, 0.2, 18), (-15, 17, 0.2, 18))
    seat = site.add()
    assert furthest_axle(site, seat) < 3
    result = result_of(site, seat.ended)
    assert result.felled == (1, 2) and result.skipped[0].reason.endswith(STEEP)


def test_the_forwarder_stays_on_top_while_it_fetches_logs_from_the_edge():
    site = site_with_slope(-35, Layout(drawn=((-60 + 0j, 0j),)), (-15, -4, 0.2, 18), (6, 1, 0.2, 18))
    forwarder = site.add("forwarder")
    furthest_axle(site, site.add())
    assert furthest_axle(site, forwarder) < 3
    assert forwarder.ended == "finished" and forwarder.scores["volume_m3"] > 0.2  # The first tree has 0.26.
