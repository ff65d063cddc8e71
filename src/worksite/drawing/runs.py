"""Runs along screen x. Things in different runs, or apart within one, need never be compared."""

import numpy as np

from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array


def overlapping_pairs(lower: Array, upper: Array) -> tuple[Indices, Indices]:
    """Every two intervals that overlap. Sorted by their starts, each meets only the next few of its run."""
    order, places = np.argsort(lower), np.arange(len(lower))
    counts = np.maximum(np.searchsorted(lower[order], upper[order]) - places - 1, 0)
    one = np.repeat(places, counts)
    return order[one], order[one + 1 + np.arange(len(one)) - (np.cumsum(counts) - counts)[one]]


def count_runs(lower: Array, upper: Array) -> int:
    order = np.argsort(lower)
    return int(len(order) and 1 + (lower[order[1:]] >= np.maximum.accumulate(upper[order])[:-1]).sum())
