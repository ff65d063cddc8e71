"""A chain's motion through a step with its Coriolis terms in full, by Runge–Kutta steps as short as they need to be.

It solves (M(q) + H)·q̈ = force − coriolis(q, q̇), perhaps with gravity. H is each joint's `held`: the implicit terms that
were pressing on it in the step's solution, such as a servo or a damper. So a joint that is held rigidly keeps its
solved speed, and one that is free follows the true motion. The steps are halved until the energy adds up.
"""

import math

from worksite.dynamics.momentum import Centroidal, centroidal_of
from worksite.dynamics.nodes import SPEED_TOLERANCE, floats, is_lone_body
from worksite.dynamics.tables import Flow, State
from worksite.geometry.rotations import rotation_by, turn_of, turned
from worksite.geometry.vectors import Mat3, Vec3, compose, cross, dot
from worksite.kernel import LANES, Table, inner
from worksite.model.impulse import hand_out_speeds, three_speeds
from worksite.model.masses import factorise_masses, solve_masses
from worksite.model.rigid_body import armature_of, fill_mass_and_bias, place_some, set_ball_turn
from worksite.model.tables import BALL, FREE, FREE_SPIN, FREE_VELOCITY, Chain, LinkRow, Skeleton

_MOST_TURN = 0.3  # rad in one step
_MOST_PARTS = 256
_LINEAR = 3  # where the velocity begins among a free joint's speeds
_DRIVEN_MIDPOINT, _UNDRIVEN_MIDPOINT = 0.15, 0.02  # rad, up to which that rule is tried before the one of four stages
_DRIVEN_ERROR, _UNDRIVEN_ERROR = 1e-3, 1e-6  # of the kinetic energy, in a step


@inner
def _three_shifts(flows: Table[Flow], row: int) -> Vec3:
    return Vec3(flows[row].shift, flows[row + 1].shift, flows[row + 2].shift)


@inner
def _move_joints(state: State, chain: Chain, centre: Vec3, rotation: Mat3) -> None:
    """Put the chain at its flows' `shift` from their start, at its `speed`s. A free root starts from this pose."""
    skeleton, flows = state.skeleton, state.flows
    for row in range(chain.dofs):
        link = skeleton.links[skeleton.dofs[chain.first_dof + row].link]
        if link.joint == BALL:
            start = Vec3(flows[row - 2].from_position, flows[row - 1].from_position, flows[row].from_position)
            set_ball_turn(
                skeleton, link, turn_of(compose(rotation_by(start), rotation_by(_three_shifts(flows, row - 2))))
            )
        elif link.joint != FREE:
            link.q = flows[row].from_position + flows[row].shift
        elif chain.first_dof + row == link.last_dof:
            body = skeleton.bodies[link.body]
            body.centre = centre + _three_shifts(flows, row + FREE_VELOCITY)
            body.rotation = turned(rotation, _three_shifts(flows, row + FREE_SPIN))
            body.position = body.centre - body.rotation @ body.own_centre
    hand_out_speeds(skeleton, chain)
    place_some(skeleton, chain, False)


@inner
def _passive_force(link: LinkRow) -> float:
    return -link.spring * (link.q - link.rest) - link.damping * link.qd


@inner
def _accelerate(state: State, chain: Chain, has_weight: bool) -> float:
    """Leave the accelerations of a placed chain in its `change`s. Returns the power of the forces, W."""
    skeleton, power = state.skeleton, 0.0
    fill_mass_and_bias(skeleton, chain, False)
    for row in range(chain.dofs):
        dof, flow = skeleton.dofs[chain.first_dof + row], state.flows[row]
        force = flow.force + flow.softness * _passive_force(skeleton.links[dof.link])
        force += dof.coriolis - dof.bias if has_weight else 0.0
        dof.change, power = force - dof.coriolis, power + force * dof.speed
    factorise_masses(skeleton, chain)
    solve_masses(skeleton, chain)
    return power


@inner
def _find_rates(skeleton: Skeleton, chain: Chain, flows: Table[Flow]) -> None:
    """Replace each `shift` by its rate. A rotation vector's differs from the spin (Munthe-Kaas, 1999)."""
    row = chain.dofs - 1
    while row >= 0:
        link = skeleton.links[skeleton.dofs[chain.first_dof + row].link]
        if link.joint == BALL or (link.joint == FREE and chain.first_dof + row < link.last_dof + FREE_VELOCITY):
            turn, spin = _three_shifts(flows, row - 2), three_speeds(skeleton, chain.first_dof + row - 2)
            twist = cross(turn, spin)
            rate = spin + twist * (0.5 if link.joint == BALL else -0.5) + cross(turn, twist) * (1.0 / 12.0)
            flows[row - 2].shift, flows[row - 1].shift, flows[row].shift = rate
            row -= 3
        else:
            flows[row].shift = skeleton.dofs[chain.first_dof + row].speed
            row -= 1


@inner
def _tableau(stage: int, stages: int) -> tuple[float, float]:
    """A stage's weight, and how far into the step the next one lies."""
    if stages == 2:
        return float(stage), 0.5
    return (1.0 / 3.0 if 0 < stage < 3 else 1.0 / 6.0), (0.5 if stage < 2 else 1.0)


@inner
def _take_step(state: State, chain: Chain, length: float, stages: int, has_weight: bool) -> float:
    """Leaves it placed, and returns the work of the forces, J. The midpoint rule starts from the `change`s as given."""
    skeleton, flows, work = state.skeleton, state.flows, 0.0
    root = skeleton.bodies[skeleton.links[skeleton.order[chain.first]].body]
    centre, rotation = root.centre, root.rotation
    for row in range(chain.dofs):
        dof, flow = skeleton.dofs[chain.first_dof + row], flows[row]
        flow.from_position, flow.from_speed = skeleton.links[dof.link].q, dof.speed
        flow.shift = flow.total_shift = flow.total_change = 0.0
    for stage in range(stages):
        weight, ahead = _tableau(stage, stages)
        if weight > 0.0:
            work += weight * length * _accelerate(state, chain, has_weight)
        _find_rates(skeleton, chain, flows)
        for row in range(chain.dofs):
            dof, flow = skeleton.dofs[chain.first_dof + row], flows[row]
            flow.total_shift += weight * length * flow.shift
            flow.total_change += weight * length * dof.change
            flow.shift = flow.total_shift if stage == stages - 1 else ahead * length * flow.shift
            dof.speed = flow.from_speed + (flow.total_change if stage == stages - 1 else ahead * length * dof.change)
        _move_joints(state, chain, centre, rotation)
    return work


@inner
def _inner_energy(skeleton: Skeleton, chain: Chain, whole: Centroidal) -> float:
    """Kinetic, without that of a floating chain's centre."""
    energy = whole.energy - (0.5 * dot(whole.momentum, whole.momentum) / whole.mass if floats(skeleton, chain) else 0.0)
    for index in range(chain.first_dof, chain.first_dof + chain.dofs):
        energy += 0.5 * armature_of(skeleton.links[skeleton.dofs[index].link]) * skeleton.dofs[index].speed ** 2
    return energy


@inner
def _energy_at_start(state: State, chain: Chain) -> float:
    """As `_inner_energy`, at the flows' speeds, from the mass matrix."""
    skeleton, energy, is_floating = state.skeleton, 0.0, floats(state.skeleton, chain)
    for row in range(chain.dofs):
        momentum, start = 0.0, chain.first_entry + row * chain.dofs
        for column in range(chain.dofs):
            momentum += skeleton.matrices[start + column] * state.flows[column].speed
        is_linear = is_floating and _LINEAR <= row < LANES
        energy += momentum * (
            state.flows[row].speed - (momentum / skeleton.matrices[start + row] if is_linear else 0.0)
        )
    return 0.5 * energy


@inner
def _rewind(state: State, chain: Chain, centre: Vec3, rotation: Mat3) -> None:
    for row in range(chain.dofs):
        flow = state.flows[row]
        flow.from_position, flow.shift = flow.position, 0.0
        state.skeleton.dofs[chain.first_dof + row].speed = flow.speed
    _move_joints(state, chain, centre, rotation)


@inner
def _held_work(state: State, chain: Chain) -> float:
    work = 0.0
    for row in range(chain.dofs):
        dof, first = state.skeleton.dofs[chain.first_dof + row], state.flows[row].speed
        work -= 0.5 * dof.held * (dof.speed + first) * (dof.speed - first)
    return work


@inner
def drift(state: State, chain: Chain, turn: float, has_weight: bool) -> Centroidal:
    """From its flows' positions and speeds, with a first guess at its accelerations in its `change`s.

    `turn` is the most by which any joint is expected to turn, rad.
    """
    skeleton = state.skeleton
    root = skeleton.bodies[skeleton.links[skeleton.order[chain.first]].body]
    centre, rotation = root.centre, root.rotation
    is_gentle = turn < (_DRIVEN_MIDPOINT if chain.is_driven else _UNDRIVEN_MIDPOINT)
    stages, before = 2 if is_gentle and not is_lone_body(skeleton, chain) else 4, _energy_at_start(state, chain)
    parts = max(math.ceil(min(turn / _MOST_TURN, _MOST_PARTS)), 1)
    while True:
        if stages > 2:
            _rewind(state, chain, centre, rotation)
        work = 0.0
        for _ in range(parts):
            work += _take_step(state, chain, state.dt / parts, stages, has_weight)
        whole = centroidal_of(skeleton, chain)
        after = _inner_energy(skeleton, chain, whole)
        allowed = (_DRIVEN_ERROR if chain.is_driven else _UNDRIVEN_ERROR) * (min(before, after) + abs(work))
        error = abs(after - before - work - _held_work(state, chain))
        if error <= allowed + whole.mass * SPEED_TOLERANCE**2 or parts >= _MOST_PARTS:
            return whole
        stages, parts = 4, parts * (2 if stages == 4 else 1)
