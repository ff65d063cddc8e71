"""Keeps what nothing drives from gaining energy.

A step takes each contact point, stop and loop to move in a straight line. On a turning body it does not, so the next
step finds an overlap that it did not foresee, and pushing that out does work. What the work adds is taken back: from
the spins of bodies that roll or tumble on the ground, and from the joints of a chain.
"""

import math

from worksite.collision.tables import AWAKE
from worksite.dynamics.contacts import energy_after
from worksite.dynamics.momentum import Centroidal, centroidal_of
from worksite.dynamics.nodes import floats, is_lone_body
from worksite.dynamics.spring_joints import loops_gain
from worksite.dynamics.tables import Coupling, Island, Node, State
from worksite.geometry.blocks import mix_rows
from worksite.geometry.vectors import ZERO, clamp, dot, norm, solve3
from worksite.kernel import NONE, Vec6, dot6, entry, inner
from worksite.model.rigid_body import place_some
from worksite.model.tables import FREE, SERVO, Chain, Skeleton, angular_part, join

LEAST_TURN = 0.002  # rad in a step, below which a contact point's path is as good as straight
_CREDIT = 0.005  # of its kinetic energy: the swing of a kick's error, which it would else lose each time
_TIED_CREDIT = 0.05  # The same where ties keep it swinging
_MOST_BODIES = 16  # in an island. A larger heap loses far more than it could gain.


@inner
def _is_tumbling(state: State, island: Island) -> bool:
    """Whether it is only rigid bodies, of which one turns."""
    turns = False
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        if node.chain != NONE and not is_lone_body(state.skeleton, state.skeleton.chains[node.chain]):
            return False
        spin = angular_part(node.velocity) * state.dt
        turns |= dot(spin, spin) > LEAST_TURN * LEAST_TURN
    return turns


@inner
def _contact_gain(state: State, island: Island, may_be_tied: bool) -> tuple[float, bool]:
    """J in its contacts' springs, and whether it is on the ground. Minus infinity if it has springs of other kinds."""
    space, gain, is_grounded = state.space, 0.0, False
    for place in range(island.first_coupling, island.first_coupling + island.couplings):
        index = state.grouped[place]
        coupling = state.couplings[index]
        if index < len(space.pairs):
            pair = space.pairs[index]
            is_fixed = space.colliders[pair.body_a].state != AWAKE or space.colliders[pair.body_b].state != AWAKE
            for k in range(pair.count):
                point, line = space.points[pair.first + k], state.lines[coupling.first_line + k]
                gain += energy_after(pair, point, line, state.dt) - point.energy
                is_grounded |= is_fixed and line.impulse > 0.0
        elif index < state.joint_couplings and not (_is_stop(state, coupling) or (may_be_tied and coupling.is_tie)):
            return -math.inf, False
    return gain, is_grounded


@inner
def _is_stop(state: State, coupling: Coupling) -> bool:
    return coupling.balls == 0 and coupling.lines == 1 and state.lines[coupling.first_line].lower == 0.0


@inner
def _spin_of(node: Node) -> Vec6:
    return join(angular_part(node.velocity), ZERO)


@inner
def slow_spins(state: State, island: Island) -> None:
    """From a solved island. Its weight and its applied forces may do work."""
    if island.nodes > _MOST_BODIES or island.couplings == 0 or not _is_tumbling(state, island):
        return
    (gain, is_grounded), slope, curvature = _contact_gain(state, island, False), 0.0, 0.0
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        masses, spin = state.masses[node.masses], _spin_of(node)
        before, after = mix_rows(masses, node.before), mix_rows(masses, node.velocity)
        loads = node.momentum - before
        gain += dot6(node.velocity, after * 0.5 - loads) - 0.5 * dot6(node.before, before)
        slope, curvature = slope + dot6(spin, after - loads), curvature + dot6(spin, mix_rows(masses, spin))
    if is_grounded and gain > 0.0 and slope > 0.0:
        share = (slope - math.sqrt(max(slope * slope - 2.0 * curvature * gain, 0.0))) / curvature
        for rank in range(island.first_rank, island.first_rank + island.nodes):
            node = state.nodes[state.ranked[rank]]
            change = _spin_of(node) * min(share, 1.0)
            node.velocity, node.residual = (
                node.velocity - change,
                node.residual - mix_rows(state.masses[node.masses], change),
            )


@inner
def _joint_energies(skeleton: Skeleton, chain: Chain) -> tuple[float, float]:
    """J in its armatures, and in its springs."""
    moving = stored = 0.0
    for index in range(chain.first_dof, chain.first_dof + chain.dofs):
        link = skeleton.links[skeleton.dofs[index].link]
        moving, stored = moving + link.armature * link.qd**2, stored + link.spring * (link.q - link.rest) ** 2
    return 0.5 * moving, 0.5 * stored


@inner
def _energy_of(skeleton: Skeleton, chain: Chain, whole: Centroidal) -> float:
    moving, stored = _joint_energies(skeleton, chain)
    return whole.energy + moving + stored - whole.mass * dot(skeleton.gravity, whole.centre)


@inner
def _is_passive(state: State, index: int) -> bool:
    """Whether a solved chain is touched or resisted, and neither a drive nor another body could give it energy."""
    skeleton, chain, node = state.skeleton, state.skeleton.chains[index], state.nodes[state.chain_nodes[index]]
    is_alone = state.islands[node.island].nodes == node.width and not is_lone_body(skeleton, chain)
    if chain.is_driven or state.explicit or not (is_alone and (chain.is_touched or chain.is_resisted)):
        return False
    for dof in range(chain.first_dof, chain.first_dof + chain.dofs):
        if skeleton.links[skeleton.dofs[dof].link].mode == SERVO:
            return False
    for place in range(chain.first, chain.first + chain.count):
        if skeleton.links[skeleton.order[place]].kinematic and skeleton.links[skeleton.order[place]].qd != 0.0:
            return False
    return True


@entry
def energy_allowed(state: State, index: int) -> float:
    """J that a solved chain may have when it has moved on, or infinity if something could give it more."""
    if not _is_passive(state, index):
        return math.inf
    skeleton, chain, node = state.skeleton, state.skeleton.chains[index], state.nodes[state.chain_nodes[index]]
    stored = _contact_gain(state, state.islands[node.island], True)[0] + loops_gain(state, index)
    return _energy_of(skeleton, chain, centroidal_of(skeleton, chain)) - stored


@inner
def _most_credit(chain: Chain, kinetic: float, swing: float) -> float:
    """J. `swing` is how far the kicks of its weight can move its energy to and fro.

    A tied chain loses in one stroke what it gains in the next, so its credit lasts, and adds up if nothing resists it.
    """
    if not chain.is_tied:
        return _CREDIT * kinetic if chain.is_touched else 0.0
    most = _TIED_CREDIT * kinetic + swing
    return max(chain.credit, most) if chain.is_resisted or chain.is_grounded else chain.credit + most


@entry
def slow_joints(skeleton: Skeleton, chain: Chain, allowed: float, dt: float) -> bool:
    """After it has moved on. Returns whether it was slowed, and so has lost some of its momentum."""
    whole = centroidal_of(skeleton, chain)
    gain, own = _energy_of(skeleton, chain, whole) - allowed, whole.energy + _joint_energies(skeleton, chain)[0]
    fall = norm(skeleton.gravity) * dt if chain.is_tied else 0.0
    swing = 0.5 * fall * (math.sqrt(2.0 * whole.mass * own) + whole.mass * fall)
    gain, chain.credit = (
        gain - chain.credit - swing,
        clamp(chain.credit - gain, -swing, _most_credit(chain, own, 2.0 * swing)),
    )
    if floats(skeleton, chain):  # Its motion as one rigid body stays.
        own -= 0.5 * dot(whole.momentum, whole.momentum) / whole.mass
        own -= 0.5 * dot(whole.angular_momentum, solve3(whole.inertia, whole.angular_momentum))
    if not (gain > 0.0 and own > 0.0):
        return False
    for index in range(chain.first_dof, chain.first_dof + chain.dofs):
        link = skeleton.links[skeleton.dofs[index].link]
        link.qd *= 1.0 if link.joint == FREE else math.sqrt(max(1.0 - gain / own, 0.0))
    place_some(skeleton, chain, False)
    return True
