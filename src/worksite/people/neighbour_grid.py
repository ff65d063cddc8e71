"""Sorts the agents into a grid, so that each finds its neighbours side by side in memory."""

import math

from worksite.geometry.vectors import Vec3, clamp, highest, lowest
from worksite.kernel import entry, inner
from worksite.people.limits import CONTACT_TIME, TOP_SPEED_RATIO
from worksite.people.tables import ABSENT, Crowd

_CELL = 0.8  # m
_CELLS_EACH = 8  # at most, for each agent


@inner
def column_at(crowd: Crowd, x: float) -> int:
    return int(clamp((x - crowd.origin.x) * crowd.per_metre, 0.0, crowd.columns - 1.0))


@inner
def row_at(crowd: Crowd, y: float) -> int:
    return int(clamp((y - crowd.origin.y) * crowd.per_metre, 0.0, crowd.rows - 1.0))


@inner
def _lay_grid(crowd: Crowd) -> None:
    lower, upper, widest, fastest = crowd.agents[0].position, crowd.agents[0].position, 0.0, 0.0
    for index in range(len(crowd.agents)):
        agent = crowd.agents[index]
        lower, upper = lowest(lower, agent.position), highest(upper, agent.position)
        widest, fastest = max(widest, agent.radius), max(fastest, agent.speed)
    size, most = upper - lower, _CELLS_EACH * len(crowd.agents)
    cell = max(_CELL, math.sqrt(size.x * size.y / most), max(size.x, size.y) / most)
    crowd.origin, crowd.per_metre = lower, 1.0 / cell
    crowd.columns, crowd.rows = int(size.x / cell) + 1, int(size.y / cell) + 1
    crowd.least_sight = 2.0 * (widest + TOP_SPEED_RATIO * fastest * max(CONTACT_TIME, crowd.dt))


@inner
def _cell_at(crowd: Crowd, point: Vec3) -> int:
    return row_at(crowd, point.y) * crowd.columns + column_at(crowd, point.x)


@entry
def sort_agents(crowd: Crowd) -> None:
    _lay_grid(crowd)
    agents, firsts, cells = crowd.agents, crowd.firsts, crowd.columns * crowd.rows
    firsts.resize(cells + 1)
    for cell in range(cells + 1):
        firsts[cell] = 0
    for index in range(len(agents)):
        firsts[_cell_at(crowd, agents[index].position)] += agents[index].mode != ABSENT
    for cell in range(cells):
        firsts[cell + 1] += firsts[cell]
    crowd.sightings.resize(firsts[cells])
    for index in range(len(agents)):
        agent = agents[index]
        if agent.mode != ABSENT:
            cell = _cell_at(crowd, agent.position)
            firsts[cell] -= 1
            seen = crowd.sightings[firsts[cell]]
            seen.position, seen.velocity, seen.radius = agent.position, agent.velocity, agent.radius
            seen.desired_direction, seen.priority, seen.agent = agent.desired_direction, agent.priority, index
