"""The tangent graph of an area, kept up to date as the area changes."""

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import Table, announce, compile_ahead
from worksite.navigation.areas import Area, level, walls_of
from worksite.navigation.grid import index_walls
from worksite.navigation.search import Query, answer_queries, find_route
from worksite.navigation.sight import is_clear
from worksite.navigation.tables import Graph
from worksite.navigation.tangents import BEARINGS, drop_tangents, find_tangents

MAX_CORNERS = 100_000
MAX_TANGENTS = 20_000_000
_MARGIN = 1e-3  # m round a change


class TangentGraph:
    def __init__(self, area: Area) -> None:
        compile_ahead([is_clear, find_route, answer_queries], [index_walls, drop_tangents, find_tangents], announce)
        self.tables = Graph()
        self.update(area)

    def update(self, area: Area) -> None:
        """Only lines that pass the walls that have changed are tested again."""
        graph, walls = self.tables, walls_of(area)
        old, new = graph.walls.items.array, walls.items.array
        jutting = new[new["along"][:, 0] * new["back"][:, 1] < new["along"][:, 1] * new["back"][:, 0]]
        if len(jutting) > MAX_CORNERS:
            raise InputError(f"The map has {len(jutting):,} corners, and the limit is {MAX_CORNERS:,}. Simplify it")
        self.area, changed = area, np.concatenate([_missing(old, new), _missing(new, old)]) if len(old) else new
        graph.walls = walls
        if not len(changed):
            return
        ends = np.concatenate([changed["start"], changed["end"]])
        box = Vec3(*(ends.min(axis=0) - _MARGIN)), Vec3(*(ends.max(axis=0) + _MARGIN))
        drop_tangents(graph, *box)
        kept = graph.pairs.array.copy()
        if len(kept):
            kept = _places(graph.corners.array["point"], jutting["start"])[kept]
        graph.corners.resize(0)
        graph.corners.resize(len(jutting))
        for name, source in (("point", "start"), ("along", "along"), ("back", "back"), ("slack", "slack")):
            graph.corners.array[name] = jutting[source]
        graph.pairs.fill(kept)
        graph.blockers.fill(np.zeros(BEARINGS))
        if not find_tangents(graph, *box, MAX_TANGENTS):
            raise InputError(f"The map's graph has more than {MAX_TANGENTS:,} edges, which is the limit. Simplify it")

    @property
    def lines(self) -> Array:
        """(edges, 2, 2)."""
        lines: Array = self.tables.corners.array["point"][self.tables.pairs.array, :2]
        return lines.reshape(-1, 2, 2)

    def routes(self, starts: Array, goals: Array) -> tuple[Array, list[Array]]:
        """Lengths and points. The length is infinite where there is no way, and NaN where an end is outside."""
        queries, points = Table[Query](Query, len(starts)), Table[Vec3](Vec3)
        rows = queries.array
        rows["start"], rows["goal"] = level(starts), level(goals)
        answer_queries(self.tables, queries, points)
        flat, spans = points.array[:, :2], zip(rows["first"].tolist(), rows["count"].tolist(), strict=True)
        return rows["length"].copy(), [flat[first : first + count] for first, count in spans]


def _missing(walls: NDArray[np.void], others: NDArray[np.void]) -> NDArray[np.void]:
    def keys(rows: NDArray[np.void]) -> NDArray[np.void]:
        return np.hstack([rows["start"], rows["end"]]).view("V48").ravel()

    return walls[~np.isin(keys(walls), keys(others))]


def _places(points: Array, among: Array) -> NDArray[np.intp]:
    """Where each point is among the others, if it is there."""
    keys = among[:, 0] + 1j * among[:, 1]
    order = np.argsort(keys)
    return order[np.minimum(np.searchsorted(keys[order], points[:, 0] + 1j * points[:, 1]), len(order) - 1)]
