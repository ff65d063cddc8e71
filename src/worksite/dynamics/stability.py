"""Whether an explicit step is stable, and what step would be.

Symplectic Euler with stiffness K and damping C is stable while xᵀ(T²K + 2T·C)x < 4 xᵀM x for every
motion x. The step's own change of velocity is tried as x: a mode that grows soon dominates it, and
a sound run can never fail the test.
"""

import math

from worksite.dynamics.cholesky import back_substitute
from worksite.dynamics.derivatives import project_coupling, project_masses, slope_of_terms
from worksite.dynamics.islands import find_islands
from worksite.dynamics.tables import Coupling, State
from worksite.dynamics.terms import ball_wrench
from worksite.geometry.blocks import mix_rows, zero6
from worksite.geometry.vectors import dot, norm
from worksite.kernel import NONE, Vec6, dot6, entry, inner

_LIMIT = 4.0
_NOISE = 1e-14  # m²/s²: a squared change of speed that may be rounding
_POWER_ROUNDS = 60
_STIRRING = 12.9898  # rad, to give every speed a different start


@inner
def _project(state: State) -> None:
    for index in range(len(state.islands)):
        project_masses(state, state.islands[index])
    for index in range(len(state.couplings)):
        project_coupling(state, state.couplings[index])


@inner
def _resistance(state: State, coupling: Coupling) -> float:
    """xᵀ(T²K + 2T·C)x, over those of its terms that are neither slack nor slipping."""
    total = 0.0
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        line = state.lines[index]
        if line.lower < line.impulse < line.upper:
            total += (line.spring + 2.0 * line.gain) * line.step * line.step
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        ball = state.balls[index]
        if norm(ball.bias - ball.speed * ball.gain) < ball.bound:
            total += (ball.spring + 2.0 * ball.gain) * dot(ball.step, ball.step)
    return total


@inner
def _weigh_islands(state: State) -> None:
    """Leave each node's share of xᵀM x in `inertia`. A chain's own drives and limits, being implicit, add to it."""
    for index in range(len(state.nodes)):
        node = state.nodes[index]
        node.inertia = dot6(node.step, node.mass_step)
    for index in range(len(state.islands)):
        island = state.islands[index]
        state.nodes[state.ranked[island.first_rank]].inertia += slope_of_terms(state, island, 0.0)[1]


@inner
def _most_shaken(state: State, first_rank: int, count: int) -> int:
    worst = state.ranked[first_rank]
    for rank in range(first_rank, first_rank + count):
        node = state.nodes[state.ranked[rank]]
        if dot6(node.step, node.mass_step) > dot6(state.nodes[worst].step, state.nodes[worst].mass_step):
            worst = state.ranked[rank]
    return worst


@entry
def find_unstable(state: State) -> int:
    """A node that the step has begun to shake apart, or NONE. It also joins the islands that touch, for sleep."""
    state.grouped.resize(len(state.couplings))
    for index in range(len(state.nodes)):
        state.nodes[index].step = state.nodes[index].velocity - state.nodes[index].before
    _project(state)
    _weigh_islands(state)
    find_islands(state, 0)
    for index in range(len(state.islands)):
        island, resistance, inertia, change = state.islands[index], 0.0, 0.0, 0.0
        for place in range(island.first_coupling, island.first_coupling + island.couplings):
            if state.grouped[place] < state.penalties:
                resistance += _resistance(state, state.couplings[state.grouped[place]])
        for rank in range(island.first_rank, island.first_rank + island.nodes):
            node = state.nodes[state.ranked[rank]]
            inertia, change = inertia + node.inertia, change + dot6(node.step, node.step)
        if resistance > _LIMIT * inertia and change > _NOISE:
            return _most_shaken(state, island.first_rank, island.nodes)
    for index in range(len(state.lines)):  # The springs go on at the new speeds.
        state.lines[index].speed += state.lines[index].step
    for index in range(len(state.balls)):
        state.balls[index].speed += state.balls[index].step
    return NONE


@inner
def _linear_response(state: State, coupling: Coupling, of_springs: bool) -> Vec6:
    """The wrench of T²K x, or else of T·C x, as if every term were at work."""
    wrench = zero6()
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        line = state.lines[index]
        wrench += line.row * (line.step * (line.spring if of_springs else line.gain))
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        ball = state.balls[index]
        wrench += ball_wrench(ball, ball.step * (ball.spring if of_springs else ball.gain))
    return wrench


@entry
def fastest_rate(state: State, of_springs: bool) -> float:
    """The greatest eigenvalue of T²M⁻¹K, or else of T·M⁻¹C, by power iteration on a problem just solved."""
    nodes, growth = state.nodes, 1.0
    for index in range(len(nodes)):
        a, b = math.sin(_STIRRING * (index + 1)), math.cos(_STIRRING * (index + 1))
        nodes[index].step = Vec6(a, b, 1.0 + a * b, b - 0.5, a + b, 1.0)
    for _ in range(_POWER_ROUNDS):
        _project(state)
        for index in range(len(nodes)):
            nodes[index].step = zero6()
        for index in range(state.penalties):
            coupling = state.couplings[index]
            wrench = _linear_response(state, coupling, of_springs) * (1.0 / growth)
            for place in range(coupling.first_side, coupling.first_side + coupling.sides):
                nodes[state.sides[place].node].step += mix_rows(state.sides[place].by_axis, wrench)
        for index in range(len(state.islands)):
            back_substitute(state, state.islands[index])
        growth = 0.0
        for index in range(len(nodes)):
            growth += dot6(nodes[index].step, nodes[index].step)
        growth = math.sqrt(growth)
        if not growth > 0.0:
            return 0.0
    return growth
