"""Places for trees that came without any."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from worksite.forest.stands.generator import AREA_PER_TREE, generate_stand
from worksite.forest.stands.spacing import Discs
from worksite.forest.stands.stand import Stand

_ROOM = 0.9  # m round each stem, where there is that much
_WISHED_ROOM, _LEAST_ROOM = 1.5 * _ROOM, _ROOM / 10  # m, for one that is being placed
_GIVING_WAY = 0.98  # of the room, after each place that was taken
_STREAM = 2  # keeps these random numbers apart from others that come from the same seed

Values = NDArray[np.float64]


def spread(stand: Stand) -> Stand:
    """Trees that were placed at the generator's density, moved together or apart to fill their own area."""
    if stand.area is None:
        return stand
    scale = math.sqrt(stand.area / (len(stand) * AREA_PER_TREE))
    x, y = (each.mean() + scale * (each - each.mean()) for each in (stand.x, stand.y))
    return replace(stand, x=x, y=y)


def scatter(x: Values, y: Values, seed: int, notes: list[str]) -> tuple[Values, Values]:
    """Positions that are NaN are drawn from the seed, among the others if there are any."""
    missing = np.isnan(x + y)
    if not missing.any():
        return x, y
    notes.append(f"Placed {np.count_nonzero(missing):,} of {len(x):,} trees from seed {seed}: they have no position.")
    if missing.all():
        generated = generate_stand(seed, len(x))
        return generated.x, generated.y
    places, taken, rng = np.c_[x, y], Discs(), np.random.default_rng([_STREAM, seed])
    low, high = places[~missing].min(axis=0), places[~missing].max(axis=0)
    size = np.maximum(high - low, math.sqrt(np.count_nonzero(missing) * AREA_PER_TREE))
    for known in places[~missing].tolist():
        taken.add(known[0], known[1], _ROOM / 2)
    for index in np.flatnonzero(missing):
        room = _WISHED_ROOM
        while True:
            east, north = ((low + high - size) / 2 + size * rng.random(2)).tolist()
            if taken.has_room(east, north, room) or room < _LEAST_ROOM:
                break
            room *= _GIVING_WAY
        taken.add(east, north, _ROOM / 2)
        places[index] = east, north
    return places[:, 0].copy(), places[:, 1].copy()
