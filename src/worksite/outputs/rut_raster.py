"""ruts.tif: the depth of the ruts in metres, as a GeoTIFF."""

import numpy as np
from rasterio import Affine
from rasterio.io import MemoryFile
from rasterio.windows import Window

from worksite.collision.sparse_grid import TILE
from worksite.forest.soil import RUT_CELL, Tiles
from worksite.forest.tract import Tract


def rut_raster(site: Tract, ruts: Tiles | None) -> bytes:
    """It covers the ruts, and each pixel has a node of their grid in its middle."""
    places, nodes = ruts if ruts and len(ruts[0]) else (np.zeros((1, 2), np.int64), np.zeros((1, TILE, TILE)))
    (west, south), (east, north) = places.min(axis=0).tolist(), (places.max(axis=0) + 1).tolist()
    x, y = (site.offset[k] + (TILE * corner - 0.5) * RUT_CELL for k, corner in enumerate((west, north)))
    profile = {
        **{"driver": "GTiff", "count": 1, "dtype": "float32", "tiled": True, "compress": "deflate"},
        **{"width": TILE * (east - west), "height": TILE * (north - south)},
        "transform": Affine(RUT_CELL, 0, x, 0, -RUT_CELL, y),
        "crs": site.wkt,
    }
    with MemoryFile() as file:
        with file.open(**profile) as raster:
            raster.descriptions, raster.units = ["rut depth"], ["m"]
            for (column, row), depths in zip(places.tolist(), nodes, strict=True):
                window = Window(TILE * (column - west), TILE * (north - 1 - row), TILE, TILE)
                raster.write(depths[::-1].astype(np.float32), 1, window=window)
        return bytes(file.read())
