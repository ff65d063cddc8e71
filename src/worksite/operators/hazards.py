"""What the operator sees along a road when it plans a lane."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.forest import Forest
from worksite.site.roads import Road

if TYPE_CHECKING:
    from worksite.forest.area import Area

_CORRIDOR = 12.0  # m on either side of the machine and the road, in which things matter
_STUMP_RADIUS = 0.65  # of the diameter at breast height
_HIGH_STUMP = 0.55  # m, which may catch the belly

# Against a standing tree's 1
_HIGH_STUMP_WEIGHT = 0.01
_LOG_WEIGHT = 0.01  # for each metre of its radius
_URGENT = 20.0


class Obstacle(NamedTuple):
    place: complex
    radius: float  # m
    weight: float = 1.0  # below 1 for what can be driven over


class TreeToReach(NamedTuple):
    """A tree to be reached from the lane."""

    place: complex
    mass: float  # kg
    weight: float = 1.0


@dataclass(frozen=True)
class Hazards:
    obstacles: Sequence[Obstacle]
    stumps: Sequence[Obstacle]  # and stones, which can be straddled
    trees: Sequence[TreeToReach]
    end: float  # m along the road, of the last tree in sight
    banks: "Area | None" = None  # ground that the machine's middle must keep off


def snags_of(forest: Forest) -> NDArray[np.bool_]:
    """By tree: it has broken off so high that what stands is as much in the way as the tree was."""
    return np.isin(np.arange(len(forest.trees)), forest.woods.snags.array["tree"])


def look_along(
    forest: Forest, road: Road, start: complex, to_take: Collection[int], urgent: int | None, bad_ground: list[Obstacle]
) -> Hazards:
    """The trees `to_take` will be stumps by the time that the machine comes to them."""
    stand, here = forest.stand, complex(road.local(start))

    def in_sight(points: NDArray[np.complex128]) -> NDArray[np.bool_]:
        local = road.local(points)
        across = (local.imag > min(here.imag, 0) - _CORRIDOR) & (local.imag < max(here.imag, 0) + _CORRIDOR)
        return across & (local.real > here.real - _CORRIDOR)

    places, is_snag = forest.places, snags_of(forest)
    seen = np.flatnonzero(in_sight(places) & forest.is_timber).tolist()
    obstacles, stumps = list(bad_ground), []
    for index in seen:
        if is_snag[index] or (forest.standing[index] and index not in to_take):
            obstacles.append(Obstacle(places[index], stand.dbh[index] / 2))
            continue
        stumps.append(Obstacle(places[index], _STUMP_RADIUS * stand.dbh[index]))
        if forest.trees[index].row.stump_left > _HIGH_STUMP:
            obstacles.append(Obstacle(places[index], 0.0, _HIGH_STUMP_WEIGHT))
    lying = forest.obstacles.all.only(in_sight(forest.obstacles.all.places))
    stumps += map(Obstacle, lying.places.tolist(), lying.radii.tolist())
    logs = (logs := forest.tally.logs()).only(in_sight(logs.places))
    quarters, weights = logs.headings * logs.lengths / 4, (_LOG_WEIGHT * logs.radii).tolist()
    for points in (logs.places - quarters, logs.places + quarters):
        obstacles += map(Obstacle, points.tolist(), repeat(0.0), weights)
    trees = [TreeToReach(places[k], forest.trees[k].form.mass, _URGENT if k == urgent else 1.0) for k in to_take]
    return Hazards(obstacles, stumps, trees, float(road.local(places[seen]).real.max(initial=here.real)))
