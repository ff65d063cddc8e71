"""Kinematics, bias forces (recursive Newton–Euler) and mass matrices (composite rigid bodies) of chains."""

from worksite.geometry.mass import point_inertia
from worksite.geometry.rotations import rotate_tensor, rotation_about, rotation_by
from worksite.geometry.vectors import NO_MATRIX, ZERO, Mat3, Vec3, axis_of, compose, cross
from worksite.kernel import NONE, Vec6, dot6, entry, inner
from worksite.model.tables import (
    BALL,
    BALL_AXIS,
    FIXED,
    FREE,
    FREE_SPIN,
    FREE_VELOCITY,
    PRISMATIC,
    REVOLUTE,
    BodyRow,
    Chain,
    LinkRow,
    Skeleton,
    angular_part,
    join,
    linear_part,
    velocity_at,
)


@inner
def ball_turn(skeleton: Skeleton, link: LinkRow) -> Vec3:
    """The rotation vector of a BALL."""
    about_y = skeleton.links[link.parent]
    return Vec3(skeleton.links[about_y.parent].q, about_y.q, link.q)


@inner
def set_ball_turn(skeleton: Skeleton, link: LinkRow, turn: Vec3) -> None:
    about_y = skeleton.links[link.parent]
    skeleton.links[about_y.parent].q, about_y.q, link.q = turn


@inner
def _joint_rate(skeleton: Skeleton, link: LinkRow, body: BodyRow, lead: float) -> Vec3:
    """The spin or the velocity that a joint adds to its parent's, with so much of its `qd_lead`."""
    rate = link.axis * (0.0 if link.kinematic else link.qd + lead * link.qd_lead)
    if link.joint == BALL:
        about_y = skeleton.links[link.parent]
        about_x = skeleton.links[about_y.parent]
        rate += Vec3(about_x.qd + lead * about_x.qd_lead, about_y.qd + lead * about_y.qd_lead, 0.0)
    return body.rotation @ rate


@inner
def place_link(skeleton: Skeleton, link: LinkRow, body: BodyRow) -> None:
    position, rotation = link.origin, link.turn
    if link.parent != NONE:
        parent = skeleton.bodies[skeleton.links[link.parent].body]
        position, rotation = parent.position + parent.rotation @ position, compose(parent.rotation, rotation)
    if link.joint == REVOLUTE:
        rotation = compose(rotation, rotation_about(link.axis, link.q))
    elif link.joint == PRISMATIC:
        position += (rotation @ link.axis) * link.q
    elif link.joint == BALL:
        rotation = compose(rotation, rotation_by(ball_turn(skeleton, link)))
    body.position, body.rotation = position, rotation
    body.centre = position + rotation @ body.own_centre


@inner
def move_link(skeleton: Skeleton, link: LinkRow, body: BodyRow) -> None:
    spin = velocity = ZERO  # of the parent's point at the joint
    if link.parent != NONE:
        parent = skeleton.bodies[skeleton.links[link.parent].body]
        spin, velocity = parent.spin, velocity_at(parent, body.position)
    if link.joint == REVOLUTE or link.joint == BALL:
        spin += _joint_rate(skeleton, link, body, 0.0)
    elif link.joint == PRISMATIC:
        velocity += _joint_rate(skeleton, link, body, 0.0)
    body.spin, body.velocity = spin, velocity + cross(spin, body.centre - body.position)


@inner
def _accelerate_link(skeleton: Skeleton, link: LinkRow, body: BodyRow) -> None:
    """Its acceleration with every joint steady at its expected speed."""
    spin = spin_rate = acceleration = ZERO  # of the parent's point at the joint
    if link.parent != NONE:
        above = skeleton.links[link.parent]
        arm = body.position - skeleton.bodies[above.body].centre
        spin, spin_rate = above.expected_spin, above.spin_rate
        acceleration = above.acceleration + cross(spin_rate, arm) + cross(spin, cross(spin, arm))
    if link.joint == REVOLUTE or link.joint == BALL:
        rate = _joint_rate(skeleton, link, body, 1.0)
        spin_rate += cross(spin, rate)
        spin += rate
    elif link.joint == PRISMATIC:
        acceleration += cross(spin, _joint_rate(skeleton, link, body, 1.0)) * 2.0
    arm = body.centre - body.position
    link.expected_spin = body.spin + link.spin_lead if link.joint == FREE else spin
    link.spin_rate = spin_rate
    link.acceleration = acceleration + cross(spin_rate, arm) + cross(spin, cross(spin, arm))


@inner
def place_chain(skeleton: Skeleton, chain: Chain, whole: bool) -> None:
    """Give the links that can move, or the `whole` chain, the pose and velocity that the joints say."""
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        body = skeleton.bodies[link.body]
        if link.joint != FREE and (whole or not link.is_still):
            place_link(skeleton, link, body)
            move_link(skeleton, link, body)
    if chain.count > 0:
        chain.origin = skeleton.bodies[skeleton.links[skeleton.order[chain.first]].body].centre


@inner
def place_some(skeleton: Skeleton, chain: Chain, riders: bool) -> None:
    """Of the links that can move, only the riders or only the others."""
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        if link.joint != FREE and not link.is_still and (link.carrier != NONE) == riders:
            place_link(skeleton, link, skeleton.bodies[link.body])
            move_link(skeleton, link, skeleton.bodies[link.body])
    chain.origin = skeleton.bodies[skeleton.links[skeleton.order[chain.first]].body].centre


@inner
def _describe_dofs(skeleton: Skeleton, link: LinkRow, body: BodyRow, origin: Vec3) -> None:
    if link.joint == FREE:
        speeds = join(body.spin, body.velocity)
        for k in range(3):
            axis = axis_of(k)
            turning = skeleton.dofs[link.last_dof + FREE_SPIN + k]
            sliding = skeleton.dofs[link.last_dof + FREE_VELOCITY + k]
            turning.motion, turning.speed = join(axis, cross(axis, origin - body.centre)), speeds[k]
            sliding.motion, sliding.speed = join(ZERO, axis), speeds[3 + k]
    elif link.joint == BALL:
        for k in range(3):
            dof, axis = skeleton.dofs[link.last_dof - 2 + k], body.rotation @ axis_of(k)
            dof.motion, dof.speed = join(axis, cross(axis, origin - body.position)), skeleton.links[dof.link].qd
    elif link.joint != FIXED and link.joint != BALL_AXIS and not link.kinematic:
        dof, axis = skeleton.dofs[link.last_dof], body.rotation @ link.axis
        dof.motion = join(axis, cross(axis, origin - body.position)) if link.joint == REVOLUTE else join(ZERO, axis)
        dof.speed = link.qd


@inner
def _loaded_lump(link: LinkRow, body: BodyRow) -> tuple[float, Vec3, Mat3]:
    mass, centre, inertia = body.mass, ZERO, body.own_inertia
    if link.has_riders:
        mass, centre, inertia = link.lump_mass, link.lump_centre, link.lump_inertia
    whole = mass + link.cargo_mass
    middle = (centre * mass + link.cargo_moment) * (1.0 / whole)
    inertia += point_inertia(mass, centre) + link.cargo_inertia - point_inertia(whole, middle)
    return whole, body.rotation @ middle, rotate_tensor(body.rotation, inertia)


@inner
def lump_of(link: LinkRow, body: BodyRow, with_riders: bool) -> tuple[float, Vec3, Mat3]:
    """Its mass, the way from its own centre to that mass's, and the inertia about that, in the world's axes."""
    if with_riders and link.cargo_mass > 0.0:
        return _loaded_lump(link, body)
    if with_riders and link.has_riders:
        return link.lump_mass, body.rotation @ link.lump_centre, rotate_tensor(body.rotation, link.lump_inertia)
    if body.mass + body.own_inertia.x.x + body.own_inertia.y.y == 0.0:
        return 0.0, ZERO, NO_MATRIX
    return body.mass, ZERO, rotate_tensor(body.rotation, body.own_inertia)


@inner
def _applied(body: BodyRow, origin: Vec3) -> Vec6:
    return join(body.torque + cross(body.centre - origin, body.force), body.force)


@inner
def _start_subtree(link: LinkRow, body: BodyRow, origin: Vec3, gravity: Vec3, with_riders: bool) -> None:
    (mass, offset, inertia), spin = lump_of(link, body, with_riders), link.expected_spin
    arm = body.centre + offset - origin
    force = (link.acceleration + cross(link.spin_rate, offset) + cross(spin, cross(spin, offset))) * mass
    torque = inertia @ link.spin_rate + cross(spin, inertia @ spin)
    link.subtree_mass, link.subtree_moment, link.subtree_inertia = mass, arm * mass, inertia + point_inertia(mass, arm)
    link.subtree_wrench = join(torque + cross(arm, force), force)
    link.subtree_load = join(cross(link.subtree_moment, gravity), gravity * mass) + _applied(body, origin)


@inner
def _add_subtree(parent: LinkRow, child: LinkRow) -> None:
    parent.subtree_wrench += child.subtree_wrench
    parent.subtree_load += child.subtree_load
    parent.subtree_mass += child.subtree_mass
    parent.subtree_moment += child.subtree_moment
    parent.subtree_inertia += child.subtree_inertia


@inner
def armature_of(link: LinkRow) -> float:
    """In its chain. That of a link which hangs on springs is among their terms."""
    return 0.0 if link.joint == FREE else link.armature


@inner
def _fill_row(skeleton: Skeleton, chain: Chain, row: int) -> None:
    """One degree of freedom's bias force, and its entries of the mass matrix with its ancestors."""
    dof = skeleton.dofs[chain.first_dof + row]
    link = skeleton.links[dof.link]
    spin, velocity, moment = angular_part(dof.motion), linear_part(dof.motion), link.subtree_moment
    momentum = join(
        link.subtree_inertia @ spin + cross(moment, velocity), velocity * link.subtree_mass + cross(spin, moment)
    )
    dof.coriolis = dot6(dof.motion, link.subtree_wrench)
    dof.bias = dof.coriolis - dot6(dof.motion, link.subtree_load)
    other = chain.first_dof + row
    while other != NONE:
        column, value = other - chain.first_dof, dot6(skeleton.dofs[other].motion, momentum)
        skeleton.matrices[chain.first_entry + row * chain.dofs + column] = value
        skeleton.matrices[chain.first_entry + column * chain.dofs + row] = value
        other = skeleton.dofs[other].parent
    skeleton.matrices[chain.first_entry + row * chain.dofs + row] += armature_of(link)


@inner
def fill_mass_and_bias(skeleton: Skeleton, chain: Chain, whole: bool) -> None:
    """The terms of M·q̈ + bias = τ, for a chain that has been placed."""
    for place in range(chain.first, chain.first + chain.count):
        link = skeleton.links[skeleton.order[place]]
        if not whole and link.carrier != NONE:
            skeleton.links[link.carrier].subtree_load += _applied(skeleton.bodies[link.body], chain.origin)
        elif whole or not link.is_still:
            _describe_dofs(skeleton, link, skeleton.bodies[link.body], chain.origin)
            _accelerate_link(skeleton, link, skeleton.bodies[link.body])
            _start_subtree(link, skeleton.bodies[link.body], chain.origin, skeleton.gravity, not whole)
    for place in range(chain.first + chain.count - 1, chain.first, -1):
        link = skeleton.links[skeleton.order[place]]
        if link.parent != NONE and (whole or (link.carrier == NONE and not skeleton.links[link.parent].is_still)):
            _add_subtree(skeleton.links[link.parent], link)
    for row in range(chain.dofs):
        _fill_row(skeleton, chain, row)


@entry
def fill_masses_and_biases(skeleton: Skeleton) -> None:
    """For a reading. Placing them again would change their last bits, and so the run."""
    for index in range(len(skeleton.chains)):
        fill_mass_and_bias(skeleton, skeleton.chains[index], True)


@entry
def update_chains(skeleton: Skeleton) -> None:
    """Place every chain, and work out its mass matrix and bias forces."""
    for index in range(len(skeleton.chains)):
        place_chain(skeleton, skeleton.chains[index], True)
        fill_mass_and_bias(skeleton, skeleton.chains[index], True)
