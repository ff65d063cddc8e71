"""Inverse kinematics for 10,000 random reachable poses, from a start that has nothing to do with them."""

import sys
from time import perf_counter

import numpy as np

import worksite as ws
from common import ROOT, verdict

sys.path.insert(0, str(ROOT / "tests"))
from robots import URDFS

POSES = 10_000

if __name__ == "__main__":
    for source, link in ((URDFS["ur5_robot"], "tool0"), (URDFS["panda"], "panda_hand_tcp"), ("puma", "tool0")):
        machine, random = ws.load_machine(source), np.random.default_rng(0)
        lower, upper = np.array([(each.joint.lower, each.joint.upper) for each in machine._independent]).T
        machine.inverse_kinematics(machine.link_pose(upper, link), link, upper)
        times, solved = [], 0
        for goal, start in random.uniform(lower, upper, (POSES, 2, len(lower))):
            pose, began = machine.link_pose(goal, link), perf_counter()
            try:
                q = machine.inverse_kinematics(pose, link, start)
            except ws.OutOfReachError:
                q = start
            times.append(1e6 * (perf_counter() - began))
            solved += np.abs(machine.link_pose(q, link) - pose).max() < 1e-6 and ((lower <= q) & (q <= upper)).all()
        median, slow = np.percentile(times, [50, 99])
        met = verdict(solved >= 0.995 * POSES and median < 100)
        print(f"{machine.name}: {solved / POSES:.2%} solved to 1e-6; median {median:.0f} µs, p99 {slow:.0f} µs: {met}")
