"""Inverse kinematics by damped least squares, with the damping set by the error (Sugihara, 2011).

A joint that reaches a limit is left out of the step. If the search from the start ends short or far
off, it starts again from places that are spread ever wider round it.
"""

import math

from worksite.geometry.blocks import add_outer, invert, mix_rows, store, unit6, zero_square
from worksite.geometry.rotations import turn_of
from worksite.geometry.vectors import Mat3, Vec3, clamp, compose, transpose
from worksite.kernel import LANES, Table, Vec6, dot6, entry, inner
from worksite.model.arm import Arm, Coordinate, count_rotation, fill_columns, pose_arm
from worksite.model.tables import join

REACHED = 1e-8  # of the arm's length
_EXACT = 1e-11  # of the arm's length
_DAMPING = 0.1  # of the squared error
_LEAST_DAMPING = 1e-13  # of the squared length
_STEPS = 150
_STALLED = 0.98  # of the last error
_PATIENCE = 4  # stalled steps
_NEAR = 1.0  # rad or m in all: a solution this close to the start needs no rivals
_WIDENING = 8  # starts, after which they cover every joint's range
_MULTIPLIER, _MODULUS, _SEED = 48271, 2147483647, 12345  # of the random starts
_ROW = 4  # numbers in a row of a pose
GOAL = 3 * _ROW  # numbers that give a goal


@inner
def _error(arm: Arm) -> Vec6:
    pose_arm(arm)
    askew = turn_of(compose(arm.goal_rotation, transpose(arm.rotation)))
    return join(askew * arm.lever, arm.goal_position - arm.position)


@inner
def invert_gram(arm: Arm, damping: float) -> None:
    """`inverse` = (J Jᵀ + damping)⁻¹, over the joints that are not held."""
    total = zero_square()
    for index in range(len(arm.coordinates)):
        joint = arm.coordinates[index]
        if joint.used and not joint.held:
            total = add_outer(total, joint.column, joint.column)
    store(arm.square, total)
    for k in range(LANES):
        arm.square[k] += unit6(k) * (damping + _LEAST_DAMPING * arm.length * arm.length)
    invert(arm.square, arm.inverse)


@inner
def _is_bounded(joint: Coordinate) -> bool:
    return not (joint.periodic and joint.upper - joint.lower >= math.tau)


@inner
def _step(arm: Arm, error: Vec6, limited: bool) -> None:
    fill_columns(arm)
    blocked = True
    while blocked:
        invert_gram(arm, _DAMPING * dot6(error, error))
        pull, blocked = mix_rows(arm.inverse, error), False
        for index in range(len(arm.coordinates)):
            joint = arm.coordinates[index]
            joint.step = 0.0 if joint.held else dot6(joint.column, pull)
            outwards = joint.q <= joint.lower if joint.step < 0.0 else joint.step > 0.0 and joint.q >= joint.upper
            if limited and outwards and _is_bounded(joint):
                joint.held = blocked = True
    for index in range(len(arm.coordinates)):
        joint = arm.coordinates[index]
        joint.q += joint.step
        if limited and joint.used and _is_bounded(joint):
            joint.q = clamp(joint.q, joint.lower, joint.upper)


@inner
def descend(arm: Arm, limited: bool) -> float:
    """Move towards the goal from where it is. Returns what is left of the error, over the arm's length."""
    least, stalls, left = math.inf, 0, math.inf
    for step in range(_STEPS + 1):
        error = _error(arm)
        left = math.sqrt(dot6(error, error)) / arm.length
        stalls += left > _STALLED * least
        least = min(least, left)
        if left < _EXACT or stalls > _PATIENCE or step == _STEPS:
            break
        _step(arm, error, limited)
    return left


@inner
def _random(arm: Arm) -> float:
    """From 0 to 1, by Park and Miller's generator."""
    arm.seed = arm.seed * _MULTIPLIER % _MODULUS
    return arm.seed / _MODULUS


@inner
def _scatter(arm: Arm, start: Table[float], spread: float) -> None:
    for index in range(len(arm.coordinates)):
        joint, middle = arm.coordinates[index], start[index]
        joint.q = middle
        if joint.used and spread > 0.0:
            reach = math.pi if joint.periodic else max(arm.length, math.pi)
            low, high = max(joint.lower, middle - 2.0 * reach), min(joint.upper, middle + 2.0 * reach)
            joint.q += spread * (low + (high - low) * _random(arm) - middle)


@inner
def _unwind(arm: Arm, start: Table[float]) -> float:
    """Take off the whole turns that bring it nearest to the start, within limits. Returns its distance from there."""
    squared = 0.0
    for index in range(len(arm.coordinates)):
        joint = arm.coordinates[index]
        if joint.used and joint.periodic:
            nearest = joint.q - math.tau * math.floor((joint.q - start[index]) / math.tau + 0.5)
            shifted = nearest + (math.tau if nearest < joint.lower else -math.tau if nearest > joint.upper else 0.0)
            joint.q = shifted if joint.lower <= shifted <= joint.upper else nearest
        squared += (joint.q - start[index]) ** 2
    return math.sqrt(squared)


@inner
def _three_of(numbers: Table[float], first: int, stride: int) -> Vec3:
    return Vec3(numbers[first], numbers[first + stride], numbers[first + 2 * stride])


@inner
def read_goal(arm: Arm, numbers: Table[float], first: int) -> None:
    """From the first three rows of a 4 × 4 pose."""
    y, z = _three_of(numbers, first + _ROW, 1), _three_of(numbers, first + 2 * _ROW, 1)
    arm.goal_rotation = Mat3(_three_of(numbers, first, 1), y, z)
    arm.goal_position = _three_of(numbers, first + _ROW - 1, _ROW)


@entry
def find_solutions(
    arm: Arm, goal: Table[float], turning: bool, limited: bool, start: Table[float], starts: int, found: Table[float]
) -> int:
    """Fill `found` with rows of a distance from the start and a q, and return their number.

    If there are none, its first row holds the q that came closest.
    """
    width, count, closest = len(start) + 1, 0, math.inf
    read_goal(arm, goal, 0)
    count_rotation(arm, turning)
    arm.seed = _SEED
    for attempt in range(starts):
        _scatter(arm, start, min(attempt / _WIDENING, 1.0))
        left = descend(arm, limited)
        if left < REACHED or (count == 0 and left < closest):
            closest, found[count * width] = left, _unwind(arm, start)
            for index in range(width - 1):
                found[count * width + 1 + index] = arm.coordinates[index].q
            count += left < REACHED
        if count * width == len(found) or (attempt == 0 and count == 1 and found[0] < _NEAR):
            break
    return count
