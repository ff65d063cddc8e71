"""A compiled model as the converters see it: with a name for everything, its flags, and what was left out."""

from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from worksite.geometry.vectors import Array, Mat3, Vec3, matrix_of
from worksite.model.mechanism import UNLIMITED, Range

WORLD = 0  # its body
FREE_JOINT, BALL_JOINT = int(mujoco.mjtJoint.mjJNT_FREE), int(mujoco.mjtJoint.mjJNT_BALL)
SLIDE, HINGE = int(mujoco.mjtJoint.mjJNT_SLIDE), int(mujoco.mjtJoint.mjJNT_HINGE)

_CONSTRAINTS = ("equality", "frictionloss", "limit", "contact")
_MOST_NAMED = 4  # in one warning


class Source:
    def __init__(self, model: Any) -> None:
        self.model, text = model, bytes(model.names)
        self.name = _name_at(text, 0)
        self.bodies = _names(text, model.name_bodyadr, "body")
        self.joints = _names(text, model.name_jntadr, "joint")
        self.geoms = _names(text, model.name_geomadr, "geom")
        self.tendons = _names(text, model.name_tendonadr, "tendon")
        self.actuators = _names(text, model.name_actuatoradr, "actuator")
        self.equalities = _names(text, model.name_eqadr, "equality")
        self.keyframes = _names(text, model.name_keyadr, "key")
        self.moves = model.body_dofnum[model.body_weldid] > 0  # for each body
        self._faults: dict[str, dict[str, None]] = {}

    def has(self, feature: str) -> bool:
        """Whether the flag of that name leaves it on."""
        flags = [feature, "constraint"] if feature in _CONSTRAINTS else [feature]
        bits = sum(int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}")) for flag in flags)
        return not self.model.opt.disableflags & bits

    def coordinates(self, joint: int) -> list[str]:
        """Its names among `joint_names`."""
        name, kind = self.joints[joint], self.model.jnt_type[joint]
        return [] if kind == FREE_JOINT else [f"{name}_{axis}" for axis in "xyz"] if kind == BALL_JOINT else [name]

    def warn(self, fault: str, names: Iterable[str]) -> None:
        """Of the things with these names, if there are any."""
        for name in names:
            self._faults.setdefault(fault, {})[name] = None

    def warn_where(self, fault: str, names: list[str], where: ArrayLike) -> None:
        self.warn(fault, (names[index] for index in np.flatnonzero(where)))

    def warnings(self) -> list[str]:
        return [f"{fault}: {_listed(list(names))}" for fault, names in self._faults.items()]


def vector(numbers: Array) -> Vec3:
    return Vec3(*numbers.tolist())


def rotation(quaternion: Array) -> Mat3:
    matrix = np.zeros(9)
    mujoco.mju_quat2Mat(matrix, unit_quaternion(quaternion))
    return matrix_of(matrix.reshape(3, 3))


def unit_quaternion(quaternion: Array) -> Array:
    scaled = quaternion.copy()
    mujoco.mju_normalize4(scaled)
    return scaled


def limits(is_limited: bool, ends: Array) -> Range:
    return (float(ends[0]), float(ends[1])) if is_limited else UNLIMITED


def _name_at(text: bytes, start: int) -> str:
    return text[start : text.index(0, start)].decode(errors="replace")


def _names(text: bytes, starts: Iterable[int], kind: str) -> list[str]:
    """One without a name goes by its kind and its number in MuJoCo."""
    names = [_name_at(text, start) for start in starts]
    taken = set(names)
    return [name or unused(f"{kind}{index}", taken) for index, name in enumerate(names)]


def unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
