"""Turns a loose body on for a step with no torque, keeping its angular momentum and its energy to rounding.

Its motion is a steady turn about the momentum, as if every moment of inertia were the middle one, and a remainder in
its own frame. The two commute. The remainder is a steady turn too for a body of revolution, and otherwise follows the
implicit midpoint rule.
"""

import math

from worksite.geometry.rotations import turned
from worksite.geometry.vectors import IDENTITY, Mat3, Vec3, clamp, compose, cross, dot, norm, skew, solve3, unrotate
from worksite.kernel import inner
from worksite.model.tables import BodyRow

_NO_TURN = 1e-6  # rad in a step, below which the spin does not change
_MOST_TURN = 0.3  # rad in one part of the remainder
_MOST_PARTS = 1000
_ROUNDS = 16
_SETTLED = 1e-26  # the squared relative change at which the midpoint is found


@inner
def _middle_eigenvalue(matrix: Mat3) -> float:
    """Of a symmetric one, by Viète's solution of the cubic."""
    mean = (matrix.x.x + matrix.y.y + matrix.z.z) / 3.0
    x, y, z = matrix - IDENTITY * mean
    spread = math.sqrt((dot(x, x) + dot(y, y) + dot(z, z)) / 6.0)
    if spread <= mean * _NO_TURN**2:
        return mean
    return mean - 2.0 * spread * math.sin(math.asin(clamp(dot(x, cross(y, z)) / (2.0 * spread**3), -1.0, 1.0)) / 3.0)


@inner
def _cayley(turn: Vec3) -> Mat3:
    """A rotation about `turn` by very nearly its length, with no sines."""
    squared = dot(turn, turn)
    half = turn * (0.5 + squared * (1.0 / 24.0 + squared / 240.0))  # the tangent of half the angle
    return IDENTITY + (skew(half) + compose(skew(half), skew(half))) * (2.0 / (1.0 + dot(half, half)))


@inner
def _remainder(inertia: Mat3, middle: float, momentum: Vec3, dt: float) -> Mat3:
    """The turn in its own frame. Being about the mean of the rates before and after, it keeps the energy."""
    after, turn = momentum, IDENTITY
    for _ in range(_ROUNDS):
        mean = (momentum + after) * 0.5
        turn, last = _cayley((solve3(inertia, mean) - mean * (1.0 / middle)) * dt), after
        after = unrotate(turn, momentum)
        if dot(after - last, after - last) <= _SETTLED * dot(after, after):
            break
    return turn


@inner
def rotate_freely(body: BodyRow, dt: float) -> None:
    angle = norm(body.spin) * dt
    if angle < _NO_TURN:
        body.rotation = turned(body.rotation, body.spin * dt)
        return
    inertia, rotation = body.own_inertia, body.rotation
    own, middle = inertia @ unrotate(rotation, body.spin), _middle_eigenvalue(inertia)
    steady, parts = (rotation @ own) * (dt / middle), min(math.ceil(angle / _MOST_TURN), _MOST_PARTS)
    for _ in range(parts):
        turn = _remainder(inertia, middle, own, dt / parts)
        rotation, own = compose(rotation, turn), unrotate(turn, own)
    body.rotation = turned(rotation, steady)
    body.spin = body.rotation @ solve3(inertia, own)
