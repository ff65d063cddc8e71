"""Reads a terrain file of either kind."""

from pathlib import Path

from worksite.files.text import is_file, read_start
from worksite.ground.ascii_grid import read_ascii_grid
from worksite.ground.geotiff import read_geotiff
from worksite.ground.survey import Survey
from worksite.ground.terrain import Bounds

_TIFF_SIGNATURES = (b"II*\x00", b"MM\x00*", b"II+\x00", b"MM\x00+")


def read_survey(path: Path, near: Bounds | None = None) -> Survey:
    """A terrain file, known by its contents. Of a very large GeoTIFF, only the part `near` is read."""
    is_tiff = is_file(path) and read_start(path, len(_TIFF_SIGNATURES[0])) in _TIFF_SIGNATURES
    return read_geotiff(path, near) if is_tiff else read_ascii_grid(path)
