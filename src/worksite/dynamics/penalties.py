"""The explicit step: each spring and damper gives its force from the present state, whatever the others do.

The forces are added to the momenta, which leaves every body or chain an island of its own. Velocities
are then updated before positions (symplectic Euler).
"""

from worksite.dynamics.tables import Coupling, State
from worksite.dynamics.terms import ball_components, ball_wrench, bounded
from worksite.geometry.blocks import mix_rows, zero6
from worksite.geometry.vectors import clamp
from worksite.kernel import Vec6, dot6, entry, inner


@inner
def _present_wrench(state: State, coupling: Coupling, twist: Vec6) -> Vec6:
    wrench = zero6()
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        line = state.lines[index]
        line.speed, line.gain = dot6(line.row, twist), line.gain - line.spring
        line.impulse = clamp(line.bias - line.gain * line.speed, line.lower, line.upper)
        wrench += line.row * line.impulse
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        ball = state.balls[index]
        if ball.loads > 0:
            ball.bound = 0.0
            for load in range(ball.first_load, ball.first_load + ball.loads):
                ball.bound += ball.grip * state.lines[load].impulse
        ball.speed, ball.gain = ball_components(ball, twist), ball.gain - ball.spring
        ball.impulse = bounded(ball.bias - ball.speed * ball.gain, ball.bound)
        wrench += ball_wrench(ball, ball.impulse)
    return wrench


@entry
def apply_penalties(state: State) -> None:
    """Make every coupling so far explicit. Its terms' `gain` is then their damping alone."""
    state.penalties = len(state.couplings)
    for index in range(state.penalties):
        coupling, twist = state.couplings[index], zero6()
        for place in range(coupling.first_side, coupling.first_side + coupling.sides):
            twist += mix_rows(state.sides[place].by_dof, state.nodes[state.sides[place].node].before)
        wrench = _present_wrench(state, coupling, twist)
        for place in range(coupling.first_side, coupling.first_side + coupling.sides):
            state.nodes[state.sides[place].node].momentum += mix_rows(state.sides[place].by_axis, wrench)
