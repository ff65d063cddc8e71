"""How to slew, reach and turn a bundle among standing trees, so that neither it nor the boom meets one.

Seen from above, the crane has three freedoms. Their grid is searched once for each move, from its end.
"""

import cmath
import math
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, Values, distance_to_segment, flat, shortfall
from worksite.geometry.vectors import norm
from worksite.machines.vehicle import Vehicle

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SHAPE = (61, 16, 16)  # slews, reaches, and headings over half a turn
_SLEW, _NEAREST = 2.7, 2.7  # rad to each side, and m
_STEP_TIMES = (0.2, 0.25, 0.1)  # s for a step of each
_ROOM, _BOOM_ROOM = 0.75, 0.5  # m from a stem: to the bundle's axis, and to the boom's
INSIDE = _NEAREST + _ROOM  # m from the pillar, within which a bundle cannot pass inside of a tree
_CROWDING = 25.0  # times the time, for each m² by which those fall short
_LOOK_AHEAD, _LEAST_AHEAD = 14, 4  # steps
_NEAR = 0.3  # of that cost, above which it takes care


class Course(NamedTuple):
    place: complex
    heading: complex
    is_end: bool
    is_tight: bool
    may_turn: bool  # No tree is met on the way there, whatever the bundle's heading.
    is_inside: bool  # The way passes inside of a tree that the main boom would reach if it lay level.


class Swing:
    """Headings are of the bundle, either way round."""

    def __init__(
        self, machine: Vehicle, forward: complex, half_length: float, place: complex, heading: complex
    ) -> None:
        self._base, self._forward = flat(machine.pillar.position), forward
        self._reaches = np.linspace(_NEAREST, machine.dimensions.full_reach, _SHAPE[1])
        self._costs = self._crowding(machine, half_length)
        close = trees_near(machine, main_boom(machine) + _BOOM_ROOM - machine.dimensions.full_reach)
        self._close_trees = (np.angle((close - self._base) / forward) / _SLEW + 1) * (_SHAPE[0] - 1) / 2  # as slews
        self._end = self._node(place, heading)

    @cached_property
    def _next(self) -> NDArray[np.int32]:
        """The node after each, on its quickest way to the end."""
        from scipy.sparse.csgraph import dijkstra  # Slow to import.

        graph = _graph().copy()
        graph.data *= 1.0 + self._costs.ravel()[graph.indices]
        return np.asarray(dijkstra(graph, indices=self._end, return_predecessors=True)[1])

    def course(self, place: complex, heading: complex) -> Course:
        """The furthest pose on the way that it can make for, whichever of the three freedoms gets there first."""
        way = [self._node(place, heading)]
        while self._next[way[-1]] >= 0:
            way.append(int(self._next[way[-1]]))
        nodes = np.transpose(np.unravel_index(way, _SHAPE)).astype(float)
        nodes[:, 2] = np.unwrap(nodes[:, 2], period=_SHAPE[2])
        costs = self._costs.ravel()[way]
        for last in (len(way) - 1, *range(min(_LOOK_AHEAD, len(way) - 2), 0, -2)):
            spans = zip(*np.sort(nodes[[0, last]], axis=0).astype(int), _SHAPE, strict=True)
            *places, turns = (np.arange(low, high + 1) % size for low, high, size in spans)
            passed = self._costs[np.ix_(*places)]
            if passed[..., turns].max() <= costs[: last + 1].max() + _NEAR or last <= _LEAST_AHEAD:
                break
        slew, reach, turn = nodes[last] - (_SHAPE[0] // 2, 0, nodes[0, 2])
        arm = self._forward * cmath.rect(self._reaches[int(reach)], slew * 2 * _SLEW / (_SHAPE[0] - 1))
        is_end, turned = last == len(way) - 1, heading * cmath.rect(1.0, turn * math.pi / _SHAPE[2])
        is_tight, slews = bool(costs[:_LOOK_AHEAD].max() > _NEAR or not is_end), nodes[:, 0]
        is_inside = bool(((self._close_trees > slews.min() - 1) & (self._close_trees < slews.max() + 1)).any())
        return Course(self._base + arm, turned, is_end, is_tight, bool(passed.max() <= _NEAR), is_inside)

    def _node(self, place: complex, heading: complex) -> int:
        arm = (place - self._base) / self._forward
        slew = round((cmath.phase(arm) / _SLEW + 1) * (_SHAPE[0] - 1) / 2)
        turn = round(cmath.phase(heading) / math.pi * _SHAPE[2])
        reach = int(np.abs(self._reaches - abs(arm)).argmin())
        return int(np.ravel_multi_index((slew, reach, turn), _SHAPE, mode=("clip", "clip", "wrap")))

    def _crowding(self, machine: Vehicle, half_length: float) -> Values:
        ways = self._forward * np.exp(1j * np.linspace(-_SLEW, _SLEW, _SHAPE[0]))
        places = (self._base + np.outer(ways, self._reaches))[..., None]
        halves, costs = half_length * np.exp(1j * np.pi * np.arange(_SHAPE[2]) / _SHAPE[2]), np.zeros(_SHAPE)
        for tree in trees_near(machine, half_length).tolist():
            costs += shortfall(distance_to_segment(tree, self._base, places), _BOOM_ROOM) ** 2 * 4
            near = np.abs(places[..., 0] - tree) < half_length + _ROOM
            costs[near] += (
                shortfall(distance_to_segment(tree, places[near] - halves, places[near] + halves), _ROOM) ** 2
            )
        return _CROWDING * costs


def main_boom(machine: Vehicle) -> float:
    """m of its length."""
    return norm(machine.joint(machine.spec.crane.outer_boom).origin)


def trees_near(machine: Vehicle, beyond: float) -> Points:
    """The standing timber within so many metres of the crane's reach."""
    near = machine.forest.timber_near(flat(machine.pillar.position), machine.dimensions.full_reach + beyond)
    return np.asarray(machine.forest.places[near])


@cache
def _graph() -> "csr_array":
    from scipy.sparse import csr_array

    nodes: NDArray[np.intp] = np.arange(math.prod(_SHAPE)).reshape(_SHAPE)
    pairs = [(nodes[1:], nodes[:-1]), (nodes[:, 1:], nodes[:, :-1]), (nodes, np.roll(nodes, 1, axis=2))]
    one, other = (np.concatenate([pair[end].ravel() for pair in pairs]) for end in (0, 1))
    times = np.repeat(_STEP_TIMES, [pair[0].size for pair in pairs])
    return csr_array((np.tile(times, 2), (np.r_[one, other], np.r_[other, one])))
