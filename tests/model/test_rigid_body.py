"""Kinematics and dynamics of seeded random trees, against MuJoCo."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import worksite as ws

LINKS = 9


def words(values):
    return " ".join(map(str, values))


def random_tree(seed, path, free=False):
    """The same machine for both engines. Link k's parent comes before it."""
    random, toml, xml = np.random.default_rng(seed), 'version = 1\nname = "tree"\n', {}
    parents = [None, *(int(random.integers(max(k - 3, 0), k)) for k in range(1, LINKS))]
    for k, parent in enumerate(parents):
        kind = (
            ("free" if free else "fixed") if k == 0 else random.choice(["revolute", "revolute", "prismatic", "fixed"])
        )
        position, rpy, axis, offset, part_rpy = random.uniform(-1, 1, (5, 3)).tolist()
        size = random.uniform(0.1, 0.4, 3)
        moving = f", axis = {axis}, effort = 0" if kind in ("revolute", "prismatic") else ""
        toml += f'[[links]]\nname = "l{k}"\n' + ("" if parent is None else f'parent = "l{parent}"\n')
        toml += f'joint = {{ type = "{kind}", position = {position}, rpy = {rpy}{moving} }}\n'
        toml += f'parts = [{{ shape = "box", size = {size.tolist()}, position = {offset}, rpy = {part_rpy} }}]\n'
        quat, part_quat = (words(Rotation.from_euler("xyz", r).as_quat(scalar_first=True)) for r in (rpy, part_rpy))
        joint = f'<joint name="l{k}" type="{"hinge" if kind == "revolute" else "slide"}" axis="{words(axis)}"/>'
        xml[k] = (
            f'<body name="l{k}" pos="{words(position)}" quat="{quat}">'
            + ("<freejoint/>" if kind == "free" else joint if moving else "")
            + f'<geom type="box" size="{words(size / 2)}" pos="{words(offset)}" quat="{part_quat}" contype="0"/>'
        )
    for k in reversed(range(1, LINKS)):
        xml[parents[k]] += xml[k] + "</body>"
    path.write_text(toml)
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{xml[0]}</body></worldbody></mujoco>")
    machine = ws.load_machine(path)
    return machine, model, mujoco.MjData(model), [model.joint(name).dofadr[0] for name in machine.joint_names]


@pytest.mark.parametrize("seed", range(8))
def test_calculations_agree_with_mujoco(seed, tmp_path):
    machine, model, data, order = random_tree(seed, tmp_path / "tree.toml")
    q, qd, tau = np.random.default_rng(seed).normal(size=(3, len(order)))
    data.qpos[order], data.qvel[order], data.qfrc_applied[order] = q, qd, tau
    mujoco.mj_forward(model, data)
    tip, linear, angular = data.body(f"l{LINKS - 1}"), np.zeros((3, model.nv)), np.zeros((3, model.nv))
    mujoco.mj_jacBody(model, data, linear, angular, tip.id)
    pose = machine.link_pose(q, tip.name)
    assert pose[:3, 3] == pytest.approx(tip.xpos, abs=1e-12)
    assert pose[:3, :3].ravel() == pytest.approx(tip.xmat, abs=1e-12)
    assert machine.jacobian(q, tip.name) == pytest.approx(np.vstack([linear, angular])[:, order], abs=1e-12)
    assert machine.forward_dynamics(q, qd, tau) == pytest.approx(data.qacc[order], rel=1e-8)
    assert machine.inverse_dynamics(q, qd, data.qacc[order]) == pytest.approx(tau, abs=1e-8)
    assert machine.mass_matrix(q) @ data.qacc[order] == pytest.approx(tau - data.qfrc_bias[order], rel=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_a_floating_tree_tumbles_as_in_mujoco(seed, tmp_path):
    machine, model, data, _ = random_tree(seed, tmp_path / "tree.toml", free=True)
    world = ws.World(dt=1e-4)
    robot = world.add_machine(machine, self_collision=False)
    robot.link("l5").set_force((300, 0, 0), (0, 50, 20))
    data.xfrc_applied[model.body("l5").id] = (300, 0, 0, 0, 50, 20)
    model.opt.timestep, model.opt.integrator = 1e-4, mujoco.mjtIntegrator.mjINT_RK4
    world.step(4000)
    mujoco.mj_step(model, data, 4000)
    mujoco.mj_kinematics(model, data)
    for name in machine.link_names:
        assert robot.link(name).position == pytest.approx(data.body(name).xpos, abs=3e-3)
    assert np.abs(robot.q).max() > 0.1
