"""Finds the bodies that a solved step has struck so hard that they may reach what the search for contacts left out."""

from worksite.collision.bounds import CONTACT_MARGIN
from worksite.dynamics.nodes import is_lone_body, new_speed
from worksite.dynamics.sub_steps import note_spin_jolt
from worksite.dynamics.tables import State
from worksite.geometry.blocks import zero6
from worksite.geometry.vectors import ZERO, Vec3, cross, norm
from worksite.kernel import NONE, dot6, entry, inner
from worksite.model.tables import angular_part, linear_part

_DEPTH = 0.5  # of its thickness: how far a body may go into another unforeseen, and still be pushed back out
_LONG_ARM = 5.0  # m
_SPARE = 1.25  # times the jolt that is found, since the next solution differs a little


@inner
def _note_jolt(state: State, index: int, spin: Vec3, velocity: Vec3) -> bool:
    """These are what the step adds to its own. Returns whether that is much more than the search allowed for."""
    collider = state.space.colliders[index]
    speed = norm(velocity) + norm(spin) * collider.reach
    if (speed - collider.jolt_speed) * state.dt <= _DEPTH * collider.thickness + CONTACT_MARGIN + state.space.fall:
        return False
    collider.jolt, collider.jolt_speed = velocity, _SPARE * speed
    state.jolted.append(index)
    return True


@inner
def _note_chain(state: State, index: int) -> bool:
    skeleton, chain, found, most = state.skeleton, state.skeleton.chains[index], False, 0.0
    for number in range(chain.first_dof, chain.first_dof + chain.dofs):
        dof = skeleton.dofs[number]
        above = zero6() if dof.parent == NONE else skeleton.dofs[dof.parent].jolt
        dof.jolt = above + dof.motion * (new_speed(state, index, number) - dof.speed)
        most = max(most, dot6(dof.jolt, dof.jolt))
    is_slight = most * (state.dt * _LONG_ARM) ** 2 < CONTACT_MARGIN**2
    for place in range(chain.first, chain.first + (0 if is_slight else chain.count)):
        link = skeleton.links[skeleton.order[place]]
        if link.last_dof != NONE and state.space.colliders[link.body].count > 0:
            twist, arm = skeleton.dofs[link.last_dof].jolt, skeleton.bodies[link.body].centre - chain.origin
            spin = angular_part(twist)
            found |= _note_jolt(state, link.body, spin, linear_part(twist) + cross(spin, arm))
    return found


@inner
def _note_lone_spin_jolt(state: State, index: int) -> bool:
    skeleton, chain = state.skeleton, state.skeleton.chains[index]
    if not is_lone_body(skeleton, chain):
        return False
    node = state.nodes[state.chain_nodes[index]]
    return note_spin_jolt(
        state, skeleton.links[skeleton.order[chain.first]].body, angular_part(node.velocity - node.before)
    )


@entry
def find_jolts(state: State) -> bool:
    """If there are any, the contacts must be found and solved again."""
    found = False
    for index in range(len(state.nodes)):
        node = state.nodes[index]
        if node.body != NONE:
            change = node.velocity - node.before
            found |= _note_jolt(state, node.body, angular_part(change), linear_part(change))
            found |= note_spin_jolt(state, node.body, angular_part(change))
    for index in range(len(state.skeleton.chains)):
        if state.skeleton.chains[index].is_touched:
            found |= _note_chain(state, index)
            found |= _note_lone_spin_jolt(state, index)
    return found


@inner
def forget_jolts(state: State) -> None:
    for place in range(len(state.jolted)):
        collider = state.space.colliders[state.jolted[place]]
        collider.jolt, collider.jolt_speed = ZERO, 0.0
    state.jolted.resize(0)
    state.jolt_spin = 0.0
