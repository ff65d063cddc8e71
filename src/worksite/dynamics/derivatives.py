"""The gradient and Hessian of an island's cost, and its slope along a Newton step."""

import math

from worksite.dynamics.blocks import add_outer, clear, mix_rows, zero6
from worksite.dynamics.cholesky import block_of
from worksite.dynamics.tables import Ball, Coupling, Island, State
from worksite.geometry.vectors import Vec3, clamp, dot, norm
from worksite.kernel import Mat6, Vec6, dot6, inner


@inner
def ball_components(ball: Ball, twist: Vec6) -> Vec3:
    return Vec3(dot6(ball.x, twist), dot6(ball.y, twist), dot6(ball.z, twist))


@inner
def ball_wrench(ball: Ball, impulse: Vec3) -> Vec6:
    return ball.x * impulse.x + ball.y * impulse.y + ball.z * impulse.z


@inner
def bounded(impulse: Vec3, bound: float) -> Vec3:
    return impulse if dot(impulse, impulse) <= bound * bound else impulse * (bound / norm(impulse))


@inner
def project_masses(state: State, island: Island) -> None:
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node, change = state.nodes[state.ranked[rank]], zero6()
        for k in range(node.width):
            other = state.nodes[node.first + k]
            change += mix_rows(state.masses[other.masses + state.ranked[rank] - node.first], other.step)
        node.mass_step = change


@inner
def project_couplings(state: State, coupling: Coupling) -> None:
    twist = zero6()
    for index in range(coupling.first_side, coupling.first_side + coupling.sides):
        twist += mix_rows(state.sides[index].by_dof, state.nodes[state.sides[index].node].step)
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        state.lines[index].step = dot6(state.lines[index].row, twist)
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        state.balls[index].step = ball_components(state.balls[index], twist)


@inner
def project_step(state: State, island: Island) -> None:
    """Work out what the nodes' `step` does to their momentum and to each term's speed."""
    project_masses(state, island)
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        project_couplings(state, state.couplings[state.grouped[place]])


@inner
def _move_terms(state: State, coupling: Coupling, fraction: float) -> Vec6:
    """Move a coupling's terms along the step, and return their summed wrench."""
    wrench = zero6()
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        line = state.lines[index]
        line.speed += fraction * line.step
        line.impulse = clamp(line.bias - line.gain * line.speed, line.lower, line.upper)
        wrench += line.row * line.impulse
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        ball = state.balls[index]
        ball.speed += ball.step * fraction
        ball.impulse = bounded(ball.bias - ball.speed * ball.gain, ball.bound)
        wrench += ball_wrench(ball, ball.impulse)
    return wrench


@inner
def take_step(state: State, island: Island, fraction: float) -> None:
    """Go a fraction of the projected step, and bring the impulses and the gradient up to date."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        node.velocity += node.step * fraction
        node.residual += node.mass_step * fraction
        node.gradient = node.residual
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        wrench = _move_terms(state, coupling, fraction)
        for index in range(coupling.first_side, coupling.first_side + coupling.sides):
            state.nodes[state.sides[index].node].gradient -= mix_rows(state.sides[index].by_axis, wrench)


@inner
def slope_of_terms(state: State, island: Island, fraction: float) -> tuple[float, float]:
    """The first and second derivatives of the terms' potentials, a fraction of the way along the step."""
    slope = curvature = 0.0
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        for index in range(coupling.first_line, coupling.first_line + coupling.lines):
            line = state.lines[index]
            free = line.bias - line.gain * (line.speed + fraction * line.step)
            slope -= line.step * clamp(free, line.lower, line.upper)
            curvature += line.gain * line.step * line.step if line.lower < free < line.upper else 0.0
        for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
            ball = state.balls[index]
            if ball.bound > 0.0:
                wanted = ball.bias - (ball.speed + ball.step * fraction) * ball.gain
                squared, along, pace = dot(wanted, wanted), dot(wanted, ball.step), dot(ball.step, ball.step)
                if squared > ball.bound * ball.bound:
                    scale = ball.bound / math.sqrt(squared)
                    along, pace = along * scale, (pace - along * along / squared) * scale
                slope -= along
                curvature += ball.gain * pace
    return slope, curvature


@inner
def _add_ball_stiffness(stiffness: Mat6, ball: Ball) -> None:
    """While it slips, a ball resists only a change in the direction of slipping."""
    wanted, gain = ball.bias - ball.speed * ball.gain, ball.gain
    length = norm(wanted)
    if length > ball.bound:
        gain *= ball.bound / length
        add_outer(stiffness, ball_wrench(ball, wanted * (1.0 / length)), -gain)
    x, y, z = ball.x * gain, ball.y * gain, ball.z * gain
    for k in range(6):
        stiffness[k] += ball.x * x[k] + ball.y * y[k] + ball.z * z[k]


@inner
def _sum_stiffness(state: State, coupling: Coupling) -> bool:
    """Fill `state.stiffness`, and return whether any term adds to it."""
    clear(state.stiffness)
    stiff = False
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        line = state.lines[index]
        if line.lower < line.impulse < line.upper:
            add_outer(state.stiffness, line.row, line.gain)
            stiff = True
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        if state.balls[index].bound > 0.0:
            _add_ball_stiffness(state.stiffness, state.balls[index])
            stiff = True
    return stiff


@inner
def _add_coupling(state: State, coupling: Coupling) -> None:
    """Add Jᵀ K J to the blocks on and above the diagonal."""
    for right_index in range(coupling.first_side, coupling.first_side + coupling.sides):
        right = state.sides[right_index]
        for k in range(6):
            state.product[k] = mix_rows(right.by_axis, state.stiffness[k])
        for left_index in range(coupling.first_side, coupling.first_side + coupling.sides):
            left = state.sides[left_index]
            if state.nodes[left.node].rank <= state.nodes[right.node].rank:
                block = block_of(state, state.nodes[left.node], right.node)
                for k in range(6):
                    block[k] += mix_rows(state.product, left.by_dof[k])


@inner
def fill_hessian(state: State, island: Island) -> None:
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        for index in range(node.first_block, node.first_block + node.blocks):
            block = state.blocks[index]
            if node.first <= block.node < node.first + node.width:
                for k in range(6):
                    block.value[k] = state.masses[node.masses + block.node - node.first][k]
            else:
                clear(block.value)
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        if _sum_stiffness(state, coupling):
            _add_coupling(state, coupling)
