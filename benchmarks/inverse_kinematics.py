"""Inverse kinematics

10,000 random reachable poses, solved to 1e-6 from unrelated starts. The targets are 99.5% and a median of 100 µs.
"""

from time import perf_counter

import numpy as np

from common import judged, table

import worksite as ws
from robots import URDFS

POSES = 10_000

if __name__ == "__main__":
    rows = []
    for source, link in ((URDFS["ur5_robot"], "tool0"), (URDFS["panda"], "panda_hand_tcp"), ("puma", "tool0")):
        machine, random = ws.load_machine(source), np.random.default_rng(0)
        lower, upper = np.array([(each.joint.lower, each.joint.upper) for each in machine.independent_links]).T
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
        share = judged(f"{solved / POSES:.2%}", solved >= 0.995 * POSES)
        rows.append([f"`{machine.name}`", share, judged(f"{median:.0f}", median < 100), f"{slow:.0f}"])
    table(["Robot", "Solved", "Median, µs", "p99, µs"], rows)
