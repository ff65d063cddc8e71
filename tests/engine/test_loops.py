"""Closed loops and mimic joints in the implicit step."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import worksite as ws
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
