"""A load lies loose in the bunk, and weighs on the machine whether it sleeps or not."""

import copy
import math

import numpy as np
import pytest

from by_hand import Hand
from forwarder_cab_rig import site_with
from rides import ends_in_bunk, ride
from rig import ROCK
from worksite.forest.set_out import Batch
from worksite.geometry.vectors import Vec3
from worksite.site.timber_places import BUNK


def loaded(logs, **ground):
    hand = Hand(site_with(load=[Batch(logs)] if logs else [], **ground).seats[0])
    return hand.do(hand.hold(4))


def bodies_of(hand):
    return [hand.site.forest.stem(number).row.body for number in hand.machine.bunk.load()]


def asleep(hand):
    return hand.site.engine.space.colliders.array["is_cargo"][bodies_of(hand)]


def on_wheels(hand):
    return np.array([wheel.load for wheel in hand.machine.carrier.row.wheels])


def kept_awake(hand, task):
    bodies = bodies_of(hand)
    for _ in task:
        for body in bodies:
            hand.site.engine.wake(body)
        yield


def test_the_wheels_bear_the_same_weight_in_the_same_places_asleep_and_awake():
    empty, hand = loaded(0), loaded(40)
    assert asleep(hand).all()
    sleeping = on_wheels(hand)
    assert not asleep(hand.do(kept_awake(hand, hand.hold(3)))).any()
    assert on_wheels(hand) == pytest.approx(sleeping, rel=0.01)
    weight = 9.81 * hand.site.whereabouts().logs.masses.sum()
    assert sleeping.sum() - on_wheels(empty).sum() == pytest.approx(weight, rel=0.005)


def test_a_load_costs_speed_and_fuel_and_its_height_costs_margin_across_a_slope():
    def after_a_climb(logs):
        hand = loaded(logs, slope=0.15 + 0j)
        fuel = (diesel := hand.machine.hydraulics.row.diesel).fuel
        distance = hand.do(hand.hold(15, drive=1)).machine.rear.position.x
        return distance, (diesel.fuel - fuel) / distance

    (far, little), (near, much) = after_a_climb(0), after_a_climb(100)
    assert near < 0.95 * far and much > 1.15 * little
    hand = loaded(100, slope=0.2j, soil=ROCK)
    bodies = [*hand.machine.assembly.bodies(), *bodies_of(hand)]
    rows = [hand.site.engine.bodies[k] for k in bodies]
    centre = np.average([row.centre for row in rows], axis=0, weights=[row.mass for row in rows])
    half_track = hand.machine.dimensions.half_track * math.cos(math.atan(0.2))
    axis = np.mean(
        [
            hand.site.engine.bodies[hand.site.engine.skeleton.links[w.link].body].centre.y
            for w in hand.machine.carrier.row.wheels
        ]
    )
    contacts = axis + 0.67 * math.sin(math.atan(0.2))
    assert hand.machine.tipping_margin == pytest.approx(1 - abs(centre[1] - contacts) / half_track, abs=0.05)
    assert hand.machine.tipping_margin < loaded(0, slope=0.2j, soil=ROCK).machine.tipping_margin - 0.04


def test_a_full_load_rides_rough_ground():
    done = ride(0.12)
    assert done.distance > 195 and done.roll > 0.07 and done.logs == 100
    assert done.creep < 0.05 and done.sunk < 0.005 and done.awake < 0.3


def test_a_sleeping_load_wakes_on_a_bank_and_spills_as_the_machine_goes_over():
    hand = loaded(100)
    assert asleep(hand).all()
    engine, before = hand.site.engine, ends_in_bunk(hand.site)
    for angle in np.linspace(0.0, 1.1, 150):
        engine.skeleton.gravity = Vec3(0.0, math.sin(angle), -math.cos(angle)) * 9.81
        hand.do(hand.hold(0.05))
        if 0.3 < angle < 0.31:
            assert np.abs(ends_in_bunk(hand.site) - before).max() > 0.05 and not hand.machine.has_tipped
        if hand.machine.has_tipped:
            break
    engine.skeleton.gravity = Vec3(0.0, 0.0, -9.81)
    places = hand.do(hand.hold(5)).site.whereabouts().places
    assert hand.machine.has_tipped and len(places) == 100 and (places != BUNK).sum() > 10


def test_logs_slide_off_the_back_where_the_climb_is_steeper_than_their_friction():
    for tangent, stays in ((0.4, True), (0.65, False)):
        hand = loaded(40)
        angle, before = math.atan(tangent), ends_in_bunk(hand.site)
        for share in np.linspace(0.0, 1.0, 40):
            hand.site.engine.skeleton.gravity = Vec3(-math.sin(share * angle), 0.0, -math.cos(share * angle)) * 9.81
            hand.do(hand.hold(0.05))
        slid = np.abs(ends_in_bunk(hand.do(hand.hold(2)).site) - before)[..., 0].max()
        assert slid < 0.02 if stays else slid > 0.5


def test_a_copy_of_a_site_with_a_sleeping_load_goes_on_as_the_site_does():
    hand = loaded(30, bumps=0.15)
    hand.do(hand.hold(3, drive=0.6))
    twin = Hand(copy.deepcopy(hand.site).seats[0])
    for each in (hand, twin):
        each.do(each.hold(6, drive=0.8, steer=0.3), each.hold(1, brake=True))
    assert np.array_equal(ends_in_bunk(hand.site), ends_in_bunk(twin.site))


def test_taking_a_log_from_under_a_sleeping_load_wakes_all_of_it():
    hand = loaded(30)
    assert asleep(hand).all()
    hand.site.engine.wake_heap(bodies_of(hand)[0])
    assert not asleep(hand).any()


def test_the_joints_bear_a_load_that_sleeps():
    def on_rear_bogies(hand):
        return -sum(hand.site.seats[0].robot.joint_force(f"rear_{side}_bogie")[0][2] for side in ("left", "right"))

    empty, full = loaded(0), loaded(40)
    gained = (on_wheels(full) - on_wheels(empty))[4:].sum()
    assert asleep(full).all() and on_rear_bogies(full) - on_rear_bogies(empty) == pytest.approx(gained, rel=0.02)
    through = [hand.site.seats[0].robot.joint_force("steering")[0][2] for hand in (empty, full)]
    assert abs(through[1] - through[0]) == pytest.approx((on_wheels(full) - on_wheels(empty))[:4].sum(), rel=0.05)
