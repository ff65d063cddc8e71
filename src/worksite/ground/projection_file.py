"""What is said of a grid's system and units, in the file or beside it. GDAL reads every dialect of it."""

import re
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import readings
from worksite.files.sidecars import sidecars
from worksite.files.table import quote
from worksite.files.text import read_text
from worksite.ground.coordinates import System, metres_in

_NO_SYSTEM = 'LOCAL_CS["unnamed",UNIT["unknown"'  # as GDAL reads a GeoTIFF that it made from a grid without one
_MAX_BYTES = 1_000_000
_ONE_CELL = "ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n0\n"
_Z_UNITS = re.compile(r"(?im)^\s*zunits\s+(?!no\b)(\S+)")  # ArcInfo's line, which GDAL passes over
_AUX_SYSTEM = re.compile(r"<SRS\b[^<>]*>([^<]+)</SRS>")  # which it passes over beside an ASCII grid


class Reference(NamedTuple):
    system: System | None = None
    height_unit: float | None = None  # m. Negative for depths.
    scaling: tuple[float, float] = (1.0, 0.0)  # the scale and offset of heights that are stored packed

    def unpacked(self, stored: NDArray[np.float64]) -> NDArray[np.float64]:
        return stored * self.scaling[0] + self.scaling[1]


def reference_of(path: Path, dataset: Any) -> Reference:
    """Of one that rasterio has open. The band's own unit outranks its system's."""
    has_system = dataset.crs and not dataset.crs.to_wkt().startswith(_NO_SYSTEM)
    system, height_unit = _system_of(path, dataset.crs.to_wkt(version="WKT2_2019")) if has_system else (None, None)
    tags = {key.lower(): value for key, value in dataset.tags(1).items()}  # as in a grid that was netCDF
    stated = (dataset.units[0] or tags.get("units") or tags.get("unittype") or "").strip()
    if stated.lower() not in ("", "unspecified"):
        height_unit = _known(path, stated)
    return Reference(system, height_unit, (dataset.scales[0], dataset.offsets[0]))


def reference_beside(path: Path) -> Reference:
    """From the .prj and .aux.xml files of that name."""
    beside = sidecars(path, (".prj", "*.aux.xml"))
    texts = {ending: text for ending, file in beside.items() if (text := read_text(file, _MAX_BYTES).strip())}
    if not texts:
        return Reference()
    import rasterio

    source = beside[next(iter(texts))]
    with TemporaryDirectory() as folder:  # GDAL reads these only beside a grid, and ours may be in a form it cannot.
        (grid := Path(folder, "grid.asc")).write_text(_ONE_CELL, encoding="ascii")
        for ending, text in texts.items():
            Path(folder, "grid" + ending.replace("*", ".asc")).write_text(text, encoding="utf-8")
        with rasterio.open(grid, driver="AAIGrid") as dataset:
            system, height_unit, scaling = reference_of(source, dataset)
    if system is None and ".prj" in texts:
        system = System.named(texts[".prj"], str(source))
    if system is None and (named := _AUX_SYSTEM.search(texts.get("*.aux.xml", ""))):
        system, unit = _system_of(source, unescape(named[1]))
        height_unit = height_unit or unit
    if stated := _Z_UNITS.search(texts.get(".prj", "")):
        per_metre = [found.value for found in readings(stated[1])[:1] if found.value > 0]
        height_unit = 1 / per_metre[0] if per_metre else _known(source, stated[1].lower().replace("feet", "ftus"))
    return Reference(system, height_unit, scaling)


def _system_of(path: Path, text: str) -> tuple[System, float | None]:
    """With the unit of its heights, if it has them."""
    from pyproj import CRS

    system, height_unit = System.named(text, str(path)), None
    for axis in CRS(text).axis_info[2:]:
        unit = _known(path, axis.unit_name) if axis.unit_conversion_factor == 1 else axis.unit_conversion_factor
        height_unit = -unit if axis.direction == "down" else unit
    return system, height_unit


def _known(path: Path, unit: str) -> float:
    if (metres := metres_in(unit)) is None:
        raise InputError(
            f"{path}: the unit of its heights, {quote(unit)}, is not known. Set it to m, cm, mm, ft or ftUS."
        )
    return metres
