"""Places for trees that came without any."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from worksite.forest.stands.generator import AREA_PER_TREE, generate_stand
from worksite.forest.stands.stand import Stand

Values = NDArray[np.float64]


def spread(stand: Stand) -> Stand:
    """Trees that were placed at the generator's density, moved together or apart to fill their own area."""
    if stand.area is None:
        return stand
    scale = math.sqrt(stand.area / (len(stand) * AREA_PER_TREE))
    x, y = (each.mean() + scale * (each - each.mean()) for each in (stand.x, stand.y))
    return replace(stand, x=x, y=y)


def scatter(count: int, seed: int, notes: list[str]) -> tuple[Values, Values]:
    notes.append(f"Placed {count:,} of {count:,} trees from seed {seed}: they have no position.")
    generated = generate_stand(seed, count)
    return generated.x, generated.y
