"""The stand, the ground and the soil of one run of a sweep."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from worksite.batch.plan import Order
from worksite.forest.area import Area
from worksite.forest.soil_input import with_soil
from worksite.forest.stands.filling import fill, read_figures
from worksite.forest.stands.generator import HECTARE
from worksite.forest.surroundings import with_landing
from worksite.forest.tract import Tract, load_tract, make_tract

_OPTIONS = {"plot", "columns", "dbh_unit", "generated_trees", "layer", "crs", "species", "generate"}
_SQUARE = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j, -1 - 1j]) / 2


def tract_for(order: Order, paths: Mapping[str, Path | None]) -> Tract:
    """Figures without a boundary fill a square that holds the stand's `generated_trees`."""
    stand, seed = order.stand, order.seed
    if stand.generate and not stand.boundary:
        figures = read_figures(stand.generate)
        square = Area.of([[_SQUARE * math.sqrt(HECTARE * stand.generated_trees / figures.stems)]])
        tract = make_tract(fill(square, figures, seed), seed=seed)
    else:
        options = stand.model_dump(include=_OPTIONS)
        options |= {key: paths.get(key) for key in ("roads", "boundary", "avoid")}
        tract = load_tract(paths.get("stand"), paths.get("terrain"), seed=seed, **options)
    tract = with_landing(tract, stand.landing[0], stand.landing[1], seed) if stand.landing else tract
    return with_soil(tract, paths.get("soil") or order.job.get("soil"))
