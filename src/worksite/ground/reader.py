"""Reads a terrain file of either kind."""

from pathlib import Path

from worksite.files.text import starts_with
from worksite.ground.ascii_grid import open_ascii_grid
from worksite.ground.geotiff import open_geotiff
from worksite.ground.grid import Grid
from worksite.ground.survey import Survey
from worksite.ground.terrain import Bounds

_TIFF_SIGNATURES = (b"II*\x00", b"MM\x00*", b"II+\x00", b"MM\x00+")


def open_grid(path: Path) -> Grid:
    """A terrain file, known by its contents."""
    return open_geotiff(path) if starts_with(path, *_TIFF_SIGNATURES) else open_ascii_grid(path)


def read_survey(path: Path, near: Bounds | None = None) -> Survey:
    """In true metres. Of a very large GeoTIFF, only the part `near` is read."""
    return open_grid(path).survey(near)
