"""Walks someone who is not round along a path in (x, y, θ)."""

import math
from collections.abc import Generator, Sequence

import numpy as np
import shapely

from worksite.geometry.vectors import ZERO, Array, Vec3, clamp
from worksite.navigation.areas import Area
from worksite.navigation.plane import along, facing, span, swing
from worksite.navigation.planner import Route
from worksite.navigation.turning import outline_at, turning_route
from worksite.people.doors import Door, barrier
from worksite.people.person import Person, Task
from worksite.people.steering import ACCELERATION
from worksite.people.tables import TINY, TRACKING

_SPARE = 0.03  # m all round
_TIP_SPEED = 0.9  # m/s of its ends, in turning
_SIDEWAYS = 0.45  # of its speed
_ON_TRACK, _ON_HEADING = 0.01, 1e-6  # m and rad
_RETRY_TIME, _HALT_TIME = 2.0, 0.1  # s before it plans again: with no way, and when its way is newly barred
_GRAZING = 0.99  # of its size, with which a route is checked again


class _FreeSpace:
    """A person's map less the doors that are shut, since it has no hand free to open them."""

    def __init__(self, person: Person, doors: Sequence[Door]) -> None:
        self._ground, self._doors = person.walkers.grounds[person.agent.group], doors
        self._whole = self._area = self._ground.area
        self._shut: list[Door] = []

    @property
    def area(self) -> Area:
        """The same object until the map or a door changes."""
        whole, shut = self._ground.area, [door for door in self._doors if not door.is_open]
        if whole is not self._whole or shut != self._shut:
            self._whole, self._shut = whole, shut
            self._area = whole - shapely.union_all([barrier(door.table) for door in shut]) if shut else whole
        return self._area


def carry_to(person: Person, goal: Vec3, doors: Sequence[Door], stop_within: float | None = None) -> Task:
    """Walk to the goal, or until `stop_within` m of it. While there is no way, wait for the map or a door to change."""
    agent, space, tried = person.agent, _FreeSpace(person, doors), None
    while True:
        if tried is not space.area:
            route = _plan(person, tried := space.area, goal)
            agent.lost = route.length == math.inf
            if not agent.lost and (yield from _follow(person, route, space, goal, stop_within)):
                return
        person.stand()
        yield from person.pause(_RETRY_TIME if agent.lost else _HALT_TIME)


def turn_to(person: Person, bearing: float, doors: Sequence[Door]) -> Task:
    """On the spot, as far as there is room."""
    assert person.size
    agent, space = person.agent, _FreeSpace(person, doors)
    turn = swing(agent.heading, bearing)
    headings = agent.heading + np.linspace(0.0, turn, 2 + int(abs(turn) / _turn_per_tick(person)))
    points = np.tile(agent.position[:2], (len(headings), 1))
    free = 1 + np.logical_and.accumulate(_fits(space.area, person.size, points, headings)).sum()
    yield from _follow(person, Route(0.0, points[:free], headings[:free]), space, agent.position, None)


def _turn_per_tick(person: Person) -> float:
    assert person.size
    return _TIP_SPEED / (math.hypot(*person.size) / 2) * person.walkers.crowd.dt


def _plan(person: Person, area: Area, goal: Vec3) -> Route:
    """With room to spare, unless it already stands nearer than that to something."""
    assert person.size
    (length, width), here = person.size, np.array(person.agent.position[:2])
    for spare in (2 * _SPARE, 0.0):
        size = (length + spare, width + spare)
        if (route := turning_route(area, size, here, np.array(goal[:2]), person.agent.heading)).length < math.inf:
            break
    return route


def _follow(
    person: Person, route: Route, space: _FreeSpace, goal: Vec3, stop_within: float | None
) -> Generator[None, None, bool]:
    """Returns False if something has been put in the way."""
    assert route.headings is not None
    agent, dt = person.agent, person.walkers.crowd.dt
    most, area = _turn_per_tick(person), space.area
    for place, ((x, y), heading) in enumerate(zip(route.points.tolist(), route.headings.tolist(), strict=True)):
        spot = Vec3(x, y, 0.0)
        while span(left := spot - agent.position) > _ON_TRACK or abs(swing(agent.heading, heading)) > _ON_HEADING:
            if area is not space.area and not _is_free(person, area := space.area, route, place):
                return False
            to_stop = math.inf if stop_within is None else span(goal - agent.position) - stop_within
            if to_stop <= _ON_TRACK:
                break
            distance = max(span(left), TINY)
            braking = min(distance, to_stop)
            top = agent.speed * (_SIDEWAYS + (1 - _SIDEWAYS) * max(along(left, facing(heading)) / distance, 0.0))
            speed = min(top, span(agent.velocity) + ACCELERATION * dt, math.sqrt(ACCELERATION * braking), braking / dt)
            bearing = agent.heading + clamp(swing(agent.heading, heading), -most, most)
            agent.set(mode=TRACKING, faces=True, bearing=bearing, command=left * (speed / distance))
            yield
    agent.command = ZERO
    return True


def _is_free(person: Person, area: Area, route: Route, first: int) -> bool:
    """Whether the rest of the route fits the area: from where the person stands, by its point `first`."""
    assert person.size and route.headings is not None
    points = np.vstack([person.agent.position[:2], route.points[first:]])
    headings = np.append(person.agent.heading, route.headings[first:])
    return bool(_fits(area, (_GRAZING * person.size[0], _GRAZING * person.size[1]), points, headings).all())


def _fits(area: Area, size: tuple[float, float], points: Array, headings: Array) -> np.typing.NDArray[np.bool_]:
    """For each move from one pose to the next, whether the area holds what the rectangle sweeps."""
    outlines = np.array([point + outline_at(size, heading) for point, heading in zip(points, headings, strict=True)])
    swept = shapely.convex_hull(shapely.linestrings(np.hstack([outlines[:-1], outlines[1:]])))
    return np.asarray(shapely.covers(area, swept))
