"""How much the ground bears, as its cone index: the pressure that pushes a standard cone into it."""

import math
import os
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.errors import LONGEST_QUOTE, InputError
from worksite.files.text import is_file
from worksite.ground.coordinates import System
from worksite.ground.reader import open_grid
from worksite.ground.survey import MAX_CELLS
from worksite.ground.terrain import Bounds

SOILS = {"firm": 2500.0, "normal": 1500.0, "soft": 600.0, "peat": 350.0}  # kPa
USUAL_SOIL = "normal"
BOGGY = 300.0  # kPa, below which the built-in harvester may bog down in one pass
BEARING = 1000.0  # kPa, above which ground is no better to drive on, and looks dry
SOFTEST, HARDEST = 50.0, 20_000.0  # kPa
MOST_NODES = 4_000_000
_KPA_IN_MPA = 1000.0
_CELL = 1.0  # m, at which a raster is looked up
_FILL = 1e30  # Files mark no-data with this or more, or with 0 or less, and often do not declare it.
_CHOICES = f"{', '.join(SOILS)}, a cone index in kPa, or a raster's file"
_RANGE = f"and must be from {SOFTEST:g} to {HARDEST:,.0f} kPa. 1 MPa is 1,000 kPa."

SoilSource = str | float | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class SoilMap:
    name: str  # for reports
    cone_indices: NDArray[np.float64]  # kPa, laid out as in Terrain. One number is the same everywhere.
    origin: tuple[float, float] = (0.0, 0.0)
    cell: float = _CELL
    unmapped: NDArray[np.bool_] | None = None  # the nodes for which its raster had no data

    def with_bogs_carried_on(self) -> "SoilMap":
        """Past the edge of its data, since a bog does not end where its map does."""
        from scipy.ndimage import distance_transform_edt  # Slow to import.

        if self.unmapped is None or not self.unmapped.any():
            return self
        nearest = self.cone_indices[*distance_transform_edt(self.unmapped, return_distances=False, return_indices=True)]
        return replace(self, cone_indices=np.where(nearest < BOGGY, nearest, self.cone_indices))

    def cone_index_at(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
        """kPa, of the nearest node."""
        rows, columns = self.cone_indices.shape
        i = np.clip(np.floor(np.subtract(x, self.origin[0]) / self.cell + 0.5), 0, columns - 1).astype(np.intp)
        j = np.clip(np.floor(np.subtract(y, self.origin[1]) / self.cell + 0.5), 0, rows - 1).astype(np.intp)
        return np.asarray(self.cone_indices[j, i])


def even_soil(given: SoilSource) -> SoilMap | None:
    """From a name or a number of kPa. None for what must be a file."""
    if isinstance(given, bool) or not isinstance(given, str | Real | os.PathLike):
        raise InputError(f"soil must be {_CHOICES}, not {given!r:.{LONGEST_QUOTE}}.")
    if (word := str(given).strip().lower()) in SOILS:
        return SoilMap(word, np.array([[SOILS[word]]]))
    try:
        cone_index = (
            _KPA_IN_MPA * float(word[:-3].replace(",", "."))
            if word.endswith("mpa")
            else float(word.removesuffix("kpa"))
        )
    except ValueError:
        if Path(word).suffix[1:2].isalpha() or is_file(Path(str(given))):
            return None
        raise InputError(f"The soil must be {_CHOICES}, not {str(given)[:LONGEST_QUOTE]!r}.") from None
    if not SOFTEST <= cone_index <= HARDEST:
        raise InputError(f"The soil's cone index is {cone_index:g}, {_RANGE}")
    return SoilMap(f"{cone_index:g} kPa", np.array([[cone_index]]))


def usual_soil() -> SoilMap:
    return SoilMap(USUAL_SOIL, np.array([[SOILS[USUAL_SOIL]]]))


def nodes_over(bounds: Bounds) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """The x and y of every node of a map that covers some ground, and its cell."""
    west, south, east, north = bounds
    cell = _CELL * math.ceil(math.sqrt((east - west + 2) * (north - south + 2) / MOST_NODES) / _CELL)
    x, y = (
        cell * (np.arange(math.floor(low / cell), high / cell) + 0.5) for low, high in ((west, east), (south, north))
    )
    xs, ys = np.meshgrid(x, y)
    return xs, ys, cell


def read_cone_indices(
    path: Path, x: NDArray[np.float64], y: NDArray[np.float64], system: System | None
) -> NDArray[np.float64]:
    """kPa, in the raster's cell under each place of a metric system. NaN where it has none."""
    grid = open_grid(path)
    if own := grid.reference.system:
        x, y = (system or grid.metric_system or own).convert(own, x, y)
    column, row = np.floor(grid.placement.cells(*np.nan_to_num([x, y], posinf=_FILL, neginf=_FILL)))
    inside = (row >= 0) & (row < grid.shape[0]) & (column >= 0) & (column < grid.shape[1])
    values = np.full(x.shape, np.nan)
    if inside.any():
        j, i = row[inside].astype(np.intp), column[inside].astype(np.intp)
        if (count := int(np.ptp(j) + 1) * int(np.ptp(i) + 1)) > MAX_CELLS:
            raise InputError(f"{path} has {count:,} cells around the stand, and the limit is {MAX_CELLS:,}.")
        part = grid.read(((int(j.min()), int(j.max()) + 1), (int(i.min()), int(i.max()) + 1)))
        values[inside] = part[j - j.min(), i - i.min()]
    values[(values <= 0) | (values >= _FILL)] = np.nan
    known = values[~np.isnan(values)]
    if np.count_nonzero((known < SOFTEST) | (known > HARDEST)) > len(known) / 2:  # It is in another unit.
        raise InputError(f"{path}: the cone indices run from {known.min():g} to {known.max():g}, {_RANGE}")
    return values.clip(SOFTEST, HARDEST)
