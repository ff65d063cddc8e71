"""Terms that span several joints: tendons, the actuators that pull on them, and the limits of ball joints."""

import math

from worksite.dynamics.actuators import add_actuator
from worksite.dynamics.couplings import add_line, add_spring, add_stop, finish_sides, start_coupling
from worksite.dynamics.joints import LIMIT_STIFFNESS
from worksite.dynamics.mimics import watch_joint
from worksite.dynamics.tables import Coupling, State
from worksite.geometry.blocks import unit6
from worksite.geometry.vectors import X_AXIS, clamp, norm, unit
from worksite.kernel import entry, inner
from worksite.model.rigid_body import ball_turn
from worksite.model.tables import LinkRow, Skeleton, StrandRow, TendonRow

_FAR = 1e6  # in place of an endless distance to a limit


@inner
def _share_of(skeleton: Skeleton, strand: StrandRow) -> tuple[float, float]:
    """Of the length, and how that changes with its joint's position."""
    x, (square, cube, fourth) = skeleton.links[strand.link].q - strand.origin, strand.higher
    length = x * (strand.linear + x * (square + x * (cube + x * fourth)))
    return length, strand.linear + x * (2.0 * square + x * (3.0 * cube + x * 4.0 * fourth))


@inner
def _length(skeleton: Skeleton, tendon: TendonRow) -> float:
    length = 0.0
    for index in range(tendon.first_strand, tendon.first_strand + tendon.strands):
        length += _share_of(skeleton, skeleton.strands[index])[0]
    return length


@inner
def _stretch(tendon: TendonRow, length: float) -> float:
    return length - clamp(length, tendon.shortest_slack, tendon.longest_slack)


@inner
def tendon_energy(skeleton: Skeleton, tendon: TendonRow) -> float:
    return 0.5 * tendon.stiffness * _stretch(tendon, _length(skeleton, tendon)) ** 2


@inner
def _couple_strands(state: State, first: int, count: int) -> Coupling:
    """Its first component is the speed of their length."""
    start_coupling(state)
    for index in range(first, first + count):
        strand = state.skeleton.strands[index]
        watch_joint(state, state.skeleton.links[strand.link], _share_of(state.skeleton, strand)[1])
    finish_sides(state, state.couplings[len(state.couplings) - 1])
    return state.couplings[len(state.couplings) - 1]


@inner
def _couple_tendon(state: State, tendon: TendonRow) -> None:
    dt, row, length = state.dt, unit6(0), _length(state.skeleton, tendon)
    is_limited = min(length - tendon.lower, tendon.upper - length) < _FAR
    if not (is_limited or tendon.stiffness > 0.0 or tendon.damping > 0.0 or tendon.friction > 0.0):
        return
    coupling = _couple_strands(state, tendon.first_strand, tendon.strands)
    if tendon.lower == tendon.upper:
        coupling.is_tie = True
        add_spring(state, coupling, row, length - tendon.lower, LIMIT_STIFFNESS, 0.0)
    elif is_limited:
        add_stop(state, coupling, row, clamp(tendon.lower - length, -_FAR, _FAR), LIMIT_STIFFNESS, 0.0, True)
        add_stop(state, coupling, row * -1.0, clamp(length - tendon.upper, -_FAR, _FAR), LIMIT_STIFFNESS, 0.0, True)
    stretch = _stretch(tendon, length)
    is_taut = stretch != 0.0 or tendon.shortest_slack == tendon.longest_slack
    damping = max(tendon.damping, dt * tendon.stiffness if is_taut else 0.0)
    if damping > 0.0:
        add_line(state, coupling, row, -dt * tendon.stiffness * stretch, dt * damping, -math.inf, math.inf)
    if tendon.friction > 0.0:
        add_line(state, coupling, row, 0.0, dt * dt * LIMIT_STIFFNESS, -dt * tendon.friction, dt * tendon.friction)


@entry
def couple_tendons(state: State) -> None:
    skeleton = state.skeleton
    for index in range(len(skeleton.tendons)):
        if skeleton.tendons[index].strands > 0:
            _couple_tendon(state, skeleton.tendons[index])
    for index in range(len(skeleton.actuators)):
        actuator = skeleton.actuators[index]
        is_implicit = actuator.strands > 0 and actuator.gain_in_step > 0.0
        if is_implicit and skeleton.links[skeleton.strands[actuator.first_strand].link].actuator != index:
            coupling = _couple_strands(state, actuator.first_strand, actuator.strands)
            add_actuator(state, coupling, actuator, unit6(0), math.inf)


@inner
def _couple_swing(state: State, link: LinkRow) -> None:
    turn, about_y = ball_turn(state.skeleton, link), state.skeleton.links[link.parent]
    outward = unit(turn, X_AXIS)
    start_coupling(state)
    watch_joint(state, state.skeleton.links[about_y.parent], -outward.x)
    watch_joint(state, about_y, -outward.y)
    watch_joint(state, link, -outward.z)
    coupling = state.couplings[len(state.couplings) - 1]
    finish_sides(state, coupling)
    add_stop(state, coupling, unit6(0), norm(turn) - link.swing, LIMIT_STIFFNESS, 0.0, True)


@entry
def couple_swings(state: State) -> None:
    for place in range(len(state.skeleton.swinging)):
        _couple_swing(state, state.skeleton.links[state.skeleton.swinging[place]])
