"""Puts the soil that a user names under a tract."""

from collections.abc import Sequence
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
        return replace(tract, soil=soil, soil_source=None)
    path, (x, y, cell), (east, north, _) = folder / str(given), nodes_over(tract.terrain.bounds), tract.offset
    values = read_cone_indices(path, x + east, y + north, tract.system)
    soil, stand = SoilMap(path.name, values, (float(x[0, 0]), float(y[0, 0])), cell, np.isnan(values)), tract.stand
    if (unmapped := int(np.isnan(soil.cone_index_at(stand.x, stand.y)).sum())) == len(stand):
        west, south, right, top = np.add(stand.bounds, (east, north) * 2).tolist()
        raise InputError(
            f"{path} has no cone index under any tree. The stand covers x {west:.0f} to {right:.0f} and y {south:.0f} "
            f"to {top:.0f}. Check that both are of the same place, and that the raster has its coordinate system."
        )
    values[np.isnan(values)] = SOILS[USUAL_SOIL]
    notes = [f"The soil is taken as {USUAL_SOIL} under {unmapped:,} trees, where {path.name} has no data."]
    return replace(tract, soil=soil, soil_source=path, notes=(*tract.notes, *notes * bool(unmapped)))


def with_patches(tract: Tract, patches: Sequence[tuple[complex, float, str | float]]) -> Tract:
    """Each is a local place, a radius and the soil within that. A later one covers an earlier."""
    if not patches:
        return tract
    x, y, cell = nodes_over(tract.terrain.bounds)
    values = tract.soil.cone_index_at(x, y)
    for place, radius, given in patches:
        if (soil := even_soil(given)) is None:
            raise InputError(f"A patch's soil must be a name or a cone index in kPa, and {given} is a file.")
        values[np.hypot(x - place.real, y - place.imag) <= radius] = soil.cone_indices.item()
    name = f"{tract.soil.name}, with patches"
    return replace(tract, soil=SoilMap(name, values, (float(x[0, 0]), float(y[0, 0])), cell), soil_source=None)
