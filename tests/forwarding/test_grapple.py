"""The grapple holds logs by contact and friction alone."""

import math

import numpy as np
import pytest

from by_hand import Hand
from forwarder_cab_rig import site_with
from worksite.forest.set_out import Batch, Pile
from worksite.geometry.vectors import Vec3

PLACE = -1 + 5j


def beside(logs):
    return Hand(site_with([Pile(PLACE, 1, Batch(logs))]).seats[0])


def logs_of(hand):
    return hand.site.whereabouts().logs


def in_grapple(hand):
    body = hand.machine.tool_body
    return (logs_of(hand).middles - body.position) @ np.array(body.rotation)


def lifted(logs, along=0.0):
    hand = beside(logs)
    middle = logs_of(hand).places.mean() + logs_of(hand).balances.mean()
    return hand.do(hand.take(middle + along, 1), hand.hold(3))


@pytest.mark.parametrize("count", [1, 4])
def test_a_bundle_stays_put_when_swung_and_the_scale_weighs_it(count):
    hand = lifted(count)
    before = in_grapple(hand)
    hand.do(hand.move(-6 + 3j, hand.high), hand.move(PLACE, hand.high), hand.hold(10))
    assert len(hand.machine.grapple.held) == count and logs_of(hand).middles[:, 2].min() > 3
    assert np.abs(in_grapple(hand) - before).max() < 0.01
    assert hand.machine.grapple.held_mass == pytest.approx(logs_of(hand).masses.sum(), rel=0.01)


def test_a_log_that_is_held_off_its_middle_tilts_until_it_hangs_under_the_tip():
    level, hand = logs_of(lifted(1)).axes[0, 2], lifted(1, 0.8)
    hand.do(hand.hold(15))
    log, machine = logs_of(hand), hand.machine
    assert abs(level) < 0.08 and abs(log.axes[0, 2]) > 0.2
    hanging = [machine.assembly.link(name).body for name in ("rotator_housing", "grapple", "left_tong", "right_tong")]
    bodies = [hand.site.engine.bodies[k] for k in hanging] + [hand.site.forest.stem(int(log.numbers[0])).body]
    centre = np.average([body.centre for body in bodies], axis=0, weights=[body.mass for body in bodies])
    assert math.dist(centre[:2], machine.tip.position[:2]) < 0.04


def test_a_tilted_log_slides_out_of_tongs_that_are_eased_and_falls_freely():
    hand = lifted(1, 1.3)
    log = hand.site.forest.stem(int(logs_of(hand).numbers[0]))
    assert hand.machine.grapple.held
    speeds = []
    for _ in range(160):
        hand.do(hand.hold(0.05, grapple=0.3 * (hand.machine.grapple.row.gap < 0)))
        speeds.append(log.body.velocity.z)
    assert hand.machine.grapple.row.gap < 2 * logs_of(hand).radii[0] and not hand.machine.grapple.held
    assert np.diff(speeds).min() == pytest.approx(-9.81 * 0.05, rel=0.15)


def test_the_tongs_stall_on_a_bundle_at_their_rated_torque():
    hand = lifted(4)
    hand.do(hand.hold(2, grapple=-1))
    tong = hand.machine.joint("left_tong")
    assert tong.q > tong.lower + 0.2 and abs(tong.qd) < 0.01
    assert -27e3 <= tong.effort < -0.75 * 27e3


def test_a_hard_pull_draws_a_log_out_and_a_light_one_does_not():
    hand = lifted(1)
    log, engine = hand.site.forest.stem(int(logs_of(hand).numbers[0])), hand.site.engine
    for speed, is_held in ((0.2, True), (60.0, False)):
        engine.wake(log.row.body)
        log.body.velocity += Vec3(*logs_of(hand).axes[0]) * speed
        hand.do(hand.hold(2))
        assert bool(hand.machine.grapple.held) == is_held


def test_ends_are_evened_against_the_headboard():
    hand = beside(2)
    log = hand.site.forest.stem(int(logs_of(hand).numbers[0]))
    shift = Vec3(0.5, 0.0, 0.02)
    log.body.set(position=log.body.position + shift, centre=log.body.centre + shift)
    hand.site.engine.store.refit(log.row.body)
    hand.site.engine.wake(log.row.body)

    def raggedness():
        logs = logs_of(hand)
        return np.ptp(logs.middles[:, 0] + np.abs(logs.axes[:, 0]) * logs.lengths / 2)

    hand.do(hand.take(logs_of(hand).places.mean() + logs_of(hand).balances.mean(), 1))
    hand.do(hand.move(hand.bunk - 0.6, hand.high, 1), hand.move(hand.bunk - 0.3, 3.2, 1))
    assert len(hand.machine.grapple.held) == 2 and raggedness() > 0.4
    hand.do(hand.hold(0.4, grapple=0.3), hand.move(hand.bunk + 1.2, 3.2, 1, 0.2))
    assert raggedness() < 0.05 and len(hand.machine.grapple.held) == 2
