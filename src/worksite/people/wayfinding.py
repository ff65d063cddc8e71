"""Follows an agent's route, and plans again when it has been pushed off it."""

import math

from worksite.geometry.vectors import ZERO, Vec3
from worksite.kernel import inner
from worksite.navigation.grid import find_walls, is_inside
from worksite.navigation.plane import nearest_on, span
from worksite.navigation.search import find_route
from worksite.navigation.sight import is_clear
from worksite.navigation.tables import Graph, Walls
from worksite.people.tables import TINY, WAYPOINTS, Crowd

_REVIEW_TIME = 0.3  # s
_RETRY_TIME = 2.0  # s, while there is no way
_PASSED = 0.12  # m from a waypoint
_LEEWAY = 0.6  # m beyond its radius, within which a place that fits is sought


@inner
def _nearest_free(grown: Walls, bare: Walls, point: Vec3, reach: float) -> tuple[bool, Vec3]:
    """Whether the agent fits within reach of a point, with no wall between, and where."""
    if is_inside(grown, point):
        return True, point
    is_buried, found, best = not is_inside(bare, point), False, point
    find_walls(grown, point, reach)
    for place in range(len(grown.found)):
        wall = grown.items[grown.found[place]]
        near = nearest_on(wall.start, wall.end, point)
        if span(near - point) <= reach and (is_buried or is_clear(bare, point, near)):
            found, best, reach = True, near, span(near - point)
    return found, best


@inner
def _plan(crowd: Crowd, index: int, graph: Graph, bare: Walls, here: Vec3, fits: bool) -> None:
    agent, route = crowd.agents[index], graph.route
    goal_fits, goal = _nearest_free(graph.walls, bare, agent.goal, agent.radius + _LEEWAY)
    length = find_route(graph, here, goal) if fits and goal_fits else math.inf
    agent.lost, agent.waypoint, agent.waypoints = length == math.inf, 0, 0
    if not agent.lost:
        agent.waypoints, agent.is_truncated = min(len(route) - 1, WAYPOINTS), len(route) - 1 > WAYPOINTS
        for place in range(agent.waypoints):
            crowd.waypoints[index * WAYPOINTS + place] = route[len(route) - 2 - place]
        agent.aim = route[len(route) - 2]
        agent.beyond = length - span(agent.aim - here)


@inner
def _pass_waypoint(crowd: Crowd, index: int) -> None:
    agent = crowd.agents[index]
    place = index * WAYPOINTS + agent.waypoint
    agent.beyond -= span(crowd.waypoints[place + 1] - crowd.waypoints[place])
    agent.waypoint, agent.aim = agent.waypoint + 1, crowd.waypoints[place + 1]


@inner
def _review(crowd: Crowd, index: int, graph: Graph, bare: Walls) -> None:
    agent, walls = crowd.agents[index], graph.walls
    fits, here = _nearest_free(walls, bare, agent.position, agent.radius + _LEEWAY)
    place = index * WAYPOINTS + agent.waypoint
    while agent.waypoint + 1 < agent.waypoints and is_clear(walls, here, crowd.waypoints[place + 1]):
        _pass_waypoint(crowd, index)
        place += 1
    runs_out = agent.waypoints == 0 or (agent.is_truncated and agent.waypoint + 2 >= agent.waypoints)
    if runs_out or not is_clear(walls, here, agent.aim):
        _plan(crowd, index, graph, bare, here, fits)
    agent.review = _RETRY_TIME if agent.lost else _REVIEW_TIME


@inner
def way_ahead(crowd: Crowd, index: int, graph: Graph, bare: Walls) -> tuple[Vec3, float]:
    """The direction of its next waypoint, and the length that is left to walk."""
    agent = crowd.agents[index]
    if agent.review <= 0.0:
        _review(crowd, index, graph, bare)
    if agent.waypoints == 0:
        return ZERO, math.inf
    while agent.waypoint + 1 < agent.waypoints and span(agent.aim - agent.position) < _PASSED:
        _pass_waypoint(crowd, index)
    offset = agent.aim - agent.position
    distance = span(offset)
    return offset * (1.0 / max(distance, TINY)), distance + agent.beyond
