"""What the operator sees along a road when it plans a lane."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from worksite.forestry.forest import Forest
from worksite.forestry.lengths import LEAST_DBH
from worksite.forestry.operator.plane import flat
from worksite.forestry.operator.roads import Road
from worksite.geometry.vectors import Z_AXIS

_CORRIDOR = 12.0  # m on either side of the machine and the road, in which things matter
_STUMP_RADIUS = 0.65  # of the diameter at breast height
_HIGH_STUMP = 0.55  # m, which may catch the belly

# Against a standing tree's 1
_HIGH_STUMP_WEIGHT = 0.01
_LOG_WEIGHT = 0.01  # for each metre of its radius
_URGENT = 20.0


@dataclass(frozen=True)
class Obstacle:
    place: complex
    radius: float  # m
    weight: float = 1.0  # below 1 for what can be driven over


@dataclass(frozen=True)
class Errand:
    """A tree to be reached from the lane."""

    place: complex
    mass: float  # kg
    weight: float = 1.0


@dataclass(frozen=True)
class Hazards:
    obstacles: Sequence[Obstacle]
    stumps: Sequence[Obstacle]  # which can be straddled
    errands: Sequence[Errand]
    end: float  # m along the road, of the last tree in sight


def look_along(
    forest: Forest, road: Road, start: complex, to_take: Collection[int], urgent: int | None, bad_ground: list[Obstacle]
) -> Hazards:
    """The trees `to_take` will be stumps by the time that the machine comes to them."""
    stand, here = forest.stand, complex(road.local(start))

    def in_sight(points: "np.typing.NDArray[np.complex128]") -> "np.typing.NDArray[np.bool_]":
        local = road.local(points)
        across = (local.imag > min(here.imag, 0) - _CORRIDOR) & (local.imag < max(here.imag, 0) + _CORRIDOR)
        return across & (local.real > here.real - _CORRIDOR)

    places = forest.places
    seen = np.flatnonzero(in_sight(places) & (stand.dbh >= LEAST_DBH)).tolist()
    obstacles, stumps = list(bad_ground), []
    for index in seen:
        if forest.standing[index] and index not in to_take:
            obstacles.append(Obstacle(places[index], stand.dbh[index] / 2))
            continue
        stumps.append(Obstacle(places[index], _STUMP_RADIUS * stand.dbh[index]))
        if forest.trees[index].stump_height > _HIGH_STUMP:
            obstacles.append(Obstacle(places[index], 0.0, _HIGH_STUMP_WEIGHT))
    bodies = forest.engine.bodies
    centres = bodies.array["centre"][[log.body for log in forest.logs]]
    for number in np.flatnonzero(in_sight(centres[:, 0] + 1j * centres[:, 1])).tolist():
        log = forest.logs[number]
        body, weight = bodies[log.body], _LOG_WEIGHT * log.tree.form.taper.diameter(log.start) / 2
        quarter = flat(body.rotation @ Z_AXIS) * log.length / 4
        obstacles += [Obstacle(flat(body.centre) + side * quarter, 0.0, weight) for side in (-1, 1)]
    errands = [Errand(places[k], forest.trees[k].form.mass, _URGENT if k == urgent else 1.0) for k in to_take]
    return Hazards(obstacles, stumps, errands, float(road.local(places[seen]).real.max(initial=here.real)))
