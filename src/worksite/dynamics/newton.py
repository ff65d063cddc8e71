"""Newton's method with a line search, started from the last step's velocities.

A heap of loose bodies always has a few contacts that are still undecided. So it is solved more
roughly the faster it moves, and as exactly as anything else once it is at rest.
"""

from worksite.dynamics.cholesky import back_substitute, factorise
from worksite.dynamics.derivatives import fill_hessian, slope_of_terms, take_step
from worksite.dynamics.nodes import SPEED_TOLERANCE
from worksite.dynamics.tables import Island, State
from worksite.dynamics.terms import bounded
from worksite.geometry.blocks import zero6
from worksite.geometry.vectors import dot
from worksite.kernel import LANES, NONE, dot6, inner
from worksite.model.tables import linear_part

_ITERATIONS = 100
_SEARCH_STEPS = 60
_SEARCH_TOLERANCE = 0.01  # of the slope at the start
_LOAD_SURPRISE = 0.5  # relative change in a contact's load that calls for a new bound on its friction

_HEAP = 50  # loose bodies
_HEAP_ERROR = 0.04  # of the fastest one's speed: the worst one's unbalanced momentum over its mass
_HEAP_SEARCH_TOLERANCE = 0.5  # for its first iterations,
_HEAP_BOLD = 8  # which are this many
_HEAP_LOADS_KNOWN = 2  # iterations


@inner
def _slope(state: State, island: Island) -> float:
    slope = 0.0
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        slope += dot6(node.gradient, node.step)
    return slope


@inner
def _overshoot(state: State, island: Island, flat: float) -> float:
    """The fraction of the step just taken since the cost stopped falling. A slope below `flat` counts as none."""
    mass_slope = mass_curvature = 0.0
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        mass_slope += dot6(node.residual, node.step)
        mass_curvature += dot6(node.mass_step, node.step)
    low, high, fraction = -1.0, 0.0, 0.0
    for _ in range(_SEARCH_STEPS):
        slope, curvature = slope_of_terms(state, island, fraction)
        slope += mass_slope + fraction * mass_curvature
        if abs(slope) <= flat:
            return -fraction
        low, high = (fraction, high) if slope < 0.0 else (low, fraction)
        fraction -= slope / (curvature + mass_curvature)
        if not low < fraction < high:
            fraction = 0.5 * (low + high)
    return -low


@inner
def _iterate(state: State, island: Island, search_tolerance: float) -> bool:
    """Returns False if the cost cannot be lowered."""
    fill_hessian(state, island)
    factorise(state, island)
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        node.step = node.gradient * -1.0
    back_substitute(state, island)
    flat = -search_tolerance * _slope(state, island)
    if not flat > 0.0:
        return False
    take_step(state, island, 1.0, True)
    if _slope(state, island) > flat:
        take_step(state, island, -_overshoot(state, island, flat), False)
    return True


@inner
def _has_converged(state: State, island: Island, slack: float) -> bool:
    """`slack` multiplies the tolerance of loose bodies."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        tolerance = node.tolerance * (1.0 if node.body == NONE else slack)
        for k in range(LANES):
            if node.gradient[k] * node.gradient[k] > tolerance[k]:
                return False
    return True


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
                    ball.bound, ball.dual, changed = bound, bounded(ball.dual, bound), True
    return changed


@inner
def _start(state: State, island: Island) -> tuple[bool, float]:
    """Step from rest to the guessed velocities. Returns whether it is a heap, and its `slack`."""
    loose, squared_speed = 0, 0.0
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        node.step, node.velocity, node.residual = node.guess, zero6(), node.momentum * -1.0
        if node.body != NONE:
            velocity = linear_part(node.before)
            loose, squared_speed = loose + 1, max(squared_speed, dot(velocity, velocity))
    take_step(state, island, 1.0, True)
    if loose < _HEAP:
        return False, 1.0
    return True, 1.0 + squared_speed * (_HEAP_ERROR / SPEED_TOLERANCE) ** 2


@inner
def solve_island(state: State, island: Island) -> int:
    """Leave the new velocities in its nodes and the impulses in its terms. Returns the iterations taken."""
    is_heap, slack = _start(state, island)
    loads_known = False
    for iteration in range(1, _ITERATIONS + 1):
        search_tolerance = _HEAP_SEARCH_TOLERANCE if is_heap and iteration <= _HEAP_BOLD else _SEARCH_TOLERANCE
        done = not _iterate(state, island, search_tolerance) or _has_converged(state, island, slack)
        if not loads_known and (done or (is_heap and iteration == _HEAP_LOADS_KNOWN)):
            loads_known = True
            if _update_friction(state, island):
                take_step(state, island, 0.0, False)
                done = _has_converged(state, island, slack)
        if done:
            return iteration
    return _ITERATIONS
