"""Keeps a chain that turns fast from gaining energy.

Its Coriolis terms are explicit, so they do a little work. At tenths of a radian a step, as when a
limp robot hits the floor, that grows without limit. What they add is taken back by slowing the
chain's motion about its centre of mass.
"""

import math

from worksite.dynamics.nodes import new_speed
from worksite.dynamics.tables import State
from worksite.geometry.vectors import ZERO, clamp, dot, unrotate
from worksite.kernel import inner
from worksite.model.tables import FREE, Chain, Skeleton, angular_part

_FAST_TURN = 0.1  # rad in a step
_MOST_SLOWING = 0.5  # of its speeds, in one step
_CREDIT = 0.05  # of its kinetic energy


@inner
def _power_of_loads(skeleton: Skeleton, chain: Chain) -> float:
    power = 0.0
    for place in range(chain.first, chain.first + chain.count):
        body = skeleton.bodies[skeleton.links[skeleton.order[place]].body]
        power += dot(skeleton.gravity * body.mass + body.force, body.velocity) + dot(body.torque, body.spin)
    return power


@inner
def _turns_fast(state: State, index: int) -> bool:
    chain = state.skeleton.chains[index]
    for dof in range(chain.first_dof, chain.first_dof + chain.dofs):
        turn = angular_part(state.skeleton.dofs[dof].motion) * (state.dt * new_speed(state, index, dof))
        if dot(turn, turn) > _FAST_TURN * _FAST_TURN:
            return True
    return False


@inner
def energy_allowed(state: State, index: int) -> float:
    """Before a chain moves on: its new kinetic energy without the work of its bias forces, or infinity if it is calm.

    Those include its loads, whose work is counted again, half here and half by `remove_gain`.
    """
    skeleton, chain = state.skeleton, state.skeleton.chains[index]
    if not _turns_fast(state, index):
        return math.inf
    energy = state.dt * _power_of_loads(skeleton, chain)
    for row in range(chain.dofs):
        dof, speed = skeleton.dofs[chain.first_dof + row], new_speed(state, index, chain.first_dof + row)
        energy += state.dt * dof.bias * (dof.speed + speed)
        for column in range(chain.dofs):
            mass = skeleton.matrices[chain.first_entry + row * chain.dofs + column]
            energy += speed * mass * new_speed(state, index, chain.first_dof + column)
    return 0.5 * energy


@inner
def remove_gain(skeleton: Skeleton, chain: Chain, allowed: float, dt: float) -> bool:
    """After it has moved on. Returns whether it was slowed, and so must be placed again."""
    mass, momentum, energy = 0.0, ZERO, 0.0
    for place in range(chain.first, chain.first + chain.count):
        body = skeleton.bodies[skeleton.links[skeleton.order[place]].body]
        spin, mass = unrotate(body.rotation, body.spin), mass + body.mass
        momentum += body.velocity * body.mass
        energy += 0.5 * (body.mass * dot(body.velocity, body.velocity) + dot(spin, body.own_inertia @ spin))
    gained = energy - allowed - 0.5 * dt * _power_of_loads(skeleton, chain)
    gained, chain.credit = gained - chain.credit, clamp(chain.credit - gained, 0.0, _CREDIT * energy)
    if not gained > 0.0:
        return False
    drift = momentum * (1.0 / mass) if skeleton.links[skeleton.order[chain.first]].joint == FREE else ZERO
    share = math.sqrt(max(1.0 - gained / abs(energy - 0.5 * dot(drift, momentum)), _MOST_SLOWING**2))
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        if link.joint == FREE:
            body = skeleton.bodies[link.body]
            body.spin, body.velocity = body.spin * share, drift + (body.velocity - drift) * share
        elif not link.kinematic:
            link.qd *= share
    return True
