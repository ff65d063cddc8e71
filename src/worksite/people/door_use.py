"""Getting through a shut door: go to the handle, take it, and walk with the leaf as it is pushed or pulled."""

import math
from itertools import pairwise

from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.kernel import NONE
from worksite.navigation.plane import span, swing
from worksite.people.doors import Door
from worksite.people.person import Person, Task
from worksite.people.tables import DRIVEN

NOTICE = 2.4  # m along its route at which a person attends to a door
_BACK = 0.42  # m from the leaf, to push it
_JAMB = 0.06  # m to spare
_BESIDE = 0.2  # m between the body and the free edge, to pull it
_PULL_FROM, _PULL_TO = 1.25, 0.0  # rad round that edge, from the line of the leaf
_RATE = 0.85  # rad/s
_SLOWEST = 0.3  # of that, while the body catches up
_LAG = 0.12  # m that slows it to nothing
_GAIN = 6.0  # 1/s
_ARM = 0.38  # m beyond the body's radius that the hand reaches
_LETS_GO = 1.35  # rad
_REACH_TIME, _TRYING_TIME, _APPROACH_TIME, _JAMMED_TIME = 0.45, 0.8, 8.0, 2.0  # s
_FACING = 0.25  # rad
_PROGRESS = 0.02  # rad
_NEAREST_HINGE = 0.22  # m along the leaf, at which it may be pushed
_SWINGING = 0.05  # rad/s
_SPEEDING_UP = 2.0  # rad/s²
_EAGERNESS = 1.2  # of the rate, less the lag's share; so a little lag does not slow it


def door_ahead(person: Person, doors: list[Door]) -> Door | None:
    """The first shut one that it is about to go through."""
    here = person.agent.position
    shut = [door for door in doors if span(door.hinge - here) < NOTICE + door.width and not door.is_open]
    legs = pairwise(person.route(NOTICE)) if shut else ()
    return next((door for leg in legs for door in shut if door.is_crossed(*leg) and not door.will_not_open), None)


def deal_with(person: Person, door: Door) -> Task:
    """Open it, or wait for whoever is doing so. Then go on as before."""
    agent, doing = person.agent, person.doing
    goal = agent.goal, agent.near, agent.passes_through, agent.standoff
    if door.user:
        person.doing = f"waiting at {door.name}"
        person.stand()
        while door.user:
            yield
    else:
        person.doing, door.user = f"opening {door.name}", person
        yield from _open(person, door, door.side_of(agent.position))
        agent.ignores, door.user = NONE, None
    person.doing = doing
    person.stand() if person.table.avatar else person.send(*goal)


def _stance(person: Person, door: Door, side: float, angle: float) -> Vec3:
    radius = person.agent.radius
    if side < 0:
        return door.point(
            angle, math.sqrt(max((door.width - radius - _JAMB) ** 2 - _BACK**2, _NEAREST_HINGE**2)), -_BACK
        )
    round_edge = _PULL_FROM + (_PULL_TO - _PULL_FROM) * min(angle / _LETS_GO, 1.0)
    return door.point(
        angle, door.width + (radius + _BESIDE) * math.cos(round_edge), (radius + _BESIDE) * math.sin(round_edge)
    )


def _keep_hold(person: Person, door: Door, side: float) -> float:
    """Move with the leaf for a tick. Returns how far the body is from where it should be."""
    agent, dt = person.agent, person.walkers.crowd.dt
    now, soon = (_stance(person, door, side, door.angle + door.rate * time) for time in (0.0, dt))
    person.gait.grasp = handle = door.handle(door.angle + door.rate * dt, side)
    towards, lag = handle - agent.position, now - agent.position
    agent.set(mode=DRIVEN, faces=True, bearing=math.atan2(towards.y, towards.x), ignores=door.leaf)
    agent.command = (soon - now) * (1 / dt) + lag * min(_GAIN, 0.5 / dt)
    return span(lag)


def _can_reach(person: Person) -> bool:
    return span(person.gait.grasp - person.agent.position) < _ARM + person.agent.radius


def _reach(person: Person, towards: float) -> bool:
    """Move the hand for a tick. Returns whether it is there."""
    gait, most = person.gait, person.walkers.crowd.dt / _REACH_TIME
    gait.reaching = clamp(towards, gait.reaching - most, gait.reaching + most)
    return gait.reaching == towards


def _open(person: Person, door: Door, side: float) -> Task:
    agent, walkers = person.agent, person.walkers
    person.send(_stance(person, door, side, door.angle), _LAG)
    end = walkers.time + _APPROACH_TIME + NOTICE / agent.speed
    while not agent.arrived:
        if door.is_open or agent.lost or walkers.time > end:
            return
        yield
    while _keep_hold(person, door, side) > _LAG or abs(swing(agent.heading, agent.bearing)) > _FACING:
        if walkers.time > end or (agent.velocity == ZERO and agent.heading == agent.bearing):
            break
        yield
    while not _reach(person, 1.0):
        _keep_hold(person, door, side)
        yield
    yield from _swing(person, door, side)
    person.stand()
    agent.ignores = NONE
    while not _reach(person, 0.0) or (door.rate > _SWINGING and door.angle < door.table.swing - _PROGRESS):
        yield
    door.let_go()
    door.will_not_open = not door.is_open
    yield from person.pause(_REACH_TIME / 2)


def _swing(person: Person, door: Door, side: float) -> Task:
    """Until it is open, out of reach, or will go no further. It is left swinging."""
    walkers, angle = person.walkers, door.angle
    end = walkers.time + _TRYING_TIME
    while door.angle < min(_LETS_GO, door.table.swing - _PROGRESS) and walkers.time < end:
        lag = _keep_hold(person, door, side)
        if door.angle > angle + _PROGRESS:
            angle, end = door.angle, walkers.time + _JAMMED_TIME
            if not _can_reach(person):
                break
        rate = _RATE * clamp(_EAGERNESS - lag / _LAG, _SLOWEST, 1.0)
        door.swing(min(rate, max(door.rate, 0.0) + _SPEEDING_UP * walkers.crowd.dt))
        yield
    door.swing(_RATE)
