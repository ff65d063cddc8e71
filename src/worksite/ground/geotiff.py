"""Reading a GeoTIFF, or the part of it that is needed."""

import math
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from worksite.errors import InputError
from worksite.ground.survey import MAX_CELLS, Placement, Survey, check_placement, degrees_error, make_survey
from worksite.ground.terrain import Bounds

_HEIGHT_UNITS = {"m": 1.0, "metre": 1.0, "meter": 1.0, "metres": 1.0, "meters": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001}
_HEIGHT_UNITS |= {"ft": 0.3048, "foot": 0.3048, "feet": 0.3048, "us survey foot": 1200 / 3937}
_WEB_MERCATOR = 3857  # EPSG code


def read_geotiff(path: Path, near: Bounds | None) -> Survey:
    try:
        import rasterio
    except ImportError:
        raise InputError(f'{path} is a GeoTIFF, which needs an extra: pip install "worksite[geotiff]"') from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            # An absolute path and one driver keep GDAL from reading the name as an address or following references.
            with rasterio.open(path.resolve(), driver="GTiff") as dataset:
                return _read(path, dataset, near)
    except (rasterio.errors.RasterioError, rasterio.errors.CRSError) as error:
        raise InputError(f"{path} cannot be read as a GeoTIFF: {error.__cause__ or error}") from None


def _read(path: Path, dataset: Any, near: Bounds | None) -> Survey:
    if dataset.transform.is_identity:
        raise InputError(f"{path} is a TIFF with no position or cell size. Export it as a GeoTIFF.")
    if (dataset.count >= 3 and dataset.dtypes[0] == "uint8") or dataset.dtypes[0].startswith("complex"):
        raise InputError(f"{path} is a picture, not a grid of heights. Give the elevation model itself.")
    notes = [f"Read heights from the first of the terrain's {dataset.count} bands."] if dataset.count > 1 else []
    unit, height_unit = _units(path, dataset, notes)
    a, b, c, d, e, f = (unit * value for value in dataset.transform[:6])
    whole = Placement((c, f), (a, d), (b, e))
    check_placement(path, whole)
    (top, _), (left, _) = window = _window(path, whole, dataset.height, dataset.width, near, notes)
    raster = dataset.read(1, window=window, masked=True, out_dtype="float64").filled(np.nan)
    raster = (raster * dataset.scales[0] + dataset.offsets[0]) * height_unit
    part = replace(whole, corner=(c + a * left + b * top, f + d * left + e * top))
    return replace(make_survey(path, raster, part, notes), extent=whole.extent(dataset.height, dataset.width))


def _units(path: Path, dataset: Any, notes: list[str]) -> tuple[float, float]:
    """Metres in one unit of position and of height."""
    crs = dataset.crs
    if crs and crs.is_geographic:
        raise degrees_error(path)
    unit = float(crs.linear_units_factor[1]) if crs and crs.is_projected else 1.0
    if unit != 1.0:
        notes.append(f"Converted the terrain's positions from {crs.linear_units} to metres, and results are in metres.")
    if crs and crs.to_epsg() == _WEB_MERCATOR:
        notes.append("The terrain is in Web Mercator, which stretches distances and flattens slopes. UTM does not.")
    stated = (dataset.units[0] or "").lower()
    height_unit = _HEIGHT_UNITS.get(stated, unit)
    if stated not in _HEIGHT_UNITS and unit != 1.0:
        notes.append(f"Assumed that the terrain's heights are in {crs.linear_units} too.")
    elif height_unit != 1.0:
        notes.append(f"Converted the terrain's heights from {stated} to metres.")
    return unit, height_unit


def _window(
    path: Path, placement: Placement, rows: int, columns: int, near: Bounds | None, notes: list[str]
) -> tuple[tuple[int, int], tuple[int, int]]:
    """The ranges of rows and columns to read: all if that is within the limit, else those near the stand."""
    if rows * columns <= MAX_CELLS:
        return (0, rows), (0, columns)
    if near is None:
        height = min(rows, max(math.isqrt(MAX_CELLS), MAX_CELLS // columns))
        width = min(columns, MAX_CELLS // height)
        notes.append(f"Read the middle {width:,} by {height:,} cells of the terrain.")
        return ((rows - height) // 2, (rows + height) // 2), ((columns - width) // 2, (columns + width) // 2)
    west, south, east, north = near
    corners = np.array([[west, east, west, east], [south, south, north, north]]) - np.array(placement.corner)[:, None]
    column, row = np.linalg.solve(placement.steps, corners)
    top, left = int(np.clip(row.min() - 2, 0, rows - 1)), int(np.clip(column.min() - 2, 0, columns - 1))
    bottom, right = int(np.clip(row.max() + 3, top + 1, rows)), int(np.clip(column.max() + 3, left + 1, columns))
    if (bottom - top) * (right - left) > MAX_CELLS:
        raise InputError(
            f"{path} has {(bottom - top) * (right - left):,} cells around the stand, and the limit is {MAX_CELLS:,}. "
            "Resample it to 0.5 or 1 m cells."
        )
    return (top, bottom), (left, right)
