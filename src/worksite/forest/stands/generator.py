"""A made-up boreal stand that is ready for final felling."""

import math

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.forest.stands.heights import typical_heights
from worksite.forest.stands.spacing import Discs
from worksite.forest.stands.stand import Stand
from worksite.timber.species import Species

HECTARE = 10_000.0  # m²
AREA_PER_TREE = HECTARE / 700  # m²
USUAL_TREES, MAX_TREES = 200, 200_000
_LEAST_SPACING = 1.8  # m between stems
MIX = {  # share of the stems, and mean dbh in m
    Species.SPRUCE: (0.55, 0.220),
    Species.PINE: (0.30, 0.245),
    Species.BIRCH: (0.15, 0.180),
}
_THINNEST, _THICKEST = 0.08, 0.44  # m
_CONCENTRATION = 6.0  # of the beta distribution of diameters; gives a standard deviation near 6.5 cm
_HEIGHT_SCATTER = 0.06  # relative
_MOST_SCATTER = 2.5  # standard deviations
_STREAM = 1  # keeps these random numbers apart from others that come from the same seed


def generate_stand(seed: int, count: int = USUAL_TREES, *, squares: NDArray[np.float64] | None = None) -> Stand:
    """Spruce, pine and birch at 700 stems a hectare, on a square that starts at the origin.

    `squares` gives other ground to stand on: the centres (x, y) of 1 m squares, AREA_PER_TREE of them for each tree.
    """
    if not 1 <= count <= MAX_TREES:
        raise InputError(f"A generated stand has from 1 to {MAX_TREES:,} trees, not {count:,}.")
    if squares is not None and len(squares) < math.floor(count * AREA_PER_TREE):
        raise InputError(f"{len(squares):,} m² is too little ground for {count:,} trees.")
    rng = np.random.default_rng([_STREAM, seed])
    x, y = _positions(rng, count, squares).T.copy()
    shares, means = np.array(list(MIX.values())).T
    kinds = rng.choice(len(MIX), count, p=shares)
    middle = (means[kinds] - _THINNEST) / (_THICKEST - _THINNEST)
    dbh = _THINNEST + (_THICKEST - _THINNEST) * rng.beta(_CONCENTRATION * middle, _CONCENTRATION * (1 - middle))
    species = tuple(map(list(MIX).__getitem__, kinds))
    height = typical_heights(species, dbh) * (
        1 + _HEIGHT_SCATTER * np.clip(rng.normal(size=count), -_MOST_SCATTER, _MOST_SCATTER)
    )
    note = f"Generated a stand of {count:,} trees from seed {seed}."
    return Stand(x, y, dbh, height, np.arange(1, count + 1, dtype=np.int64), species, (note,))


def _positions(rng: np.random.Generator, count: int, squares: NDArray[np.float64] | None) -> NDArray[np.float64]:
    """Random places, of which those too near an earlier one are dropped."""
    taken = Discs()
    points: list[tuple[float, float]] = []
    while len(points) < count:
        darts = rng.random((count, 2))
        if squares is None:
            darts *= math.sqrt(count * AREA_PER_TREE)
        else:
            darts += rng.choice(squares, count) - 0.5
        for x, y in darts.tolist():
            if len(points) < count and taken.has_room(x, y, _LEAST_SPACING / 2):
                taken.add(x, y, _LEAST_SPACING / 2)
                points.append((x, y))
    return np.array(points)
