"""The cheapest ways to drive from a growing network, by Dijkstra's method on a lattice of places and headings.

A state is a place with one of 16 headings. A move is one step of that heading, after which the heading may change to
its neighbour. So the size of a cell sets the turning radius.
"""

import copy
import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from worksite.forest.plane import Points, Values
from worksite.site.planning.mobility import WHEEL_ROOM, MobilityMap, slope_cost

States = NDArray[np.intp]

STEPS = np.array([step * 1j**quarter for quarter in range(4) for step in (1, 2 + 1j, 1 + 1j, 1 + 2j)]).round()  # cells
HEADINGS = len(STEPS)
CELLS_IN_RADIUS = 3.6  # of the machine's tightest turn. The lattice's is 4.4, which leaves room for smoothing.
_TURNS = np.array([-1, 0, 1])
_TURNING = 1.5  # m of road that a change of heading is as bad as
_CUT_CORNER = 0.5  # m by which a smoothed road may leave the lattice's
_EDGE = 2  # cells
_MOST_SOURCES = 100_000


class Lattice:
    def __init__(
        self, mobility: MobilityMap, corner: complex, direction: complex, cell: float, shape: tuple[int, int]
    ) -> None:
        """Its rows run from the corner in the direction, and follow each other to the left."""
        self.corner, self.direction, self.cell, self.shape = corner, direction, cell, shape
        rows, columns = np.indices(shape)
        self.places: Points = corner + direction * cell * (columns + 1j * rows)
        ground = mobility.ground_cost(self.places, WHEEL_ROOM + _CUT_CORNER + cell / 2)
        ground[:_EDGE], ground[-_EDGE:], ground[:, :_EDGE], ground[:, -_EDGE:] = (np.inf,) * 4
        gradient = mobility.gradient(self.places)
        rates = [_over_step(ground + slope_cost(gradient, direction * step / abs(step)), step) for step in STEPS]
        self.rates: Values = np.stack(rates, axis=-1)  # for a metre of each state's move
        self._count = self.rates.size  # also the number of one more state, which leads to the sources
        self._graph = self._moves()
        self.forget()

    def dearer(self, costs: Values) -> "Lattice":
        """A copy in which a metre through each cell costs so much more."""
        other = copy.copy(self)
        other.rates = self.rates + np.stack([_over_step(costs, step) for step in STEPS], axis=-1)
        other._graph = other._moves()
        other.forget()
        return other

    def _moves(self) -> csr_array:
        is_open = np.isfinite(self.rates).ravel()
        states = np.flatnonzero(is_open).astype(np.int32)
        cells, headings = np.divmod(states, HEADINGS)
        cells += (STEPS.imag * self.shape[1] + STEPS.real).astype(np.int32)[headings]
        ends = (cells * HEADINGS)[:, None] + (headings[:, None] + _TURNS.astype(np.int32)) % HEADINGS
        costs = (self.rates.ravel()[states] * self.cell * np.abs(STEPS)[headings])[:, None] + _TURNING * np.abs(_TURNS)
        firsts = np.cumsum(np.r_[0, len(_TURNS) * is_open, _MOST_SOURCES], dtype=np.int32)
        spare = np.zeros(_MOST_SOURCES, np.int32)
        return csr_array((np.append(costs, spare), np.append(ends, spare), firsts), shape=(self._count + 1,) * 2)

    def forget(self) -> None:
        self.costs = np.full(self._count, np.inf)  # of the cheapest way found to each state
        self._before = np.full(self._count, self._count)

    def cells_of(self, points: "Points | complex") -> Points:
        """Columns (real) and rows (imaginary), not rounded."""
        return np.asarray((points - self.corner) / (self.direction * self.cell))

    def states_at(self, points: "Points | complex", headings: "Points | complex") -> States:
        """The nearest."""
        cells = self.cells_of(points).round()
        rows, columns = cells.imag.clip(0, self.shape[0] - 1), cells.real.clip(0, self.shape[1] - 1)
        turns = np.abs(np.angle(np.asarray(headings)[..., None] / (self.direction * STEPS))).argmin(axis=-1)
        return np.asarray((rows * self.shape[1] + columns).astype(np.intp) * HEADINGS + turns)

    def place_of(self, states: States) -> Points:
        return np.asarray(self.places.ravel()[states // HEADINGS])

    def _start_from(self, sources: States, costs: Values) -> None:
        for moves, given in ((self._graph.indices, sources), (self._graph.data, costs)):
            moves[-_MOST_SOURCES:] = given[0]  # The spare ones repeat the first.
            moves[-_MOST_SOURCES:][: len(given)] = given[:_MOST_SOURCES]

    def spread(self, sources: States, costs: Values, furthest: float = math.inf) -> None:
        """Add the ways from more sources, each with a cost of its own, as far as they cost `furthest` more."""
        self._start_from(sources, costs)
        found, before = dijkstra(
            self._graph, indices=self._count, return_predecessors=True, limit=costs.max() + furthest
        )
        better = np.flatnonzero(found[:-1] < self.costs)
        self.costs[better], self._before[better] = found[better], before[better]

    def places_reached(self, sources: States) -> Points:
        self._start_from(sources, np.ones(len(sources)))
        is_reached = np.zeros(self.places.size, bool)
        is_reached[breadth_first_order(self._graph, self._count, return_predecessors=False)[1:] // HEADINGS] = True
        return np.asarray(self.places.ravel()[is_reached])

    def strike_out(self, state: int) -> None:
        """Forget the way to it, and every way that leads on from there."""
        states = np.flatnonzero(np.isfinite(self.costs))
        places = np.full(self._count + 1, len(states))
        places[states] = np.arange(len(states))
        before, is_out = np.append(places[self._before[states]], len(states)), np.append(states == state, False)
        while (before < len(states)).any():  # Each round looks twice as far back.
            is_out, before = is_out | is_out[before], before[before]
        self.costs[states[is_out[:-1]]] = np.inf

    def way_to(self, state: int) -> States:
        """From its source."""
        states = [state]
        while (before := int(self._before[states[-1]])) != self._count:
            states.append(before)
        return np.array(states[::-1])


def _over_step(rates: Values, step: complex) -> Values:
    """The mean over the cells that a step from each passes."""
    half = step / 2
    passed = {0j, step, complex(math.floor(half.real), math.floor(half.imag))}
    passed.add(complex(math.ceil(half.real), math.ceil(half.imag)))
    if abs(step.real) == abs(step.imag):
        passed = {0j, step}
    cells = sorted((-int(cell.imag), -int(cell.real)) for cell in passed)
    return np.asarray(np.mean([np.roll(rates, cell, axis=(0, 1)) for cell in cells], axis=0))
