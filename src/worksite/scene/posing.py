"""The joint positions that bring a link as near to a goal as its joints allow."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import least_squares

from worksite.dynamics.robot import Robot
from worksite.geometry.vectors import Array

_STAYING = 1e-3  # of a miss, for each rad or m that a joint moves. It chooses among equal answers.
_MOST_TRIES = 30


def joints_moving(robot: Robot, link: str) -> list[int]:
    """Their places among the robot's joints."""
    return np.flatnonzero(np.abs(robot.machine.jacobian(robot.q, link)).max(axis=0, initial=0.0) > 0).tolist()


def nearest_q(robot: Robot, link: str, miss: Callable[[Array], Array]) -> Array:
    """From where it is, within the limits. `miss` is given the link's (4, 4) pose in the machine's frame."""
    joints, q = [joint for joint, _ in robot.joints.values()], robot.q
    if not (free := [k for k in joints_moving(robot, link) if joints[k].lower < joints[k].upper]):
        return q
    lower, upper = np.array([(joints[k].lower, joints[k].upper) for k in free]).T
    start = q[free].clip(lower, upper)

    def misses(change: Array) -> Array:
        q[free] = start + change
        return np.append(miss(robot.machine.link_pose(q, link)), _STAYING * change)

    bounds = lower - start, upper - start
    q[free] = start + least_squares(misses, np.zeros(len(free)), bounds=bounds, method="dogbox", max_nfev=_MOST_TRIES).x
    return q
