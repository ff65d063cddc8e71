"""Gains, materials, armature, springs, ball joints and floating bases."""

import math

import numpy as np
import pinocchio
import pytest
from scipy.spatial.transform import Rotation

import worksite as ws
from mechanisms import G, energies, links_of, machine_of
from robots import URDFS

SPACE = {"gravity": (0, 0, 0)}
GO1_STANDING = np.array([0, 0.8, -1.5] * 4)
FEET = [f"{leg}_foot" for leg in ("FL", "FR", "RL", "RR")]
SLED = '[[links]]\nname = "sled"\njoint = { type = "free" }\nparts = [{ shape = "box", size = [0.4, 0.4, 0.1] }]\n'


def slider(folder, keys="", world=None, **options):
    """2 kg on a vertical slide."""
    text = f'[[links]]\nname = "x"\njoint = {{ type = "prismatic"{keys} }}\nmass = 2\ninertia = [0.1, 0.1, 0.1]\n'
    world = world or ws.World()
    return world, world.add_machine(machine_of(folder, text), **options)


def path_of(world, robot, steps):
    return np.array([(world.step(), robot.q[0])[1] for _ in range(steps)])


def test_a_pd_drive_answers_a_step_as_a_damped_oscillator_does(tmp_path):
    world, robot = slider(tmp_path, world=ws.World(dt=0.005, **SPACE))
    robot.set_gains(50, 4)
    robot.set_target([1])
    times, decay, ringing = np.arange(1, 401) * 0.005, 1, math.sqrt(24)
    exact = 1 - np.exp(-decay * times) * (np.cos(ringing * times) + decay / ringing * np.sin(ringing * times))
    assert path_of(world, robot, 400) == pytest.approx(exact, abs=0.012)


@pytest.mark.parametrize("joints", ["rigid", "springs"])
@pytest.mark.parametrize(("kp", "kd"), [(400, 40), (1e7, 0), (1e9, 1e6)])
def test_a_pd_drive_sags_by_its_load_over_its_gain_however_stiff(tmp_path, kp, kd, joints):
    world, robot = slider(tmp_path, joints=joints)
    robot.set_gains(kp, kd)
    world.step(300)
    assert robot.q[0] == pytest.approx(-2 * G / kp, rel=1e-4)
    assert robot.effort[0] == pytest.approx(2 * G, rel=1e-4)


def test_a_pd_drive_keeps_to_its_effort_and_its_speed(tmp_path):
    world, robot = slider(tmp_path, ", effort = 10, speed = 3", ws.World(**SPACE))
    robot.set_gains(1e4, 10)
    robot.set_target([100])
    world.step(20)
    assert (robot.effort[0], robot.qd[0]) == pytest.approx((10, 1))
    world.step(100)
    assert robot.qd[0] == pytest.approx(3, rel=1e-3)


def test_without_gains_again_a_drive_is_rigid(tmp_path):
    world, robot = slider(tmp_path)
    robot.set_gains({"x": 100}, {"x": 20})
    world.step(200)
    robot.set_gains(None, None)
    world.step(200)
    assert robot.q[0] == pytest.approx(0, abs=1e-6)


def test_a_sudden_torque_cannot_carry_a_joint_past_a_limit_that_seemed_far(tmp_path):
    world, robot = slider(tmp_path, ", limits = [-5, 5]", ws.World(**SPACE))
    robot.set_torque([1e6])
    assert path_of(world, robot, 3).max() == pytest.approx(5, abs=0.002)


@pytest.mark.parametrize("how", ["file", "argument", "springs"])
def test_armature_adds_to_the_inertia_and_not_to_the_weight(tmp_path, how):
    options = {"file": {}, "argument": {"armature": 6}, "springs": {"armature": {"x": 6}, "joints": "springs"}}[how]
    world, robot = slider(tmp_path, ", effort = 0" + (", armature = 6" if how == "file" else ""), **options)
    world.step(100)
    assert robot.qd[0] == pytest.approx(-G / 4)
    assert world.energy().kinetic == pytest.approx(0.5 * 8 * (G / 4) ** 2)


def test_a_soft_joint_spring_rings_on_at_its_own_frequency(tmp_path):
    world, robot = slider(tmp_path, ", effort = 0, spring = 18, rest = 0.5", ws.World(**SPACE))
    assert path_of(world, robot, 1000) == pytest.approx(0.5 - 0.5 * np.cos(3 * np.arange(1, 1001) * 0.01), abs=0.008)
    assert energies(world, 10) == pytest.approx(0.5 * 18 * 0.25, rel=0.005)


def test_a_stiff_joint_spring_settles_at_once(tmp_path):
    world, robot = slider(tmp_path, ", effort = 0, spring = 1e8")
    world.step(10)
    assert robot.q[0] == pytest.approx(-2 * G / 1e8, rel=1e-3)


def test_a_ball_joint_is_driven_to_a_rotation_vector_and_stops_at_its_swing(tmp_path):
    text = '[[links]]\nname = "arm"\njoint = { type = "ball", swing = 2 }\nmass = 1\ncentre = [0.3, 0.1, 0]\n'
    world = ws.World(**SPACE)
    robot = world.add_machine(machine_of(tmp_path, text + "inertia = [0.01, 0.02, 0.025]"))
    assert robot.machine.joint_names == ("arm_x", "arm_y", "arm_z") and robot.machine.link_names == ("arm",)
    robot.set_target([1, -1.2, 0.7])
    world.step(200)
    assert robot.link("arm").rotation == pytest.approx(Rotation.from_rotvec([1, -1.2, 0.7]).as_matrix(), abs=1e-5)
    robot.set_torque([0.3, -0.36, 0.21])
    assert max(np.linalg.norm((world.step(), robot.q)[1]) for _ in range(100)) == pytest.approx(2, abs=0.005)


@pytest.mark.parametrize("given", ["material", "materials"])
def test_a_links_material_sets_how_far_it_slides(tmp_path, given):
    world, rubber = ws.World(), ws.Material(friction=1.2, density=1)
    world.add_body(ws.Plane(), ws.Material(friction=2), static=True)
    machine, options = machine_of(tmp_path, SLED), {given: rubber if given == "material" else {"sled": rubber}}
    sled = world.add_machine(machine, position=(0, 0, 0.05), **options).link("sled")
    world.step(20)
    sled.velocity = (4, 0, 0)
    world.step(100)
    assert sled.position[0] == pytest.approx(4**2 / (2 * 1.2 * G), abs=0.025)
    assert sled.mass == machine.mass


def test_rubber_feet_hold_go1_on_a_slope_where_plain_ones_slip():
    def slide(materials):
        world = ws.World(dt=0.005, gravity=(G * math.sin(0.25), 0, -G * math.cos(0.25)))
        world.add_body(ws.Plane(), ws.Material(friction=1), static=True)
        options = {"material": ws.Material(friction=0.2), "materials": materials, "q": GO1_STANDING}
        robot = world.add_machine(ws.load_machine(URDFS["go1"]), floating=True, position=(0, 0, 0.33), **options)
        world.step(400)
        return robot.link("base").position[0]

    assert slide(dict.fromkeys(FEET, ws.Material(friction=1))) < 0.02 < 0.5 < slide(None)


@pytest.mark.parametrize("law", ["gains", "python"])
def test_go1_stands_for_half_a_minute(law):
    world = ws.World(dt=0.005)
    world.add_body(ws.Plane(), static=True)
    robot = world.add_machine(ws.load_machine(URDFS["go1"]), floating=True, q=GO1_STANDING, position=(0, 0, 0.34))
    if law == "gains":
        robot.set_gains(40, 0.5)
    else:
        world.add_force(lambda _: robot.set_torque(40 * (GO1_STANDING - robot.q) - 0.5 * robot.qd))
    world.step(1000)
    settled = robot.link("base").position
    world.step(5000)
    assert robot.link("base").position == pytest.approx(settled, abs=1e-3)
    assert settled[2] > 0.28 and robot.link("base").rotation[2, 2] > 0.999


def test_g1_stands_for_half_a_minute():
    """Its ankles must be stiffer than the 220 N·m/rad by which its weight topples it, as in any engine."""
    world = ws.World(dt=0.005)
    world.add_body(ws.Plane(), static=True)
    machine = ws.load_machine(URDFS["g1_29dof_rev_1_0"])
    robot = world.add_machine(machine, floating=True, position=(0, 0, 0.795), armature=0.01)
    robot.set_gains([40 if "shoulder" in k or "elbow" in k or "wrist" in k else 300 for k in machine.joint_names], 5)
    world.step(6000)
    assert robot.link("pelvis").position == pytest.approx([0, 0, 0.79], abs=0.06)
    assert np.abs(robot.qd).max() < 0.01


def test_a_floating_bases_mass_matrix_and_jacobian_are_pinocchios():
    machine, random, world = ws.load_machine(URDFS["solo12"]), np.random.default_rng(0), ws.World()
    model = pinocchio.buildModelFromUrdf(str(URDFS["solo12"]), pinocchio.JointModelFreeFlyer())
    data, q, rpy = model.createData(), random.uniform(-1, 1, 12), random.uniform(-1, 1, 3)
    order = [model.joints[model.getJointId(name)].idx_v for name in machine.joint_names]
    robot = world.add_machine(machine, floating=True, q=q, rpy=rpy, position=(1, 2, 3))
    theirs = np.r_[1, 2, 3, Rotation.from_euler("xyz", rpy).as_quat(), np.zeros(12)]
    theirs[np.add(order, 1)] = q
    change = np.eye(18)[:, [*range(6), *order]]  # Its base's velocity is in the base's own axes.
    change[:3, :3] = Rotation.from_euler("xyz", rpy).as_matrix().T
    assert robot.mass_matrix() == pytest.approx(change.T @ pinocchio.crba(model, data, theirs) @ change, abs=1e-12)
    frame = model.getFrameId("FL_FOOT")
    jacobian = pinocchio.computeFrameJacobian(model, data, theirs, frame, pinocchio.LOCAL_WORLD_ALIGNED)
    assert robot.jacobian("FL_FOOT") == pytest.approx(jacobian @ change, abs=1e-12)

    links_of(robot)[0].angular_velocity, links_of(robot)[0].velocity = random.normal(size=(2, 3))
    robot.set_state(q, random.normal(size=12))
    speeds = robot.generalised_velocity
    assert 0.5 * speeds @ robot.mass_matrix() @ speeds == pytest.approx(world.energy().kinetic)
    assert (robot.jacobian("FL_FOOT") @ speeds)[3:] == pytest.approx(robot.link("FL_FOOT").angular_velocity)
    level = world.add_machine(machine, floating=True, q=q)
    assert machine.mass_matrix(q, floating=True) == pytest.approx(level.mass_matrix(), abs=1e-12)
    assert machine.jacobian(q, "FL_FOOT", floating=True) == pytest.approx(level.jacobian("FL_FOOT"), abs=1e-12)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"joint_damping": 5}, "set_gains"),
        ({"joint_stiffness": 1e5}, 'joints="springs"'),
        ({"materials": {"FL_fot": ws.Material()}}, "FL_foot"),
        ({"materials": {"base": ws.Material()}}, "no link that collides"),
        ({"materials": {"FL_foot": 0.9}}, "must be a Material"),
        ({"material": "rubber"}, "must be a Material"),
        ({"armature": -1}, "0 or more"),
        ({"armature": {"knee": 0.01}}, "no joint 'knee'"),
        ({"armature": [0.01] * 3}, "12 finite numbers"),
    ],
)
def test_an_argument_that_does_not_apply_is_an_error_and_adds_nothing(options, words):
    world = ws.World()
    with pytest.raises(ws.InputError, match=words):
        world.add_machine(ws.load_machine(URDFS["go1"]), **options)
    assert not world.robots and not world.engine.body_count


def test_a_command_that_does_not_apply_is_an_error_and_changes_nothing(tmp_path):
    _, passive = slider(tmp_path, ", effort = 0")
    world, robot = slider(tmp_path)
    for call, words in [
        (lambda: passive.set_gains(10, 1), "no drive"),
        (lambda: robot.set_gains(10, None), "both"),
        (lambda: robot.set_gains({"x": 10}, {}), "only one"),
        (lambda: robot.set_gains(10, -1), "0 or more"),
        (lambda: robot.set_control([1]), "no actuators"),
        (lambda: robot.set_keyframe("home"), "no keyframe"),
        (lambda: robot.set_torque(np.array([math.nan])), "finite"),
        (lambda: robot.set_torque(np.zeros(2)), "1 finite"),
    ]:
        with pytest.raises(ws.InputError, match=words):
            call()
    world.step(10)
    assert robot.q[0] == pytest.approx(0, abs=1e-6)
    world.remove(robot)
    for call in (lambda: robot.q, lambda: robot.set_torque(np.zeros(1)), robot.mass_matrix):
        with pytest.raises(ws.RemovedError):
            call()
