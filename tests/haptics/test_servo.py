"""The servo loop with the simulated hand, tick by tick, against a world at 100 Hz."""

import math
from dataclasses import replace

import numpy as np
import pytest

import worksite as ws
from scenes import G, floor
from worksite.geometry.vectors import ZERO, Vec3
from worksite.haptics.devices.simulated import SimulatedHand
from worksite.haptics.messages import News, Setup
from worksite.haptics.renderer import Feel
from worksite.haptics.servo import Servo
from worksite.haptics.touch_part import TouchPart
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation


class Bench:
    """Stands in for the servo's process."""

    failure, has_stopped = None, False

    def __init__(self, world, hand, **setup):
        touch, self.hand, self.now, self.rows = TouchPart(world), hand, 0.0, []
        coupling, setup = touch.coupling, {"feel": Feel(), "scale": 1.0} | setup
        self.servo = Servo(
            hand, Setup("", centre=ZERO, size=1, figures=coupling.figures, poses=coupling.poses(), **setup)
        )
        self.stiffness, touch.link, self._run = self.servo.stiffness, self, Run(WorldSimulation(world, "", [touch]))

    def exchange(self, news):
        self.servo.hear(news, self.now)

    def listen(self):
        return self.servo.feeling

    def run(self, seconds, world=True):
        """Rows of the hand's position, and the force on it."""
        first = len(self.rows)
        for tick in range(round(1000 * seconds)):
            if world and tick % 10 == 0:
                self._run.tick()
            self.servo.tick(self.now)
            self.now += 0.001
            self.rows.append([*self.hand.position, *self.hand.force])
        return np.array(self.rows[first:])


def path(*corners):
    """Rows of t, x, y, z and buttons."""
    rows = np.array(corners, float)
    return lambda t: [*(np.interp(t, rows[:, 0], rows[:, k]) for k in (1, 2, 3)), rows[rows[:, 0] <= t][-1, 4]]


@pytest.mark.parametrize("friction", [0, 0.5])
def test_a_hand_on_a_wall_settles_and_gets_back_no_more_than_sampling_allows(friction):
    hand = SimulatedHand(
        path(
            (0, 0, 0, 0.02, 0),
            (1, 0, 0, 0.02, 0),
            (1.05, 0.01, 0, -0.02, 0),
            (3, 0.01, 0, -0.02, 0),
            (3.05, 0, 0, 0.03, 0),
        )
    )
    bench = Bench(floor(), hand, feel=Feel(static_friction=friction, dynamic_friction=friction))
    resting = bench.run(3)[-500:]
    assert resting[:, 5].mean() == pytest.approx(0.02 * 200 / 1.2, rel=0.01)
    assert np.ptp(resting[:, :3], axis=0).max() < 4e-5  # two counts of its encoders
    bench.run(1)
    rows = np.array(bench.rows)
    strides = np.diff(rows[:, :3], axis=0)
    touching = np.abs(rows[1:, 3:]).max(axis=1) > 0
    assert np.sum(rows[1:, 3:] * strides) <= 1000 * (0.5 + 1) * np.sum(strides[touching] ** 2) + 1e-4


@pytest.mark.parametrize("mass", [0.005, 0.1, 0.6])
def test_a_grabbed_body_is_lifted_and_weighed_without_buzzing(mass):
    world = floor(sleep=True)
    box = world.add_body(ws.Box((0.04, 0.04, 0.04)), position=(0, 0, 0.02), mass=mass)
    intent = path(
        (0, 0.01, 0, 0.06, 0), (1, 0.01, 0, 0.039, 0), (1.2, 0.01, 0, 0.039, 1), (2, 0, 0, 0.15, 1), (6, 0, 0, 0.15, 0)
    )
    bench = Bench(world, SimulatedHand(intent))
    holding = bench.run(6)[-500:]
    assert holding[:, 5].mean() == pytest.approx(-mass * G, abs=0.02)
    assert np.ptp(holding[:, 3:], axis=0).max() < 0.04
    assert box.position[2] > 0.07
    assert not bench.run(1)[-200:, 3:].any()
    assert box.position[2] == pytest.approx(0.02, abs=1e-3)


def test_grabbing_a_moving_body_does_not_shake():
    world = floor(gravity=(0, 0, 0))
    ball = world.add_body(ws.Sphere(0.03), position=(-0.78, 0, 0.1), velocity=(0.5, 0, 0), mass=0.3)
    forces = Bench(world, SimulatedHand(lambda t: (0, 0, 0.1, 1))).run(5)[:, 3]
    assert np.abs(ball.velocity).max() < 1e-3
    spectrum = np.abs(np.fft.rfft(forces)) ** 2
    assert 1 < forces.max() < 8
    assert spectrum[5 * 30 :].sum() < 0.01 * spectrum.sum()  # above 30 Hz


@pytest.mark.parametrize("mass", [0.01, 0.5])
def test_a_pushed_box_is_felt_by_its_friction_and_then_as_the_wall_behind_it(mass):
    world = floor(sleep=True)
    box = world.add_body(ws.Box((0.1, 0.1, 0.02)), position=(0.06, 0, 0.01), mass=mass)
    world.add_body(ws.Box((0.1, 1, 1)), position=(0.21, 0, 0), static=True)
    bench = Bench(world, SimulatedHand(path((0, 0, 0, 0.01, 0), (1, 0, 0, 0.01, 0), (6, 0.09, 0, 0.01, 0))))
    sliding = bench.run(3.8)[-600:]
    assert sliding[:, 3].mean() == pytest.approx(-0.6 * mass * G, abs=0.15)
    pressing = bench.run(4)[-500:]
    assert pressing[:, 3].mean() == pytest.approx(-0.03 * 200 / 1.2, rel=0.02)
    assert np.ptp(pressing[:, 3]) < 0.05
    assert box.position[0] == pytest.approx(0.11, abs=1e-3)


def test_a_link_pushed_to_its_end_stop_rests_there(tmp_path):
    (tmp_path / "m.toml").write_text(
        'version = 1\nname = "drawer"\n[[links]]\nname = "drawer"\nmass = 0.2\n'
        'joint = { type = "prismatic", axis = [1, 0, 0], limits = [0, 0.02], effort = 0 }\n'
        'parts = [{ shape = "box", size = [0.1, 0.1, 0.1], position = [0.06, 0, 0] }]',
        encoding="utf-8",
    )
    world = ws.World()
    drawer = world.add_machine(ws.load_machine(tmp_path / "m.toml"))
    resting = Bench(world, SimulatedHand(path((0, 0, 0, 0, 0), (1, 0, 0, 0, 0), (1.2, 0.06, 0, 0, 0)))).run(4)[-500:]
    assert (drawer.q[0], resting[:, 3].mean()) == pytest.approx((0.02, -5), rel=0.01)
    assert np.ptp(resting[:, 3]) < 0.05


class Scripted(ws.Device):
    max_force, max_stiffness = 4.0, 500.0

    def __init__(self):
        self.position, self.force, self.reading = ZERO, ZERO, (0, 0, 0.01)

    def read(self):
        return self.reading

    def write(self, force):
        self.force = force


def pressed(**setup):
    bench = Bench(floor(), Scripted(), **setup)
    bench.run(0.01)
    bench.hand.reading = (0, 0, -0.002)
    return bench


def test_force_ramps_in_and_is_limited_and_stiffness_is_reduced():
    bench = pressed()
    assert "500 N/m" in bench.servo.warnings[0]
    assert bench.run(1.5)[[90, 490, -1], 5] == pytest.approx([0.1, 0.5, 1], abs=0.002)
    bench.hand.reading = (0, 0, -0.5)
    assert bench.run(0.01)[-1, 3:] == pytest.approx([0, 0, 4])


@pytest.mark.parametrize("fault", [None, (0, 0, math.nan), (math.inf, 0, 0), "world"])
def test_force_goes_to_zero_without_good_data_and_then_ramps_in_again(fault):
    bench = pressed()
    bench.run(1.5)
    bench.hand.reading = bench.hand.reading if fault == "world" else fault
    forces = bench.run(0.3, world=fault != "world")[:, 5]
    assert not forces[250 if fault == "world" else 21 if fault is None else 0 :].any()
    bench.hand.reading = (0, 0, -0.002)
    assert bench.run(0.1)[-1, 5] == pytest.approx(0.1, abs=0.01)


def test_the_spring_of_an_effect_is_reduced_too():
    feel = Feel(stiffness=100, effects={"slip_force": 3.0, "slip_stiffness": 50_000.0})
    bench = Bench(ws.World(), Scripted(), feel=feel)
    bench.run(1.1)
    bench.hand.reading = (0.001, 0, 0.01)
    assert bench.run(0.01)[-1, 3] == pytest.approx(-0.5)
    assert "50000" in bench.servo.warnings[0]


def test_a_force_that_is_no_number_stops_the_rumble_too():
    device, rumbles = Scripted(), []
    device.rumble = rumbles.append
    servo = Servo(device, Setup("", Feel(), ZERO, 1.0, leashed=True))
    for now, bias in enumerate((Vec3(0, 0, 1), Vec3(0, 0, math.nan))):
        servo.hear(News(rumble=0.5, bias=bias), now)
        servo.tick(now)
    assert (rumbles, device.force) == ([0.5, 0], ZERO)


def test_scales_the_clutch_and_rate_control():
    bench = pressed(scale=20.0, force_scale=0.01)
    assert (bench.run(1.5)[-1, 5], bench.servo.feeling.force.z) == pytest.approx((1, 100))
    assert bench.servo.feeling.hand.z == pytest.approx(-0.04)
    bench.hand.reading = (0.03, 0, -0.002, 2)
    assert not bench.run(0.1)[:, 3:].any()
    bench.hand.reading = (0.04, 0, -0.002, 0)
    bench.run(0.1)
    assert bench.servo.feeling.hand.x == pytest.approx(0.2)
    bench = Bench(ws.World(), Scripted(), rate=True, scale=20.0, feel=replace(Feel(), stiffness=100))
    bench.hand.reading = (0.05, 0, 0)
    assert bench.run(3)[-1, 3] == pytest.approx(-2)
    assert bench.servo.feeling.hand.x == pytest.approx(1.5, abs=0.01)
