"""A way round obstacles in joint space, by RRT-Connect (Kuffner and LaValle, 2000), then shortened."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from worksite.geometry.vectors import Array

_ROUNDS = 1500  # random poses, after which it gives up
_STRIDE = 0.6  # rad or m
_SMOOTHING_TRIES, _SHORTCUT_EVERY = 80, 20  # tries at moving a corner
_AIM = (0.2, 0.8)  # of the line between its neighbours, to which a corner is drawn
_JOINTS_MOVED = 0.6  # the chance of each

IsFree = Callable[[Sequence[Array]], bool]


class _Tree:
    def __init__(self, root: Array) -> None:
        self.nodes, self._parents = root[None], [-1]

    def grow(self, towards: Array, is_free: IsFree) -> bool:
        """Add a node a stride at most from the nearest, if the way there is free."""
        distances = np.linalg.norm(self.nodes - towards, axis=1)
        near = int(distances.argmin())
        new = towards
        if distances[near] > _STRIDE:
            new = self.nodes[near] + (towards - self.nodes[near]) * (_STRIDE / distances[near])
        if free := is_free([self.nodes[near], new]):
            self.nodes = np.vstack([self.nodes, new])
            self._parents.append(near)
        return free

    def way_back(self) -> list[Array]:
        """From the newest node to the root."""
        way, index = [], len(self.nodes) - 1
        while index >= 0:
            way.append(self.nodes[index])
            index = self._parents[index]
        return way


def find_path(
    start: Array, goal: Array, lower: Array, upper: Array, is_free: IsFree, seconds: Callable[[Array, Array], float]
) -> list[Array] | None:
    """The corners of a free way, with its ends. It is the same every time."""
    if is_free([start, goal]):
        return [start, goal]
    if not (is_free([start, start]) and is_free([goal, goal])):
        return None
    random, trees = np.random.default_rng(0), (_Tree(start), _Tree(goal))
    for turn in range(_ROUNDS):
        one, other = trees[turn % 2], trees[1 - turn % 2]
        if one.grow(random.uniform(lower, upper), is_free):
            while other.grow(one.nodes[-1], is_free):
                if (other.nodes[-1] == one.nodes[-1]).all():
                    way = trees[0].way_back()[::-1] + trees[1].way_back()[1:]
                    return _smoothed(_shortcut(way, is_free), is_free, seconds, random)
    return None


def _shortcut(way: list[Array], is_free: IsFree) -> list[Array]:
    kept, here = [way[0]], 0
    while here < len(way) - 1:
        here = next(k for k in range(len(way) - 1, here, -1) if k == here + 1 or is_free([way[here], way[k]]))
        kept.append(way[here])
    return kept


def _smoothed(
    way: list[Array], is_free: IsFree, seconds: Callable[[Array, Array], float], random: np.random.Generator
) -> list[Array]:
    """Draw each corner towards the line between its neighbours, some joints at a time, while that saves time."""
    for turn in range(_SMOOTHING_TRIES):
        if len(way) < 3:
            break
        k = int(random.integers(1, len(way) - 1))
        before, corner, after = way[k - 1 : k + 2]
        pull = before + (after - before) * random.uniform(*_AIM) - corner
        trial = [before, corner + pull * random.random() * (random.random(len(pull)) < _JOINTS_MOVED), after]
        quicker = sum(seconds(*leg) for leg in pairwise(trial)) < seconds(before, corner) + seconds(corner, after)
        if quicker and is_free(trial):
            way[k] = trial[1]
        if (turn + 1) % _SHORTCUT_EVERY == 0:
            way = _shortcut(way, is_free)
    return way
