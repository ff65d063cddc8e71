"""Moves a chain on, once its step has been solved, by the cheapest of three methods that keeps to the laws of motion.

The solution took the chain's pose and Coriolis terms as constant.

| The chain | Method |
|---|---|
| Slow, and held by its drives or by the ground | It goes on at its solved speeds |
| Otherwise, if driven or touched | Its forces are one kick, as solved. Then it drifts, with the true Coriolis terms |
| Coasting | Its weight and its joints' forces act throughout the drift, so its energy is right at every step |
"""

import math

from worksite.collision.tables import AWAKE
from worksite.dynamics.drift import drift
from worksite.dynamics.joints import commanded_speed, follow_drive
from worksite.dynamics.momentum import centroidal_of, correct_centroidal
from worksite.dynamics.nodes import floats, is_lone_body, new_speed, passive_damping
from worksite.dynamics.passivity import energy_allowed, slow_joints
from worksite.dynamics.tables import Coupling, State
from worksite.geometry.rotations import rotation_by, turn_of, turned
from worksite.geometry.vectors import Vec3, compose, cross, dot, norm
from worksite.kernel import LANES, NONE, entry, inner
from worksite.model.impulse import hand_out_speeds, three_speeds
from worksite.model.masses import factorise_masses, solve_masses
from worksite.model.rigid_body import ball_turn, place_chain, place_some, set_ball_turn
from worksite.model.tables import (
    BALL,
    BALL_AXIS,
    FREE,
    PD,
    PRISMATIC,
    Chain,
    LinkRow,
    Skeleton,
    angular_part,
    linear_part,
)

_LEAD = 0.55
"""A slow chain's Coriolis terms are taken at its speeds plus this share of their last change.

At 0 it gains energy. At 0.5 the step is of second order, and a little more makes it lose.
"""
_SLOW = 0.05  # rad in a step
_SLOW_TIED = 0.01  # The same for a loop that nothing drives, which loses a little at each change of method.
_RIGID = 1e3  # times its inertia, at which a joint's terms hold it


@inner
def _is_loaded(state: State, coupling: Coupling) -> bool:
    for index in range(coupling.first_line, coupling.first_line + coupling.lines):
        if state.lines[index].impulse != 0.0:
            return True
    return False


@inner
def note_touches(state: State) -> None:
    """Note what touches each chain, from the solved step."""
    skeleton, pairs = state.skeleton, state.space.pairs
    for index in range(len(skeleton.chains)):
        skeleton.chains[index].is_touched = skeleton.chains[index].is_grounded = False
        skeleton.chains[index].is_tied = False
    for index in range(state.joint_couplings if len(skeleton.dofs) > 0 else 0):
        coupling, is_contact = state.couplings[index], index < len(pairs)
        for side in range(coupling.first_side, coupling.first_side + coupling.sides):
            chain = state.nodes[state.sides[side].node].chain
            if chain != NONE and (_is_loaded(state, coupling) or (coupling.balls > 0 and not is_contact)):
                skeleton.chains[chain].is_touched = True
                skeleton.chains[chain].is_tied |= coupling.is_tie
                if is_contact:
                    a, b = state.space.colliders[pairs[index].body_a], state.space.colliders[pairs[index].body_b]
                    skeleton.chains[chain].is_grounded |= a.state != AWAKE or b.state != AWAKE


@inner
def _is_driven(skeleton: Skeleton, link: LinkRow) -> bool:
    if link.torque != 0.0 or link.actuation != 0.0 or link.mode == PD:
        return True
    body = skeleton.bodies[link.body]
    return dot(body.force, body.force) + dot(body.torque, body.torque) > 0.0


@inner
def _survey_joints(state: State, index: int) -> bool:
    """Note the implicit terms that hold each joint, and the force that they give. Returns whether all are rigid."""
    skeleton, chain, is_rigid = state.skeleton, state.skeleton.chains[index], True
    state.flows.resize(chain.dofs)
    chain.is_resisted = False
    for row in range(chain.dofs):
        dof, flow = skeleton.dofs[chain.first_dof + row], state.flows[row]
        link, lane = skeleton.links[dof.link], row % LANES
        coupling = state.couplings[state.joint_couplings + state.chain_nodes[index] + row // LANES]
        dof.held, flow.force = (0.0 if link.joint == FREE else state.dt * passive_damping(link, state.dt)), 0.0
        for place in range(coupling.first_line, coupling.first_line + coupling.lines):
            line = state.lines[place]
            flow.force += line.row[lane] * line.impulse / state.dt
            dof.held += line.row[lane] ** 2 * line.gain if line.lower < line.impulse < line.upper else 0.0
        chain.is_resisted |= dof.held > 0.0 or flow.force != 0.0
        is_rigid &= dof.held > _RIGID * skeleton.matrices[chain.first_entry + row * chain.dofs + row]
    return is_rigid


@inner
def _undo_explicit_terms(state: State, chain: Chain, is_coasting: bool) -> None:
    """From the solved speeds, find those at which the drift starts, and the forces that act in it."""
    skeleton, dt = state.skeleton, state.dt
    for row in range(chain.dofs):
        dof, flow = skeleton.dofs[chain.first_dof + row], state.flows[row]
        link, inertia = skeleton.links[dof.link], skeleton.matrices[chain.first_entry + row * chain.dofs + row]
        dof.change, flow.position, flow.softness, link.qd_lead = dt * dof.coriolis, link.q, 0.0, 0.0
        if is_coasting:
            passive = -link.spring * (link.q - link.rest) - passive_damping(link, dt) * dof.speed
            dof.change, flow.softness = dt * (dof.bias - flow.force - passive), inertia / (inertia + dof.held)
            flow.force += (1.0 - flow.softness) * passive
        else:
            flow.force = 0.0
    factorise_masses(skeleton, chain)
    solve_masses(skeleton, chain)
    for row in range(chain.dofs):
        dof = skeleton.dofs[chain.first_dof + row]
        dof.speed = state.flows[row].speed = dof.speed + dof.change
        dof.change *= -1.0 / dt


@inner
def _fastest_turn(state: State, chain: Chain) -> float:
    """rad in the step, of any joint at its flow's speed."""
    fastest = 0.0
    for row in range(chain.dofs):
        axis = angular_part(state.skeleton.dofs[chain.first_dof + row].motion)
        fastest = max(fastest, dot(axis, axis) * abs(state.flows[row].speed))
    return fastest * state.dt


@entry
def drift_chain(state: State, index: int) -> None:
    """A floating one ends with just the momenta that outside impulses have left it, and its centre where they say."""
    skeleton, chain, dt = state.skeleton, state.skeleton.chains[index], state.dt
    root, node = skeleton.links[skeleton.order[chain.first]], state.nodes[state.chain_nodes[index]]
    is_coasting, is_floating = not (chain.is_driven or chain.is_touched), floats(skeleton, chain)
    momenta = node.momentum + node.residual - node.gradient  # about the root, where it floats
    if not is_lone_body(skeleton, chain):
        momenta += root.subtree_wrench * dt
    momentum, arm = linear_part(momenta), root.subtree_moment * (1.0 / root.subtree_mass)
    centre = chain.origin + arm + momentum * (dt / root.subtree_mass) - fall_foreseen(state, is_coasting)
    angular, allowed = angular_part(momenta) - cross(arm, momentum), energy_allowed(state, index)
    _undo_explicit_terms(state, chain, is_coasting)
    root.spin_lead = Vec3(0.0, 0.0, 0.0)
    whole = drift(state, chain, _fastest_turn(state, chain), is_coasting and not is_floating)
    if is_floating:
        correct_centroidal(skeleton, chain, whole, centre, momentum, angular)
    if allowed < math.inf and slow_joints(skeleton, chain, allowed, dt) and is_floating:
        correct_centroidal(skeleton, chain, centroidal_of(skeleton, chain), centre, momentum, angular)
    place_some(skeleton, chain, True)


@inner
def fall_foreseen(state: State, is_coasting: bool) -> Vec3:
    """m by which backward Euler overshoots a parabola in a step. Where things bounce it is taken back."""
    return state.skeleton.gravity * (0.5 * state.dt**2 if is_coasting and state.space.has_restitution else 0.0)


@inner
def _go_straight_on(state: State, chain: Chain) -> None:
    skeleton, dt = state.skeleton, state.dt
    for index in range(chain.first_dof, chain.first_dof + chain.dofs):
        link, speed = skeleton.links[skeleton.dofs[index].link], skeleton.dofs[index].speed
        if link.joint == FREE:
            if index == link.last_dof:
                body, spin = skeleton.bodies[link.body], three_speeds(skeleton, chain.first_dof)
                link.spin_lead, body.rotation = (spin - body.spin) * _LEAD, turned(body.rotation, spin * dt)
                body.centre += three_speeds(skeleton, chain.first_dof + 3) * dt
                body.position = body.centre - body.rotation @ body.own_centre
            continue
        link.qd_lead = (speed - link.qd) * _LEAD
        if link.joint == BALL:
            turn = rotation_by(three_speeds(skeleton, index - 2) * dt)
            set_ball_turn(skeleton, link, turn_of(compose(rotation_by(ball_turn(skeleton, link)), turn)))
        elif link.joint != BALL_AXIS:
            link.q += dt * speed
    hand_out_speeds(skeleton, chain)
    place_chain(skeleton, chain, False)


@inner
def _take_solution(state: State, index: int) -> float:
    """Into its degrees of freedom and drives. Returns the most by which a joint turns, rad."""
    skeleton, chain, fastest = state.skeleton, state.skeleton.chains[index], 0.0
    for number in range(chain.first_dof, chain.first_dof + chain.dofs):
        dof, speed = skeleton.dofs[number], new_speed(state, index, number)
        dof.acceleration, dof.speed, link = (speed - dof.speed) / state.dt, speed, skeleton.links[dof.link]
        if link.joint == FREE:
            fastest = norm(three_speeds(skeleton, chain.first_dof))
        else:
            follow_drive(state, link, speed)
            fastest = max(fastest, 0.0 if link.joint == PRISMATIC else abs(speed))
    return fastest * state.dt


@inner
def move_kinematic_links(state: State, chain: Chain) -> None:
    """This also notes whether the chain is driven."""
    chain.is_driven = False
    for place in range(chain.first, chain.first + chain.count):
        link = state.skeleton.links[state.skeleton.order[place]]
        chain.is_driven = chain.is_driven or _is_driven(state.skeleton, link)
        if link.kinematic:
            link.qd = commanded_speed(link, 0.0, state.dt)
            link.q += link.qd * state.dt


@inner
def advance_chain(state: State, index: int) -> None:
    chain = state.skeleton.chains[index]
    turn, is_floating = _take_solution(state, index), floats(state.skeleton, chain)
    allowed = energy_allowed(state, index) if chain.is_tied and not is_floating else math.inf
    is_slow = turn < (_SLOW if allowed == math.inf else _SLOW_TIED)
    is_held = chain.is_grounded if is_floating else chain.is_touched or chain.is_driven
    if (is_slow and is_held and not is_lone_body(state.skeleton, chain)) or _survey_joints(state, index):
        _go_straight_on(state, chain)
        if allowed < math.inf and slow_joints(state.skeleton, chain, allowed, state.dt):
            place_some(state.skeleton, chain, True)
    else:
        drift_chain(state, index)
