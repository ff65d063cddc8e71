"""A device's path from a CSV file of t, x, y and z, and optionally grab."""

from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.columns import SECONDS_PER, Columns, read_columns, yes_or_no
from worksite.files.numbers import readings
from worksite.files.unit_names import METRES_PER
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Array

_FIELDS = {"t": ("t", "time"), "x": ("x",), "y": ("y",), "z": ("z",), "grab": ("grab",)}
_SHORTEST = 1e-8  # s between two rows
_LATEST = 1e12  # s


def read_path(path: Path) -> Array:
    """Rows of t, x, y, z and grab, in seconds and metres."""
    columns = read_columns(path, _FIELDS)
    columns.require(("t", "x", "y", "z"))
    times = columns.measures("t", SECONDS_PER, _LATEST)
    places = [columns.measures(axis, METRES_PER, FURTHEST / 2) for axis in "xyz"]
    if len(early := np.flatnonzero(np.diff(times) < _SHORTEST)):
        raise InputError(f"{columns.table.place(early[0] + 1, columns.places['t'])} is no later than the row above.")
    return np.column_stack([times, *places, _grabs(columns) if "grab" in columns.places else np.zeros(len(times))])


def _grabs(columns: Columns) -> Array:
    """Any number but 0 grabs."""
    grabs = [found[0].value != 0 if (found := readings(cell)) else yes_or_no(cell) for cell in columns.texts("grab")]
    if None in grabs:
        place = columns.table.place(grabs.index(None), columns.places["grab"])
        raise InputError(f"{place} does not say whether to grab. Write 1 or yes, and 0, no or nothing.")
    return np.array(grabs, dtype=np.float64)
