"""A road's middle as a curve, with coordinates along it and across it."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from worksite.forest.plane import Points, Values, plain

STEP = 0.5  # m between its points
_TOGETHER = 0.03  # m, within which two lines have not yet parted
_APART = 6.0  # m that a line keeps from its own earlier stretches
_EASINGS, _EASING_ROUNDS, _PENALTY, _PINNED = 5, 80, 2000.0, 1e9
_SPARE, _SLOWEST = 1.04, 0.8  # times the radius, that is aimed at; and of a step, to which one may shrink


class CentreLine:
    """Beyond its ends it runs straight on."""

    def __init__(self, points: Points) -> None:
        """They are `STEP` apart, as `evenly` gives them."""
        self.points = points
        self.length = STEP * (len(points) - 1)
        tangents = np.gradient(points)
        self._tangents: Points = tangents / np.abs(tangents)
        self._stations = STEP * np.arange(len(points))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, CentreLine) and np.array_equal(self.points, other.points))

    def __hash__(self) -> int:
        return hash(self.points.tobytes())

    @cached_property
    def _index(self) -> Any:
        from scipy.spatial import KDTree  # Slow to import.

        return KDTree(plain(self.points))

    def local(self, points: "Points | complex") -> Points:
        """Along it (real) and to its left (imaginary), from its nearest point."""
        nearest = self._index.query(np.nan_to_num(plain(points)))[1]
        return np.asarray(STEP * nearest + (points - self.points[nearest]) / self._tangents[nearest])

    def world(self, points: "Points | complex") -> Points:
        along = np.clip(np.asarray(points).real, 0.0, self.length)
        return np.asarray(np.interp(along, self._stations, self.points) + (points - along) * self.heading(along))

    def heading(self, along: ArrayLike) -> Points:
        tangents = np.interp(np.asarray(along, float), self._stations, self._tangents)
        return np.asarray(tangents / np.abs(tangents))

    def distance(self, points: "Points | complex", begins: float = 0.0) -> Values:
        """m to the stretch from `begins` metres along it to its end."""
        at = self.local(points)
        ends = np.abs(np.subtract(points, self.world(np.clip(at.real, begins, self.length).astype(complex))))
        return np.asarray(np.where((at.real < begins) | (at.real > self.length), ends, np.abs(at.imag)))

    def fork(self, other: "CentreLine") -> float:
        """m for which two lines from one place run together."""
        count = min(len(self.points), len(other.points))
        apart = np.flatnonzero(np.abs(self.points[:count] - other.points[:count]) > _TOGETHER)
        return STEP * max(int(apart[0] if len(apart) else count) - 1, 0)


class Branch(NamedTuple):
    """One road of a network."""

    route: CentreLine  # all the way from the landing
    parent: int | None  # the road that it leaves, which comes earlier
    begins: float  # m along the route

    @property
    def points(self) -> Points:
        """Of its own stretch."""
        return self.route.points[round(self.begins / STEP) :]


def branches_of(routes: list[CentreLine]) -> tuple[Branch, ...]:
    """Each leaves the earlier one that it follows furthest."""
    branches = [Branch(route, None, 0.0) for route in routes[:1]]
    for number, route in enumerate(routes[1:], 1):
        forks = [route.fork(earlier) for earlier in routes[:number]]
        branches.append(Branch(route, int(np.argmax(forks)), min(max(forks), route.length - STEP)))
    return tuple(branches)


def evenly(points: ArrayLike) -> Points:
    distances = np.append(0.0, np.cumsum(np.abs(np.diff(np.asarray(points)))))
    stations = STEP * np.arange(max(round(distances[-1] / STEP), 1) + 1)
    line = np.asarray(np.interp(stations, distances, np.asarray(points, complex)))
    line[-1] = line[-2] + STEP * np.exp(1j * np.angle(line[-1] - line[-2]))
    return line


def curvature(points: Points) -> Values:
    """1/m at each point."""
    steps = np.diff(points)
    return np.pad(np.abs(np.angle(steps[1:] / steps[:-1])) / np.abs(steps[1:] + steps[:-1]) * 2, 1)


def eased(points: ArrayLike, radius: float) -> Points:
    """The nearest line that turns no more tightly than a radius, and starts in the same way. A hairpin may stay so.

    It minimises Σ|x − x₀|² under |x″| ≤ |x′|²/R, by the alternating direction method of multipliers.
    """
    from scipy.linalg import cho_solve_banded, cholesky_banded

    line = evenly(points)
    for _ in range(_EASINGS):
        if curvature(line).max() * radius <= 1:
            break
        given, pull, inner = line, np.ones(len(line)), np.pad(np.full(len(line) - 2, _PENALTY), 1)
        pull[:2], after = _PINNED, np.roll(inner, -1)
        bands = np.array([pull + np.roll(inner, 1) + 4 * inner + after, -2 * (inner + after), after], complex)
        factor, dual = cholesky_banded(bands, lower=True), np.zeros(len(line) - 2, complex)
        for _ in range(_EASING_ROUNDS):
            bends = np.diff(line, 2) + dual
            most = np.maximum(np.abs(line[2:] - line[:-2]) / 2, _SLOWEST * STEP) ** 2 / (_SPARE * radius)
            allowed = bends * most / np.maximum(np.abs(bends), most)
            dual = bends - allowed
            line = cho_solve_banded((factor, True), pull * given + _PENALTY * np.diff(np.pad(allowed - dual, 2), 2))
        line = evenly(line)
    return line


def before_crossing(points: Points) -> Points:
    """Up to where it comes back to itself, since places there would have two positions along it."""
    from scipy.spatial import KDTree

    pairs = KDTree(plain(points)).query_pairs(_APART, output_type="ndarray")
    return points[: pairs[STEP * (pairs[:, 1] - pairs[:, 0]) > 2 * _APART, 1].min(initial=len(points))]
