"""Finding a place for a generated stand on measured ground."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.forest.stands.generator import AREA_PER_TREE, MAX_TREES, generate_stand
from worksite.forest.stands.stand import Stand
from worksite.ground.survey import Survey

_SLOPE_BASE = 3.0  # m over which slope is judged, about the machine's width
_NO_DATA_COST = 100.0  # as a squared slope, so that any measured ground is better
_FEW_GAPS = 0.05  # of the cells
_CORNER = 0.499  # m from the middle of a square, just inside it
_FARTHEST = (150.0, 1000.0)  # m from the centre: limits of the search for ground, where no square fits


def generate_stand_on(survey: Survey, seed: int, count: int, ground: str) -> Stand:
    """On the gentlest square that has data. Where none fits, the stand follows the data's outline."""
    side = math.sqrt(min(max(count, 1), MAX_TREES) * AREA_PER_TREE)
    if np.isnan(survey.heights).all():
        raise InputError(f"{ground} has no data in any cell. Check its no-data value.")
    squares = _nearest_squares(survey, _gentlest_centre(survey, side), side)
    room = int(len(squares) / AREA_PER_TREE)
    if not room:
        raise InputError(f"{ground} has too little data for a stand: {len(squares)} m² in one place.")
    stand = generate_stand(seed, min(count, room), squares=squares[: math.ceil(count * AREA_PER_TREE)])
    if room < count:
        return replace(stand, notes=(*stand.notes, f"The terrain has no room for all {count:,} trees."))
    return stand


def _gentlest_centre(survey: Survey, side: float) -> tuple[float, float]:
    from scipy.ndimage import uniform_filter  # Slow to import.

    stride = max(1, int(_SLOPE_BASE / survey.cell))
    if np.isnan(survey.heights[::stride, ::stride]).all():
        stride = 1
    heights, step = survey.heights[::stride, ::stride], stride * survey.cell
    steepness = np.zeros(heights.shape)
    for axis in (0, 1):
        if heights.shape[axis] > 1:
            steepness += np.nan_to_num(np.gradient(heights, step, axis=axis)) ** 2
    # One lone gap is no reason to choose steeper ground, so data counts only once a twentieth is missing.
    size = 2 * math.ceil(side / step / 2) + 1
    gaps = uniform_filter(np.isnan(heights).astype(np.float64), size, mode="constant", cval=1.0)
    cost = uniform_filter(steepness, size, mode="nearest") + gaps + _NO_DATA_COST * np.maximum(gaps - _FEW_GAPS, 0)
    row, column = np.unravel_index(np.argmin(np.where(np.isnan(heights), np.inf, cost)), cost.shape)
    return survey.origin[0] + int(column) * step, survey.origin[1] + int(row) * step


def _nearest_squares(survey: Survey, centre: tuple[float, float], side: float) -> NDArray[np.float64]:
    """Centres of the 1 m squares that lie wholly on data, in growing square rings about `centre`."""
    reach = int(np.clip(2 * side, *_FARTHEST))
    dx, dy = (offsets.ravel() for offsets in np.mgrid[-reach : reach + 1, -reach : reach + 1])
    x, y = centre[0] + dx, centre[1] + dy
    usable = np.ones(len(x), dtype=bool)
    probes = (-_CORNER, 0.0, _CORNER) if survey.cell < 1 else (-_CORNER, _CORNER)
    for east in probes:
        for north in probes:
            usable &= survey.has_data(x + east, y + north)
    order = np.argsort(np.maximum(np.abs(dx), np.abs(dy))[usable], kind="stable")
    return np.column_stack([x[usable], y[usable]])[order]
