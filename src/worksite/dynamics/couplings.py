"""Building couplings: their sides (Jacobians) and their terms."""

import math

from worksite.collision.tables import AWAKE
from worksite.dynamics.tables import Ball, Coupling, Line, Side, State
from worksite.geometry.blocks import clear, column, unit6
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, axis_of, cross
from worksite.kernel import LANES, NONE, Vec6, inner
from worksite.model.tables import angular_part, join, linear_part

PUSH_OUT_SPEED = 1.0  # m/s: no sudden overlap, however deep, drives bodies apart faster


@inner
def start_coupling(state: State) -> Coupling:
    coupling = state.couplings.add()
    coupling.first_side, coupling.first_line, coupling.first_ball = len(state.sides), len(state.lines), len(state.balls)
    coupling.sides = coupling.lines = coupling.balls = 0
    coupling.is_tie = False
    return coupling


@inner
def side_for(state: State, coupling: Coupling, node: int) -> Side:
    for index in range(coupling.first_side, len(state.sides)):
        if state.sides[index].node == node:
            return state.sides[index]
    side = state.sides.add()
    side.node = node
    clear(side.by_dof)
    coupling.sides += 1
    return side


@inner
def add_body(state: State, coupling: Coupling, index: int, point: Vec3, sign: float) -> None:
    skeleton, collider = state.skeleton, state.space.colliders[index]
    body = skeleton.bodies[state.space.bays[collider.bay].body if collider.is_cargo else index]
    if body.link != NONE:
        link = skeleton.links[body.link]
        chain, dof = skeleton.chains[link.chain], link.last_dof
        while dof != NONE:
            motion, row = skeleton.dofs[dof].motion, dof - chain.first_dof
            spin = angular_part(motion)
            side = side_for(state, coupling, state.chain_nodes[link.chain] + row // LANES)
            side.by_dof[row % LANES] += join(spin, linear_part(motion) + cross(spin, point - chain.origin)) * sign
            dof = skeleton.dofs[dof].parent
    elif collider.state == AWAKE:
        side, arm = side_for(state, coupling, state.activities[index].node), point - body.centre
        for k in range(3):
            axis = axis_of(k) * sign
            side.by_dof[k], side.by_dof[3 + k] = join(axis, cross(axis, arm)), join(ZERO, axis)


@inner
def finish_sides(state: State, coupling: Coupling) -> None:
    for index in range(coupling.first_side, len(state.sides)):
        side = state.sides[index]
        for k in range(LANES):
            side.by_axis[k] = column(side.by_dof, k)


@inner
def couple_bodies(state: State, body_a: int, body_b: int, point: Vec3) -> Coupling:
    """A coupling on the twist of one body past another, or past the world if that is NONE, at a point."""
    coupling = start_coupling(state)
    for side in range(1 if body_b == NONE else 2):
        add_body(state, coupling, body_b if side else body_a, point, 1.0 - 2.0 * side)
    finish_sides(state, coupling)
    return coupling


@inner
def couple_node(state: State, node: int) -> Coupling:
    """A coupling on a node's own six speeds."""
    coupling = start_coupling(state)
    side = side_for(state, coupling, node)
    for k in range(LANES):
        side.by_dof[k] = side.by_axis[k] = unit6(k)
    return coupling


@inner
def add_line(state: State, coupling: Coupling, row: Vec6, bias: float, gain: float, lower: float, upper: float) -> Line:
    line = state.lines.add()
    line.row, line.bias, line.gain, line.lower, line.upper = row, bias, gain, lower, upper
    line.speed = line.impulse = line.spring = 0.0
    line.slope = gain
    coupling.lines += 1
    return line


@inner
def add_stop(
    state: State, coupling: Coupling, row: Vec6, depth: float, stiffness: float, damping: float, sudden: bool
) -> Line:
    """A spring and damper that only pushes, and has no damping across a gap.

    A `sudden` overlap gets just enough more damping that the push ends at PUSH_OUT_SPEED, and takes as long
    as the overlap took to arise. So it cannot launch a body, yet a load at rest still meets the whole spring.
    """
    dt = state.dt
    resistance = dt * stiffness
    if depth > 0.0:
        least_time = max(depth / PUSH_OUT_SPEED, state.settling_time) if sudden else 0.0
        resistance = max(resistance + damping, stiffness * least_time)
    line = add_line(state, coupling, row, dt * stiffness * depth, dt * resistance, 0.0, math.inf)
    line.spring = dt * dt * stiffness
    return line


@inner
def add_spring(state: State, coupling: Coupling, row: Vec6, stretch: float, stiffness: float, lag: float) -> Line:
    """A spring and damper that pushes and pulls. `lag` is its damping over its stiffness, s."""
    rate = state.dt * stiffness
    line = add_line(state, coupling, row, -rate * stretch, rate * (state.dt + lag), -math.inf, math.inf)
    line.spring = rate * state.dt
    return line


@inner
def add_ball(state: State, coupling: Coupling, stretch: Vec3, stiffness: float, damping: float, bound: float) -> Ball:
    """A spring and damper whose impulse is no longer than `bound`. The caller sets its three rows."""
    ball = state.balls.add()
    ball.bias, ball.gain = stretch * (-state.dt * stiffness), state.dt * (state.dt * stiffness + damping)
    ball.spring = state.dt * state.dt * stiffness
    ball.bound, ball.loads, ball.speed, ball.impulse, ball.slope = bound, 0, ZERO, ZERO, ball.gain
    coupling.balls += 1
    return ball


@inner
def force_row(arm: Vec3, direction: Vec3) -> Vec6:
    """Watches the speed along a direction of a point at `arm` from the coupling's."""
    return join(cross(arm, direction), direction)


@inner
def watch_spin(ball: Ball) -> None:
    ball.x, ball.y, ball.z = join(X_AXIS, ZERO), join(Y_AXIS, ZERO), join(Z_AXIS, ZERO)
