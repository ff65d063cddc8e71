"""Contacts, joint forces, energy and saved states."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import worksite as ws
from robots import URDFS
from scenes import WOOD, G, floor, pile

GANTRY = Path(__file__).parents[1] / "samples" / "machine-v1.toml"


@pytest.mark.parametrize("sleep", [False, True])
def test_contacts_carry_the_weight_above_them(sleep):
    world = floor(sleep=sleep)
    lower = world.add_body(ws.Box((1, 1, 1)), position=(0, 0, 0.5), mass=30)
    upper = world.add_body(ws.Sphere(0.2), position=(0.1, 0, 1.2), mass=5)
    world.step(200)
    assert lower.sleeping == sleep

    def force_on(body, other):
        pairs = {(body, other): 1, (other, body): -1}
        return sum(c.force * pairs.get((c.body_a, c.body_b), 0) for c in world.contacts())

    assert force_on(upper, lower) == pytest.approx([0, 0, 5 * G], abs=1e-3)
    assert force_on(lower, world.bodies[0]) == pytest.approx([0, 0, 35 * G], abs=1e-2)
    (top,) = (c for c in world.contacts() if upper in (c.body_a, c.body_b))
    assert top.position == pytest.approx([0.1, 0, 1], abs=1e-3)
    assert top.depth == pytest.approx(5 * G / 1e7, rel=1e-3)
    world.remove(upper)
    assert len(world.contacts()) == 4


def test_energy_matches_closed_forms():
    world = floor()
    world.add_body(ws.Sphere(0.5), position=(0, 0, 3), velocity=(2, 0, 0), angular_velocity=(0, 0, 4), mass=10)
    assert (world.energy().kinetic, world.energy().potential) == pytest.approx((20 + 8, 30 * G))
    world = floor()
    world.add_body(ws.Sphere(0.5), WOOD, position=(0, 0, 0.5), mass=1000)
    world.step(300)
    assert world.energy().elastic == pytest.approx((1000 * G) ** 2 / 2e7, rel=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_joints_force_along_its_axis_is_what_its_drive_gives(seed):
    machine, world, random = ws.load_machine("puma"), ws.World(dt=0.001), np.random.default_rng(seed)
    robot = world.add_machine(machine, self_collision=False)
    robot.set_target(random.uniform(-1, 1, 6))
    world.step(20)
    for index, joint in enumerate(machine.joint_names):
        link = next(link for link in machine.links if link.joint.name == joint)
        axis = robot.link(link.name).rotation @ link.joint.axis
        damping = link.joint.damping * robot.qd[index]
        assert robot.joint_force(joint)[1] @ axis == pytest.approx(robot.effort[index] - damping, rel=0.02, abs=0.05)


def test_a_joint_feels_the_links_and_the_load_beyond_it():
    world = floor()
    robot = world.add_machine(ws.load_machine(GANTRY))
    world.step(100)
    force, torque = robot.joint_force("shoulder")
    assert force == pytest.approx([0, 0, 12 * G], abs=0.01)
    assert np.linalg.norm(torque) == pytest.approx(G * (10 * 1 + 2 * 2.1), rel=1e-3)


def busy(**settings):
    world, logs = pile(20, **settings)
    robot = world.add_machine(ws.load_machine("puma"), position=(5, 0, 0))
    robot.set_target([1, 0.5, -0.5, 1, 1, 1])
    return world, logs


@pytest.mark.parametrize("sleep", [False, True])
@pytest.mark.parametrize("start", [0, 60, 400])
def test_a_restored_world_repeats_itself_to_the_last_bit(start, sleep):
    world, logs = busy(sleep=sleep)
    world.step(start)
    state = world.save_state()

    def carry_on():
        logs[3].velocity = (0, 1, 2)
        world.step(80)
        return world.engine.state_hash()

    first = carry_on()
    world.split(logs[0])
    world.remove(world.robots[0])
    extra = world.add_body(ws.Cone(0.3, 1), position=(0, 0, 3))
    world.step(30)
    for _ in range(2):
        world.restore_state(state)
        assert world.time == state.time == start * world.dt
        assert carry_on() == first
    assert logs[0] in world.bodies
    with pytest.raises(ws.RemovedError):
        extra.position  # noqa: B018


def test_a_pickled_state_carries_on_in_a_twin_world_and_in_no_other():
    (world, _), (twin, _) = busy(), busy()
    world.step(70)
    state = pickle.loads(pickle.dumps(world.save_state()))
    twin.restore_state(state)
    world.step(100)
    twin.step(100)
    assert twin.engine.state_hash() == world.engine.state_hash()
    with pytest.raises(ws.InputError, match="state"):
        pile(20)[0].restore_state(state)


def test_readings_do_not_change_a_run():
    def run(read):
        world, random = ws.World(), np.random.default_rng(0)
        robot = world.add_machine(ws.load_machine(URDFS["go1"]), floating=True)
        for _ in range(50):
            robot.set_torque(random.uniform(-3, 3, 12))
            world.step()
            read(robot)
        return robot.q.tolist()

    assert run(lambda robot: (robot.mass_matrix(), robot.joint_force("FL_hip_joint"))) == run(lambda robot: None)
