"""Joints made of springs and dampers: those that close loops, and those between links that are free bodies.

Every stretch is measured along the second body's axes, so its rate is exactly what its term watches.
"""

import math

from worksite.dynamics.couplings import add_line, add_spring, couple_bodies
from worksite.dynamics.joints import add_joint, advance_joint
from worksite.dynamics.tables import BALL, SLIDE, Coupling, Pin, State
from worksite.geometry.blocks import zero6
from worksite.geometry.vectors import ZERO, Mat3, Vec3, compose, cross, dot, perpendicular, transpose
from worksite.kernel import Vec6, dot6, entry, inner
from worksite.model.tables import NONE, REVOLUTE, LinkRow, Skeleton, angular_part, join, linear_part, velocity_at


@inner
def _placed(skeleton: Skeleton, body: int, anchor: Vec3, axes: Mat3) -> tuple[Vec3, Mat3]:
    """A point and three axes of a body, or of the world if that is NONE."""
    if body == NONE:
        return anchor, axes
    row = skeleton.bodies[body]
    return row.position + row.rotation @ anchor, compose(axes, transpose(row.rotation))


@inner
def _hold(state: State, coupling: Coupling, pin: Pin, row: Vec6, stretch: float, stiffness: float) -> None:
    add_spring(state, coupling, row, stretch, stiffness, pin.damping_time)


@inner
def _hold_square(state: State, coupling: Coupling, pin: Pin, of_a: Vec3, of_b: Vec3) -> None:
    """Keep a direction of each body at right angles."""
    _hold(state, coupling, pin, join(cross(of_a, of_b), ZERO), dot(of_a, of_b), pin.turning_stiffness)


@inner
def mount_body(skeleton: Skeleton, link: LinkRow) -> int:
    return NONE if link.mount == NONE else skeleton.links[link.mount].body


@inner
def joint_row(skeleton: Skeleton, link: LinkRow) -> Vec6:
    """Takes a sprung joint's speed from the twist of its link past its mount, at the link's origin."""
    axis = skeleton.bodies[link.body].rotation @ link.axis
    return join(axis, ZERO) if link.sprung == REVOLUTE else join(ZERO, axis)


@inner
def _held(pin: Pin) -> tuple[int, int]:
    """How many directions it holds of moving, and of turning."""
    return (2, 3) if pin.kind == SLIDE else (3, 0) if pin.kind == BALL else (3, 2)


@inner
def _couple_pin(state: State, pin: Pin) -> None:
    pin.point, a = _placed(state.skeleton, pin.body_a, pin.anchor_a, pin.axes_a)
    on_b, b = _placed(state.skeleton, pin.body_b, pin.anchor_b, pin.axes_b)
    pin.coupling = len(state.couplings)
    coupling = couple_bodies(state, pin.body_a, pin.body_b, pin.point)
    moves, turns = _held(pin)
    for k in range(moves):
        axis = b.x if k == 0 else b.y if k == 1 else b.z
        _hold(state, coupling, pin, join(ZERO, axis), dot(pin.point - on_b, axis), pin.stiffness)
    for k in range(turns):
        _hold_square(state, coupling, pin, a.z if k < 2 else a.x, b.x if k == 0 else b.y)
    if pin.joint != NONE:  # the joint's drive and limits, then its damping and applied force
        link = state.skeleton.links[pin.joint]
        row = joint_row(state.skeleton, link)
        add_joint(state, coupling, link, row, link.load, link.stiffness)
        add_line(state, coupling, row, state.dt * link.torque, state.dt * link.damping, -math.inf, math.inf)


@entry
def couple_pins(state: State) -> None:
    for index in range(len(state.pins)):
        _couple_pin(state, state.pins[index])


@inner
def _measure_joint(state: State, link: LinkRow) -> None:
    """Take a sprung joint's position and speed from its two bodies. An angle counts its whole turns."""
    skeleton = state.skeleton
    body, mount = skeleton.bodies[link.body], mount_body(skeleton, link)
    twist = join(body.spin, velocity_at(body, body.position))
    if mount != NONE:
        twist -= join(skeleton.bodies[mount].spin, velocity_at(skeleton.bodies[mount], body.position))
    advance_joint(state, link, dot6(joint_row(skeleton, link), twist))
    origin, axes = _placed(skeleton, mount, link.origin, transpose(link.turn))
    if link.sprung == REVOLUTE:
        mark = perpendicular(link.axis)
        turned = axes @ (body.rotation @ mark)
        angle = math.atan2(dot(cross(mark, turned), link.axis), dot(mark, turned))
        link.q = angle + math.tau * math.floor((link.q - angle) / math.tau + 0.5)
    else:
        link.q = dot(axes @ (body.position - origin), link.axis)


@entry
def advance_pins(state: State) -> None:
    for index in range(len(state.pins)):
        pin = state.pins[index]
        coupling, wrench, pin.energy = state.couplings[pin.coupling], zero6(), 0.0
        moves, turns = _held(pin)
        for place in range(coupling.first_line, coupling.first_line + coupling.lines):
            line = state.lines[place]
            wrench += line.row * (line.impulse / state.dt)
            if place < coupling.first_line + moves + turns:
                pin.energy += 0.5 * (line.bias - line.spring * line.speed) ** 2 / line.spring
        pin.torque, pin.force = angular_part(wrench), linear_part(wrench)
        if pin.joint != NONE:
            _measure_joint(state, state.skeleton.links[pin.joint])
