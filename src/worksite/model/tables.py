"""Rigid bodies and the chains that join them, as kernels see them.

Twists and wrenches are six numbers, angular part first, in world axes. A chain refers them to its
`origin`, a point that travels with it, so that precision does not depend on where it stands.
"""

from worksite.geometry.vectors import Mat3, Vec3, cross
from worksite.kernel import Row, Table, Vec6, inner

FIXED, REVOLUTE, PRISMATIC, FREE, BALL, BALL_AXIS = range(6)
"""A ball joint is three links, so that each link has one coordinate: two of BALL_AXIS, for x and y, and then the BALL.

Together their `q` is its rotation vector, and their `qd` its spin in its own axes. Only the last one turns.
"""
SERVO, RELEASED, PD = range(3)
"""What a joint's drive is doing. Unless it is a SERVO, its spring serves as the joint's dry friction."""
FREE_SPIN, FREE_VELOCITY = -5, -2  # where a free joint's three speeds of each kind begin, from its last


class BodyRow(Row):
    position: Vec3  # m, of its frame
    rotation: Mat3
    centre: Vec3  # m, of its mass
    velocity: Vec3  # m/s, of that centre
    spin: Vec3  # rad/s
    mass: float  # kg
    own_centre: Vec3  # m, in its frame
    own_inertia: Mat3  # kg·m², about the centre, in its frame
    force: Vec3  # N, applied at the centre until changed
    torque: Vec3  # N·m
    link: int  # NONE for a body in no chain
    generation: int  # 0 while the row is free. No two bodies of a world ever have the same.


class LinkRow(Row):
    """A body's joint to its parent. Units are radians and N·m, or metres and N."""

    body: int
    parent: int  # link; NONE for one joined to the world, and for a free joint
    chain: int
    joint: int  # its kind
    kinematic: bool  # It goes where it is told, and has neither a degree of freedom nor mass.
    is_still: bool  # It is fixed to the world, so a step leaves it out.
    may_ride: bool  # It is fixed to its parent, and its mass never changes.
    carrier: int  # If so are all below it, a step lumps its mass with this link's; else NONE.
    has_riders: bool  # It is a carrier. With them it has
    lump_mass: float  # this mass,
    lump_centre: Vec3  # this centre from its own, in its axes,
    lump_inertia: Mat3  # and this inertia about that.
    cargo_mass: float  # kg of the bodies that sleep on it,
    cargo_moment: Vec3  # kg·m about its centre, in its axes,
    cargo_inertia: Mat3  # and kg·m² about that.
    last_dof: int  # its own last, or else its nearest ancestor's
    origin: Vec3  # of its frame at q = 0, in the parent's
    turn: Mat3
    axis: Vec3  # in its own frame
    q: float
    qd: float
    lower: float
    upper: float
    swing: float  # rad: the limit of a BALL
    damping: float
    friction: float
    armature: float
    spring: float  # the stiffness of a passive one,
    rest: float  # which is slack here
    leader: int  # The link whose joint it mimics, or NONE. Its q is
    ratio: float  # this times the leader's,
    offset: float  # plus this.

    # A link that hangs on springs has a FREE joint in a chain of its own, and its q is measured.
    sprung: int  # the joint that the springs stand for: REVOLUTE or PRISMATIC; else FIXED
    mount: int  # the link that they hang on, or NONE for the world
    load: float  # the inertia that the joint moves in the starting pose

    # The drive is a spring and damper from the joint to a point that moves as commanded, and slips at the force limit.
    seeks_target: bool  # It goes to `target`, rather than running at `speed`.
    target: float
    speed: float
    top_speed: float
    push: float  # the most that it gives towards greater q
    pull: float  # and towards smaller q
    stiffness: float
    damping_time: float  # s: its damping over its stiffness
    stretch: float
    torque: float  # added to the drive's
    effort: float  # what the drive gave in the last step
    commanded: float  # the speed of that point in this step
    drive_line: int  # its term in this step, or NONE
    overran: bool  # A solution of this step took it past a limit of position or speed that was not being watched.
    mode: int  # SERVO, RELEASED or PD
    strength: float  # the limit of the drive, and of the actuators together
    has_gains: bool  # It seeks a target by a PD law, with these.
    kp: float
    kd: float
    actuator: int  # one that works this joint alone, or NONE
    actuation: float  # what the PD law and the actuators gave in the last step
    pd_line: int  # that law's term in this step, or NONE
    first_actuator: int  # A machine's first link knows its rows of these two tables.
    actuators: int
    first_tendon: int
    tendons: int

    # How much faster than `qd`, or than a free link's spin, it is expected to go in the coming step
    qd_lead: float
    spin_lead: Vec3

    # Working values of the rigid-body algorithms
    expected_spin: Vec3
    acceleration: Vec3  # of the centre, with every joint at a steady speed
    spin_rate: Vec3
    subtree_wrench: Vec6  # that its Coriolis terms take
    subtree_load: Vec6  # of gravity and applied forces
    subtree_mass: float
    subtree_moment: Vec3  # mass times centre, from the chain's origin
    subtree_inertia: Mat3  # about the chain's origin


class Dof(Row):
    """One degree of freedom. A free joint has six: spin, then the velocity of its body's centre."""

    link: int
    parent: int  # the next one towards the root
    motion: Vec6  # the twist that unit speed gives
    speed: float
    bias: float  # the force that gravity, applied loads and Coriolis terms take from it
    coriolis: float  # the part of that which is not gravity or loads
    acceleration: float  # in the last step
    jolt: Vec6  # the twist that the step in hand adds, with its ancestors'
    change: float  # what `solve_masses` works on
    held: float  # and what that adds to its inertia


class Chain(Row):
    first: int  # in `Skeleton.order`
    count: int
    first_dof: int
    dofs: int
    first_entry: int  # in `Skeleton.matrices`
    origin: Vec3
    is_driven: bool  # In this step a torque, a PD law, an actuator or an applied force acts on it,
    is_touched: bool  # a contact, loop or tendon does,
    is_grounded: bool  # and a contact with something that does not move does.
    is_tied: bool  # What touches it includes a loop, a mimic or a held tendon.
    is_resisted: bool  # A joint's damper, spring, friction, limit or drive pressed on it in its last drift.
    credit: float  # J that it has lately lost, and may gain back


class StrandRow(Row):
    """A joint's share of a tendon's or an actuator's length: a quartic in its position less `origin`."""

    link: int
    origin: float
    linear: float
    higher: Vec3  # the coefficients of the second to fourth powers


class TendonRow(Row):
    first_strand: int
    strands: int  # 0 once its machine has gone
    stiffness: float
    shortest_slack: float
    longest_slack: float
    damping: float
    friction: float
    lower: float  # the limits of its length, which are equal if it is held
    upper: float


class ActuatorRow(Row):
    first_strand: int
    strands: int
    gain: Vec3  # Each is a constant, and factors of the length and the speed.
    bias: Vec3
    least_control: float
    most_control: float
    least_force: float
    most_force: float
    least_activation: float
    most_activation: float
    lag: float  # s
    integrates: bool
    control: float
    activation: float
    force: float  # in the last step
    gain_in_step: float  # N·s/m by which that force falls with the new speed
    line: int  # its term in this step, or NONE if its force is known beforehand


class Skeleton(Row):
    bodies: Table[BodyRow]
    links: Table[LinkRow]
    chains: Table[Chain]
    order: Table[int]  # links, chain by chain, parents first
    followers: Table[int]  # links that mimic another
    swinging: Table[int]  # those of ball joints that have a limit
    dofs: Table[Dof]
    matrices: Table[float]  # each chain's mass matrix, row by row
    factors: Table[float]  # working space of `solve_masses`
    strands: Table[StrandRow]
    tendons: Table[TendonRow]
    actuators: Table[ActuatorRow]
    gravity: Vec3


@inner
def join(angular: Vec3, linear: Vec3) -> Vec6:
    return Vec6(angular.x, angular.y, angular.z, linear.x, linear.y, linear.z)


@inner
def angular_part(v: Vec6) -> Vec3:
    return Vec3(v[0], v[1], v[2])


@inner
def linear_part(v: Vec6) -> Vec3:
    return Vec3(v[3], v[4], v[5])


@inner
def velocity_at(body: BodyRow, point: Vec3) -> Vec3:
    return body.velocity + cross(body.spin, point - body.centre)
