"""Tables of starts and goals: path queries, and the base of a table of people."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from worksite.files.columns import Columns, read_columns
from worksite.files.unit_names import METRES_PER
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Array

GOAL_X, GOAL_Y = (tuple(f"{word}{axis}" for word in ("g", "goal", "to", "end", "target")) for axis in "xy")
START_X, START_Y = (tuple(f"{word}{axis}" for word in ("s", "start", "from", "")) for axis in "xy")
_QUERIES = {"sx": START_X, "sy": START_Y, "gx": GOAL_X, "gy": GOAL_Y}


def read_queries(path: Path, say: Callable[[str], None]) -> tuple[Array, Array]:
    """Starts and goals."""
    columns = read_columns(path, _QUERIES)
    columns.require(_QUERIES)
    for note in columns.table.notes:
        say(f"{path}: {note}")
    return points_in(columns, "sx", "sy"), points_in(columns, "gx", "gy")


def points_in(columns: Columns, *axes: str) -> Array:
    return np.column_stack([columns.measures(axis, METRES_PER, FURTHEST) for axis in axes])
