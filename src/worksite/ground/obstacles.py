"""Stones and old stumps, for made-up ground."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_PATCH = 5.0  # m: each such square that has a tree in it may have one obstacle
_CHANCE = 0.6  # before those too near a tree are dropped
_STONES = 0.7  # of them
_GAP = 1.5  # m to a tree, at least, which leaves the head room at its foot
_STONE_RADII, _STONE_SHOWING = (0.2, 0.45), (0.4, 0.7)  # m, and its height over its radius
_STUMP_RADII, _STUMP_HEIGHTS = (0.1, 0.22), (0.12, 0.28)  # m
_STREAM = 9  # keeps these random numbers apart from others that come from the same seed


class Obstacles(NamedTuple):
    """A stone is a ball that is sunk in the ground, and an old stump an upright cylinder."""

    places: NDArray[np.complex128]
    radii: NDArray[np.float64]  # m
    heights: NDArray[np.float64]  # m over the ground
    is_stone: NDArray[np.bool_]

    def only(self, which: NDArray[np.bool_]) -> "Obstacles":
        return Obstacles(self.places[which], self.radii[which], self.heights[which], self.is_stone[which])


def no_obstacles() -> Obstacles:
    return Obstacles(np.empty(0, complex), np.empty(0), np.empty(0), np.empty(0, bool))


def scatter_obstacles(seed: int, trees: NDArray[np.complex128]) -> Obstacles:
    """Among the trees: about 100 to the hectare in a mature stand."""
    rng = np.random.default_rng([_STREAM, seed])
    corners = np.unique(np.floor(trees.real / _PATCH) + 1j * np.floor(trees.imag / _PATCH))
    chance, kind, east, north, width, height = rng.random((6, len(corners)))
    places, is_stone = _PATCH * (corners + east + 1j * north), kind < _STONES
    radii = np.where(is_stone, _within(_STONE_RADII, width**2), _within(_STUMP_RADII, width))
    heights = np.where(is_stone, radii * _within(_STONE_SHOWING, height), _within(_STUMP_HEIGHTS, height))
    return Obstacles(places, radii, heights, is_stone).only((chance < _CHANCE) & ~_is_near(places, trees))


def _within(limits: tuple[float, float], shares: NDArray[np.float64]) -> NDArray[np.float64]:
    return limits[0] + (limits[1] - limits[0]) * shares


def _is_near(places: NDArray[np.complex128], trees: NDArray[np.complex128]) -> NDArray[np.bool_]:
    by_x = np.sort(trees)
    spans = np.searchsorted(by_x.real, places.real[:, None] + (-_GAP, _GAP)).tolist()
    gaps = [np.abs(by_x[a:b] - place).min(initial=_GAP) for place, (a, b) in zip(places.tolist(), spans, strict=True)]
    return np.array(gaps) < _GAP
