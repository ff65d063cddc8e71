"""Reading a GeoTIFF, or the part of it that is needed."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.ground.grid import Grid, Window
from worksite.ground.projection_file import Reference, reference_beside, reference_of
from worksite.ground.survey import Placement


def open_geotiff(path: Path) -> Grid:
    with _opened(path) as dataset:
        if dataset.transform.is_identity:
            raise InputError(f"{path} is a TIFF with no position or cell size. Export it as a GeoTIFF.")
        if (dataset.count >= 3 and dataset.dtypes[0] == "uint8") or dataset.dtypes[0].startswith("complex"):
            raise InputError(f"{path} is a picture, not a grid of heights. Give the elevation model itself.")
        notes = [f"Read heights from the first of the terrain's {dataset.count} bands."] * (dataset.count > 1)
        own, beside = reference_of(path, dataset), reference_beside(path)
        scaling = beside.scaling if own.scaling == Reference().scaling else own.scaling
        reference = Reference(own.system or beside.system, own.height_unit or beside.height_unit, scaling)
        a, b, c, d, e, f = dataset.transform[:6]
        placement = Placement((c, f), (a, d), (b, e))
        return Grid(path, dataset.shape, placement, reference, partial(_heights, path, reference), tuple(notes))


def _heights(path: Path, reference: Reference, window: Window) -> NDArray[np.float64]:
    with _opened(path) as dataset:
        return reference.unpacked(dataset.read(1, window=window, masked=True, out_dtype="float64").filled(np.nan))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import rasterio

    try:
        with (
            warnings.catch_warnings(),
            rasterio.Env(GTIFF_REPORT_COMPD_CS=True),
        ):  # Else GDAL hides the heights' system.
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            # An absolute path and one driver keep GDAL from reading the name as an address or following references.
            with rasterio.open(path.absolute(), driver="GTiff") as dataset:
                yield dataset
    except (rasterio.errors.RasterioError, rasterio.errors.CRSError) as error:
        raise InputError(f"{path} cannot be read as a GeoTIFF: {error.__cause__ or error}") from None
