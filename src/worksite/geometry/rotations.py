"""Rotation matrices: making them, and reading angles from them."""

import math

import numpy as np

from worksite.geometry.vectors import (
    IDENTITY,
    TINY,
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    Array,
    Mat3,
    Vec3,
    across,
    compose,
    cross,
    dot,
    matrix_of,
    norm,
    outer,
    skew,
    transpose,
    unit,
)
from worksite.kernel import inner

_LOCKED = 1e-8  # cosine of the pitch
_NEAR_HALF_TURN = -0.9  # cosine, below which the sine is too small to give the axis


@inner
def rotation_about(axis: Vec3, angle: float) -> Mat3:
    """Rodrigues' formula, for a unit axis."""
    cosine = math.cos(angle)
    return IDENTITY * cosine + skew(axis) * math.sin(angle) + outer(axis, axis) * (1.0 - cosine)


@inner
def rotation_by(turn: Vec3) -> Mat3:
    """For an axis times an angle."""
    return rotation_about(unit(turn, X_AXIS), norm(turn))


@inner
def turned(rotation: Mat3, turn: Vec3) -> Mat3:
    """`rotation` after a further turn (axis times angle), with rounding errors squared away."""
    angle = norm(turn)
    if angle < TINY:
        return rotation
    result = compose(rotation_about(turn * (1.0 / angle), angle), rotation)
    first = unit(result.x, X_AXIS)
    second = unit(across(result.y, first), Y_AXIS)
    return Mat3(first, second, cross(first, second))


@inner
def rotate_tensor(rotation: Mat3, tensor: Mat3) -> Mat3:
    """R T Rᵀ."""
    return compose(compose(rotation, tensor), transpose(rotation))


def from_rpy(roll: float, pitch: float, yaw: float) -> Mat3:
    """As in URDF: about the fixed x, then y, then z axis."""
    return compose(rotation_about(Z_AXIS, yaw), compose(rotation_about(Y_AXIS, pitch), rotation_about(X_AXIS, roll)))


def to_rpy(rotation: Mat3) -> Vec3:
    pitch = math.atan2(-rotation.z.x, math.hypot(rotation.x.x, rotation.y.x))
    if math.hypot(rotation.x.x, rotation.y.x) < _LOCKED:  # Roll and yaw then turn about one axis.
        return Vec3(0.0, pitch, math.atan2(-rotation.x.y, rotation.y.y))
    return Vec3(math.atan2(rotation.z.y, rotation.z.z), pitch, math.atan2(rotation.y.x, rotation.x.x))


def pose_of(position: Vec3, rotation: Mat3) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation, position
    return pose


def rpy_of(matrix: Array) -> Vec3:
    """Of a rotation, or of a (4, 4) pose."""
    return to_rpy(matrix_of(matrix[:3, :3]))


def wrapped(angle: float) -> float:
    """The same angle between −π and π."""
    return (angle + math.pi) % math.tau - math.pi


@inner
def turn_of(rotation: Mat3) -> Vec3:
    """Its axis times its angle."""
    x, y, z = rotation
    sine, cosine = Vec3(z.y - y.z, x.z - z.x, y.x - x.y) * 0.5, 0.5 * (x.x + y.y + z.z - 1.0)
    angle = math.atan2(norm(sine), cosine)
    if cosine > _NEAR_HALF_TURN:
        return unit(sine, X_AXIS) * angle
    spread = (rotation + transpose(rotation)) * 0.5 - IDENTITY * cosine  # Near half a turn, its rows give the axis.
    axis = spread.x if x.x >= y.y and x.x >= z.z else spread.y if y.y >= z.z else spread.z
    return unit(axis, X_AXIS) * math.copysign(angle, dot(axis, sine))
