"""Newton's method with a line search, started from the last step's velocities."""

from worksite.dynamics.blocks import zero6
from worksite.dynamics.cholesky import back_substitute, factorise
from worksite.dynamics.derivatives import fill_hessian, project_step, slope_of_terms, take_step
from worksite.dynamics.tables import Island, State
from worksite.kernel import dot6, inner

_ITERATIONS = 24  # for each pass
_SEARCH_STEPS = 24
_SEARCH_TOLERANCE = 0.01  # of the slope at the start
_LOAD_SURPRISE = 0.5  # relative change in a contact's load that calls for a second pass


@inner
def _line_search(state: State, island: Island) -> float:
    """The fraction of the step at which the cost stops falling, or 0 if it does not fall."""
    first_slope = mass_slope = mass_curvature = 0.0
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        first_slope += dot6(node.gradient, node.step)
        mass_slope += dot6(node.residual, node.step)
        mass_curvature += dot6(node.mass_step, node.step)
    if not first_slope < 0.0:
        return 0.0
    low, high, fraction = 0.0, 1.0, 1.0
    for _ in range(_SEARCH_STEPS):
        slope, curvature = slope_of_terms(state, island, fraction)
        slope += mass_slope + fraction * mass_curvature
        if abs(slope) <= -_SEARCH_TOLERANCE * first_slope or (slope < 0.0 and fraction == 1.0):
            return fraction
        low, high = (fraction, high) if slope < 0.0 else (low, fraction)
        fraction -= slope / (curvature + mass_curvature)
        if not low < fraction < high:
            fraction = 0.5 * (low + high)
    return low


@inner
def _has_converged(state: State, island: Island) -> bool:
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        for k in range(6):
            if node.gradient[k] * node.gradient[k] > node.tolerance[k]:
                return False
    return True


@inner
def _minimise(state: State, island: Island) -> int:
    for iteration in range(1, _ITERATIONS + 1):
        fill_hessian(state, island)
        factorise(state, island)
        for rank in range(island.first_rank, island.first_rank + island.nodes):
            node = state.nodes[state.ranked[rank]]
            node.step = node.gradient * -1.0
        back_substitute(state, island)
        project_step(state, island)
        fraction = _line_search(state, island)
        take_step(state, island, fraction)
        if fraction == 0.0 or _has_converged(state, island):
            return iteration
    return _ITERATIONS


@inner
def _update_friction(state: State, island: Island) -> bool:
    """Where a load is far from the last step's, as at a new contact, bound its friction by the new load."""
    changed = False
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
            ball, bound = state.balls[index], 0.0
            if ball.loads > 0:
                for line in range(ball.first_load, ball.first_load + ball.loads):
                    bound += ball.grip * state.lines[line].impulse
                if abs(bound - ball.bound) > _LOAD_SURPRISE * max(bound, ball.bound):
                    ball.bound, changed = bound, True
    return changed


@inner
def solve_island(state: State, island: Island) -> int:
    """Leave the new velocities in its nodes and the impulses in its terms. Returns the iterations taken."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]  # The start is a step from rest to the last velocity.
        node.step, node.velocity, node.residual = node.before, zero6(), node.momentum * -1.0
    project_step(state, island)
    take_step(state, island, 1.0)
    iterations = _minimise(state, island)
    if _update_friction(state, island):
        take_step(state, island, 0.0)
        iterations += _minimise(state, island)
    return iterations
