"""The stages of one step, after the contacts have been found."""

import math

from worksite.dynamics.actuators import advance_actuators, pose_actuators
from worksite.dynamics.cargo import carry_cargo
from worksite.dynamics.chain_step import advance_chain, fall_foreseen, move_kinematic_links, note_touches
from worksite.dynamics.contacts import couple_pair, store_pair
from worksite.dynamics.free_rotation import rotate_freely
from worksite.dynamics.islands import find_islands
from worksite.dynamics.joints import couple_joints
from worksite.dynamics.mimics import couple_mimics, follow_leaders
from worksite.dynamics.newton import solve_island
from worksite.dynamics.nodes import list_nodes
from worksite.dynamics.ordering import order_island
from worksite.dynamics.passivity import slow_spins
from worksite.dynamics.penalties import apply_penalties
from worksite.dynamics.sleep import consider_sleep, wake_touched, wake_unsettled
from worksite.dynamics.spring_joints import advance_spring_joints, couple_spring_joints
from worksite.dynamics.tables import Node, State
from worksite.dynamics.tendons import couple_swings, couple_tendons
from worksite.geometry.vectors import dot
from worksite.kernel import NONE, dot6, entry, inner
from worksite.model.tables import angular_part, linear_part

_RUNAWAY = 1e5  # m/s or rad/s


@entry
def pose_problem(state: State) -> bool:
    """Returns False if bodies woke, so that their contacts must be found first."""
    if wake_touched(state):
        return False
    skeleton = state.skeleton
    for index in range(len(skeleton.dofs)):
        skeleton.links[skeleton.dofs[index].link].actuation = 0.0
    if len(skeleton.actuators) > 0:
        pose_actuators(state)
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
        if len(skeleton.followers) > 0:
            couple_mimics(state, True)
    if state.explicit:
        apply_penalties(state)
    if len(state.joints) > 0:
        couple_spring_joints(state, True)
    if len(skeleton.followers) > 0:
        couple_mimics(state, False)
    if len(skeleton.strands) > 0:
        couple_tendons(state)
    if len(skeleton.swinging) > 0:
        couple_swings(state)
    couple_joints(state)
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
    note_touches(state)
    return NONE


@inner
def _advance_body(state: State, node: Node) -> None:
    body, held = state.skeleton.bodies[node.body], node.residual - node.gradient
    is_coasting = dot6(held, held) + dot(body.force, body.force) == 0.0 and not state.explicit
    body.spin, body.velocity = angular_part(node.velocity), linear_part(node.velocity)
    body.centre += body.velocity * state.dt - fall_foreseen(state, is_coasting)
    rotate_freely(body, state.dt)
    body.position = body.centre - body.rotation @ body.own_centre


@entry
def advance(state: State) -> None:
    """Move everything on at its new velocity."""
    skeleton = state.skeleton
    for index in range(0 if state.explicit else len(state.islands)):
        slow_spins(state, state.islands[index])
    for index in range(len(state.nodes)):
        if state.nodes[index].body != NONE:
            _advance_body(state, state.nodes[index])
    if len(skeleton.actuators) > 0:
        advance_actuators(state)
    for index in range(len(skeleton.chains)):
        move_kinematic_links(state, skeleton.chains[index])
    follow_leaders(state)
    for index in range(len(skeleton.chains)):
        advance_chain(state, index)
    if len(state.joints) > 0:
        advance_spring_joints(state)
    for index in range(len(state.space.pairs)):
        store_pair(state, state.space.pairs[index], state.couplings[index])
    if len(state.space.bays) > 0:
        carry_cargo(state)
        wake_unsettled(state)
    for index in range(len(state.islands)):
        consider_sleep(state, state.islands[index])
    state.space.solved = True
