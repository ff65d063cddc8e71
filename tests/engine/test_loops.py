"""Closed loops and mimic joints in the implicit step."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import worksite as ws
from mechanisms import energies
from mjcf import written
from robots import URDFS
from scenes import G

CRANE = Path(__file__).parents[1] / "samples" / "cylinder-crane.toml"


def point_of(link, offset):
    return link.position + link.rotation @ offset


def test_the_double_four_bar_ends_where_the_benchmark_says():
    world = ws.load_scene("double-four-bar").build()
    assert world.energy().total == pytest.approx(35.835, abs=1e-3)
    world.step(10_000)
    tip = point_of(world.robot("linkage").link("crank_1"), (0, 0, 1))
    assert math.dist(tip, (0.328458, 0, 0.944519)) < 0.001
    assert world.energy().total == pytest.approx(35.835, abs=0.05)


@pytest.mark.parametrize("stroke", [0.0, 0.3, -0.3])
def test_a_cylinder_holds_a_loaded_boom_at_the_angle_and_with_the_force_of_its_triangle(stroke):
    world = ws.World()
    crane = world.add_machine(ws.load_machine(CRANE))
    crane.set_target({"rod": stroke})
    world.step(600)
    length = math.sqrt(2) + stroke  # The other two sides are 1 m long.
    raised = math.acos((2 - length**2) / 2) - math.pi / 2
    assert crane.q[crane.machine.joint_names.index("boom")] == pytest.approx(raised, abs=1e-3)
    lever = math.cos(raised) / length
    assert crane.effort[crane.machine.joint_names.index("rod")] == pytest.approx(
        3000 * G * 4 * math.cos(raised) / lever, rel=2e-3
    )
    sag = point_of(crane.link("rod"), (math.sqrt(2), 0, 0)) - point_of(crane.link("boom"), (1, 0, 0))
    assert np.linalg.norm(sag) < 1e-4


def test_a_mimic_joint_shares_its_leaders_load():
    machine = ws.load_machine(URDFS["panda"])
    world = ws.World(gravity=(0, 0, 0))
    robot = world.add_machine(machine, self_collision=False)
    robot.set_target({"panda_finger_joint1": 0.03})
    world.step(200)
    hand, left, right = (robot.link(f"panda_{name}") for name in ("hand", "leftfinger", "rightfinger"))
    assert math.dist(left.position, right.position) == pytest.approx(0.06, abs=1e-5)
    outwards = hand.rotation[:, 1]
    right.set_force(-5 * outwards)
    world.step(100)
    assert robot.effort[-1] == pytest.approx(-5, abs=0.01)


def test_released_mimic_joints_fall_as_the_reduced_dynamics_say(tmp_path):
    (tmp_path / "m.toml").write_text(
        """version = 1
        name = "geared"
        [[links]]
        name = "base"
        [[links]]
        name = "a"
        parent = "base"
        joint = { type = "revolute", axis = [0, 1, 0], effort = 0 }
        parts = [{ shape = "sphere", radius = 0.1, position = [1, 0, 0] }]
        [[links]]
        name = "b"
        parent = "a"
        joint = { type = "revolute", position = [1, 0, 0], axis = [0, 1, 0], mimic = { joint = "a", multiplier = -2 } }
        parts = [{ shape = "sphere", radius = 0.2, position = [1, 0, 0] }]""",
        encoding="utf-8",
    )
    machine, world = ws.load_machine(tmp_path / "m.toml"), ws.World(dt=0.001)
    robot = world.add_machine(machine)
    robot.set_state([0.3], [1.0])
    world.step(500)
    exact = solve_ivp(lambda _, y: [y[1], *machine.forward_dynamics(y[:1], y[1:], [0])], (0, 0.5), [0.3, 1], rtol=1e-9)
    assert robot.q[0] == pytest.approx(exact.y[0, -1], abs=2e-3)
    assert robot.link("b").position == pytest.approx(machine.link_pose(robot.q, "b")[:3, 3], abs=1e-6)


def bar(x, z):
    return f'<geom type="capsule" fromto="0 0 0 {x} 0 {z}" size=".02" contype="0" conaffinity="0"/>'


def crank_rocker(folder, rest):
    first, second, third = (f'<joint name="j{k}" axis="0 1 0"/>' for k in range(3))
    rocker = f'<body name="rocker" pos=".7 0 .3">{third}{bar(0, -0.5)}</body>'
    bodies = f'<body>{first}{bar(0, 0.2)}<body pos="0 0 .2">{second}{bar(0.7, 0.3)}{rocker}</body></body>'
    return ws.load_scene(written(folder, bodies, f"<equality>{rest}</equality>"))


@pytest.mark.parametrize(("dt", "speed"), [(0.01, 10), (0.01, 30), (0.005, 10), (0.002, 30), (0.02, 10)])
def test_a_coasting_four_bar_keeps_most_of_its_energy_and_gains_none(tmp_path, dt, speed):
    world = crank_rocker(tmp_path, '<connect body1="rocker" anchor="0 0 -.5"/>').build(dt=dt)
    world.robots[0].set_state([0, 0, 0], [speed, -speed, 0.4 * speed])  # This fits the loop.
    kinetic, found = world.energy().kinetic, energies(world, round(10 / dt))
    assert found.max() < found[0] + 0.04 * kinetic
    assert found[-1] > found[0] - 0.1 * kinetic
    assert point_of(world.robots[0].link("rocker"), (0, 0, -0.5)) == pytest.approx([0.7, 0, 0], abs=0.003)


@pytest.mark.parametrize("law", ["0 -1 0 0 0", "0 -1 .3 0 0"])
def test_a_swinging_chain_with_a_mimic_keeps_its_energy(tmp_path, law):
    world = crank_rocker(tmp_path, f'<joint joint1="j2" joint2="j1" polycoef="{law}"/>').build(dt=0.01)
    depth, found = world.robots[0].machine.mass * G * 0.5, energies(world, 3000)
    assert found == pytest.approx(found[0], abs=0.15 * depth)
