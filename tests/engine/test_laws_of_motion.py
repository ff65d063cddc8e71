"""Momentum and energy at the default settings, against closed forms and an independent integrator."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

import worksite as ws
from mechanisms import (
    SHAPES,
    G,
    energies,
    greatest_rise,
    heading_rate,
    links_of,
    machine_of,
    momenta,
    random_chain,
    random_shape,
    throw,
)
from robots import URDFS
from worksite.geometry.shapes import width_of

SPACE = {"gravity": (0, 0, 0)}
PENDULUM = """
[[links]]
name = "upper"
joint = { type = "revolute", axis = [0, 1, 0], effort = 0, start = 2.8 }
mass = 1
centre = [0, 0, -0.5]
inertia = [0.0833, 0.0833, 0.0001]

[[links]]
name = "lower"
parent = "upper"
joint = { type = "revolute", axis = [0, 1, 0], effort = 0, position = [0, 0, -1] }
mass = 1
centre = [0, 0, -0.5]
inertia = [0.0833, 0.0833, 0.0001]
"""
ROTOR = "mass = 2\ncentre = [0.05, 0, 0]\ninertia = [0.04, 0.02, 0.02]\n"
GIMBAL = f"""
[[links]]
name = "yaw"
joint = {{ type = "revolute", axis = [0, 0, 1], effort = 0 }}
mass = 0.01
inertia = [1e-5, 1e-5, 1e-5]

[[links]]
name = "pitch"
parent = "yaw"
joint = {{ type = "revolute", axis = [0, 1, 0], effort = 0 }}
mass = 0.01
inertia = [1e-5, 1e-5, 1e-5]

[[links]]
name = "rotor"
parent = "pitch"
joint = {{ type = "revolute", axis = [1, 0, 0] }}
{ROTOR}"""


@pytest.mark.parametrize(("name", "kp", "kd"), [("go1", 40, 0.5), ("g1_29dof_rev_1_0", 200, 5)])
def test_a_floating_robot_cannot_move_its_own_centre_or_spin_itself_up(name, kp, kd):
    world, random = ws.World(dt=0.005, **SPACE), np.random.default_rng(0)
    robot = world.add_machine(ws.load_machine(URDFS[name]), floating=True)
    start, centre = robot.q, momenta(links_of(robot))[0]
    for _ in range(150):
        target = start + random.uniform(-0.5, 0.5, len(start))
        for _ in range(4):
            robot.set_torque(kp * (target - robot.q) - kd * robot.qd)
            world.step()
    assert np.abs(robot.qd).max() > 5
    assert np.array(momenta(links_of(robot))) == pytest.approx(np.array([centre, [0] * 3, [0] * 3]), abs=1e-9)


@pytest.mark.parametrize(
    ("radius", "length", "tilt", "spin"),
    [(0.3, 0.1, 0.7, 6), (0.3, 0.1, 0.7, 20), (0.1, 0.02, 0.7, 6), (0.5, 0.05, 0.3, 6), (0.2, 0.4, 0.7, 6)],
)
def test_a_cylinder_on_its_rim_never_gains_energy_or_sinks(radius, length, tilt, spin):
    world = ws.World()
    world.add_body(ws.Plane(), static=True)
    place = (0, 0, radius * math.sin(tilt) + length / 2 * math.cos(tilt))
    disc = world.add_body(ws.Cylinder(radius, length), position=place, rpy=(tilt, 0, 0), angular_velocity=(0, 0, spin))
    found, lowest = [world.energy().total], 0.0
    for _ in range(300):
        world.step()
        found.append(world.energy().total)
        upright = abs(disc.rotation[2, 2])
        lowest = min(lowest, disc.position[2] - radius * math.sqrt(max(1 - upright**2, 0)) - length / 2 * upright)
    assert max(found) == found[0] and greatest_rise(np.array(found)) < 1e-3 * found[0]
    assert lowest > -0.002


def test_a_spinning_log_cones_about_its_momentum_at_the_closed_form_rate():
    world = ws.World(**SPACE)
    log = world.add_body(ws.Cylinder(0.15, 4), angular_velocity=(0.5, 0, 30))
    momentum, across = momenta([log])[2], log.inertia[0, 0]
    world.step(1000)
    assert momenta([log])[2] == pytest.approx(momentum, abs=1e-9 * np.linalg.norm(momentum))
    assert log.rotation[:, 2] == pytest.approx(Rotation.from_rotvec(momentum / across * 10).apply([0, 0, 1]), abs=1e-6)


def test_a_box_flips_about_its_middle_axis_as_eulers_equations_say():
    world = ws.World(**SPACE)
    box = world.add_body(ws.Box((0.1, 0.2, 0.4)), angular_velocity=(0.3, 10, 0.1))
    moments, start = np.diag(box.inertia), box.angular_velocity
    exact = solve_ivp(lambda _, w: np.cross(moments * w, w) / moments, (0, 2), start, rtol=1e-10, atol=1e-12).y[:, -1]
    world.step(200)
    assert box.angular_velocity @ box.rotation == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize("angle", [1.0, 2.0, 2.8])
def test_a_double_pendulum_keeps_its_energy_and_its_path(tmp_path, angle):
    world, machine = ws.World(), machine_of(tmp_path, PENDULUM.replace("2.8", str(angle)))
    robot = world.add_machine(machine)
    law = lambda _, y: [*y[2:], *machine.forward_dynamics(y[:2], y[2:], [0, 0])]  # noqa: E731
    exact = solve_ivp(law, (0, 2), [angle, 0, 0, 0], rtol=1e-9, atol=1e-10).y[:, -1]
    first = energies(world, 200)
    assert robot.q == pytest.approx(exact[:2], abs=1e-3)
    assert np.r_[first, energies(world, 2800)] == pytest.approx(first[0], rel=1e-4)


@pytest.mark.parametrize("motor", [False, True])
def test_a_gimballed_rotor_precesses_at_the_closed_form_rate(tmp_path, motor):
    world = ws.World()
    robot = world.add_machine(machine_of(tmp_path, GIMBAL))
    robot.set_state([0, 0, 0], [0, 0, 150])
    robot.set_speed({"rotor": 150}) if motor else robot.set_torque({"rotor": 0})
    rate = heading_rate(world, lambda: robot.link("rotor").rotation[:, 0], 500)
    assert rate == pytest.approx(2 * G * 0.05 / (0.04 * 150), rel=0.005)
    assert abs(robot.q[1]) < 0.005


def test_a_top_on_a_ball_joint_precesses_at_the_closed_form_rate(tmp_path):
    world = ws.World()
    robot = world.add_machine(machine_of(tmp_path, f'[[links]]\nname = "top"\njoint = {{ type = "ball" }}\n{ROTOR}'))
    robot.set_torque([0, 0, 0])
    robot.set_state([0, -1, 0], [200, 0, 0])
    rate = heading_rate(world, lambda: robot.link("top").rotation[:, 0], 500)
    assert rate == pytest.approx(2 * G * 0.05 / (0.04 * 200), rel=0.005)


@pytest.mark.parametrize("friction", [0, 0.6])
def test_a_top_on_the_floor_precesses_at_the_closed_form_rate(friction):
    world, tilt = ws.World(), 0.3
    world.add_body(ws.Plane(), static=True)
    place = (0, 0, 0.05 * math.cos(tilt) + 3e-5)
    top = world.add_body(ws.Cone(1e-4, 0.1, 0.1), ws.Material(friction=friction), rpy=(tilt, 0, 0), position=place)
    top.angular_velocity = 200 * (axis := top.rotation[:, 2])
    expected = top.mass * G * 0.075 / (axis @ top.inertia @ axis * 200)
    assert heading_rate(world, lambda: top.rotation[:, 2], 400) == pytest.approx(expected, rel=0.01)
    assert math.acos(top.rotation[2, 2]) == pytest.approx(tilt, abs=0.02)


@pytest.mark.parametrize("kind", SHAPES)
def test_any_free_body_keeps_its_momentum_and_energy(kind):
    for seed in range(8):
        world, random = ws.World(**SPACE), np.random.default_rng(seed)
        spin = random.normal(size=3) * random.choice([1, 30, 300])
        body = world.add_body(random_shape(random, kind), rpy=random.uniform(-3, 3, 3), angular_velocity=spin)
        momentum, energy = momenta([body])[2], world.energy().total
        world.step(300)
        assert momenta([body])[2] == pytest.approx(momentum, abs=1e-9 * np.linalg.norm(momentum))
        assert world.energy().total == pytest.approx(energy, rel=1e-8)


@pytest.mark.parametrize("restitution", [0, 1])
@pytest.mark.parametrize("kind", SHAPES)
def test_nothing_that_is_thrown_on_the_floor_gains_energy(kind, restitution):
    for seed in range(6):
        world, random = ws.World(), np.random.default_rng(seed)
        world.add_body(ws.Plane(), static=True)
        shape, spin = random_shape(random, kind), random.normal(size=3) * random.choice([3, 10, 30])
        material = ws.Material(friction=random.choice([0, 0.3, 0.6]), restitution=restitution)
        place, turn = (0, 0, width_of(shape)), random.uniform(-3, 3, 3)
        world.add_body(shape, material, position=place, rpy=turn, angular_velocity=spin)
        found = energies(world, 150)
        assert greatest_rise(found) < 1e-3 * found[0], seed


@pytest.mark.parametrize("restitution", [0, 0.7])
def test_bodies_that_collide_in_space_keep_their_momentum(restitution):
    for seed in range(10):
        world, random = ws.World(**SPACE), np.random.default_rng(seed)
        for kind, place in zip(random.choice(SHAPES, 4), [(2, 0, 0), (-2, 0, 0), (0, 2, 0), (0, 0, 2)], strict=True):
            motion = {"velocity": -2 * np.array(place), "angular_velocity": random.normal(size=3) * 5}
            world.add_body(
                random_shape(random, kind), ws.Material(restitution=restitution), position=place, mass=2, **motion
            )
        before, found = momenta(world.bodies), energies(world, 100)
        assert np.array(momenta(world.bodies)[1:]) == pytest.approx(np.array(before[1:]), abs=2e-3)
        assert found[-1] < 0.99 * found[0] and greatest_rise(found) < 1e-3 * found[0]


@pytest.mark.parametrize("floating", [False, True])
@pytest.mark.parametrize(("resisting", "limited"), [(False, False), (True, False), (True, True), (False, True)])
def test_any_chain_keeps_its_momentum_and_gains_no_energy(floating, resisting, limited):
    for seed in range(8):
        world, random = ws.World(**SPACE if floating else {}), np.random.default_rng(seed)
        machine = random_chain(random, floating, resisting, limited)
        throw(random, robot := world.add_machine(machine, self_collision=limited))
        centre, momentum, angular = momenta(links_of(robot))
        scale = world.energy().kinetic + (0 if floating else machine.mass * G * 0.5)
        found = energies(world, 200)
        assert found.max() - found[0] < 1e-4 * scale, seed
        assert greatest_rise(found) < (0.01 if limited else 1e-4) * scale, seed
        if floating:
            expected = np.array([centre + 2 * momentum / machine.mass, momentum, angular])
            assert np.array(momenta(links_of(robot))) == pytest.approx(expected, abs=1e-8)


def test_a_push_on_any_link_changes_a_floating_chains_momentum_by_just_its_impulse():
    world = ws.World(**SPACE)
    robot = world.add_machine(ws.load_machine(URDFS["go1"]), floating=True)
    robot.set_torque(np.zeros(12))
    robot.link("FR_foot").set_force((1, -2, 3))
    robot.link("camera_face").set_force((0, 0, 1))
    world.step(100)
    assert momenta(links_of(robot))[1] == pytest.approx([1, -2, 4], abs=1e-9)
