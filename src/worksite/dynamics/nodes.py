"""The unknowns of a step: each node's mass, and the momentum that it would have if nothing held it."""

import math

from worksite.collision.tables import AWAKE
from worksite.dynamics.tables import Node, State
from worksite.geometry.blocks import clear, unit6, zero6
from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Mat3, Vec3, compose, cross, dot, skew, solve3
from worksite.kernel import LANES, Table, Vec6, inner
from worksite.model.rigid_body import weigh_chain
from worksite.model.tables import FREE, NONE, BodyRow, Chain, join

SPEED_TOLERANCE = 1e-5  # m/s
_GYROSCOPIC_STEPS = 3
_NO_SPIN = 1e-12  # rad² turned in a step


@inner
def _precessed(inertia: Mat3, spin: Vec3, dt: float) -> Vec3:
    """The spin after a step of Euler's equations, by the implicit midpoint rule, which keeps energy.

    An explicit step gives a thin tumbling body many times its energy within a second.
    """
    if dot(spin, spin) * dt * dt < _NO_SPIN:
        return spin
    middle = spin
    for _ in range(_GYROSCOPIC_STEPS):
        momentum = inertia @ middle
        error = inertia @ (middle - spin) + cross(middle, momentum) * (0.5 * dt)
        middle -= solve3(inertia + (compose(skew(middle), inertia) - skew(momentum)) * (0.5 * dt), error)
    after = middle * 2.0 - spin
    gained = dot(after, inertia @ after) / dot(spin, inertia @ spin)
    return after * (1.0 / math.sqrt(gained)) if gained > 1.0 else after  # Newton's method may have stopped short.


@inner
def _add_node(state: State, body: int, first: int, width: int) -> Node:
    node = state.nodes.add()
    node.body, node.first, node.width, node.parent = body, first, width, first
    node.before = node.guess = node.momentum = node.tolerance = zero6()
    node.masses = len(state.masses)
    state.masses.resize(node.masses + width)
    for block in range(node.masses, node.masses + width):
        clear(state.masses[block])
    return node


@inner
def _add_loose_body(state: State, index: int, body: BodyRow) -> None:
    state.activities[index].node = len(state.nodes)
    node = _add_node(state, index, len(state.nodes), 1)
    inertia, block = rotate_tensor(body.rotation, body.own_inertia), state.masses[node.masses]
    block[0], block[1], block[2] = join(inertia.x, ZERO), join(inertia.y, ZERO), join(inertia.z, ZERO)
    block[3], block[4] = join(ZERO, X_AXIS * body.mass), join(ZERO, Y_AXIS * body.mass)
    block[5] = join(ZERO, Z_AXIS * body.mass)
    node.before = node.guess = join(body.spin, body.velocity)
    node.momentum = join(
        inertia @ _precessed(inertia, body.spin, state.dt) + body.torque * state.dt,
        (body.velocity + state.skeleton.gravity * state.dt) * body.mass + body.force * state.dt,
    )
    masses = join(Vec3(inertia.x.x, inertia.y.y, inertia.z.z), Vec3(body.mass, body.mass, body.mass))
    node.tolerance = masses * (body.mass * SPEED_TOLERANCE * SPEED_TOLERANCE)


@inner
def _six_of(values: Table[float], first: int, count: int) -> Vec6:
    """The first six of `count` values, or as many as there are and then zeros."""
    return Vec6(
        values[first],
        values[first + 1] if count > 1 else 0.0,
        values[first + 2] if count > 2 else 0.0,
        values[first + 3] if count > 3 else 0.0,
        values[first + 4] if count > 4 else 0.0,
        values[first + 5] if count > 5 else 0.0,
    )


@inner
def _add_chain_row(state: State, chain: Chain, node: Node, row: int) -> None:
    """Gravity and Coriolis terms are explicit. Joint damping is implicit, so it adds to the mass."""
    skeleton, lane = state.skeleton, row % LANES
    dof = skeleton.dofs[chain.first_dof + row]
    link = skeleton.links[dof.link]
    momentum = state.dt * ((0.0 if link.joint == FREE else link.torque) - dof.bias)
    start = chain.first_entry + row * chain.dofs
    for column in range(chain.dofs):
        momentum += skeleton.matrices[start + column] * skeleton.dofs[chain.first_dof + column].speed
    for part in range(node.width):
        column = LANES * part
        state.masses[node.masses + part][lane] = _six_of(skeleton.matrices, start + column, chain.dofs - column)
    unit, damping = unit6(lane), 0.0 if link.joint == FREE else state.dt * link.damping
    state.masses[node.masses + row // LANES][lane] += unit * damping
    node.before = node.guess = node.before + unit * dof.speed
    node.momentum += unit * momentum
    inertia = skeleton.matrices[start + row] + damping
    node.tolerance += unit * (inertia * link.subtree_mass * SPEED_TOLERANCE * SPEED_TOLERANCE)


@inner
def _add_chain(state: State, chain: Chain) -> None:
    weigh_chain(state.skeleton, chain, False)
    first, width = len(state.nodes), (chain.dofs + LANES - 1) // LANES
    for part in range(width):
        node = _add_node(state, NONE, first, width)
        for row in range(LANES * part, LANES * part + LANES):
            if row < chain.dofs:
                _add_chain_row(state, chain, node, row)
            else:  # a spare lane: a unit mass at rest
                state.masses[node.masses + part][row % LANES] = unit6(row % LANES)


@inner
def list_nodes(state: State) -> None:
    space, skeleton = state.space, state.skeleton
    state.nodes.resize(0)
    state.masses.resize(0)
    state.chain_nodes.resize(0)
    for chain in range(len(skeleton.chains)):
        state.chain_nodes.append(len(state.nodes))
        _add_chain(state, skeleton.chains[chain])
    for place in range(len(space.listed)):
        index = space.listed[place]
        if space.colliders[index].state == AWAKE and skeleton.bodies[index].link == NONE:
            _add_loose_body(state, index, skeleton.bodies[index])


@inner
def new_speed(state: State, chain: int, dof: int) -> float:
    """Of one of a chain's degrees of freedom, once the step is solved."""
    row = dof - state.skeleton.chains[chain].first_dof
    return state.nodes[state.chain_nodes[chain] + row // LANES].velocity[row % LANES]
