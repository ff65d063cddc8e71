"""The stages of one step, after the contacts have been found."""

import math

from worksite.dynamics.contacts import couple_pair, store_pair
from worksite.dynamics.coriolis_work import energy_allowed, remove_gain
from worksite.dynamics.islands import find_islands
from worksite.dynamics.joints import advance_joint, commanded_speed, couple_joints
from worksite.dynamics.mimics import couple_mimics, follow_leaders
from worksite.dynamics.newton import solve_island
from worksite.dynamics.nodes import list_nodes, new_speed
from worksite.dynamics.ordering import order_island
from worksite.dynamics.penalties import apply_penalties
from worksite.dynamics.sleep import consider_sleep, wake_touched
from worksite.dynamics.spring_joints import advance_spring_joints, couple_spring_joints
from worksite.dynamics.tables import State
from worksite.geometry.rotations import turned
from worksite.geometry.vectors import Vec3
from worksite.kernel import dot6, entry, inner
from worksite.model.rigid_body import place_chain
from worksite.model.tables import FIXED, FREE, FREE_SPIN, FREE_VELOCITY, NONE, BodyRow, Chain, angular_part, linear_part

_LEAD = 0.55
"""A chain's Coriolis terms are taken at its speeds plus this share of their last change.

At 0 a tumbling chain gains energy fast. At 0.5 the step is of second order, and a little more makes it lose.
"""
_RUNAWAY = 1e5  # m/s or rad/s


@entry
def pose_problem(state: State) -> bool:
    """Returns False if bodies woke, so that their contacts must be found first."""
    if wake_touched(state):
        return False
    list_nodes(state)
    state.couplings.resize(0)
    state.sides.resize(0)
    state.lines.resize(0)
    state.balls.resize(0)
    state.blocks.resize(0)
    for index in range(len(state.space.pairs)):
        couple_pair(state, state.space.pairs[index])
    if len(state.joints) > 0:
        couple_spring_joints(state, False)
        if len(state.skeleton.followers) > 0:
            couple_mimics(state, True)
    if state.explicit:
        apply_penalties(state)
    if len(state.joints) > 0:
        couple_spring_joints(state, True)
    couple_joints(state)
    if len(state.skeleton.followers) > 0:
        couple_mimics(state, False)
    find_islands(state, state.penalties)
    for index in range(len(state.islands)):
        order_island(state, state.islands[index])
    return True


@entry
def solve_problem(state: State) -> int:
    """Find the new velocities. Returns a node whose speed has run away, or NONE."""
    state.iterations = 0
    for index in range(len(state.islands)):
        state.iterations = max(state.iterations, solve_island(state, state.islands[index]))
    for index in range(len(state.nodes)):
        node = state.nodes[index]
        if not (dot6(node.velocity, node.velocity) < _RUNAWAY**2 and math.isfinite(dot6(node.gradient, node.gradient))):
            return index
    return NONE


@inner
def _advance_body(body: BodyRow, spin: Vec3, velocity: Vec3, dt: float) -> None:
    body.spin, body.velocity = spin, velocity
    body.centre += velocity * dt
    body.rotation = turned(body.rotation, spin * dt)
    body.position = body.centre - body.rotation @ body.own_centre


@inner
def _three_speeds(state: State, chain: int, dof: int) -> Vec3:
    return Vec3(new_speed(state, chain, dof), new_speed(state, chain, dof + 1), new_speed(state, chain, dof + 2))


@inner
def _advance_chain(state: State, index: int) -> None:
    skeleton = state.skeleton
    chain = skeleton.chains[index]
    chain.allowed = energy_allowed(state, index)
    for dof in range(chain.first_dof, chain.first_dof + chain.dofs):
        skeleton.dofs[dof].acceleration = (new_speed(state, index, dof) - skeleton.dofs[dof].speed) / state.dt
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        if link.joint == FREE:
            spin, velocity = (
                _three_speeds(state, index, link.last_dof + FREE_SPIN),
                _three_speeds(state, index, link.last_dof + FREE_VELOCITY),
            )
            link.spin_lead = (spin - skeleton.bodies[link.body].spin) * _LEAD
            _advance_body(skeleton.bodies[link.body], spin, velocity, state.dt)
        elif link.kinematic:
            link.qd = commanded_speed(link, 0.0, state.dt)
            link.q += link.qd * state.dt
        elif link.joint != FIXED:
            link.qd_lead = (new_speed(state, index, link.last_dof) - link.qd) * _LEAD
            advance_joint(state, link, new_speed(state, index, link.last_dof))


@inner
def _place_without_gain(state: State, chain: Chain) -> None:
    for again in range(2):
        place_chain(state.skeleton, chain, False)
        if again or chain.allowed == math.inf or not remove_gain(state.skeleton, chain, chain.allowed, state.dt):
            return


@entry
def advance(state: State) -> None:
    """Move everything on at its new velocity."""
    for index in range(len(state.nodes)):
        node = state.nodes[index]
        if node.body != NONE:
            body = state.skeleton.bodies[node.body]
            _advance_body(body, angular_part(node.velocity), linear_part(node.velocity), state.dt)
    for index in range(len(state.skeleton.chains)):
        _advance_chain(state, index)
    follow_leaders(state.skeleton)
    for index in range(len(state.skeleton.chains)):
        _place_without_gain(state, state.skeleton.chains[index])
    if len(state.joints) > 0:
        advance_spring_joints(state)
    for index in range(len(state.space.pairs)):
        store_pair(state, state.space.pairs[index], state.couplings[index])
    for index in range(len(state.islands)):
        consider_sleep(state, state.islands[index])
    state.space.solved = True
    state.steps += 1
