"""Bouncing. A step is cut at the moment of an impact, whose impulses are then solved with no time passing.

Points that strike together part at their restitution times their speed of approach (Newton's law). Those that this
sets closing strike in the next round, so a blow passes along a row of balls from one to the next.
"""

import math

from worksite.collision.tables import AWAKE, CAPSULE, FIELD, PLANE, Pair, Point
from worksite.dynamics.contact_records import record_pair
from worksite.dynamics.derivatives import project_coupling, project_masses
from worksite.dynamics.newton import solve_island
from worksite.dynamics.nodes import new_speed
from worksite.dynamics.tables import Coupling, Island, State
from worksite.geometry.vectors import TINY, ZERO, Vec3, across, clamp, dot, norm
from worksite.kernel import NONE, entry, inner
from worksite.model.impulse import hand_out_speeds
from worksite.model.rigid_body import place_chain
from worksite.model.tables import angular_part, linear_part, velocity_at

_PARTS = 16  # of a step: an impact is timed to within one,
_MOST_SWERVE = 0.003  # or to within the time in which a round body slides past by so much of its radius,
_MOST_PARTS = 512  # but no finer than this
_MOST_ROUNDS = 64  # in a step, after which the rest do not bounce
_LEAST_SPEED = 0.005  # m/s of approach that bounces,
_LEAST_FALL = 2.0  # plus what gravity adds to it in so many steps
_RIGID = 1e5  # times the lighter body's mass: the gain of a point that strikes


@inner
def _restitution(state: State, pair: Pair) -> float:
    return max(state.space.volumes[pair.volume_a].restitution, state.space.volumes[pair.volume_b].restitution)


@inner
def _approach(state: State, pair: Pair, point: Point) -> Vec3:
    a, b = state.skeleton.bodies[pair.body_a], state.skeleton.bodies[pair.body_b]
    return velocity_at(b, point.position) - velocity_at(a, point.position)


@inner
def _time_to_strike(state: State, pair: Pair, point: Point) -> float:
    """s, never too late even if gravity speeds it up; or infinity if it is too slow to bounce."""
    speed = dot(_approach(state, pair, point), point.normal)
    fall = abs(dot(state.skeleton.gravity, point.normal)) * state.step_length
    return max(-point.depth, 0.0) / (speed + fall) if speed > _LEAST_SPEED + _LEAST_FALL * fall else math.inf


@inner
def _timing(state: State, pair: Pair, point: Point) -> float:
    """s to within which an impact is timed. In a glancing one the normal turns, so that it must not come early."""
    a, b, part = state.space.volumes[pair.volume_a], state.space.volumes[pair.volume_b], state.step_length / _PARTS
    if a.kind > CAPSULE or b.kind == PLANE or b.kind == FIELD:
        return part
    passing = state.skeleton.bodies[pair.body_a].velocity - state.skeleton.bodies[pair.body_b].velocity
    time = _MOST_SWERVE * a.radius / max(norm(across(passing, point.normal)), TINY)
    return clamp(time, state.step_length / _MOST_PARTS, part)


@inner
def _wait_for(state: State, pair: Pair, point: Point) -> float:
    """As `time_to_impact`, of one point. Near the end of a step, all that is left counts as now."""
    time, left = _time_to_strike(state, pair, point), state.step_length - state.time_taken
    if time >= left:
        return math.inf
    part = _timing(state, pair, point)
    return 0.0 if time < part or left < 2.0 * part else min(time, left - part)


@entry
def time_to_impact(state: State) -> float:
    """s for which to step before the next one: 0 if it is now, and infinity if it is not within this step."""
    soonest = math.inf
    for index in range(len(state.space.pairs) if state.impacts < _MOST_ROUNDS else 0):
        pair = state.space.pairs[index]
        for place in range(pair.first, pair.first + pair.count if _restitution(state, pair) > 0.0 else 0):
            soonest = min(soonest, _wait_for(state, pair, state.space.points[place]))
    return soonest


@inner
def _moving_mass(state: State, index: int) -> float:
    skeleton, body = state.skeleton, state.skeleton.bodies[index]
    if state.space.colliders[index].state != AWAKE:
        return math.inf
    if body.link == NONE:
        return body.mass
    chain, mass = skeleton.chains[skeleton.links[body.link].chain], 0.0
    for place in range(chain.first, chain.first + chain.count):
        mass += skeleton.bodies[skeleton.links[skeleton.order[place]].body].mass
    return mass


@inner
def _resist_change(state: State, coupling: Coupling) -> None:
    """With no time passing, springs give nothing. A drive or a joint still stands against a change of speed."""
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        line = state.lines[index]
        is_open = line.upper == math.inf and line.lower == 0.0 and line.bias < 0.0  # a stop, across a gap
        line.bias, line.upper = line.gain * line.step, 0.0 if is_open else line.upper
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        state.balls[index].bias = state.balls[index].step * state.balls[index].gain


@inner
def _pose_strikes(state: State, pair: Pair, coupling: Coupling) -> bool:
    """Returns whether any of its points strikes. The others of a pair that bounces wait for a later round."""
    restitution, strikes = _restitution(state, pair), False
    gain = _RIGID * min(_moving_mass(state, pair.body_a), _moving_mass(state, pair.body_b))
    for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
        state.balls[index].bound, state.balls[index].bias = 0.0, ZERO
    for k in range(pair.count):
        line, friction = state.lines[coupling.first_line + k], state.balls[coupling.first_ball + k]
        line.bias = min(line.bias, 0.0)
        if restitution > 0.0:
            line.upper = 0.0
            if _wait_for(state, pair, state.space.points[pair.first + k]) == 0.0:
                line.gain = line.slope = friction.gain = friction.slope = gain
                line.bias, line.upper, strikes = -gain * restitution * line.step, math.inf, True
    return strikes


@inner
def _pose_island(state: State, island: Island) -> bool:
    """Turn its posed step into an impact. Returns whether anything in it strikes."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        node.step = node.guess = node.velocity = node.before
    project_masses(state, island)
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        state.nodes[state.ranked[rank]].momentum = state.nodes[state.ranked[rank]].mass_step
    strikes = False
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        index = state.grouped[place]
        project_coupling(state, state.couplings[index])
        _resist_change(state, state.couplings[index])
        if index < len(state.space.pairs):
            strikes |= _pose_strikes(state, state.space.pairs[index], state.couplings[index])
    return strikes


@inner
def _limit_energy(state: State, island: Island) -> None:
    """With friction, Newton's law can make energy (Kane, 1984). Then scale the impulses down until it makes none."""
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        state.nodes[state.ranked[rank]].step = state.nodes[state.ranked[rank]].before
    before = after = 0.0  # the contacts' impulses times their speeds
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        coupling = state.couplings[state.grouped[place]]
        if state.grouped[place] < len(state.space.pairs):
            project_coupling(state, coupling)
            for index in range(coupling.first_line, coupling.first_line + coupling.lines):
                line = state.lines[index]
                before, after = before + line.impulse * line.step, after + line.impulse * line.speed
            for index in range(coupling.first_ball, coupling.first_ball + coupling.balls):
                ball = state.balls[index]
                before, after = before + dot(ball.impulse, ball.step), after + dot(ball.impulse, ball.speed)
    if before + after > 0.0:
        for rank in range(island.first_rank, island.first_rank + island.nodes):
            node = state.nodes[state.ranked[rank]]
            node.velocity = node.before + (node.velocity - node.before) * max(2.0 * before / (before - after), 0.0)


@entry
def solve_impacts(state: State) -> None:
    """In place of `solve_problem`."""
    for index in range(len(state.islands)):
        if _pose_island(state, state.islands[index]):
            solve_island(state, state.islands[index])
            _limit_energy(state, state.islands[index])


@entry
def apply_impacts(state: State) -> None:
    """In place of `advance`: only velocities change."""
    skeleton = state.skeleton
    for index in range(len(state.nodes)):
        node = state.nodes[index]
        if node.body != NONE:
            body = skeleton.bodies[node.body]
            body.spin, body.velocity = angular_part(node.velocity), linear_part(node.velocity)
            if norm(linear_part(node.velocity - node.before)) > _LEAST_SPEED:
                state.activities[node.body].hops = 0
    for index in range(len(skeleton.chains)):
        chain = skeleton.chains[index]
        for dof in range(chain.first_dof, chain.first_dof + chain.dofs):
            skeleton.dofs[dof].speed = new_speed(state, index, dof)
        hand_out_speeds(skeleton, chain)
        place_chain(skeleton, chain, False)
    for index in range(len(state.space.pairs)):
        record_pair(state, state.space.pairs[index], state.couplings[index], True)
    state.impacts += 1
