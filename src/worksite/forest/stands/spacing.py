"""Keeping stems apart."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

FARTHEST_MOVE = 3.0  # m
_GAP = 0.02  # m between a moved butt and its neighbours
_CELL = 2.0  # m
_MOST_IN_A_CELL = 1000  # stems, each of which is compared with all the others
_SPIRAL_PITCH = 0.03  # m: the nth place tried lies this times √n away
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Discs:
    """Discs on the ground, filed by the cells that they touch."""

    def __init__(self) -> None:
        self._cells: defaultdict[tuple[int, int], list[tuple[float, float, float]]] = defaultdict(list)

    def add(self, x: float, y: float, radius: float) -> None:
        for cell in _cells_under(x, y, radius):
            self._cells[cell].append((x, y, radius))

    def has_room(self, x: float, y: float, radius: float) -> bool:
        return not any(
            math.hypot(x - other_x, y - other_y) < radius + other_radius
            for cell in _cells_under(x, y, radius)
            for other_x, other_y, other_radius in self._cells.get(cell, ())
        )


def _cells_under(x: float, y: float, radius: float) -> Iterator[tuple[int, int]]:
    for i in range(math.floor((x - radius) / _CELL), math.floor((x + radius) / _CELL) + 1):
        for j in range(math.floor((y - radius) / _CELL), math.floor((y + radius) / _CELL) + 1):
            yield i, j


class CrowdedError(Exception):
    """No room was found for the stem at `index`."""

    def __init__(self, index: int) -> None:
        self.index = index


def separate(
    x: NDArray[np.float64], y: NDArray[np.float64], radius: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Positions at which no discs overlap. Of two that do, the thinner moves to the nearest free place on a spiral."""
    _, firsts, counts = np.unique(np.floor(x / _CELL) + 1j * np.floor(y / _CELL), return_index=True, return_counts=True)
    if counts.max() > _MOST_IN_A_CELL:
        raise CrowdedError(int(firsts[counts.argmax()]))
    stems = list(zip(x.tolist(), y.tolist(), radius.tolist(), strict=True))
    placed = Discs()
    crowded = []
    for index in np.argsort(-radius, kind="stable").tolist():
        if placed.has_room(*stems[index]):
            placed.add(*stems[index])
        else:
            crowded.append(index)
    x, y = x.copy(), y.copy()
    tried: dict[tuple[float, float], int] = {}  # Stems of one clump go on along the spiral instead of starting again.
    for index in crowded:
        old_x, old_y, own_radius = stems[index]
        for turn in range(tried.get((old_x, old_y), 0) + 1, int((FARTHEST_MOVE / _SPIRAL_PITCH) ** 2)):
            distance, angle = _SPIRAL_PITCH * math.sqrt(turn), _GOLDEN_ANGLE * turn
            new_x, new_y = old_x + distance * math.cos(angle), old_y + distance * math.sin(angle)
            if placed.has_room(new_x, new_y, own_radius + _GAP):
                break
        else:
            raise CrowdedError(index)
        tried[old_x, old_y] = turn
        placed.add(new_x, new_y, own_radius)
        x[index], y[index] = new_x, new_y
    return x, y
