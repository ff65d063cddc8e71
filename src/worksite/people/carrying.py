"""Walks someone who is not round along a path in (x, y, θ)."""

import math
from collections.abc import Generator

import numpy as np
import shapely

from worksite.geometry.vectors import ZERO, Vec3, clamp
from worksite.navigation.areas import Area
from worksite.navigation.plane import along, facing, span, swing
from worksite.navigation.planner import Route
from worksite.navigation.turning import outline_at, turning_route
from worksite.people.person import Person, Task
from worksite.people.steering import ACCELERATION
from worksite.people.tables import CARRIED, TINY

_SPARE = 0.03  # m all round
_TIP_SPEED = 0.9  # m/s of its ends, in turning
_SIDEWAYS = 0.45  # of its speed
_ON_TRACK, _ON_HEADING = 0.01, 1e-6  # m and rad
_RETRY_TIME, _HALT_TIME = 2.0, 0.1  # s before it plans again: with no way, and when its way is newly barred
_GRAZING = 0.99  # of its size, with which a route is checked again


def carry_to(person: Person, goal: Vec3, shut: list[Area]) -> Task:
    """`shut` are the doors that are, which it has no hand free to open."""
    assert person.size
    agent, ground = person.agent, person.walkers.grounds[person.agent.group]
    tried = None
    while True:
        if tried is not ground.area:
            tried, route = (
                ground.area,
                _plan(person, ground.area - shapely.union_all(shut) if shut else ground.area, goal),
            )
            agent.lost = route.length == math.inf
            if not agent.lost and (yield from _follow(person, route)):
                return
        person.stand()
        yield from person.pause(_RETRY_TIME if agent.lost else _HALT_TIME)


def _plan(person: Person, area: Area, goal: Vec3) -> Route:
    """With room to spare, unless it already stands nearer than that to something."""
    assert person.size
    (length, width), here = person.size, np.array(person.agent.position[:2])
    for spare in (2 * _SPARE, 0.0):
        size = (length + spare, width + spare)
        if (route := turning_route(area, size, here, np.array(goal[:2]), person.agent.heading)).length < math.inf:
            break
    return route


def _follow(person: Person, route: Route) -> Generator[None, None, bool]:
    """Returns False if something has been put in the way."""
    assert person.size and route.headings is not None
    agent, dt, ground = person.agent, person.walkers.crowd.dt, person.walkers.grounds[person.agent.group]
    most, area = _TIP_SPEED / (math.hypot(*person.size) / 2) * dt, ground.area
    for place, ((x, y), heading) in enumerate(zip(route.points.tolist(), route.headings.tolist(), strict=True)):
        spot = Vec3(x, y, 0.0)
        while span(left := spot - agent.position) > _ON_TRACK or abs(swing(agent.heading, heading)) > _ON_HEADING:
            if area is not ground.area and not _is_free(person.size, area := ground.area, route, place):
                return False
            distance = max(span(left), TINY)
            top = agent.speed * (_SIDEWAYS + (1 - _SIDEWAYS) * max(along(left, facing(heading)) / distance, 0.0))
            speed = min(
                top, span(agent.velocity) + ACCELERATION * dt, math.sqrt(ACCELERATION * distance), distance / dt
            )
            bearing = agent.heading + clamp(swing(agent.heading, heading), -most, most)
            agent.set(mode=CARRIED, faces=True, bearing=bearing, command=left * (speed / distance))
            yield
    agent.command = ZERO
    return True


def _is_free(size: tuple[float, float], area: Area, route: Route, first: int) -> bool:
    assert route.headings is not None
    poses = zip(route.points[max(first - 1, 0) :], route.headings[max(first - 1, 0) :], strict=True)
    outlines = np.array([point + outline_at(size, heading) * _GRAZING for point, heading in poses])
    swept = shapely.convex_hull(shapely.linestrings(np.hstack([outlines[:-1], outlines[1:]])))
    return bool(shapely.covers(area, swept).all())
