import math
from pathlib import Path

import numpy as np
import pytest

from rig import Rig
from worksite.geometry.rotations import to_rpy
from worksite.geometry.vectors import Z_AXIS

G = 9.81
ROOT = Path(__file__).parents[2]


def test_the_figures_are_those_of_a_large_wheeled_harvester():
    machine = Rig().machine
    build = machine.dimensions
    assert machine.spec.machine.mass == pytest.approx(24_500, rel=0.005)
    assert (len(build.wheels), 2 * build.half_track, 2 * build.half_wheelbase) == pytest.approx((8, 2.3, 4.3))
    assert (build.tool_mass, build.full_reach, build.carrier.centre.z) == pytest.approx((1250, 10, 1.3), rel=0.03)


def test_it_drives_over_bumps_on_all_its_wheels():
    rig = Rig(bumps=0.12)
    rig.run(3, drive=0.75)
    start, swings = rig.machine.rear.position.x, []
    for _ in range(100):
        rig.run(0.1)
        swings.append(rig.machine.assembly.link("front_left_bogie").q)
        assert min(wheel.load for wheel in rig.machine.carrier.row.wheels) > 1000
    assert rig.machine.rear.position.x - start == pytest.approx(12, rel=0.08)
    assert np.ptp(swings) > 0.15


def test_frame_steering_turns_on_the_circle_that_its_angle_gives():
    rig = Rig()
    rig.run(4, drive=0.5, steer=1)
    assert rig.machine.steering.q == pytest.approx(math.radians(44), abs=0.01)
    track = []
    for _ in range(50):
        rig.run(1)
        track.append(rig.machine.front.position[:2])
    ideal = 2.15 / math.sin(math.radians(22))
    assert all(ideal < radius < 1.25 * ideal for radius in np.ptp(track, axis=0) / 2)  # The bogies scrub.


@pytest.mark.parametrize(("degrees", "holds"), [(28, True), (38, False)])
def test_the_brakes_hold_until_the_tyres_slip(degrees, holds):
    rig = Rig(slope=math.tan(math.radians(degrees)))
    rig.run(4)
    start = rig.machine.rear.position
    rig.run(5)
    assert (math.dist(rig.machine.rear.position, start) < 0.001) == holds


def test_the_brake_stops_it_as_fast_as_friction_allows():
    rig = Rig()
    rig.run(4, drive=1)
    start, speed = rig.machine.rear.position.x, rig.machine.rear.velocity.x
    rig.run(3, until=lambda: rig.machine.rear.velocity.x < 0, brake=True)
    assert speed == pytest.approx(1.6, rel=0.05)
    assert speed**2 / (2 * 0.76 * G) < rig.machine.rear.position.x - start < 0.4


def test_boom_tip_control_moves_the_tip_in_straight_lines():
    rig = Rig()
    start = rig.machine.tip.position
    rig.run(4, reach=0.5)
    rig.run(1, reach=0)
    out = rig.machine.tip.position
    rig.run(2, lift=0.5)
    rig.run(1, lift=0)
    assert out - start == pytest.approx((4, 0, 0), abs=0.12)
    assert rig.machine.tip.position - out == pytest.approx((0, 0, 2), abs=0.06)
    rig.run(10, reach=1)
    assert math.dist(rig.machine.tip.position, rig.machine.dimensions.boom_pivot) == pytest.approx(10, abs=0.3)


def test_joint_control_moves_one_joint_for_each_lever():
    rig = Rig(machine=ROOT / "tests/samples/harvester-v1.toml")
    names = ("slew", "boom", "outer_boom", "telescope", "rotator")
    for moved, lever in zip(names, ("slew", "lift", "reach", "telescope", "rotator"), strict=True):
        before = [rig.joint(name).q for name in names]
        rig.run(1, tip_mode=False, **{lever: 0.3})
        rig.run(3, **{lever: 0})
        expected = [0.3 * rig.joint(name).top_speed * (name == moved) for name in names]
        assert np.subtract([rig.joint(name).q for name in names], before) == pytest.approx(expected, abs=0.005)


def test_the_head_swings_freely_and_settles_plumb():
    rig = Rig()
    rig.move_head(8 + 0j, 2.5)
    rig.run(1.5, slew=1)
    rig.run(0.6, slew=0)
    assert rig.machine.hanger.rotation.z.z < math.cos(0.15)
    rig.run(8)
    assert rig.machine.hanger.rotation.z.z > math.cos(0.03)


def tipping_load(rig):
    """By moments about the line of the left tyres, from where every link is."""
    bodies = rig.engine.bodies.array[rig.machine.assembly.bodies()]
    line = np.mean(
        [rig.machine.assembly.body(name).position.y for name in rig.machine.dimensions.wheels if "left" in name]
    )
    return bodies["mass"] @ (line - bodies["centre"][:, 1]) / (rig.machine.tool_body.centre.y - line)


@pytest.mark.parametrize(("share", "tips"), [(0.9, False), (1.1, True)])
def test_it_tips_at_the_load_that_statics_predicts(share, tips):
    rig = Rig()
    rig.move_head(2.45 + 9.8j, 3.0, seconds=20)
    for ramp in np.linspace(0, 1, 100):
        rig.machine.tool_body.force = Z_AXIS * (-G * share * ramp * tipping_load(rig))
        rig.run(0.1)
    load = -rig.machine.tool_body.force.z / G / share
    rig.run(8)
    assert (rig.machine.tool_body.position.z < 1.2) == tips
    assert tips or 400 < load < 800
    assert tips or 0 < rig.machine.tipping_margin < 0.1


def test_it_tips_across_20_degrees_with_an_empty_head_far_downhill():
    rig = Rig(slope=1j * math.tan(math.radians(20)))
    rig.move_head(2.45 - 4j, 1.0)
    assert rig.machine.tipping_margin > 0.1
    rig.move_head(2.45 - 8.5j, 1.0)
    assert to_rpy(rig.machine.rear.rotation).x > math.radians(27)
