"""Checks on the names, choices and colours that a world is given."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.body import Body
from worksite.dynamics.robot import Robot
from worksite.dynamics.springs import Spring
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.model.parts import Colour
from worksite.model.toml_tables import choices

Named = TypeVar("Named", Body, Robot)


def chosen(what: str, given: object, *valid: str) -> str:
    if given not in valid:
        raise InputError(f"There is no {what}={given!r}. {choices(str(given), valid)}")
    return str(given)


def named(kind: str, name: str, things: Iterable[Named]) -> Named:
    known = {thing.name: thing for thing in reversed(list(things)) if thing.name}
    if not isinstance(name, str) or name not in known:
        raise InputError(f"This world has no {kind} named {name!r}. {choices(str(name), sorted(known))}")
    return known[name]


def require_new(kind: str, name: str, things: Iterable[Named]) -> None:
    if not isinstance(name, str):
        raise InputError(f"name must be text, not {name!r}")
    if name and any(thing.name == name for thing in things):
        raise InputError(f"This world already has a {kind} named {name!r}")


def checked_spring(stiffness: float | None, damping: float | None, applies: bool) -> Spring:
    if not applies and (stiffness is not None or damping is not None):
        raise InputError(
            f'joint_{"damping" if stiffness is None else "stiffness"} applies only with joints="springs", where it '
            "holds each link to its parent. For a joint that gives about its axis, call robot.set_gains(kp, kd)"
        )
    return Spring(
        Spring.stiffness if stiffness is None else checks.amount("joint_stiffness", stiffness),
        Spring.damping if damping is None else checks.not_negative("joint_damping", damping),
    )


def checked_colour(colour: ArrayLike | None) -> Colour | None:
    if colour is None:
        return None
    values = checks.numbers("colour", colour, 4 if np.iterable(colour) and len(list(colour)) == 4 else 3).tolist()
    if not all(0 <= value <= 1 for value in values):
        raise InputError(f"colour must be red, green, blue and perhaps opacity, each from 0 to 1, not {colour!r}")
    red, green, blue, opacity = (*values, 1.0)[:4]
    return red, green, blue, opacity
