"""The gradient and Hessian of an island's cost, and its slope along a Newton step."""

from worksite.dynamics.cholesky import add_to_block, block_of
from worksite.dynamics.tables import Coupling, Island, State
from worksite.dynamics.terms import (
    add_ball_stiffness,
    aim_ball,
    aim_line,
    ball_slopes,
    line_slopes,
    move_ball,
    move_line,
)
from worksite.geometry.blocks import add_outer, load, mix_rows, put_product, store, zero6, zero_square
from worksite.kernel import inner


@inner
def project_masses(state: State, island: Island) -> None:
    """Work out what the nodes' `step` does to their momentum."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node, change = state.nodes[state.ranked[rank]], zero6()
        for k in range(node.width):
            other = state.nodes[node.first + k]
            change += mix_rows(state.masses[other.masses + state.ranked[rank] - node.first], other.step)
        node.mass_step = change


@inner
def project_coupling(state: State, coupling: Coupling) -> None:
    """Work out what the nodes' `step` does to its terms."""
    twist = zero6()
    for index in range(coupling.first_side, coupling.first_side + coupling.sides):
        twist += mix_rows(state.sides[index].by_dof, state.nodes[state.sides[index].node].step)
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        aim_line(state.lines[index], twist)
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        aim_ball(state.balls[index], twist)


@inner
def _move_coupling(state: State, coupling: Coupling, fraction: float) -> None:
    wrench = zero6()
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        wrench += move_line(state.lines[index], fraction)
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        wrench += move_ball(state.balls[index], fraction)
    for index in range(coupling.first_side, coupling.first_side + coupling.sides):
        state.nodes[state.sides[index].node].gradient -= mix_rows(state.sides[index].by_axis, wrench)


@inner
def take_step(state: State, island: Island, fraction: float, is_new: bool) -> None:
    """Go a fraction of the nodes' `step`, and bring the impulses and the gradient up to date."""
    if is_new:
        project_masses(state, island)
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        node.velocity += node.step * fraction
        node.residual += node.mass_step * fraction
        node.gradient = node.residual
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        if is_new:
            project_coupling(state, coupling)
        _move_coupling(state, coupling, fraction)


@inner
def slope_of_terms(state: State, island: Island, fraction: float) -> tuple[float, float]:
    """The first and second derivatives of the terms' potentials, a fraction of the step from where they are."""
    slope = curvature = 0.0
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        for index in range(coupling.first_line, coupling.first_line + coupling.lines):
            first, second = line_slopes(state.lines[index], fraction)
            slope, curvature = slope + first, curvature + second
        for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
            if state.balls[index].bound > 0.0:
                first, second = ball_slopes(state.balls[index], fraction)
                slope, curvature = slope + first, curvature + second
    return slope, curvature


@inner
def _sum_stiffness(state: State, coupling: Coupling) -> bool:
    """Fill `state.stiffness`, and return whether any term adds to it."""
    total, stiff = zero_square(), False
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        line = state.lines[index]
        if line.slope > 0.0:
            total, stiff = add_outer(total, line.row, line.row * line.slope), True
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        if state.balls[index].slope > 0.0:
            total, stiff = add_ball_stiffness(total, state.balls[index]), True
    store(state.stiffness, total)
    return stiff


@inner
def _add_coupling(state: State, coupling: Coupling) -> None:
    """Add Jᵀ K J to the blocks on and above the diagonal."""
    for right_index in range(coupling.first_side, coupling.first_side + coupling.sides):
        right = state.sides[right_index]
        put_product(state.product, state.stiffness, right.by_axis, 1.0, False)
        for left_index in range(coupling.first_side, coupling.first_side + coupling.sides):
            left = state.sides[left_index]
            if state.nodes[left.node].rank <= state.nodes[right.node].rank:
                add_to_block(block_of(state, state.nodes[left.node], right.node), left.by_axis, state.product, 1.0)


@inner
def fill_hessian(state: State, island: Island) -> None:
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        for index in range(node.first_block, node.first_block + node.blocks):
            block = state.blocks[index]
            block.filled = node.first <= block.node < node.first + node.width
            if block.filled:
                store(block.value, load(state.masses[node.masses + block.node - node.first]))
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        if _sum_stiffness(state, coupling):
            _add_coupling(state, coupling)
