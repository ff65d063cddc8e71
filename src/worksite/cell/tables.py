"""A cell's robots in motion, as kernels see them.

A stretch is a straight line in joint space, from each drive's `before` to its `after`: one tick of a move, or a piece
of a path that the planner is trying.
"""

from worksite.collision.tables import Volume
from worksite.dynamics.tables import State
from worksite.kernel import Row, Table

NEWS = 0  # the one kind of event: a move has ended, or two bodies have met


class Playback(Row):
    """A robot, and the samples of its present move, one to a tick."""

    chain: int
    first_drive: int
    drives: int
    first_sample: int  # in `Motion.samples`
    samples: int
    clock: float  # samples played
    speed_scale: float  # samples in a tick: below 1 when it slows for people


class Drive(Row):
    """A joint that the program moves: one of a robot's `joint_names`."""

    link: int
    before: float  # its position at the start of the stretch in hand
    after: float
    torque: float  # in the last tick


class JointMotion(Row):
    """The motion that is imposed on a joint, from which its torque is found. There is one for each of the links."""

    imposed: bool  # It is one of a programmed robot.
    change: float  # of its joint, over the stretch
    speed: float  # in the tick before
    acceleration: float
    friction: float


class CollisionPair(Row):
    """Two bodies that must not meet. The first is a robot's, or held by one."""

    body_a: int
    body_b: int
    ancestor: int  # their last common link, or NONE
    allowance: float  # m by which they may overlap; negative for a margin
    in_clearance: bool  # towards the least clearance
    slack: float  # m that they can surely still close, with the allowance; negative if unknown
    pushed: float  # m that the second has moved while they pressed on each other
    touching: bool
    met: bool  # They began to touch since this was last cleared,
    met_at: float  # at this many ticks.
    is_suspect: bool  # It has barred a way that was tried.


class Motion(Row):
    state: State
    playbacks: Table[Playback]
    drives: Table[Drive]
    joints: Table[JointMotion]
    samples: Table[float]
    pairs: Table[CollisionPair]
    travels: Table[float]  # m: for each body, the most that any point of it moves over the stretch
    driven: Table[int]  # the robots' bodies that move, with what they hold
    others: Table[int]  # the other bodies that can move
    probe: Volume  # an upright capsule, from which distances are measured
    fraction: float  # of the stretch at which the robots stand
    least: float  # m of clearance so far,
    least_a: int  # between this body
    least_b: int  # and this,
    least_at: float  # at this many ticks.

    ticks: int
    source: int  # of its events
    log: Table[float]  # for the start and each tick: the drives' positions, their torques, and the playbacks' clocks
