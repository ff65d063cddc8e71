"""The joints between a machine's root and one of its links, as kernels see them: its pose and Jacobian."""

import math
from collections.abc import Sequence

from worksite.errors import InputError
from worksite.geometry.blocks import zero6
from worksite.geometry.rotations import rotation_about
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, compose, cross, norm
from worksite.kernel import Mat6, Row, Table, Vec6, inner
from worksite.model.links import Link, Mimic
from worksite.model.tables import BALL, REVOLUTE, join

_LEVER = 0.3  # of the arm's length: the distance that a radian of error counts as
_SHORTEST = 0.01  # m


class Axis(Row):
    """A moving joint. Fixed ones are merged into the next."""

    origin: Vec3  # in the last one's frame
    turn: Mat3
    axis: Vec3
    turns: bool
    coordinate: int  # It stands at `ratio` times this one, plus `offset`.
    ratio: float
    offset: float
    place: Vec3  # in the machine's frame, as last posed
    direction: Vec3


class Coordinate(Row):
    lower: float
    upper: float
    used: bool  # It moves the tip.
    periodic: bool  # A whole turn of it changes nothing.
    q: float
    step: float
    held: bool  # at a limit, for this step
    column: Vec6  # of the Jacobian, with spin weighted by `lever`


class Arm(Row):
    axes: Table[Axis]
    coordinates: Table[Coordinate]  # all of the machine's, in the order of q
    tip_origin: Vec3
    tip_turn: Mat3
    length: float  # m, roughly
    lever: float  # m/rad; 0 if the tip's rotation does not matter
    position: Vec3  # of the tip, as last posed
    rotation: Mat3
    goal_position: Vec3
    goal_rotation: Mat3
    seed: int
    square: Mat6  # working space, as is the next
    inverse: Mat6


def arm_of(links: Sequence[Link], independent: Sequence[Link], tip: str) -> Arm:
    by_name, names = {link.name: link for link in links}, [link.joint.name for link in independent]
    path = [by_name[tip]]
    while path[0].parent is not None:
        path.insert(0, by_name[path[0].parent])
    arm, origin, turn = Arm(), ZERO, IDENTITY
    for joint in (link.joint for link in independent):
        arm.coordinates.add().set(lower=joint.lower, upper=joint.upper, periodic=True)
    for joint in (link.joint for link in path):
        origin, turn = origin + turn @ joint.position, compose(turn, joint.rotation)
        arm.length += norm(joint.position) if len(arm.axes) else 0.0
        if joint.kind == BALL:
            raise InputError(f"Inverse kinematics cannot reach {tip!r}, which lies beyond a ball joint")
        if joint.has_coordinate:
            mimic, turns = joint.mimic or Mimic(joint.name), joint.kind == REVOLUTE
            axis = arm.axes.add().set(origin=origin, turn=turn, axis=joint.axis, turns=turns)
            axis.set(coordinate=names.index(mimic.joint), ratio=mimic.multiplier, offset=mimic.offset)
            coordinate = arm.coordinates[axis.coordinate]
            coordinate.set(used=True, periodic=coordinate.periodic and turns and mimic.multiplier % 1 == 0)
            arm.length += 0.0 if turns or math.isinf(joint.upper - joint.lower) else joint.upper - joint.lower
            origin, turn = ZERO, IDENTITY
    return arm.set(tip_origin=origin, tip_turn=turn, length=max(arm.length, _SHORTEST))


@inner
def count_rotation(arm: Arm, matters: bool) -> None:
    arm.lever = _LEVER * arm.length if matters else 0.0


@inner
def pose_arm(arm: Arm) -> None:
    position, rotation = ZERO, IDENTITY
    for index in range(len(arm.axes)):
        axis = arm.axes[index]
        position, rotation = position + rotation @ axis.origin, compose(rotation, axis.turn)
        axis.place, axis.direction = position, rotation @ axis.axis
        amount = axis.ratio * arm.coordinates[axis.coordinate].q + axis.offset
        if axis.turns:
            rotation = compose(rotation, rotation_about(axis.axis, amount))
        else:
            position += axis.direction * amount
    arm.position, arm.rotation = position + rotation @ arm.tip_origin, compose(rotation, arm.tip_turn)


@inner
def fill_columns(arm: Arm) -> None:
    for index in range(len(arm.coordinates)):
        arm.coordinates[index].column, arm.coordinates[index].held = zero6(), False
    for index in range(len(arm.axes)):
        axis = arm.axes[index]
        column = join(ZERO, axis.direction)
        if axis.turns:
            column = join(axis.direction * arm.lever, cross(axis.direction, arm.position - axis.place))
        arm.coordinates[axis.coordinate].column += column * axis.ratio
