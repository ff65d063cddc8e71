"""A* on the tangent graph. Lines from the start and to the goal are tested only when their turn comes."""

import math

from worksite.geometry.vectors import Vec3
from worksite.kernel import NONE, Row, Table, entry, inner
from worksite.navigation.grid import is_inside
from worksite.navigation.plane import span
from worksite.navigation.sight import is_clear
from worksite.navigation.tables import Corner, Graph
from worksite.navigation.tangents import grazes


class Query(Row):
    start: Vec3
    goal: Vec3
    length: float  # m; infinite if there is no path, and NaN if an end is outside the area
    first: int  # point of its route
    count: int


@inner
def _push(graph: Graph, key: float, item: int) -> None:
    keys, waiting, place = graph.keys, graph.waiting, len(graph.keys)
    keys.append(key)
    waiting.append(item)
    while place > 0 and keys[(place - 1) >> 1] > key:
        above = (place - 1) >> 1
        keys[place], waiting[place] = keys[above], waiting[above]
        place = above
    keys[place], waiting[place] = key, item


@inner
def _pop(graph: Graph) -> int:
    keys, waiting, count = graph.keys, graph.waiting, len(graph.keys) - 1
    least, key, item, place = waiting[0], keys[count], waiting[count], 0
    while 2 * place + 1 < count:
        below = 2 * place + 1
        below += keys[below + 1] < keys[below]
        if keys[below] >= key:
            break
        keys[place], waiting[place] = keys[below], waiting[below]
        place = below
    keys[place], waiting[place] = key, item
    keys.resize(count)
    waiting.resize(count)
    return least


@inner
def _open_first_corners(graph: Graph, start: Vec3, goal: Vec3) -> None:
    """They wait as −1 − index, which marks the line to them as untested."""
    graph.keys.resize(0)
    graph.waiting.resize(0)
    for index in range(len(graph.corners)):
        corner = graph.corners[index]
        if grazes(corner, corner.point - start, graph.walls.tolerance):
            _push(graph, span(corner.point - start) + span(goal - corner.point), -1 - index)


@inner
def _expand(graph: Graph, index: int, goal: Vec3) -> None:
    corner = graph.corners[index]
    for place in range(corner.first, corner.first + corner.count):
        tangent = graph.tangents[place]
        other, cost = graph.corners[tangent.to], corner.cost + tangent.length
        if other.closed != graph.searches and (other.reached != graph.searches or cost < other.cost):
            other.reached, other.cost, other.parent = graph.searches, cost, index
            _push(graph, cost + span(goal - other.point), tangent.to)


@inner
def _trace_back(graph: Graph, corner: Corner, start: Vec3) -> None:
    graph.route.append(corner.point)
    while corner.parent != NONE:
        corner = graph.corners[corner.parent]
        graph.route.append(corner.point)
    graph.route.append(start)


@entry
def find_route(graph: Graph, start: Vec3, goal: Vec3) -> float:
    """The shortest length between two points of the area, or infinity. The way is left in `route`."""
    walls = graph.walls
    graph.route.resize(0)
    graph.route.append(goal)
    if is_clear(walls, start, goal):
        graph.route.append(start)
        return span(goal - start)
    graph.searches += 1
    _open_first_corners(graph, start, goal)
    while len(graph.keys) > 0:
        item = _pop(graph)
        index = max(item, -1 - item)
        corner = graph.corners[index]
        if corner.closed == graph.searches or (item < 0 and not is_clear(walls, start, corner.point)):
            continue
        if item < 0:
            corner.cost, corner.parent = span(corner.point - start), NONE
        corner.closed = graph.searches
        if grazes(corner, goal - corner.point, walls.tolerance) and is_clear(walls, corner.point, goal):
            _trace_back(graph, corner, start)
            return corner.cost + span(goal - corner.point)
        _expand(graph, index, goal)
    return math.inf


@entry
def answer_queries(graph: Graph, queries: Table[Query], points: Table[Vec3]) -> None:
    """Each one's route is appended to `points`, from its start to its goal."""
    for index in range(len(queries)):
        query = queries[index]
        has_ends = is_inside(graph.walls, query.start) and is_inside(graph.walls, query.goal)
        query.length = find_route(graph, query.start, query.goal) if has_ends else math.nan
        query.first, query.count = len(points), len(graph.route) if query.length < math.inf else 0
        for place in range(query.count - 1, -1, -1):
            points.append(graph.route[place])
