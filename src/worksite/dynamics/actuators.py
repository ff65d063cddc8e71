"""Actuators whose force is affine in their activation, length and speed, as MJCF's are.

What depends on the length or the speed is implicit, within the force limits.
"""

import math

from worksite.dynamics.couplings import add_line
from worksite.dynamics.tables import Coupling, State
from worksite.geometry.vectors import clamp
from worksite.kernel import NONE, Vec6, entry, inner
from worksite.model.tables import ActuatorRow, LinkRow, Skeleton


@inner
def _has_dynamics(actuator: ActuatorRow) -> bool:
    return actuator.integrates or actuator.lag > 0.0


@inner
def _share_out(skeleton: Skeleton, actuator: ActuatorRow) -> None:
    for index in range(actuator.first_strand, actuator.first_strand + actuator.strands):
        strand = skeleton.strands[index]
        skeleton.links[strand.link].actuation += strand.linear * actuator.force


@inner
def _pose(skeleton: Skeleton, actuator: ActuatorRow, dt: float) -> None:
    """Leave in `force` what it gives at no speed. If that is all, its joints get it at once."""
    length = speed = 0.0
    for index in range(actuator.first_strand, actuator.first_strand + actuator.strands):
        strand = skeleton.strands[index]
        length += strand.linear * (skeleton.links[strand.link].q - strand.origin)
        speed += strand.linear * skeleton.links[strand.link].qd
    law = actuator.gain * (actuator.activation if _has_dynamics(actuator) else actuator.control) + actuator.bias
    actuator.force, actuator.gain_in_step = law.x + law.y * length + max(law.z, 0.0) * speed, max(-law.z, -dt * law.y)
    actuator.line = NONE
    if not actuator.gain_in_step > 0.0:
        actuator.force = clamp(actuator.force, actuator.least_force, actuator.most_force)
        _share_out(skeleton, actuator)


@entry
def pose_actuators(state: State) -> None:
    for index in range(len(state.skeleton.actuators)):
        _pose(state.skeleton, state.skeleton.actuators[index], state.dt)


@inner
def add_actuator(state: State, coupling: Coupling, actuator: ActuatorRow, row: Vec6, limit: float) -> None:
    """`row` watches its speed, and `limit` is a further one on its force."""
    dt, actuator.line = state.dt, len(state.lines)
    least, most = clamp(actuator.least_force, -limit, limit), clamp(actuator.most_force, -limit, limit)
    add_line(state, coupling, row, dt * actuator.force, dt * actuator.gain_in_step, dt * least, dt * most)


@inner
def add_own_actuator(state: State, coupling: Coupling, link: LinkRow, row: Vec6) -> None:
    """One that works a single joint goes with that joint's other terms, which is much quicker than alone."""
    actuator = state.skeleton.actuators[link.actuator]
    gear = state.skeleton.strands[actuator.first_strand].linear
    if actuator.gain_in_step > 0.0:
        add_actuator(state, coupling, actuator, row * gear, link.strength / abs(gear))


@entry
def advance_actuators(state: State) -> None:
    for index in range(len(state.skeleton.actuators)):
        actuator = state.skeleton.actuators[index]
        if actuator.line != NONE:
            actuator.force = state.lines[actuator.line].impulse / state.dt
            _share_out(state.skeleton, actuator)
        if actuator.integrates:
            actuator.activation += state.dt * actuator.control
        elif actuator.lag > 0.0:
            actuator.activation -= (actuator.control - actuator.activation) * math.expm1(-state.dt / actuator.lag)
        actuator.activation = clamp(actuator.activation, actuator.least_activation, actuator.most_activation)
