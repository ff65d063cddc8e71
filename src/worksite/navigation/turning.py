"""Paths in (x, y, θ) for a rectangle, such as a pair of shoulders or someone with a plank.

Configuration space is cut into slices of one heading each, in which the body only slides. It passes to the
next slice where the shape that it sweeps in turning fits. Both are exact in x and y, so a path is always
safe, though one that needs a heading between two slices may be missed.
"""

import math

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from worksite.errors import InputError
from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import Table
from worksite.navigation.areas import Area, edges_of, level, polygons_of, walls_of
from worksite.navigation.growing import shrunk_by_outline
from worksite.navigation.plane import swing
from worksite.navigation.planner import NO_ROUTE, Planner, Route
from worksite.navigation.sight import list_clear_pairs

MAX_VERTICES = 1500  # of the part of the map that is searched
_SLICES = 16  # in half a turn, besides those along the main walls
_MAIN_WALLS = 2
_SIDEWAYS = 0.6  # extra cost of a metre walked sideways
_SPACING = 0.5  # m between places to turn along the way
_MOST_PLACES = 100
_ROOMY = 1.0001  # times the swept shape, so that a place to turn lies inside both slices
_SAME_HEADING = 1e-4  # rad
_AROUND = 3.0  # diagonals each side of the direct way, which are searched first
_WALL_DECIMALS, _HEADING_DECIMALS = 6, 5  # to which bearings in rad are told apart
_COARSENESS = 0.25  # of the shape's width, within which the room to turn in is simplified
_TURNING = 0.25  # of the shape's length: the cost of a radian


def turning_route(
    area: Area, size: tuple[float, float], start: Array, goal: Array, heading: float | None = None
) -> Route:
    """`size` is its length, from back to front, and its width. It turns on the spot where a point is repeated."""
    guide = Planner(area, min(size) / 2).route(start, goal)
    if guide.length == math.inf:
        return NO_ROUTE
    line = shapely.LineString(guide.points)
    places = shapely.get_coordinates(shapely.segmentize(line, max(_SPACING, guide.length / _MOST_PLACES)))
    near = shapely.multipolygons(polygons_of(area & line.buffer(_AROUND * math.hypot(*size), quad_segs=2)))
    route = _search(near, size, places, heading)
    return route if route.length < math.inf or near.area >= area.area else _search(area, size, places, heading)


def outline_at(size: tuple[float, float], heading: float) -> Array:
    cos, sin = math.cos(heading), math.sin(heading)
    corners: Array = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) * size / 2
    turned: Array = corners @ np.array([(cos, sin), (-sin, cos)])
    return turned


def _headings(area: Area, others: list[float]) -> Array:
    starts, ends, _ = edges_of(area)
    x, y = (ends - starts).T
    bearings, which = np.unique(np.round(np.arctan2(y, x) % (math.pi / 2), _WALL_DECIMALS), return_inverse=True)
    main = bearings[np.argsort(-np.bincount(which, np.hypot(x, y)))[:_MAIN_WALLS]]
    every = np.concatenate([np.arange(_SLICES) * math.pi / _SLICES, main, main + math.pi / 2, others])
    return np.unique(np.round(every % math.pi, _HEADING_DECIMALS) % round(math.pi, _HEADING_DECIMALS))


def _turning_places(area: Area, size: tuple[float, float], first: float, last: float, places: Array) -> Array:
    """The corners' arcs lie within the points where their tangents meet."""
    bulge = outline_at(size, (first + last) / 2) / math.cos((last - first) / 2)
    room = shrunk_by_outline(area, np.vstack([outline_at(size, first), bulge, outline_at(size, last)]) * _ROOMY)
    corners = shapely.get_coordinates(shapely.simplify(room, _COARSENESS * min(size)))
    return np.unique(np.vstack([places[shapely.intersects_xy(room, *places.T)], corners]), axis=0)


def _search(area: Area, size: tuple[float, float], places: Array, heading: float | None) -> Route:
    """From the first of `places` to the last."""
    if (count := shapely.get_num_coordinates(area)) > MAX_VERTICES:
        raise InputError(f"A body that turns can search {MAX_VERTICES:,} vertices of a map, and this needs {count:,}")
    direct = math.atan2(*(places[-1] - places[0])[::-1])
    headings = _headings(area, [direct, direct if heading is None else heading])
    nexts = np.append(headings[1:], headings[0] + math.pi)
    turns = [_turning_places(area, size, a, b, places) for a, b in zip(headings, nexts, strict=True)]
    nodes: dict[tuple[int, float, float], int] = {}

    def numbered(layer: int, points: Array) -> Array:
        return np.array([nodes.setdefault((layer, x, y), len(nodes)) for x, y in points.tolist()], float)

    edges = []
    for layer, angle in enumerate(headings):
        room = shrunk_by_outline(area, outline_at(size, angle))
        points, pairs = _sliding(room, [turns[layer - 1], turns[layer], places[[0, -1]]])
        moves = points[pairs[:, 0]] - points[pairs[:, 1]]
        costs = np.hypot(*moves.T) + _SIDEWAYS * abs(moves @ (-math.sin(angle), math.cos(angle)))
        edges.append(np.column_stack([numbered(layer, points)[pairs], costs]))
        here, there = numbered(layer, turns[layer]), numbered((layer + 1) % len(headings), turns[layer])
        edges.append(np.column_stack([here, there, np.full(len(here), (nexts[layer] - angle) * max(size) * _TURNING)]))
    firsts, lasts = ([nodes[key] for key in nodes if key[1:] == tuple(end)] for end in places[[0, -1]])
    keys = list(nodes)
    if heading is not None:
        firsts = [node for node in firsts if abs(math.sin(headings[keys[node][0]] - heading)) < _SAME_HEADING]
    way = _cheapest(np.vstack(edges), len(nodes), firsts, lasts)
    if not way:
        return NO_ROUTE
    points = np.array([keys[node][1:] for node in way])
    angles = np.unwrap(headings[[keys[node][0] for node in way]], period=math.pi)
    return Route(float(np.hypot(*np.diff(points, axis=0).T).sum()), points, _forwards(points, angles, heading))


def _sliding(room: Area, others: list[Array]) -> tuple[Array, np.typing.NDArray[np.int64]]:
    """The corners of a slice and other points in it, and the pairs of them that see each other."""
    walls, pairs = walls_of(room), Table[int](int)
    items, extra = walls.items.array, np.vstack(others)
    corners = items["start"][np.cross(items["along"], items["back"])[:, 2] < 0, :2]
    points = np.unique(np.vstack([corners, extra[shapely.intersects_xy(room, *extra.T)]]), axis=0)
    list_clear_pairs(walls, Table.of(Vec3, level(points)), pairs)
    return points, pairs.array.reshape(-1, 2)


def _cheapest(edges: Array, count: int, firsts: list[int], lasts: list[int]) -> list[int]:
    if not firsts or not lasts:
        return []
    matrix = coo_array((edges[:, 2], edges[:, :2].T.astype(np.int32)), shape=(count, count))
    costs, before, _ = dijkstra(matrix, directed=False, indices=firsts, return_predecessors=True, min_only=True)
    way = [min(lasts, key=costs.__getitem__)]
    while before[way[-1]] >= 0:
        way.append(before[way[-1]])
    return way[::-1] * (1 + (len(way) == 1)) if costs[way[0]] < math.inf else []


def _forwards(points: Array, angles: Array, heading: float | None) -> Array:
    """A rectangle is the same after half a turn. Of the two, take the given heading, or that which walks forwards."""
    if heading is not None:
        return angles + (heading + swing(2 * heading, 2 * angles[0]) / 2 - angles[0])  # type: ignore[no-any-return]
    ahead = np.column_stack([np.cos(angles), np.sin(angles)])[1:]
    return angles if (np.diff(points, axis=0) * ahead).sum() >= 0 else angles + math.pi
