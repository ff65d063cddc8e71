"""A crowd, as kernels see it. Everything is level: points and velocities have z = 0."""

from worksite.geometry.vectors import Vec3
from worksite.kernel import Row, Table

ABSENT, SEEKING, DRIVEN, TRACKING = range(4)
"""A SEEKING agent finds its way to its goal. A DRIVEN one walks as commanded, as far as walls and others let it.

So does a TRACKING one, but its way is known to be clear of walls.
"""

AT_REST = 1e6  # m: the priority of one who has arrived, and gives way to all who have not
WAYPOINTS = 8  # that an agent remembers
TINY = 1e-9  # m or m/s, which keeps a division from being by zero


class Agent(Row):
    mode: int
    group: int  # Those of one group share a map.
    position: Vec3  # m
    velocity: Vec3  # m/s
    heading: float  # rad
    radius: float  # m
    speed: float  # m/s that it likes to walk at
    goal: Vec3  # m
    near: float  # m from its goal at which it has arrived
    standoff: float  # m before its goal at which it stops
    passes_through: bool  # It does not slow down for its goal.
    leaves: bool  # It vanishes there.
    command: Vec3  # m/s, if it is not seeking
    faces: bool  # It turns to `bearing`, rather than the way that it walks.
    bearing: float  # rad
    ignores: int  # the owner of movers that it pays no heed to

    arrived: bool
    crowded_out: bool  # It came as near as those who share its goal allow.
    lost: bool  # There is no way to its goal.
    review: float  # s until it checks its route; at 0 or less it does so
    aim: Vec3  # m: a copy of the next waypoint, since that is wanted at every step
    waypoint: int  # the next of its own
    waypoints: int  # 0 if it needs a route
    beyond: float  # m of route after that waypoint
    is_truncated: bool  # The route goes on after its last waypoint.
    sight: float  # m within which it heeds others
    desired_direction: Vec3  # the unit direction in which it asks for room, or zero
    priority: float  # its right of way; less is stronger
    is_pressed: bool  # It wants to move, and touches someone or a wall.
    wedged: float  # s for which it has been held fast; while negative, it is working itself free
    is_yielding: bool  # to someone else
    precedence: float  # s for which it is let out of a corner
    way_out: float  # rad, the heading that it then tries
    planned: Vec3  # m/s, for the step being taken


class Sighting(Row):
    """What others see of an agent."""

    position: Vec3
    velocity: Vec3
    radius: float
    desired_direction: Vec3
    priority: float
    agent: int


class Mover(Row):
    """A capsule on the ground that gives way to nobody: a machine's link, a moving body or a door's leaf."""

    start: Vec3  # m
    end: Vec3
    radius: float
    start_velocity: Vec3  # m/s
    end_velocity: Vec3
    owner: int


class Neighbour(Row):
    direction: Vec3  # unit, towards it
    cosine: float  # of the widest heading from that which runs into it
    slowness: float  # s/m: one over the speed at which it may be approached


class Limit(Row):
    direction: Vec3  # unit
    speed: float  # m/s that a velocity may have in that direction,
    slowness: float  # and one over that


class Crowd(Row):
    dt: float  # s
    agents: Table[Agent]
    waypoints: Table[Vec3]  # WAYPOINTS for each agent
    movers: Table[Mover]

    sightings: Table[Sighting]  # of those present, cell by cell
    origin: Vec3  # m
    per_metre: float
    columns: int
    rows: int
    firsts: Table[int]  # each cell's first sighting, and one more
    least_sight: float  # m within which two could touch in one step
    neighbours: Table[Neighbour]  # of one agent, as are
    limits: Table[Limit]
