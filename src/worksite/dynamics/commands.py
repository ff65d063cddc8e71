"""Users' commands to a machine's joints and actuators. Control loops give them at every step, so they are compiled."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import clamp
from worksite.kernel import Row, Table, entry, inner
from worksite.model.machine import Machine
from worksite.model.tables import PD, RELEASED, SERVO, LinkRow, Skeleton
from worksite.model.toml_tables import choices

PerJoint = ArrayLike | Mapping[str, float]
"""One value for each of the machine's `joint_names`, or values for some joints by name."""

TARGETS, SPEEDS, TORQUES, CONTROLS = range(4)
POSITIONS, EFFORTS = range(4, 6)  # and SPEEDS, to be read


class CommandBuffer(Row):
    """Where one machine's commands are handed over, and its readings fetched."""

    skeleton: Skeleton
    first_link: int
    generation: int  # of that link's body
    links: Table[int]  # of its joints
    values: Table[float]  # one for each joint; NaN for no command
    controls: Table[float]  # one for each actuator


@inner
def _let_go(link: LinkRow, mode: int) -> None:
    link.mode, link.seeks_target, link.speed, link.push, link.pull = mode, False, 0.0, link.friction, link.friction


@inner
def _command(link: LinkRow, kind: int, value: float) -> None:
    link.torque = 0.0
    if kind == TORQUES:
        _let_go(link, RELEASED)
        link.torque = 0.0 if link.kinematic else clamp(value, -link.strength, link.strength)
    elif kind == TARGETS and link.has_gains:
        _let_go(link, PD)
        link.target = value
    else:
        link.mode, link.seeks_target, link.push, link.pull = SERVO, kind == TARGETS, link.strength, link.strength
        link.target, link.speed = (
            (clamp(value, link.lower, link.upper), 0.0) if kind == TARGETS else (link.target, value)
        )


@inner
def _is_living(buffer: CommandBuffer) -> bool:
    skeleton = buffer.skeleton
    if buffer.first_link >= len(skeleton.links):
        return False
    return skeleton.bodies[skeleton.links[buffer.first_link].body].generation == buffer.generation


@entry
def give_commands(buffer: CommandBuffer, kind: int, is_partial: bool) -> bool:
    """Returns False, having done nothing, if the machine has gone or if a number that is needed is not finite."""
    skeleton, values = buffer.skeleton, buffer.controls if kind == CONTROLS else buffer.values
    for index in range(len(values)):
        if not (is_partial or math.isfinite(values[index])):
            return False
    if not _is_living(buffer):
        return False
    for index in range(len(values)):
        if math.isnan(values[index]):
            continue
        if kind == CONTROLS:
            actuator = skeleton.actuators[skeleton.links[buffer.first_link].first_actuator + index]
            actuator.control = clamp(values[index], actuator.least_control, actuator.most_control)
        elif skeleton.links[buffer.links[index]].strength > 0.0:
            _command(skeleton.links[buffer.links[index]], kind, values[index])
    return True


@entry
def fetch_readings(buffer: CommandBuffer, kind: int) -> bool:
    """Into its `values`. Returns False if the machine has gone."""
    if not _is_living(buffer):
        return False
    for index in range(len(buffer.links)):
        link = buffer.skeleton.links[buffer.links[index]]
        if kind == EFFORTS:
            actuation = clamp(link.actuation, -link.strength, link.strength)
            buffer.values[index] = (link.effort if link.mode == SERVO else 0.0) + link.torque + actuation
        else:
            buffer.values[index] = link.q if kind == POSITIONS else link.qd
    return True


def require_named(machine: Machine, kind: str, name: object, names: Sequence[str]) -> None:
    if not isinstance(name, str) or name not in names:
        raise InputError(f"{machine.name} has no {kind} {name!r}. {choices(str(name), names)}")


def joint_amounts(machine: Machine, what: str, given: PerJoint, fitting: Sequence[str]) -> dict[str, float]:
    """Values of 0 or more, which apply to the `fitting` joints alone. One number stands for all of those."""
    if isinstance(given, Mapping):
        for name in given:
            require_named(machine, "joint", name, machine.joint_names)
        amounts = dict(given)
    elif not isinstance(given, Sequence) and np.ndim(given) == 0:
        amounts = dict.fromkeys(fitting or machine.joint_names, checks.number(what, given))
    else:
        listed = zip(machine.joint_names, machine.per_joint(what, given).tolist(), strict=True)
        amounts = {name: value for name, value in listed if value or name in fitting}
    if not machine.joint_names:
        raise InputError(f"{what} does not apply to {machine.name}, which has no joints")
    if unfit := [name for name in amounts if name not in fitting]:
        raise InputError(f"{what} does not apply to joint {unfit[0]!r}, which is kinematic or has no drive")
    return {name: checks.not_negative(f"{what} of {name}", value) for name, value in amounts.items()}
