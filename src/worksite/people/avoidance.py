"""How an agent reads those around it.

It foresees each one's passing from their velocities, and steps aside in time. It keeps a little space round
itself. It also gives way, by priority inheritance: whoever has least far to go has priority, and an agent who stands
in the way backs off, and inherits that priority over those behind. So a doorway never locks.
"""

import math
from typing import NamedTuple

from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.kernel import inner
from worksite.navigation.plane import along, at_most, left_of, nearest_on, span, turn
from worksite.people.limits import add_limit
from worksite.people.neighbour_grid import column_at, row_at
from worksite.people.tables import AT_REST, TINY, Agent, Crowd, Mover, Sighting

_HORIZON = 2.5  # s
_SOONEST = 0.4  # s in which a sidestep can be made
_CLEARANCE = 0.15  # m that it likes to leave in passing a person,
_MOVER_CLEARANCE = 0.35  # and a machine
_KEEP_RIGHT = 0.05  # m by which a meeting that is head-on counts as already offset
_PERSONAL_SPACE = 0.2  # m that it likes to have round it
_PUSH = 1.0  # m/s, when touching
_ASKING = 0.3  # m within which it can be asked for room
_IN_THE_WAY = 0.9  # cosine, at that gap; it falls to zero when touching
_OFF_THE_LINE = 0.7  # m aside for each that it backs off
_YIELDING_GAP = 0.07  # m that it keeps from those who have priority
_HANDED_ON = 0.05  # m by which an inherited priority weakens from one to the next
_FURTHEST_SIGHT = 5.0  # m
_NEIGHBOURS = 10  # people; its sight shortens until it sees about this many
_SIGHT_RATE = 4.0  # m/s
_TIME_GAP = 0.9  # s behind the one ahead
_FLINCH_TIME = 0.3  # s
_TOUCHING = 1e-6  # m
_FAN, _FAN_STEP = 5, 0.28  # headings each side, and rad between them
_FAN_COS, _FAN_SIN = math.cos(_FAN_STEP), math.sin(_FAN_STEP)
_LEFT_FAVOUR = 0.8  # beside an opening on the right
_OPEN_SIGHT = 2.0  # m; with less it is in a press, and foresight counts for less
_VEER = 0.6  # of its speed, to the right, in a press that comes against it


class Steering(NamedTuple):
    sidestep: Vec3  # m/s
    push: Vec3  # m/s
    retreat: Vec3  # the unit direction in which it gives way, or zero


@inner
def _sidestep(offset: Vec3, relative: Vec3, room: float) -> Vec3:
    """The velocity that would let it pass with this much room between centres."""
    closing, square = along(relative, offset), along(relative, relative)
    if closing <= 0.0 or closing >= _HORIZON * square:
        return ZERO
    per_speed, time = 1.0 / math.sqrt(square), closing / square
    miss = turn(relative, offset) * per_speed
    lacking = max(room - abs(miss), 0.0) * (1.0 - time / _HORIZON) / max(time, _SOONEST)
    return left_of(relative) * (per_speed * (-lacking if miss > -_KEEP_RIGHT else lacking))


@inner
def _asks_for_room(other: Sighting, direction: Vec3, gap: float) -> bool:
    return gap < _ASKING and -along(other.desired_direction, direction) > _IN_THE_WAY * gap / _ASKING


@inner
def _retreat(other: Sighting, direction: Vec3) -> Vec3:
    """The direction in which to give way: away from the other, and off its line."""
    aside = left_of(other.desired_direction) * (1.0 if turn(other.desired_direction, direction) < _KEEP_RIGHT else -1.0)
    way = aside * _OFF_THE_LINE - direction
    return way * (1.0 / span(way))


@inner
def _add_neighbour(crowd: Crowd, direction: Vec3, distance: float, gap: float, yields: bool, pace: float) -> None:
    kept = max(gap - _YIELDING_GAP * yields, _TOUCHING)
    if kept < _TIME_GAP * pace:
        neighbour, blocked = crowd.neighbours.add(), (distance - kept) / max(distance, _TOUCHING)
        neighbour.direction, neighbour.slowness = direction, _TIME_GAP / kept
        neighbour.cosine = math.sqrt(max(1.0 - blocked * blocked, 0.0))
    if distance < crowd.least_sight:
        add_limit(crowd, direction, 0.5 * gap)


@inner
def _share_goal(crowd: Crowd, agent: Agent, other: Agent) -> None:
    """Not all can stand on one spot. To touch someone who has arrived there is to arrive."""
    if other.arrived and not other.leaves and span(other.goal - agent.goal) < agent.radius + other.radius:
        agent.arrived = agent.crowded_out = True


@inner
def avoid_people(crowd: Crowd, index: int, preferred: Vec3) -> Steering:
    """How an agent would steer among those in sight, given its preferred velocity.

    It also lists them in `crowd.neighbours` and `crowd.limits`, and inherits the priority of one that it gives way to.
    """
    agent, sidestep, push, retreat, seen, against = crowd.agents[index], ZERO, ZERO, ZERO, 0, 0
    here, sight, priority = agent.position, max(agent.sight, crowd.least_sight), agent.priority
    openness = clamp(sight / _OPEN_SIGHT * 2.0 - 1.0, 0.0, 1.0)
    west, east = column_at(crowd, here.x - sight), column_at(crowd, here.x + sight)
    for row in range(row_at(crowd, here.y - sight), row_at(crowd, here.y + sight) + 1):
        for place in range(crowd.firsts[row * crowd.columns + west], crowd.firsts[row * crowd.columns + east + 1]):
            other = crowd.sightings[place]
            offset = other.position - here
            if along(offset, offset) > sight * sight or other.agent == index:
                continue
            distance, touching, seen = span(offset), agent.radius + other.radius, seen + 1
            direction = (
                offset * (1.0 / distance) if distance > 0.0 else Vec3(1.0 - 2.0 * (other.agent < index), 0.0, 0.0)
            )
            gap = distance - touching
            _add_neighbour(crowd, direction, distance, gap, other.priority < agent.priority, agent.speed)
            if openness > 0.0:
                sidestep += _sidestep(offset, preferred - other.velocity, touching + _CLEARANCE)
            against += (along(other.desired_direction, preferred) < 0.0) & (along(offset, preferred) > 0.0)
            if gap < _PERSONAL_SPACE:
                push -= direction * (_PUSH * (1.0 - gap / _PERSONAL_SPACE) ** 2)
                if other.priority >= AT_REST and not agent.arrived:
                    _share_goal(crowd, agent, crowd.agents[other.agent])
            if other.priority < priority and _asks_for_room(other, direction, gap):
                priority, retreat = other.priority, _retreat(other, direction)
    if priority < agent.priority:
        agent.priority = priority + _HANDED_ON
    change = _SIGHT_RATE * crowd.dt * clamp(1.0 - seen / _NEIGHBOURS, -1.0, 1.0)
    agent.sight = min(sight + change, _FURTHEST_SIGHT)
    return Steering(
        sidestep * openness - left_of(preferred) * (_VEER * (1.0 - openness) * min(against, 1)), push, retreat
    )


@inner
def _swerve(agent: Agent, mover: Mover, relative: Vec3, direction: Vec3, gap: float) -> Vec3:
    """The change of velocity that takes it past the nearer end of a mover, which will not share the work."""
    closing, gap = along(relative, direction), max(gap, 0.0)
    if closing * _HORIZON <= gap:
        return ZERO
    aside, room = left_of(relative) * (1.0 / span(relative)), mover.radius + agent.radius + _MOVER_CLEARANCE
    first, last = along(mover.start - agent.position, aside), along(mover.end - agent.position, aside)
    right, left = min(min(first, last) - room, 0.0), max(max(first, last) + room, 0.0)
    return aside * ((left if left + _KEEP_RIGHT < -right else right) / max(gap / closing, _SOONEST))


@inner
def avoid_movers(crowd: Crowd, agent: Agent, preferred: Vec3, left: float) -> Vec3:
    """Adds their limits, and returns the velocity that keeps it out of their way. It will stop after `left` m."""
    dodge, stride = ZERO, at_most(preferred * _HORIZON, left)
    for index in range(len(crowd.movers)):
        mover = crowd.movers[index]
        nearest = nearest_on(mover.start, mover.end, agent.position)
        offset, share = nearest - agent.position, span(nearest - mover.start) / max(span(mover.end - mover.start), TINY)
        distance, velocity = span(offset), mover.start_velocity * (1.0 - share) + mover.end_velocity * share
        if mover.owner == agent.ignores or distance == 0.0:
            continue
        direction, gap = offset * (1.0 / distance), distance - mover.radius - agent.radius
        if distance < crowd.least_sight + mover.radius:
            add_limit(crowd, direction, gap)
        if span(velocity) > 0.0 and along(stride - velocity * _HORIZON, direction) > gap:
            step = _swerve(agent, mover, preferred - velocity, direction, gap)
            step -= direction * max(along(preferred - velocity, direction) - (gap - _CLEARANCE) / _FLINCH_TIME, 0.0)
            dodge = step if span(step) > span(dodge) else dodge
    return dodge


@inner
def _speed_allowed(crowd: Crowd, direction: Vec3, pace: float) -> float:
    """The top speed in a direction that keeps the time gap to the neighbours ahead, and meets its limits."""
    slowness = 1.0 / pace
    for index in range(len(crowd.neighbours)):
        other = crowd.neighbours[index]
        ahead = along(direction, other.direction)
        slowness = max(slowness, ahead * other.slowness * (ahead > other.cosine))
    for index in range(len(crowd.limits)):
        slowness = max(slowness, along(direction, crowd.limits[index].direction) * crowd.limits[index].slowness)
    return 1.0 / slowness


@inner
def best_opening(crowd: Crowd, direction: Vec3, pace: float) -> Vec3:
    """Of a fan of headings about this one, the velocity on that which gains most ground."""
    gain = _speed_allowed(crowd, direction, pace)
    best, ahead, aside = direction * gain, 1.0, 0.0
    for _ in range(_FAN):
        ahead, aside = ahead * _FAN_COS - aside * _FAN_SIN, aside * _FAN_COS + ahead * _FAN_SIN
        if gain >= pace * ahead:
            break
        for side, favour in ((-1.0, 1.0), (1.0, _LEFT_FAVOUR)):
            heading = direction * ahead + left_of(direction) * (side * aside)
            speed = _speed_allowed(crowd, heading, pace)
            if speed * ahead * favour > gain:
                best, gain = heading * speed, speed * ahead * favour
    return best
