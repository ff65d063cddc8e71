"""Makes one network of the roads that a user has drawn, with bends where they meet and links where they do not."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from worksite.forest.centre_line import STEP, CentreLine, eased
from worksite.forest.plane import Points, distance_to
from worksite.site.planning.network import Network

_TOUCHING, _IN_LINE = 0.75, 0.35  # m and rad, within which a line carries on from a road
_PASSED_BY = 0.6  # m of link that it is as bad as, for each metre of a line that is left behind its entrance
_AGAINST = 4.0  # m, likewise, for driving a line from its end to its start
_SHORTEST = 3.0  # m of a line that is worth driving
_SERVED = 4.5  # m from a road, within which what is left of a line needs no road of its own
_BLEND = 3.0  # m over which a link moves onto its line


def join(network: Network, drawn: Sequence[Points]) -> list[Points]:
    """Returns the lines that cannot be reached."""
    left = [CentreLine(eased(line, network.radius)) for line in drawn]
    while left:
        if any(len(stretch := _carry_on(network, line := each)) for each in left):
            way, along = line, 0.0
        else:
            options = [(*_entrance(network, way), more, line, way) for line in left for way, more in _both_ways(line)]
            cost, state, along, _, line, way = min(options, key=lambda option: option[0] + option[3])
            if cost == np.inf and not network.search_further():
                break
            onward = way.points[round((along + _BLEND) / STEP) :]
            if cost == np.inf or not len(stretch := network.build_to(state, onward)):
                continue
        left.remove(line)
        ended = max(float(way.local(stretch[-1]).real), along + _BLEND)
        for rest in (way.points[: round(along / STEP) + 1][::-1], way.points[round(ended / STEP) :]):
            if STEP * np.count_nonzero(_is_unserved(network, rest)) > _SHORTEST:
                left.append(CentreLine(rest))
    return [line.points for line in left]


def _is_unserved(network: Network, points: Points) -> NDArray[np.bool_]:
    return distance_to(np.concatenate([points[:0], *(route.points for route in network.routes)]), points) > _SERVED


def _both_ways(line: CentreLine) -> tuple[tuple[CentreLine, float], ...]:
    return (line, 0.0), (CentreLine(line.points[::-1]), _AGAINST)


def _carry_on(network: Network, line: CentreLine) -> Points:
    """Add it as it is, if it leaves the landing or runs on from a road. Returns the new stretch."""
    start = complex(line.points[0])
    if not network.routes and abs(start - network.root) < _TOUCHING:
        return network.branch(None, 0.0, line.points[1:], network.radius)
    gaps = [float(route.distance(start)) for route in network.routes]
    for number in sorted(range(len(gaps)), key=lambda number: round(gaps[number], 1)):
        route = network.routes[number]
        along = min(float(route.local(start).real), route.length)
        if (
            gaps[number] < _TOUCHING
            and along > 0
            and abs(np.angle(line.heading(0.0) / route.heading(along))) < _IN_LINE
        ):
            return network.branch(number, along, line.points[1:], network.radius)[1:]
    return line.points[:0]


def _entrance(network: Network, line: CentreLine) -> tuple[float, int, float]:
    """The cost of the best, its state, and how far along the line it is."""
    stations = np.arange(0.0, max(line.length - _BLEND, STEP), 2 * STEP)
    states = network.lattice.states_at(line.world(stations + 0j), line.heading(stations))
    costs = network.cost_of(states) + _PASSED_BY * stations
    best = int(costs.argmin())
    return float(costs[best]), int(states[best]), float(stations[best])
