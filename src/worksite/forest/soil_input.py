"""Puts the soil that a user names under a tract."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.forest.tract import Tract
from worksite.ground.soil_map import SOILS, USUAL_SOIL, SoilMap, SoilSource, even_soil, nodes_over, read_cone_indices


def with_soil(tract: Tract, given: SoilSource | None, folder: Path = Path()) -> Tract:
    """None leaves it as it is. A raster's file is looked for from `folder`."""
    if given is None:
        return tract
    if soil := even_soil(given):
        return replace(tract, soil=soil)
    path, (x, y, cell), (east, north, _) = folder / str(given), nodes_over(tract.terrain.bounds), tract.offset
    values = read_cone_indices(path, x + east, y + north, tract.system)
    soil, stand = SoilMap(path.name, values, (float(x[0, 0]), float(y[0, 0])), cell), tract.stand
    if (unmapped := int(np.isnan(soil.cone_index_at(stand.x, stand.y)).sum())) == len(stand):
        west, south, right, top = np.add(stand.bounds, (east, north) * 2).tolist()
        raise InputError(
            f"{path} has no cone index under any tree. The stand covers x {west:.0f} to {right:.0f} and y {south:.0f} "
            f"to {top:.0f}. Check that both are of the same place, and that the raster has its coordinate system."
        )
    values[np.isnan(values)] = SOILS[USUAL_SOIL]
    notes = [f"The soil is taken as {USUAL_SOIL} under {unmapped:,} trees, where {path.name} has no data."]
    return replace(tract, soil=soil, notes=(*tract.notes, *notes * bool(unmapped)))
