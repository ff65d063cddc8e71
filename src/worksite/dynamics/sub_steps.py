"""Takes a step in parts, where something that is touched or driven turns too far in it to be solved as one."""

import math

from worksite.collision.tables import AWAKE, SPHERE, Point
from worksite.dynamics.tables import State
from worksite.geometry.vectors import dot, norm, unrotate
from worksite.kernel import Table, inner
from worksite.model.tables import FREE, NONE, PRISMATIC, Chain

_MOST_TURN = 0.5  # rad in a part
_MOST_PARTS = 64


@inner
def _scale_impulses(points: Table[Point], ratio: float) -> None:
    for index in range(len(points)):
        points[index].impulse *= ratio


@inner
def set_dt(state: State, dt: float) -> None:
    """The loads that contacts remember stay the same."""
    if dt != state.dt:
        space = state.space
        _scale_impulses(space.points, dt / state.dt)
        _scale_impulses(space.old_points, dt / state.dt)
        state.dt, space.dt, space.fall = dt, dt, norm(state.skeleton.gravity) * dt * dt


@inner
def _chain_rate(state: State, chain: Chain) -> float:
    skeleton, fastest = state.skeleton, 0.0
    for index in range(chain.first_dof, chain.first_dof + chain.dofs):
        link = skeleton.links[skeleton.dofs[index].link]
        if link.joint != FREE:
            fastest = max(fastest, 0.0 if link.joint == PRISMATIC else abs(link.qd))
        elif index == link.last_dof:
            fastest = _coning_rate(state, link.body) if chain.count == 1 else norm(skeleton.bodies[link.body].spin)
    return fastest


@inner
def _coning_rate(state: State, index: int) -> float:
    """rad/s at which its axes circle its angular momentum. A ball's do not matter, and a rolling log's are slow."""
    body, collider = state.skeleton.bodies[index], state.space.colliders[index]
    if dot(body.spin, body.spin) * state.step_length**2 < _MOST_TURN**2 or collider.state != AWAKE:
        return 0.0
    if collider.count == 1 and state.space.volumes[collider.first].kind == SPHERE:
        return 0.0
    inertia = body.own_inertia
    return norm(inertia @ unrotate(body.rotation, body.spin)) / max(inertia.x.x, inertia.y.y, inertia.z.z)


@inner
def part_for_turning(state: State) -> float:
    """s, once the contacts have been found: an equal share of what is left of the step."""
    skeleton, fastest = state.skeleton, 0.0
    for index in range(len(skeleton.chains)):
        if skeleton.chains[index].is_driven or skeleton.chains[index].is_touched:
            fastest = max(fastest, _chain_rate(state, skeleton.chains[index]))
    for index in range(len(state.space.pairs)):
        for side in range(2):
            body = state.space.pairs[index].body_b if side else state.space.pairs[index].body_a
            if skeleton.bodies[body].link == NONE:
                fastest = max(fastest, _coning_rate(state, body))
    left = state.step_length - state.time_taken
    return left / max(math.ceil(left * min(fastest / _MOST_TURN, _MOST_PARTS / state.step_length)), 1)
