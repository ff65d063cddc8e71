"""A step's problem, as kernels see it.

Each step finds the velocities v that minimise ½ vᵀM v − pᵀv plus a convex potential for every
contact, drive, limit and tether (after Castro et al., arXiv 2110.10107 and 2312.03908). The
unknowns come in nodes of six: one node for a loose body, and as many as it needs for a chain.

A coupling watches one twist, a linear function of the nodes on its sides. Its terms each take one
(`Line`) or three (`Ball`) components u of that twist and answer with the impulse bias − gain·u,
held within bounds. That is a spring and damper over one backward-Euler step.
"""

from worksite.collision.tables import Space
from worksite.geometry.vectors import Mat3, Vec3
from worksite.kernel import Mat6, Row, Table, Vec6
from worksite.model.tables import Skeleton


class Activity(Row):
    """The body of the same index, as the step sees it."""

    node: int  # the first of a loose body that is awake
    resting: float  # s for which it has stayed near
    resting_place: Vec3  # this centre
    resting_rotation: Mat3  # and this rotation
    strayed: float  # m from there
    stride: float  # m by which that grew in the last step
    leaving: float  # s for which it has been straying no more slowly at each step
    next_sleeper: int  # Bodies that fell asleep together form a ring, and wake together.
    removes: int  # contacts between it and the nearest body that has moved since it woke
    bears: float  # N·s: the load of one contact up to which it sleeps on, where waking is limited
    stirred: bool  # It began to move in the last step.
    naps: int  # times that it has fallen asleep


class Tether(Row):
    """A force-limited loop closure that draws a point and an axis of one body to those of another."""

    body_a: int
    body_b: int
    anchor_a: Vec3  # m, each in its body's frame
    anchor_b: Vec3
    axis_a: Vec3
    axis_b: Vec3
    stiffness: float  # N/m
    max_force: float  # N
    turning_stiffness: float  # N·m/rad
    max_torque: float  # N·m


class Tug(Row):
    """A spring from a point of a body to a hand, for one call of `step`."""

    body: int
    anchor: Vec3  # m, in its frame
    target: Vec3  # m
    push: Vec3  # the one direction in which it can press, or zero if it holds the body
    stiffness: float  # N/m
    friction: float  # N, across `push`
    damping: float  # N·s/m, while it holds
    turning_damping: float  # N·m·s/rad


BALL, HINGE, SLIDE = range(3)


class Pin(Row):
    """A joint made of springs and dampers. It closes a loop, or holds a link that is a free body."""

    kind: int  # BALL, HINGE or SLIDE
    joint: int  # the link that it holds, or NONE for a loop
    body_a: int
    body_b: int  # NONE for the world
    anchor_a: Vec3  # m, each in its body's frame
    anchor_b: Vec3
    axes_a: Mat3  # as rows in its body's frame; z is the joint's axis
    axes_b: Mat3
    stiffness: float  # N/m
    turning_stiffness: float  # N·m/rad
    damping_time: float  # s: damping over stiffness
    coupling: int  # in this step; its springs are the first lines
    point: Vec3  # m: where, in the last step,
    force: Vec3  # N: it gave this to `body_a`,
    torque: Vec3  # N·m: and this.
    energy: float  # J in its springs


class Touch(Row):
    """A contact point as users read it, kept while its bodies sleep."""

    body_a: int
    body_b: int
    sleeper: int  # the one of them that has fallen asleep, or NONE,
    nap: int  # and for which time
    position: Vec3  # m
    normal: Vec3  # towards `body_a`
    depth: float  # m
    force: Vec3  # N, on `body_a`
    torque: Vec3  # N·m of rolling resistance
    energy: float  # J in its springs


class Node(Row):
    body: int  # NONE in a chain
    first: int  # node of the same body or chain
    width: int  # nodes of the same body or chain
    masses: int  # its `width` blocks of M, in `State.masses`
    before: Vec6  # its velocity at the start of the step
    guess: Vec6  # at its end, from which Newton's method starts
    velocity: Vec6
    momentum: Vec6  # p
    tolerance: Vec6  # squared gradient that counts as none
    residual: Vec6  # M v − p
    gradient: Vec6
    step: Vec6
    mass_step: Vec6  # M · step
    inertia: float  # for judging an explicit step
    parent: int  # for finding islands
    island: int
    rank: int  # its place in `State.ranked`
    first_block: int  # Its row of the Hessian, from the diagonal on, in order of rank.
    blocks: int
    padding: Vec6  # Without it a row is 512 bytes, so one field of all the nodes would crowd into a few cache sets.


class Block(Row):
    node: int  # its column
    filled: bool  # If not, it counts as zero.
    value: Mat6
    factor: Mat6  # the inverse of a diagonal block; else that inverse times the value


class Side(Row):
    node: int
    by_dof: Mat6  # a row for each of the node's speeds: the twist that it gives
    by_axis: Mat6  # the transpose


class Line(Row):
    row: Vec6
    bias: float
    gain: float
    spring: float  # the part of `gain` that foresees the spring's stretching, which an explicit step leaves out
    lower: float
    upper: float
    speed: float  # u
    step: float
    impulse: float
    dual: float  # the impulse that the last Newton step expected
    slope: float  # the gain that the next one will assume


class Ball(Row):
    x: Vec6
    y: Vec6
    z: Vec6
    bias: Vec3
    gain: float
    spring: float
    bound: float  # on the impulse's length
    speed: Vec3
    step: Vec3
    impulse: Vec3
    dual: Vec3
    slope: float
    first_load: int  # For friction, the bound is `grip` times the impulses of these lines.
    loads: int
    grip: float


class Coupling(Row):
    first_side: int
    sides: int
    first_line: int
    lines: int
    first_ball: int
    balls: int


class Island(Row):
    first_rank: int
    nodes: int
    first_coupling: int  # in `State.grouped`
    couplings: int


class State(Row):
    skeleton: Skeleton
    space: Space
    activities: Table[Activity]
    tethers: Table[Tether]
    tugs: Table[Tug]
    pins: Table[Pin]
    touches: Table[Touch]
    dt: float  # s
    explicit: bool
    may_sleep: bool
    wake_reach: int  # contacts through which a moving body wakes others, or NONE for whole islands
    steps_left: int  # of those asked for in one call
    unnoted: bool  # The last step's contacts are wanted in `touches`.
    iterations: int  # the most that an island took in the last step

    chain_nodes: Table[int]  # each chain's first
    nodes: Table[Node]
    masses: Table[Mat6]
    couplings: Table[Coupling]  # the first are the contact pairs', in their order
    penalties: int  # how many of the first couplings are explicit
    sides: Table[Side]
    lines: Table[Line]
    balls: Table[Ball]

    islands: Table[Island]
    ranked: Table[int]  # nodes, island by island, in the order of elimination
    grouped: Table[int]  # couplings, island by island
    blocks: Table[Block]

    members: Table[int]  # working space, as are the rest
    adjacency: Table[int]
    degrees: Table[int]
    stiffness: Mat6
    product: Mat6
