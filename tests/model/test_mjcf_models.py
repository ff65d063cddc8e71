"""Real and random MJCF models against MuJoCo: names, masses, poses and mass matrices."""

import mujoco
import numpy as np
import pytest

import worksite as ws
from mjcf import GYMNASIUM, REAL, SUITE, body_names, coordinates, peer, robot_of, written

FREE, BALL = mujoco.mjtJoint.mjJNT_FREE, mujoco.mjtJoint.mjJNT_BALL


def assert_agrees(path):
    machine, (model, data), random = ws.load_machine(path), peer(path), np.random.default_rng(1)
    bodies, joints = body_names(model), []
    for index, kind in enumerate(model.jnt_type):
        name = model.joint(index).name or f"joint{index}"
        joints += [] if kind == FREE else [f"{name}_{axis}" for axis in "xyz"] if kind == BALL else [name]
    assert machine.joint_names == tuple(joints)
    assert machine.link_names == tuple(bodies[1:] if np.count_nonzero(model.body_parentid[1:] == 0) == 1 else bodies)
    masses = {link.name: link.mass.mass for link in machine.links}
    assert [masses[name] for name in bodies[1:]] == pytest.approx(model.body_mass[1:], abs=1e-9)
    assert machine.mass == pytest.approx(model.body_mass.sum(), abs=1e-9)
    jointed = model.jnt_type[model.dof_jntid] != FREE
    for _ in range(3):
        mujoco.mj_resetData(model, data)
        mujoco.mj_integratePos(model, data.qpos, random.uniform(-1.5, 1.5, model.nv) * jointed, 1.0)
        mujoco.mj_kinematics(model, data), mujoco.mj_comPos(model, data), mujoco.mj_makeM(model, data)
        q, matrix = coordinates(model, data), np.zeros((model.nv, model.nv))
        for name in machine.link_names:
            pose, index = machine.link_pose(q, name), bodies.index(name)
            assert np.abs(pose[:3] - np.c_[data.xmat[index].reshape(3, 3), data.xpos[index]]).max() < 1e-9, name
        mujoco.mj_fullM(model, data, matrix)
        assert np.abs(machine.mass_matrix(q) - matrix[np.ix_(jointed, jointed)]).max(initial=0) < 1e-9
        assert jointed.all() or np.abs(machine.mass_matrix(q, floating=True) - matrix).max() < 1e-9


def test_all_the_models_are_there():
    assert len(GYMNASIUM) >= 14
    assert len(SUITE) >= 18 or pytest.skip("dm-control cannot be installed on this Python")


@pytest.mark.parametrize("path", REAL)
def test_a_real_model_is_what_mujoco_makes_of_it(path):
    assert_agrees(path)


@pytest.mark.parametrize("path", REAL)
def test_a_real_model_runs_under_random_controls(path):
    (world, robot), (model, _), random = robot_of(path), peer(path), np.random.default_rng(2)
    assert (world.dt, len(robot.machine.actuator_names)) == (model.opt.timestep, model.nu)
    lower, upper = np.where(model.actuator_ctrllimited[:, None], model.actuator_ctrlrange, (-1, 1)).T
    while world.time < 3:
        if model.nu:
            robot.set_control(random.uniform(lower, upper))
        world.step(max(round(0.04 / world.dt), 1))
    places = np.array([robot.link(name).position for name in robot.machine.link_names])
    assert np.abs(places).max() < 100
    for joint, q in zip((link.joint for link in robot.machine.independent_links), robot.q, strict=True):
        assert joint.lower - 0.05 < q < joint.upper + 0.05, joint.name


def random_body(random, depth):
    def numbers(count, scale=1.0):
        return " ".join(map(str, random.uniform(-scale, scale, count)))

    kinds = [[], ["hinge"], ["slide", "hinge"], ["hinge", "slide", "hinge"], ["ball"], ["slide", "ball"]]
    joints = [
        f'<joint type="{kind}" axis="{numbers(3)}" pos="{numbers(3, 0.3 * random.integers(2))}" '
        f'armature="{random.random()}" ref="{numbers(1, kind != "ball")}"/>'
        for kind in kinds[random.integers(len(kinds))]
    ]
    geom = f'<geom type="box" size="0.1 0.2 0.05" pos="{numbers(3, 0.2)}" quat="{numbers(4)}"/>'
    below = [random_body(random, depth - 1) for _ in range(random.integers(1, 3) if depth else 0)]
    return f'<body pos="{numbers(3)}" quat="{numbers(4)}">{"".join([*joints, geom, *below])}</body>'


@pytest.mark.parametrize("seed", range(12))
def test_a_random_tree_is_what_mujoco_makes_of_it(tmp_path, seed):
    random = np.random.default_rng(seed)
    floating = f'<body pos="1 2 3" euler="1 2 3"><freejoint/><geom size="0.1"/>{random_body(random, 1)}</body>'
    assert_agrees(written(tmp_path, random_body(random, 2) + floating * (seed % 3)))


def test_actuators_add_their_armature(tmp_path):
    bodies = (
        '<body><joint name="a"/><geom size="0.1"/><body><joint name="b" type="ball"/><geom size="1"/></body></body>'
    )
    motors = '<motor joint="a" gear="3" armature="0.2"/><motor joint="b" gear="2 1 0" armature="0.5"/>'
    assert_agrees(written(tmp_path, bodies, f"<actuator>{motors}</actuator>"))


def test_a_body_is_as_few_links_as_can_be(tmp_path):
    joints = '<joint type="slide" pos="1 2 3"/><joint axis="0 1 0" pos="0 4 0"/>'
    machine = ws.load_machine(written(tmp_path, f'<body name="a">{joints}<geom size="1"/></body>'))
    assert (len(machine.links), machine.link_names) == (2, ("a",))
