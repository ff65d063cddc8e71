"""Makes the pins for a machine's loops, and for its joints where those are springs."""

from dataclasses import dataclass

from worksite.dynamics.pins import mount_body
from worksite.dynamics.tables import BALL, HINGE, SLIDE, Pin
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, compose, cross, perpendicular, transpose
from worksite.model.links import Loop
from worksite.model.tables import NONE, REVOLUTE, Skeleton

LEVER = 0.1  # m: against turning, a joint is as stiff as its spring would be at this distance


@dataclass(frozen=True)
class Spring:
    stiffness: float = 1e6  # N/m
    damping: float = 100.0  # N·s/m

    @property
    def damping_time(self) -> float:
        return self.damping / self.stiffness


def _axes(axis: Vec3) -> Mat3:
    first = perpendicular(axis)
    return Mat3(first, cross(axis, first), axis)


def loop_pin(loop: Loop, body_a: int, body_b: int, softest: Spring | None) -> Pin:
    """`softest` stands in for a loop that is stiffer than it."""
    pin = Pin(joint=NONE, body_a=body_a, body_b=body_b, anchor_a=loop.anchor_a, anchor_b=loop.anchor_b)
    if any(loop.axis_a):
        pin.set(kind=HINGE, axes_a=_axes(loop.axis_a), axes_b=_axes(loop.axis_b))
    else:
        pin.set(kind=BALL, axes_a=IDENTITY, axes_b=IDENTITY)
    if softest and softest.stiffness < loop.stiffness:
        return _sprung(pin, softest)
    return pin.set(stiffness=loop.stiffness, turning_stiffness=loop.stiffness)


def joint_pin(skeleton: Skeleton, index: int, spring: Spring) -> Pin:
    """For a link that is a free body. Its drive and limits are made no stiffer than the pin."""
    link = skeleton.links[index]
    turns, axes = link.sprung == REVOLUTE, _axes(link.axis)
    pin = Pin(kind=HINGE if turns else SLIDE, joint=index, body_a=link.body, body_b=mount_body(skeleton, link))
    _sprung(
        pin.set(anchor_a=ZERO, anchor_b=link.origin, axes_a=axes, axes_b=compose(axes, transpose(link.turn))), spring
    )
    link.stiffness = min(link.stiffness, pin.turning_stiffness if turns else pin.stiffness)
    link.damping_time = spring.damping_time
    return pin


def _sprung(pin: Pin, spring: Spring) -> Pin:
    turning = spring.stiffness * LEVER**2
    return pin.set(stiffness=spring.stiffness, turning_stiffness=turning, damping_time=spring.damping_time)
