"""Bringing trees into one system of true metres with their ground."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.ground.coordinates import System
from worksite.ground.grid import Grid


class Positions(NamedTuple):
    x: NDArray[np.float64]  # m
    y: NDArray[np.float64]
    system: System | None = None  # None if it is not known
    file_system: System | None = None


def middle(x: NDArray[np.float64], y: NDArray[np.float64]) -> tuple[float, float]:
    """One of the trees' own coordinates on each axis, so that a stand on the date line stays there."""
    known = ~np.isnan(x + y)
    east, north = np.quantile([x[known], y[known]], 0.5, axis=1, method="lower").tolist()
    return east, north


def in_true_metres(
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    given: System,
    wanted: System | None,
    ground: Grid | None,
    place: str,
    notes: list[str],
) -> Positions:
    """In the first of these that is true there: the `wanted` system, their own, the ground's, and their UTM zone."""
    centre = middle(x, y)
    if not given.covers(*centre):
        fix = "They would with x and y swapped, which --columns can do" if given.covers(*centre[::-1]) else "Check it"
        raise InputError(f"{place} do not lie where {given.name} is used. {fix}. --crs names another system.")
    for system in (wanted, given, ground.metric_system if ground else None):
        if system and (system is given or not system.is_local):
            there = [float(each) for each in given.convert(system, *centre)]
            if system.covers(*there) and system.is_true_at(*there):
                metric = system.in_metres()
                break
    else:
        metric = given.metric_at(*centre)
    known = ~np.isnan(x + y)
    east, north = np.full((2, len(x)), np.nan)
    east[known], north[known] = given.convert(metric, x[known], y[known])
    for row in np.flatnonzero(known & ~np.isfinite(east + north))[:1]:
        raise InputError(f"{place} include {x[row]:g}, {y[row]:g}, which is far from the others. Correct it.")
    if not metric.is_local:
        notes.append(
            f"Positions are in {metric.name}" + ("." if metric == given else f", converted from {given.name}.")
        )
    return Positions(east, north, metric, given)
