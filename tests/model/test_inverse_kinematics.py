"""Inverse kinematics, checked by the forward kind."""

import math
import re

import numpy as np
import pytest

import worksite as ws
from robots import URDFS


def limits_of(machine):
    return np.array([(link.joint.lower, link.joint.upper) for link in machine.independent_links]).T


@pytest.mark.parametrize(
    ("source", "link"),
    [
        ("puma", "tool0"),
        ("harvester", "head"),
        (URDFS["ur5_robot"], "tool0"),
        (URDFS["panda"], "panda_hand_tcp"),
        (URDFS["panda"], "panda_rightfinger"),
        (URDFS["solo12"], "FL_FOOT"),
        (URDFS["talos_reduced"], "arm_left_7_link"),
    ],
)
def test_reachable_poses_are_reached_within_the_limits(source, link):
    machine, random = ws.load_machine(source), np.random.default_rng(1)
    lower, upper = limits_of(machine)
    for goal, start in random.uniform(np.maximum(lower, -7), np.minimum(upper, 7), (60, 2, len(lower))):
        pose = machine.link_pose(goal, link)
        q = machine.inverse_kinematics(pose, link, start=start)
        assert machine.link_pose(q, link) == pytest.approx(pose, abs=1e-6)
        assert ((lower <= q) & (q <= upper)).all()
        idle = ~machine.jacobian(q, link).any(axis=0)
        assert link == "head" or (q[idle] == start[idle]).all()
        q = machine.inverse_kinematics(pose[:3, 3], link, start=start)
        assert machine.link_pose(q, link)[:3, 3] == pytest.approx(pose[:3, 3], abs=1e-6)


def test_it_stays_on_the_branch_and_the_turn_that_it_starts_near():
    arm, random = ws.load_machine(URDFS["ur5_robot"]), np.random.default_rng(2)
    for goal in random.uniform([-6, -2.5, 0.5, -6, 0.5, -6], [6, -0.5, 2, 6, 2.5, 6], (100, 6)):
        if np.linalg.cond(arm.jacobian(goal, "tool0")) < 30:
            start = goal + random.uniform(-0.1, 0.1, 6)
            assert arm.inverse_kinematics(arm.link_pose(goal, "tool0"), "tool0", start) == pytest.approx(goal, abs=1e-6)


def test_the_error_says_how_close_it_came():
    puma = ws.load_machine("puma")
    with pytest.raises(ws.OutOfReachError, match="came within") as error:
        puma.inverse_kinematics((2, 0, 0.67183), "hand")
    reach = math.hypot(0.4318 + math.hypot(0.4318, 0.0203), 0.15005)
    assert float(re.search(r"within (\S+) m", str(error.value))[1]) == pytest.approx(2 - reach, abs=0.01)


@pytest.mark.parametrize("pose", [np.zeros((4, 4)), np.diag([1, 1, -1, 1]), [1, 2], "here", [0, 0, math.nan]])
def test_what_is_no_pose_is_refused(pose):
    with pytest.raises(ws.InputError, match="pose must be"):
        ws.load_machine("puma").inverse_kinematics(pose, "tool0")
