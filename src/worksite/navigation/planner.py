"""Shortest paths for a round body."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from worksite.geometry.vectors import Array, Vec3
from worksite.navigation.areas import Area, level, walls_of
from worksite.navigation.graph import TangentGraph
from worksite.navigation.growing import COARSE, FINE, shrunk_by_disc
from worksite.navigation.sight import is_clear
from worksite.navigation.tables import Walls

_ON_WALL = 1e-6  # m outside the area within which a point is taken to be on its edge
_MANY_VERTICES = 3000  # above which corners are rounded more coarsely
_CANDIDATES = 64  # nearest walls, on which a place is sought for an end that is in the margin


@dataclass(frozen=True)
class Route:
    length: float  # m; infinite if there is no way
    points: Array  # (n, 2); none if there is no way
    headings: Array | None = None  # rad at each point, for a body that is not round

    @property
    def wkt(self) -> str:
        pairs = ", ".join(f"{x!r} {y!r}" for x, y in self.points.tolist())
        return f"LINESTRING ({pairs})" if pairs else "LINESTRING EMPTY"


NO_ROUTE = Route(math.inf, np.zeros((0, 2)))


class Planner:
    def __init__(self, area: Area, radius: float = 0.0, arc: float | None = None) -> None:
        self.area, self.radius = area, radius
        arc = arc or (FINE if shapely.get_num_coordinates(area) <= _MANY_VERTICES else COARSE / 2)
        self.graph = TangentGraph(shrunk_by_disc(area, radius, arc))

    def routes(self, starts: Array, goals: Array) -> list[Route]:
        """An end that is too near a wall moves to the nearest place that fits. One inside a wall has no route."""
        lengths, points = self.graph.routes(starts, goals)
        routes = list(map(Route, lengths.tolist(), points))
        for index in np.flatnonzero(np.isnan(lengths)):
            routes[index] = self._between_margins(starts[index], goals[index])
        return routes

    def route(self, start: Array, goal: Array) -> Route:
        return self.routes(np.array([start], float), np.array([goal], float))[0]

    @cached_property
    def _bare_walls(self) -> Walls:
        return walls_of(self.area)

    def _between_margins(self, start: Array, goal: Array) -> Route:
        goals = self._places_for(goal)
        for first in self._places_for(start):
            for last in goals:
                (length,), (points,) = self.graph.routes(first[None], last[None])
                if length < math.inf:
                    return Route(float(length), points)
        return NO_ROUTE

    def _places_for(self, point: Array) -> list[Array]:
        """The nearest place where the body fits, with no wall between, in each part of the area that is as near."""
        spot, free = shapely.Point(point), self.graph.area
        shapely.prepare([self.area, free])
        if free.intersects(spot):
            return [point]
        if free.is_empty or not shapely.dwithin(self.area, spot, _ON_WALL):
            return []
        if not self.area.intersects(spot):
            point = shapely.get_coordinates(shapely.shortest_line(self.area, spot))[0]
        near = self._nearest_on_walls(point)
        seen = [place for place in near if is_clear(self._bare_walls, *map(Vec3._make, level([point, place])))]
        if not seen:
            return self._round_a_bend(point, near)
        furthest, parts = math.dist(seen[0], point) + 2 * self.radius, shapely.get_parts(free)
        places: dict[int, Array] = {}
        for place in (place for place in seen if math.dist(place, point) <= furthest):
            places.setdefault(
                int(shapely.distance(parts, shapely.Point(place)).argmin()) if parts[1:].size else 0, place
            )
        return list(places.values())

    def _nearest_on_walls(self, point: Array) -> Array:
        walls = self.graph.tables.walls.items.array
        starts, ahead = walls["start"][:, :2], walls["along"][:, :2]
        near: Array = starts + ahead * np.clip(((point - starts) * ahead).sum(axis=1), 0, walls["length"])[:, None]
        return near[np.argsort(np.hypot(*(near - point).T))[:_CANDIDATES]]

    @cached_property
    def _bare_graph(self) -> TangentGraph:
        return TangentGraph(self.area)

    def _round_a_bend(self, point: Array, near: Array) -> list[Array]:
        lengths = self._bare_graph.routes(np.tile(point, (len(near), 1)), near)[0]
        return [near[np.nanargmin(lengths)]] if np.isfinite(lengths).any() else []
