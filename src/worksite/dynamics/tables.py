"""A step's problem, as kernels see it.

Each step finds the velocities v that minimise ½ vᵀM v − pᵀv plus a convex potential for every
contact, drive, limit and spring joint (after Castro et al., arXiv 2110.10107 and 2312.03908). The
unknowns come in nodes of six: one node for a loose body, and as many as it needs for a chain.

A coupling watches one twist, a linear function of the nodes on its sides. Its terms each take one
(`Line`) or three (`Ball`) components u of that twist and answer with the impulse bias − gain·u,
held within bounds. That is a spring and damper over one backward-Euler step.
"""

from worksite.collision.tables import Space
from worksite.geometry.vectors import Mat3, Vec3
from worksite.kernel import Hook, Mat6, Row, Table, Vec6
from worksite.model.tables import Skeleton

REACHED, BROKE, SETTLED = range(3)
"""The world's own kinds of event: a body that is still to be built, a spring joint, and a body that reports rest."""


class Event(Row):
    """Something that Python is to deal with before the next step."""

    source: int  # the number of the plugin whose kernel emitted it, or NONE for the world's own
    kind: int  # Each source numbers its own.
    index: int  # of what it is about,
    generation: int  # and that thing's generation, if it has one


class Activity(Row):
    """The body of the same index, as the step sees it."""

    node: int  # of a loose body that is awake
    rest_time: float  # s for which it has stayed near
    rest_centre: Vec3  # this centre
    rest_rotation: Mat3  # and this rotation, which in a bay are in that one's frame
    drift: float  # m from there
    drift_step: float  # m by which that grew in the last step
    creep_time: float  # s for which it has been drifting no more slowly at each step
    hops: int  # contacts between it and the nearest body that has moved since it woke
    wake_force: float  # N: the load of one contact above which it wakes,
    slide_force: float  # and the same for the level part of that load
    borne: Vec3  # N: the most on one contact, and at each end, while it rested, since it was last relieved
    is_bulk: bool  # It is stacked by the thousand, and the force under the stack need not be exact.
    is_buried: bool  # Such a body bore several times its weight when it last fell asleep.
    rest_support: Vec3  # of cargo: its bay's `support` when it fell asleep,
    rolling_change: float  # and the change in that, over its length, at which it wakes: across it,
    sliding_change: float  # and along it
    started_moving: bool  # in the last step
    steps_awake: int  # in all
    reports_rest: bool  # It is to emit SETTLED, once.
    slow_time: float  # s for which such a body has hardly moved


class SpringJoint(Row):
    """Springs and dampers that hold a frame of one body to a frame of another. They can slip, and can break.

    One closes a loop, holds a link that is a free body, grips a stem, or is a hand on a body.
    """

    generation: int  # 0 while the row is free
    body_a: int
    body_b: int  # NONE for the world
    anchor_a: Vec3  # m, each in its body's frame
    anchor_b: Vec3
    axes_a: Mat3  # as rows in its body's frame; z is the joint's axis
    axes_b: Mat3
    held_moves: int  # 3, or 2 to let it slide along z
    held_turns: int  # 3, 2 to let it turn about z, or 0
    presses: bool  # Though it slides, it is pushed back up z from below the anchor.
    stiffness: float  # N/m
    damping: float  # N·s/m
    turning_stiffness: float  # N·m/rad
    turning_damping: float  # N·m·s/rad
    max_force: float  # N and N·m, at which it slips
    max_torque: float
    breaking_force: float  # N, N·m and m, above any of which it is gone, and emits BROKE
    breaking_torque: float
    breaking_stretch: float
    lets_sleep: bool  # Its bodies sleep and wake together. Otherwise they stay awake.
    always_implicit: bool  # even in a world whose steps are explicit
    is_loop: bool  # It closes one of a machine's loops.
    link: int  # the one whose joint it stands for, or NONE

    coupling: int  # in this step
    point: Vec3  # m: where, in the last step,
    force: Vec3  # N: it gave this to `body_a`,
    torque: Vec3  # N·m: and this.
    energy: float  # J in its springs


class ContactRecord(Row):
    """A contact point as users read it, kept while its bodies sleep."""

    body_a: int
    body_b: int
    generations: int  # of the two, as one key
    step: int  # after which it was made
    steps_awake: int  # of the two, summed, if neither was then awake; or NONE
    position: Vec3  # m
    normal: Vec3  # towards `body_a`
    depth: float  # m
    force: Vec3  # N, on `body_a`
    torque: Vec3  # N·m of rolling resistance
    energy: float  # J in its springs


class Node(Row):
    body: int  # NONE in a chain
    chain: int  # NONE for a loose body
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


class Flow(Row):
    """A degree of freedom of the chain that is drifting."""

    position: float  # and speed, at the start of the drift
    speed: float
    force: float  # steady throughout
    softness: float  # the share of its passive spring and damper that follows the motion, rather than being in `force`
    from_position: float  # at the start of the Runge–Kutta step in hand
    from_speed: float
    shift: float  # from there to the stage in hand
    total_shift: float  # and to its end, so far
    total_change: float  # of speed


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
    is_tie: bool  # A loop, a mimic or a held tendon: it passes forces on, and does no work.


class Island(Row):
    first_rank: int
    nodes: int
    first_coupling: int  # in `State.grouped`
    couplings: int


class State(Row):
    skeleton: Skeleton
    space: Space
    activities: Table[Activity]
    joints: Table[SpringJoint]
    contacts: Table[ContactRecord]
    events: Table[Event]
    actuators: Table[Hook]  # the plugins' kernels for the start of each step,
    sensors: Table[Hook]  # and for its end
    step_length: float  # s
    dt: float  # s: the same, except within a step that is taken in parts
    time_taken: float  # s, of such a step so far
    settling_time: float  # s: the longest recent part, less the time since it
    impacts: int  # rounds of them, in this step
    explicit: bool
    may_sleep: bool
    steps: int  # taken so far
    last_step: int  # of the call in hand
    is_actuated: bool  # The step in hand has begun, and waits for bodies to be built.
    contacts_kept: int  # when they were last pruned
    has_new_sleepers: bool  # in the last step
    iterations: int  # the most that an island took in the last step

    # Each step works out the rest afresh.
    chain_nodes: Table[int]  # each chain's first
    nodes: Table[Node]
    masses: Table[Mat6]
    couplings: Table[Coupling]  # the first are the contact pairs', in their order
    penalties: int  # how many of the first couplings are explicit
    joint_couplings: int  # the first of the last ones, which hold each chain node's own drives and limits
    jolted: Table[int]  # bodies whose collider has a jolt
    jolt_spin: float  # rad/s that a solution of this part added to a body, turning it too far; or 0
    flows: Table[Flow]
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
