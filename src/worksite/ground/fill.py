"""Smooth ground where a grid has none: in its holes and past its edge.

The overall tilt is taken out first and carried on, levelling off outside the data. The rest is a spline
in tension, which minimises ∫ h_xx² + 2·h_xy² + h_yy² + |∇h|² / L². The bending terms continue the slope
at the edge without a kink, and the tension eases it off over the length L.
"""

import numpy as np
from numpy.typing import NDArray

_EASING = 20.0  # m, L above
_TILT_EASING = 40.0  # m
_COARSEST = 16  # cells along the longer side
_WORK = 1_500_000  # cell updates for each level, within the limits below
_ITERATIONS = (25, 200)
_SETTLED = 1e-16  # m², the squared residual

_Heights = NDArray[np.float64]


def fill_smoothly(heights: _Heights, cell: float) -> _Heights:
    """`heights` with every NaN replaced. The other cells keep their values."""
    known = ~np.isnan(heights)
    if known.all():
        return heights
    tilt = _tilt(heights, known, cell)
    return np.where(known, heights, tilt + _spline(heights - tilt, cell))


def _tilt(heights: _Heights, known: NDArray[np.bool_], cell: float) -> _Heights:
    rows, columns = np.nonzero(known)
    row, column, z = rows - rows.mean(), columns - columns.mean(), heights[known]
    cross = (row * column).sum()
    normal = np.array([[(row * row).sum(), cross], [cross, (column * column).sum()]])
    per_row, per_column = np.linalg.pinv(normal) @ np.array([(row * z).sum(), (column * z).sum()])

    def eased(count: int, data: NDArray[np.intp]) -> _Heights:
        index = np.arange(count, dtype=np.float64)
        inside = np.clip(index, data.min(), data.max())
        reach = _TILT_EASING / cell
        return np.asarray(inside - data.mean() + reach * np.tanh((index - inside) / reach))

    plane = per_row * eased(heights.shape[0], rows)[:, None] + per_column * eased(heights.shape[1], columns)
    return np.asarray(z.mean() + plane)


def _spline(heights: _Heights, cell: float) -> _Heights:
    """Solved on every other node first, because iterations on a fine grid settle only fine detail."""
    unknown = np.isnan(heights)
    coarse = heights[::2, ::2]
    if max(heights.shape) <= _COARSEST or np.isnan(coarse).all():
        guess = np.zeros(heights.shape)
    else:
        guess = _doubled(_doubled(_spline(coarse, 2 * cell), heights.shape[0]).T, heights.shape[1]).T
    return _relaxed(np.where(unknown, guess, heights), unknown, (cell / _EASING) ** 2)


def _doubled(coarse: _Heights, rows: int) -> _Heights:
    """Twice the rows, by cubic interpolation."""
    padded = np.pad(coarse, ((1, 2), (0, 0)), mode="reflect", reflect_type="odd")
    fine = np.repeat(coarse, 2, axis=0)
    fine[1::2] = (9 * (padded[1:-2] + padded[2:-1]) - padded[:-3] - padded[3:]) / 16
    return fine[:rows]


def _relaxed(heights: _Heights, free: NDArray[np.bool_], tension: float) -> _Heights:
    """Conjugate gradients on the free cells."""
    residual = -_energy_gradient(heights, tension) * free
    direction = residual.copy()
    size = (residual * residual).sum()
    for _ in range(int(np.clip(_WORK // heights.size, *_ITERATIONS))):
        if size < _SETTLED:
            break
        response = _energy_gradient(direction, tension) * free
        step = size / (direction * response).sum()
        heights += step * direction
        residual -= step * response
        size, previous = (residual * residual).sum(), size
        direction = residual + size / previous * direction
    return heights


def _energy_gradient(heights: _Heights, tension: float) -> _Heights:
    gradient = np.zeros_like(heights)
    for h, out in ((heights, gradient), (heights.T, gradient.T)):
        slope = h[1:] - h[:-1]
        bend, twist = slope[1:] - slope[:-1], slope[:, 1:] - slope[:, :-1]
        pull = tension * slope
        pull[1:] += bend
        pull[:-1] -= bend
        pull[:, 1:] += twist
        pull[:, :-1] -= twist
        out[1:] += pull
        out[:-1] -= pull
    return gradient
