"""Stored numbers come from a file, and kernels trust what they are given. These raise ValueError."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.forest.stands.stand import MAX_SPAN
from worksite.geometry.vectors import Mat3, Vec3, matrix_of
from worksite.model.tables import BodyRow
from worksite.recording.frames import from_base64

NEAR = 10 * MAX_SPAN  # m from the site's middle
FASTEST = 1e3  # m/s or rad/s
MOTION = 18  # numbers: a position, a rotation by rows, a velocity and a spin
_ROUNDING = 1e-6


def require(what: str, values: ArrayLike, least: float, most: float) -> NDArray[Any]:
    numbers = np.asarray(values)
    if numbers.dtype.kind not in "if" or not ((numbers >= least) & (numbers <= most)).all():
        raise ValueError(f"{what} is out of range")
    return numbers


def column(what: str, text: str, dtype: str, least: float, most: float, width: int = 0) -> NDArray[Any]:
    numbers = require(what, from_base64(text, dtype), least, most)
    return numbers.reshape(-1, width) if width else numbers


def motion_of(rows: NDArray[np.void]) -> NDArray[np.float64]:
    """Of rows of the table of bodies."""
    return np.hstack([rows["position"], rows["rotation"].reshape(-1, 9), rows["velocity"], rows["spin"]])


def set_motion(body: BodyRow, numbers: NDArray[np.float64]) -> None:
    position, *rows, velocity, spin = require("a body's place", numbers, -NEAR, NEAR).reshape(MOTION // 3, 3)
    require("a body's speed", [velocity, spin], -FASTEST, FASTEST)
    if abs(np.array(rows) @ np.transpose(rows) - np.eye(3)).max() > _ROUNDING or np.linalg.det(rows) < 0:
        raise ValueError("a body's rotation is none")
    rotation: Mat3 = matrix_of(np.array(rows))
    body.set(position=position, rotation=rotation, velocity=velocity, spin=spin)
    body.centre = Vec3(*position.tolist()) + rotation @ body.own_centre
