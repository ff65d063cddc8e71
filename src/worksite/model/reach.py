"""Inverse kinematics from Python."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from worksite.errors import InputError
from worksite.geometry.vectors import Array
from worksite.kernel import Table
from worksite.model.arm import arm_of
from worksite.model.links import Link
from worksite.model.reaching import GOAL, find_solutions

_STARTS = 200
_RIVALS = 3  # solutions, of which the nearest is taken
_SQUARE = 1e-3  # by which a rotation's rows may fail to be unit and square
_UNIT = np.eye(3)
_HALF_TURN = np.sqrt(8)  # the distance between two rotation matrices that are half a turn apart


class Reach:
    """For one link of a machine, and one thread at a time."""

    def __init__(self, links: Sequence[Link], independent: Sequence[Link], tip: str) -> None:
        self.arm = arm_of(links, independent, tip)
        self.lower, self.upper = (self.arm.coordinates.array[end].copy() for end in ("lower", "upper"))
        self._goal, self._start, self._found = Table[float](float, GOAL), Table[float](float), Table[float](float)
        self._start.resize(len(independent))

    def solve(self, goal: Array, start: Array, wanted: int = _RIVALS, limited: bool = True) -> tuple[Array, bool]:
        """Up to `wanted` solutions, nearest first, and True. Or the one q that came closest, and False."""
        if turning := goal.ndim == 2:
            self._goal.array[:] = goal[:3].ravel()
        else:
            self._goal.array.reshape(3, -1)[:, -1] = goal
        self._start.array[:] = np.minimum(np.maximum(start, self.lower), self.upper)
        self._found.resize(wanted * (len(start) + 1))
        count = find_solutions(self.arm, self._goal, turning, limited, self._start, _STARTS, self._found)
        rows = self._found.array.reshape(wanted, -1)[: max(count, 1)]
        return rows[rows[:, 0].argsort(), 1:], count > 0


def checked_goal(pose: ArrayLike) -> Array:
    try:
        goal = np.array(pose, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        goal = np.empty(0)
    if goal.shape not in ((4, 4), (3,)) or not np.isfinite(goal).all():
        raise InputError(f"pose must be a 4 × 4 matrix, or a position of three numbers, not {pose!r}")
    if goal.ndim == 2:
        rotation = goal[:3, :3]
        (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
        mirrored = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0
        if mirrored or np.abs(rotation @ rotation.T - _UNIT).max() > _SQUARE:
            raise InputError(f"The first three rows and columns of pose must be a rotation, not {rotation.tolist()}")
    return goal


def shortfall(goal: Array, pose: Array) -> str:
    """How far a pose is from a goal, in words."""
    distance = f"{np.linalg.norm((goal[:3, 3] if goal.ndim == 2 else goal) - pose[:3, 3]):.3g} m"
    if goal.ndim == 1:
        return distance
    chord = np.linalg.norm(goal[:3, :3] - pose[:3, :3]) / _HALF_TURN
    return f"{distance} and {2 * np.arcsin(min(chord, 1.0)):.3g} rad"
