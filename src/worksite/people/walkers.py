"""Discs that walk on a map. Bodies, doors and goals in sequence are built on this."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import NONE, announce, compile_ahead
from worksite.navigation.areas import Area, level, walls_of
from worksite.navigation.graph import TangentGraph
from worksite.navigation.growing import COARSE, shrunk_by_disc
from worksite.people.neighbour_grid import sort_agents
from worksite.people.steering import choose_velocities, move_agents
from worksite.people.tables import ABSENT, SEEKING, WAYPOINTS, Crowd

SPEED = 1.34  # m/s, Weidmann's mean
RADIUS = 0.2  # m
NEAR = 0.05  # m from its goal at which an agent has arrived
_MOST_RADII = 6  # that get a graph each
_ROUNDING = 1.1  # among more radii, the most by which one is enlarged to share a graph
_QUARTER_SIDES = 3  # of the rounded corner of an obstacle that comes and goes
_MAP_STEP = 0.05  # s
_WIDEST_SIDE = 1.5 * math.pi / 2 / _QUARTER_SIDES  # rad: Shapely's span up to 1.5 times a quarter's segment


class Ground:
    """What the agents of one group may walk on. Obstacles come and go, and the graph follows them locally."""

    def __init__(self, area: Area, radius: float) -> None:
        self.radius, self._area, self._free = radius, area, shrunk_by_disc(area, radius, COARSE)
        self.graph, self.area, self.walls = TangentGraph(self._free), area, walls_of(area)
        self._grown: dict[Any, Area] = {}

    def set_walls(self, obstacles: list[Area]) -> None:
        self.area = self._area - shapely.union_all(obstacles) if obstacles else self._area
        self.walls = walls_of(self.area)

    def update_graph(self, obstacles: list[Area]) -> Iterator[None]:
        """Fit the graph round the obstacles. It yields between stages, since on a large map each takes some ms."""
        yield
        self._grown = {each: self._grown.get(each) or self._grow(each) for each in obstacles}
        free = self._free - shapely.union_all(list(self._grown.values())) if obstacles else self._free
        yield
        self.graph.update(free)

    def fits(self, point: Vec3) -> bool:
        return bool(shapely.intersects_xy(self.graph.area, point.x, point.y))

    def _grow(self, obstacle: Area) -> Area:
        """Shapely's corners lie on its circle, so that must be larger for the sides to clear the radius."""
        return obstacle.buffer(self.radius / math.cos(_WIDEST_SIDE / 2), quad_segs=_QUARTER_SIDES)


def planning_radii(radii: Array) -> Array:
    """The radius with which each is planned: rounded up to one of a few, since every radius needs its own graph."""
    kept = np.unique(radii)
    if len(kept) > _MOST_RADII:
        shared = [kept[-1]]
        for radius in kept[::-1]:
            if radius * _ROUNDING < shared[-1]:
                shared.append(radius)
        kept = np.array(shared[::-1])
    return kept[np.searchsorted(kept, radii)]


class Walkers:
    def __init__(
        self, grounds: list[Ground], groups: ArrayLike, starts: Array, speeds: ArrayLike, radii: ArrayLike, dt: float
    ) -> None:
        """Each stands at its start, which is also its goal."""
        compile_ahead([choose_velocities], [sort_agents, move_agents], announce)
        self.grounds, self.crowd, self.steps = grounds, Crowd(dt=dt), 0
        self.crowd.agents.resize(len(starts))
        self.crowd.waypoints.resize(WAYPOINTS * len(starts))
        agents = self.agents
        agents["position"] = agents["goal"] = level(starts)
        agents["mode"], agents["group"], agents["speed"], agents["radius"] = SEEKING, groups, speeds, radii
        agents["near"], agents["ignores"] = NEAR, NONE

    @classmethod
    def on_map(
        cls,
        area: Area,
        starts: Array,
        goals: Array,
        speeds: ArrayLike = SPEED,
        radii: ArrayLike = RADIUS,
        dt: float = _MAP_STEP,
        leave: bool = False,
    ) -> "Walkers":
        kinds, groups = np.unique(planning_radii(np.full(len(starts), radii)), return_inverse=True)
        walkers = cls([Ground(area, radius) for radius in kinds.tolist()], groups, starts, speeds, radii, dt)
        agents, (x, y) = walkers.agents, np.subtract(goals, starts).T
        agents["goal"], agents["heading"] = level(goals), np.arctan2(y, x)
        if leave:
            agents["leaves"], agents["passes_through"], agents["near"] = True, True, agents["radius"]
        return walkers

    @property
    def agents(self) -> NDArray[Any]:
        return self.crowd.agents.array

    @property
    def time(self) -> float:
        return self.steps * self.crowd.dt

    @property
    def present(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.agents["mode"] != ABSENT)

    @property
    def is_done(self) -> bool:
        return bool((self.agents["arrived"] | self.agents["lost"]).all())

    def send(
        self, index: int, goal: Vec3, near: float = NEAR, passes_through: bool = False, standoff: float = 0.0
    ) -> None:
        agent = self.crowd.agents[index].set(
            mode=SEEKING, goal=goal, near=near, passes_through=passes_through, standoff=standoff
        )
        agent.set(arrived=False, crowded_out=False, lost=False, waypoints=0, review=0.0, faces=False)

    def plan_again(self) -> None:
        self.agents["waypoints"], self.agents["review"] = 0, 0.0

    def step(self) -> None:
        crowd = self.crowd
        if self.grounds:
            sort_agents(crowd)
            for group, ground in enumerate(self.grounds):
                choose_velocities(crowd, group, ground.graph.tables, ground.walls)
            move_agents(crowd)
        self.steps += 1
