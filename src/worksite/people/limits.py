"""Limits on an agent's velocity that keep it out of walls and other people, whatever it wishes.

Each limit lets it close a gap only by its share in one contact time. Standing still meets them all, so they
can always be met, and if everyone meets them no gap is ever closed.
"""

from worksite.geometry.vectors import ZERO, Vec3
from worksite.kernel import inner
from worksite.navigation.grid import find_walls
from worksite.navigation.plane import along, left_of, nearest_on, span, turn
from worksite.navigation.tables import Walls
from worksite.people.tables import Agent, Crowd

CONTACT_TIME = 0.1  # s
TOP_SPEED_RATIO = 1.2  # an agent's top speed, over that which it likes
_WALL_SPACE = 0.1  # m that an agent likes to keep from a wall
_WALL_PUSH = 0.5  # m/s, when touching it
_CREEPING = 0.1  # m/s
_PASSES = 4
_ROUNDING = 1e-9  # m/s


@inner
def add_limit(crowd: Crowd, direction: Vec3, gap: float) -> None:
    limit = crowd.limits.add()
    limit.direction, limit.speed = direction, max(gap, 0.0) / max(CONTACT_TIME, crowd.dt)
    limit.slowness = 1.0 / max(limit.speed, _ROUNDING)


@inner
def avoid_walls(crowd: Crowd, agent: Agent, walls: Walls) -> Vec3:
    """Adds their limits, and returns the velocity with which it would edge away from the nearest."""
    find_walls(
        walls,
        agent.position,
        agent.radius + max(_WALL_SPACE, TOP_SPEED_RATIO * agent.speed * max(CONTACT_TIME, crowd.dt)),
    )
    push, least = ZERO, _WALL_SPACE
    for place in range(len(walls.found)):
        wall = walls.items[walls.found[place]]
        if turn(wall.along, agent.position - wall.start) < -walls.tolerance:
            continue  # It is the far side of something, or of an obstacle that has appeared round the agent.
        offset = nearest_on(wall.start, wall.end, agent.position) - agent.position
        distance = span(offset)
        direction = offset * (1.0 / distance) if distance > walls.tolerance else -left_of(wall.along)
        gap = distance - agent.radius
        add_limit(crowd, direction, gap)
        if gap < least:
            push, least = direction * (-_WALL_PUSH * (1.0 - gap / _WALL_SPACE)), gap
    return push


@inner
def is_touching(crowd: Crowd) -> bool:
    slowest = _CREEPING
    for index in range(len(crowd.limits)):
        slowest = min(slowest, crowd.limits[index].speed)
    return slowest < _CREEPING


@inner
def within_limits(crowd: Crowd, velocity: Vec3) -> Vec3:
    """Slide along the limits, and then slow down until all are met."""
    limits, share = crowd.limits, 1.0
    for _ in range(_PASSES):
        worst = 0.0
        for index in range(len(limits)):
            excess = along(velocity, limits[index].direction) - limits[index].speed
            if excess > 0.0:
                velocity, worst = velocity - limits[index].direction * excess, max(worst, excess)
        if worst == 0.0:
            return velocity
    for index in range(len(limits)):
        closing = along(velocity, limits[index].direction)
        if closing > limits[index].speed + _ROUNDING:
            share = min(share, limits[index].speed / closing)
    return velocity * share
