"""Joints made of springs and dampers, outside any chain.

Every stretch is measured along the second body's axes, so its rate is exactly what its term watches.
"""

import math

from worksite.collision.tables import AWAKE
from worksite.dynamics.couplings import add_ball, add_line, couple_bodies
from worksite.dynamics.events import emit
from worksite.dynamics.joints import add_joint, follow_drive
from worksite.dynamics.nodes import joint_force, passive_damping
from worksite.dynamics.tables import BROKE, Ball, Coupling, SpringJoint, State
from worksite.dynamics.terms import ball_wrench
from worksite.geometry.blocks import zero6
from worksite.geometry.vectors import ZERO, Mat3, Vec3, compose, cross, dot, norm, perpendicular, transpose
from worksite.kernel import NONE, Vec6, dot6, entry, inner
from worksite.model.tables import REVOLUTE, LinkRow, Skeleton, angular_part, join, linear_part, velocity_at

ALL = 3  # directions


@inner
def _placed(skeleton: Skeleton, body: int, anchor: Vec3, axes: Mat3) -> tuple[Vec3, Mat3]:
    """A point and three axes of a body, or of the world if that is NONE."""
    if body == NONE:
        return anchor, axes
    row = skeleton.bodies[body]
    return row.position + row.rotation @ anchor, compose(axes, transpose(row.rotation))


@inner
def mount_body(skeleton: Skeleton, link: LinkRow) -> int:
    return NONE if link.mount == NONE else skeleton.links[link.mount].body


@inner
def joint_row(skeleton: Skeleton, link: LinkRow) -> Vec6:
    """Takes a sprung joint's speed from the twist of its link past its mount, at the link's origin."""
    axis = skeleton.bodies[link.body].rotation @ link.axis
    return join(axis, ZERO) if link.sprung == REVOLUTE else join(ZERO, axis)


@inner
def _hold_place(state: State, coupling: Coupling, joint: SpringJoint, apart: Vec3, axes: Mat3) -> None:
    along = axes.z if joint.held_moves == ALL else ZERO
    stretch = Vec3(dot(apart, axes.x), dot(apart, axes.y), dot(apart, along))
    spring = add_ball(state, coupling, stretch, joint.stiffness, joint.damping, state.dt * joint.max_force)
    spring.x, spring.y, spring.z = join(ZERO, axes.x), join(ZERO, axes.y), join(ZERO, along)
    if joint.presses:
        rate = state.dt * joint.stiffness
        add_line(state, coupling, join(ZERO, axes.z), -rate * dot(apart, axes.z), rate * state.dt, 0.0, math.inf)


@inner
def _hold_square(state: State, coupling: Coupling, joint: SpringJoint, a: Mat3, b: Mat3) -> None:
    """Keep pairs of directions, one of each body, at right angles."""
    mark = a.x if joint.held_turns == ALL else ZERO
    twist, bound = Vec3(dot(a.z, b.x), dot(a.z, b.y), dot(mark, b.y)), state.dt * joint.max_torque
    spring = add_ball(state, coupling, twist, joint.turning_stiffness, joint.turning_damping, bound)
    spring.x, spring.y = join(cross(a.z, b.x), ZERO), join(cross(a.z, b.y), ZERO)
    spring.z = join(cross(mark, b.y), ZERO)


@inner
def _couple(state: State, joint: SpringJoint) -> None:
    joint.point, a = _placed(state.skeleton, joint.body_a, joint.anchor_a, joint.axes_a)
    on_b, b = _placed(state.skeleton, joint.body_b, joint.anchor_b, joint.axes_b)
    joint.coupling = len(state.couplings)
    coupling = couple_bodies(state, joint.body_a, joint.body_b, joint.point)
    coupling.is_tie = joint.is_loop
    _hold_place(state, coupling, joint, joint.point - on_b, b)
    if joint.held_turns > 0:
        _hold_square(state, coupling, joint, a, b)
    if joint.link != NONE:  # that joint's drive and limits, then its passive terms and applied force
        link = state.skeleton.links[joint.link]
        row = joint_row(state.skeleton, link)
        add_joint(state, coupling, link, row, link.load, link.stiffness)
        impulse = state.dt * joint_force(link) + link.armature * link.qd
        gain = state.dt * passive_damping(link, state.dt) + link.armature
        add_line(state, coupling, row, impulse, gain, -math.inf, math.inf)


@inner
def _is_active(state: State, joint: SpringJoint) -> bool:
    colliders = state.space.colliders
    if joint.generation == 0 or not joint.lets_sleep:
        return joint.generation > 0
    return colliders[joint.body_a].state == AWAKE or (joint.body_b != NONE and colliders[joint.body_b].state == AWAKE)


@entry
def couple_spring_joints(state: State, always_implicit: bool) -> None:
    for index in range(len(state.joints)):
        if _is_active(state, state.joints[index]) and state.joints[index].always_implicit == always_implicit:
            _couple(state, state.joints[index])


@entry
def unjoin(state: State, body: int) -> None:
    for index in range(len(state.joints)):
        if state.joints[index].body_a == body or state.joints[index].body_b == body:
            state.joints[index].generation = 0


@inner
def _measure_joint(state: State, link: LinkRow) -> None:
    """Take a sprung joint's position and speed from its two bodies. An angle counts its whole turns."""
    skeleton = state.skeleton
    body, mount = skeleton.bodies[link.body], mount_body(skeleton, link)
    twist = join(body.spin, velocity_at(body, body.position))
    if mount != NONE:
        twist -= join(skeleton.bodies[mount].spin, velocity_at(skeleton.bodies[mount], body.position))
    link.qd = dot6(joint_row(skeleton, link), twist)
    link.q += state.dt * link.qd
    follow_drive(state, link, link.qd)
    origin, axes = _placed(skeleton, mount, link.origin, transpose(link.turn))
    if link.sprung == REVOLUTE:
        mark = perpendicular(link.axis)
        turned = axes @ (body.rotation @ mark)
        angle = math.atan2(dot(cross(mark, turned), link.axis), dot(mark, turned))
        link.q = angle + math.tau * math.floor((link.q - angle) / math.tau + 0.5)
    else:
        link.q = dot(axes @ (body.position - origin), link.axis)


@inner
def _energy_in(spring: Ball) -> float:
    impulse = min(norm(spring.bias - spring.speed * spring.spring), spring.bound)
    return 0.5 * impulse * impulse / spring.spring if spring.spring > 0.0 else 0.0


@inner
def loops_gain(state: State, chain: int) -> float:
    """J that the solved step adds to the springs of a chain's loops. Minus infinity if one is not yet measured."""
    gain = 0.0
    for index in range(len(state.joints)):
        joint = state.joints[index]
        if joint.generation > 0 and joint.is_loop:
            coupling = state.couplings[joint.coupling]
            if coupling.sides > 0 and state.nodes[state.sides[coupling.first_side].node].chain == chain:
                gain -= joint.energy if joint.energy > 0.0 else math.inf
                for place in range(coupling.first_ball, coupling.first_ball + coupling.balls):
                    gain += _energy_in(state.balls[place])
    return gain


@inner
def _note_load(state: State, joint: SpringJoint) -> None:
    coupling, wrench, joint.energy = state.couplings[joint.coupling], zero6(), 0.0
    for place in range(coupling.first_line, coupling.first_line + coupling.lines):
        wrench += state.lines[place].row * state.lines[place].impulse
    for place in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        wrench += ball_wrench(state.balls[place], state.balls[place].impulse)
        joint.energy += _energy_in(state.balls[place])
    joint.torque, joint.force = angular_part(wrench) * (1.0 / state.dt), linear_part(wrench) * (1.0 / state.dt)


@inner
def _is_overloaded(skeleton: Skeleton, joint: SpringJoint) -> bool:
    on_a = _placed(skeleton, joint.body_a, joint.anchor_a, joint.axes_a)[0]
    on_b = _placed(skeleton, joint.body_b, joint.anchor_b, joint.axes_b)[0]
    is_torn = norm(joint.force) > joint.breaking_force or norm(joint.torque) > joint.breaking_torque
    return is_torn or norm(on_a - on_b) > joint.breaking_stretch


@entry
def advance_spring_joints(state: State) -> None:
    for index in range(len(state.joints)):
        joint = state.joints[index]
        if _is_active(state, joint):
            _note_load(state, joint)
            if joint.link != NONE:
                _measure_joint(state, state.skeleton.links[joint.link])
            if _is_overloaded(state.skeleton, joint):
                emit(state, NONE, BROKE, index, joint.generation)
                joint.generation = 0
