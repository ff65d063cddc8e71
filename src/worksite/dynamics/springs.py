"""Makes spring joints: a plain one, those for a machine's loops, and those for its joints where they are springs."""

import math
from dataclasses import dataclass

from worksite.dynamics.spring_joints import ALL, mount_body
from worksite.dynamics.tables import SpringJoint
from worksite.geometry.vectors import IDENTITY, Mat3, Vec3, compose, cross, perpendicular, transpose
from worksite.kernel import NONE
from worksite.model.links import Loop
from worksite.model.tables import REVOLUTE, Skeleton

LEVER = 0.1  # m: against turning, a joint is as stiff as its spring would be at this distance
_LIMITS = ("max_force", "max_torque", "breaking_force", "breaking_torque", "breaking_stretch")


@dataclass(frozen=True)
class Spring:
    stiffness: float = 1e6  # N/m
    damping: float = 100.0  # N·s/m

    @property
    def damping_time(self) -> float:
        return self.damping / self.stiffness


def axes_about(axis: Vec3) -> Mat3:
    first = perpendicular(axis)
    return Mat3(first, cross(axis, first), axis)


def spring_joint(body_a: int, body_b: int) -> SpringJoint:
    """A ball joint between the bodies' origins that neither slips nor breaks, and has no stiffness yet."""
    joint = SpringJoint(body_a=body_a, body_b=body_b, axes_a=IDENTITY, axes_b=IDENTITY, held_moves=ALL, link=NONE)
    return joint.set(**dict.fromkeys(_LIMITS, math.inf))


def loop_joint(loop: Loop, body_a: int, body_b: int, softest: Spring | None) -> SpringJoint:
    """`softest` stands in for a loop that is stiffer than it."""
    joint = spring_joint(body_a, body_b).set(anchor_a=loop.anchor_a, anchor_b=loop.anchor_b, is_loop=True)
    if any(loop.axis_a):
        joint.set(held_turns=ALL - 1, axes_a=axes_about(loop.axis_a), axes_b=axes_about(loop.axis_b))
    if loop.weld is not None:
        joint.set(held_turns=ALL, axes_b=transpose(loop.weld))
    if softest and softest.stiffness < loop.stiffness:
        return _sprung(joint, softest)
    return joint.set(stiffness=loop.stiffness, turning_stiffness=loop.stiffness)


def link_joint(skeleton: Skeleton, index: int, spring: Spring) -> SpringJoint:
    """For a link that is a free body. Its drive and limits are made no stiffer than the joint."""
    link = skeleton.links[index]
    turns, axes = link.sprung == REVOLUTE, axes_about(link.axis)
    joint = _sprung(spring_joint(link.body, mount_body(skeleton, link)), spring)
    joint.set(link=index, anchor_b=link.origin, axes_a=axes, axes_b=compose(axes, transpose(link.turn)))
    joint.set(held_moves=ALL - (not turns), held_turns=ALL - turns)
    link.stiffness = min(link.stiffness, joint.turning_stiffness if turns else joint.stiffness)
    link.damping_time = spring.damping_time
    return joint


def _sprung(joint: SpringJoint, spring: Spring) -> SpringJoint:
    joint.set(stiffness=spring.stiffness, damping=spring.damping)
    return joint.set(turning_stiffness=spring.stiffness * LEVER**2, turning_damping=spring.damping * LEVER**2)
