"""The unknowns of a step: each node's mass, and the momentum that it would have if nothing held it."""

from worksite.collision.tables import AWAKE
from worksite.dynamics.tables import Node, State
from worksite.geometry.blocks import clear, unit6, zero6
from worksite.geometry.rotations import rotate_tensor
from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, clamp
from worksite.kernel import LANES, NONE, Table, Vec6, dot6, inner
from worksite.model.rigid_body import fill_mass_and_bias
from worksite.model.tables import FREE, BodyRow, Chain, LinkRow, Skeleton, join

SPEED_TOLERANCE = 1e-5  # m/s


@inner
def _add_node(state: State, body: int, chain: int, first: int, width: int) -> Node:
    node = state.nodes.add()
    node.body, node.chain, node.first, node.width, node.parent = body, chain, first, width, first
    node.before = node.guess = node.momentum = node.tolerance = zero6()
    node.masses = len(state.masses)
    state.masses.resize(node.masses + width)
    for block in range(node.masses, node.masses + width):
        clear(state.masses[block])
    return node


@inner
def _add_loose_body(state: State, index: int, body: BodyRow) -> None:
    state.activities[index].node = len(state.nodes)
    node = _add_node(state, index, NONE, len(state.nodes), 1)
    inertia, block = rotate_tensor(body.rotation, body.own_inertia), state.masses[node.masses]
    block[0], block[1], block[2] = join(inertia.x, ZERO), join(inertia.y, ZERO), join(inertia.z, ZERO)
    block[3], block[4] = join(ZERO, X_AXIS * body.mass), join(ZERO, Y_AXIS * body.mass)
    block[5] = join(ZERO, Z_AXIS * body.mass)
    node.before = node.guess = join(body.spin, body.velocity)
    node.momentum = join(
        inertia @ body.spin + body.torque * state.dt,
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
def passive_damping(link: LinkRow, dt: float) -> float:
    """Backward Euler damps a spring by its stiffness times the step. A joint's own damping counts towards that."""
    return max(link.damping, dt * link.spring)


@inner
def joint_force(link: LinkRow) -> float:
    """What is known of it before the step is solved."""
    return link.torque + clamp(link.actuation, -link.strength, link.strength) - link.spring * (link.q - link.rest)


@inner
def _add_chain_node(state: State, chain: Chain, node: Node, first_row: int) -> None:
    """Gravity and Coriolis terms are explicit. Joint damping is implicit, so it adds to the mass."""
    skeleton, momentum, tolerance = state.skeleton, zero6(), zero6()
    for lane in range(min(LANES, chain.dofs - first_row)):
        dof, start = (
            skeleton.dofs[chain.first_dof + first_row + lane],
            chain.first_entry + (first_row + lane) * chain.dofs,
        )
        link, unit, own = skeleton.links[dof.link], unit6(lane), 0.0
        for part in range(node.width):
            masses = _six_of(skeleton.matrices, start + LANES * part, chain.dofs - LANES * part)
            state.masses[node.masses + part][lane] = masses
            own += dot6(masses, state.nodes[node.first + part].before)
        force, damping = (0.0, 0.0) if link.joint == FREE else (joint_force(link), passive_damping(link, state.dt))
        state.masses[node.masses + first_row // LANES][lane] += unit * (state.dt * damping)
        momentum += unit * (state.dt * (force - dof.bias) + own)
        tolerance += unit * ((skeleton.matrices[start + first_row + lane] + state.dt * damping) * link.subtree_mass)
    for lane in range(chain.dofs - first_row, LANES):  # a spare one: a unit mass at rest
        state.masses[node.masses + first_row // LANES][lane] = unit6(lane)
    node.momentum, node.tolerance = momentum, tolerance * SPEED_TOLERANCE**2


@inner
def floats(skeleton: Skeleton, chain: Chain) -> bool:
    return chain.count > 0 and skeleton.links[skeleton.order[chain.first]].joint == FREE


@inner
def is_lone_body(skeleton: Skeleton, chain: Chain) -> bool:
    return chain.dofs == LANES and floats(skeleton, chain)


@inner
def _add_chain(state: State, chain: Chain) -> None:
    fill_mass_and_bias(state.skeleton, chain, False)
    if is_lone_body(state.skeleton, chain):  # As for a loose one, its drift sees to these.
        for dof in range(chain.first_dof, chain.first_dof + LANES):
            state.skeleton.dofs[dof].bias -= state.skeleton.dofs[dof].coriolis
            state.skeleton.dofs[dof].coriolis = 0.0
    first, width = len(state.nodes), (chain.dofs + LANES - 1) // LANES
    for part in range(width):
        node = _add_node(state, NONE, len(state.chain_nodes) - 1, first, width)
        for row in range(LANES * part, min(LANES * part + LANES, chain.dofs)):
            node.before = node.guess = (
                node.before + unit6(row - LANES * part) * state.skeleton.dofs[chain.first_dof + row].speed
            )
    for part in range(width):
        _add_chain_node(state, chain, state.nodes[first + part], LANES * part)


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
