"""Drives, limits, kinematic links, and taking bodies up."""

import math
from pathlib import Path

import numpy as np
import pytest

import worksite as ws
from scenes import G, floor, kinetic_energy, momentum

GANTRY = Path(__file__).parents[1] / "samples" / "machine-v1.toml"
HOLDING_TORQUE = G * (10 * 1 + 2 * 2.1)


@pytest.fixture
def gantry():
    world = floor()
    return world, world.add_machine(ws.load_machine(GANTRY))


def test_it_holds_its_pose_with_the_torque_that_statics_gives(gantry):
    world, robot = gantry
    world.step(1000)
    assert robot.q == pytest.approx([0, 0.1, 0], abs=1e-6)
    assert robot.effort[0] == pytest.approx(HOLDING_TORQUE, rel=1e-4)


def test_a_drive_keeps_to_its_speed_and_stops_at_its_target(gantry):
    world, robot = gantry
    robot.set_target({"shoulder": 0.8})
    angles = []
    for _ in range(300):
        world.step()
        angles.append(robot.q[0])
    assert np.diff(angles).max() / world.dt == pytest.approx(0.5, rel=0.01)
    assert max(angles) == pytest.approx(0.8, abs=1e-5)


@pytest.mark.parametrize(("share", "holds"), [(0.98, True), (1.02, False)])
def test_a_drive_holds_up_to_its_force_limit_and_then_gives_way(gantry, share, holds):
    world, robot = gantry
    robot.link("tool").set_force((0, 0, -(400 * share - HOLDING_TORQUE) / 2.3))
    world.step(100)
    assert (abs(robot.q[0]) < 1e-5) == holds


def test_a_released_joint_falls_to_its_limit_and_stays(gantry):
    world, robot = gantry
    robot.set_torque({"shoulder": 0})
    world.step()
    assert robot.qd[0] == pytest.approx(-world.dt * HOLDING_TORQUE / robot.machine.mass_matrix(robot.q)[0, 0], rel=1e-3)
    world.step(300)
    assert robot.q[0] == pytest.approx(-1, abs=1e-5)


def test_joint_friction_and_damping_set_the_speed_of_a_pushed_slide(gantry):
    world, robot = gantry
    robot.set_torque({"slide": 1.9})
    world.step(100)
    assert robot.q[1] == pytest.approx(0.1, abs=1e-6)
    robot.set_torque({"slide": 2.25})
    world.step(400)
    assert robot.qd[1] == pytest.approx(0.25 / 5, rel=1e-3)


def test_a_kinematic_link_goes_where_it_is_told_and_pushes_things(gantry):
    world, robot = gantry
    world.add_body(ws.Box((0.1, 0.1, 0.7)), position=(0.15, 0.8, 0.56), static=True)
    ball = world.add_body(ws.Sphere(0.04), position=(0.15, 0.8, 0.95))
    robot.set_target({"flag": 5})
    world.step(50)
    assert robot.q[2] == pytest.approx(0.5)
    world.step(200)
    assert robot.q[2] == pytest.approx(2)
    assert ball.position[2] < 0.5
    assert (robot.link("flag").mass, robot.link("post").mass) == (0, pytest.approx(503))


@pytest.mark.parametrize("seed", range(5))
def test_attaching_keeps_momentum_and_releasing_changes_nothing(seed):
    random, world = np.random.default_rng(seed), ws.World(gravity=(0, 0, 0))
    robot = world.add_machine(ws.load_machine(GANTRY), floating=True, rpy=random.normal(size=3))
    robot.set_speed([0.3, 0.1, 0])
    world.step(20)
    velocity, spin, rpy = random.normal(size=(3, 3))
    log = world.add_body(ws.Cylinder(0.1, 2), position=(6, 0, 0), rpy=rpy, velocity=velocity, angular_velocity=spin)
    bodies = [log, *map(robot.link, robot.machine.link_names)]
    before, energy, place = momentum(bodies), sum(map(kinetic_energy, bodies)), log.position
    robot.attach(log, "tool")
    assert momentum(bodies) == pytest.approx(before, abs=1e-8)
    assert sum(map(kinetic_energy, bodies)) < energy
    assert log.position == pytest.approx(place, abs=1e-12)
    world.step(30)
    assert log.angular_velocity == pytest.approx(robot.link("tool").angular_velocity)
    before = momentum(bodies)
    robot.release(log)
    assert momentum(bodies) == pytest.approx(before, abs=1e-10)


def test_an_attached_body_loads_the_drives_and_falls_when_released(gantry):
    world, robot = gantry
    ball = world.add_body(ws.Sphere(0.2), position=(2.3, 0, 2.2), mass=5)
    robot.attach(ball, "tool")
    world.step(100)
    assert robot.effort[0] == pytest.approx(HOLDING_TORQUE + 5 * G * 2.3, rel=1e-4)
    robot.release(ball)
    world.step(200)
    assert ball.position[2] == pytest.approx(0.2, abs=1e-3)


@pytest.mark.parametrize("self_collision", [True, False])
def test_links_collide_with_each_other_only_if_asked(tmp_path, self_collision):
    (tmp_path / "m.toml").write_text(GANTRY.read_text(encoding="utf-8").replace("limits = [-1, 1]", "limits = [-2, 1]"))
    world = ws.World()
    robot = world.add_machine(ws.load_machine(tmp_path / "m.toml"), self_collision=self_collision)
    robot.set_target({"shoulder": -math.pi / 2})
    world.step(500)
    on_the_foot = -math.asin((2.2 - 0.2 - 0.08) / 2.1)
    assert robot.q[0] == pytest.approx(on_the_foot if self_collision else -math.pi / 2, abs=0.002)


def test_a_machine_can_be_removed_while_another_carries_on(gantry):
    world, first = gantry
    second = world.add_machine(first.machine, position=(0, 5, 0), q=[0.5, 0.2, 1])
    ball = world.add_body(ws.Sphere(0.2), position=(2.3, 0, 2.2))
    first.attach(ball, "tool")
    world.remove(first)
    world.step(200)
    assert second.q == pytest.approx([0.5, 0.2, 1], abs=1e-6)
    assert ball.position[2] == pytest.approx(0.2, abs=1e-3)
    with pytest.raises(ws.RemovedError):
        first.set_target([0, 0, 0])


def test_a_torque_drives_a_joint_no_faster_than_its_speed_limit(gantry):
    world, robot = gantry
    robot.set_torque({"shoulder": 400})
    world.step(100)
    assert robot.qd[0] == pytest.approx(0.5, rel=1e-3)


LOOSE_BOX = """
[[links]]
name = "box"
joint = { type = "free" }
parts = [{ shape = "box", size = [1, 0.5, 0.1] }]
"""
CROSSED_HINGES = """
[[links]]
name = "upper"
joint = { type = "revolute", axis = [1, 0, 0], start = 1.5, effort = 0 }
parts = [{ shape = "capsule", radius = 0.04, length = 1, position = [0, 0, -0.5] }]
[[links]]
name = "lower"
parent = "upper"
joint = { type = "revolute", axis = [0, 1, 0], position = [0, 0, -1], start = 1.5, effort = 0 }
parts = [{ shape = "capsule", radius = 0.04, length = 1, position = [0, 0, -0.5] }]
"""


def energies(tmp_path, links, gravity, kick=None):
    """Above hanging straight down, each the mean over two seconds."""
    (tmp_path / "m.toml").write_text(f'version = 1\nname = "m"\n{links}')
    world = ws.World(gravity=(0, 0, -gravity))
    robot = world.add_machine(ws.load_machine(tmp_path / "m.toml"), self_collision=False)
    bodies = [robot.link(name) for name in robot.machine.link_names]
    if kick:
        bodies[0].set_force(torque=bodies[0].inertia @ np.full(3, kick) / 0.05)
        world.step(5)
        bodies[0].set_force()
    totals = []
    for _ in range(3000):
        world.step()
        totals.append(sum(kinetic_energy(b) + b.mass * gravity * (b.centre_of_mass[2] + 1) for b in bodies))
    return np.reshape(totals, (-1, 200)).mean(axis=1)


@pytest.mark.parametrize(
    ("links", "gravity", "kick"), [*((LOOSE_BOX, 0, k) for k in (2, 5, 15)), (CROSSED_HINGES, G, 0)]
)
def test_an_undriven_machine_gains_no_energy(tmp_path, links, gravity, kick):
    history = energies(tmp_path, links, gravity, kick)
    assert history.max() < 1.02 * history[0]
    assert history[-1] > (0.3 if kick > 10 else 0.7) * history[0]  # It loses more, the more it turns in a step.
