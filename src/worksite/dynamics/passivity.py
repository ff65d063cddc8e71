"""Keeps bodies that roll or tumble on the ground from gaining energy.

A step takes each contact point to move in a straight line. On a turning body it does not, so the next step finds an
overlap that it did not foresee, and pushing that out does work. What the work adds is taken from the bodies' spins.
"""

import math

from worksite.collision.tables import AWAKE
from worksite.dynamics.contacts import energy_after
from worksite.dynamics.nodes import is_lone_body
from worksite.dynamics.tables import Island, Node, State
from worksite.geometry.blocks import mix_rows
from worksite.geometry.vectors import ZERO, dot
from worksite.kernel import Vec6, dot6, inner
from worksite.model.tables import NONE, angular_part, join

LEAST_TURN = 0.002  # rad in a step, below which a contact point's path is as good as straight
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
def _elastic_gain(state: State, island: Island) -> float:
    """J, in its contacts. It is minus infinity if it is held by a joint, or is not on the ground."""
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
        elif coupling.lines + coupling.balls > 0:
            return -math.inf
    return gain if is_grounded else -math.inf


@inner
def _spin_of(node: Node) -> Vec6:
    return join(angular_part(node.velocity), ZERO)


@inner
def remove_gain(state: State, island: Island) -> None:
    """From a solved island. Its weight and its applied forces may do work."""
    if island.nodes > _MOST_BODIES or island.couplings == 0 or not _is_tumbling(state, island):
        return
    gain, slope, curvature = _elastic_gain(state, island), 0.0, 0.0
    for rank in range(island.first_rank, island.first_rank + island.nodes):
        node = state.nodes[state.ranked[rank]]
        masses, spin = state.masses[node.masses], _spin_of(node)
        before, after = mix_rows(masses, node.before), mix_rows(masses, node.velocity)
        loads = node.momentum - before
        gain += dot6(node.velocity, after * 0.5 - loads) - 0.5 * dot6(node.before, before)
        slope, curvature = slope + dot6(spin, after - loads), curvature + dot6(spin, mix_rows(masses, spin))
    if gain > 0.0 and slope > 0.0:
        share = (slope - math.sqrt(max(slope * slope - 2.0 * curvature * gain, 0.0))) / curvature
        for rank in range(island.first_rank, island.first_rank + island.nodes):
            node = state.nodes[state.ranked[rank]]
            change = _spin_of(node) * min(share, 1.0)
            node.velocity, node.residual = (
                node.velocity - change,
                node.residual - mix_rows(state.masses[node.masses], change),
            )
