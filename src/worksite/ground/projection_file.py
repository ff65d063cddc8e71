"""What is said of a grid's system and units, in the file or beside it. GDAL reads every dialect of it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from worksite.errors import InputError
from worksite.files.numbers import readings
from worksite.files.sidecars import sidecars
from worksite.files.table import quote
from worksite.files.text import read_text
from worksite.ground.coordinates import System, metres_in

_MAX_BYTES = 1_000_000
_ONE_CELL = "ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n0\n"
_Z_UNITS = re.compile(r"(?im)^\s*zunits\s+(?!no\b)(\S+)")  # ArcInfo's line, which GDAL passes over


class Reference(NamedTuple):
    system: System | None = None
    height_unit: float | None = None  # m. Negative for depths.


def reference_of(path: Path, dataset: Any) -> Reference:
    """Of one that rasterio has open. The band's own unit outranks its system's."""
    from pyproj import CRS

    system, height_unit = None, None
    if dataset.crs:
        system = System.named(text := dataset.crs.to_wkt(version="WKT2_2019"), str(path))
        for axis in CRS(text).axis_info[2:]:
            unit = _known(path, axis.unit_name) if axis.unit_conversion_factor == 1 else axis.unit_conversion_factor
            height_unit = -unit if axis.direction == "down" else unit
    stated = (dataset.units[0] or "").strip()
    return Reference(system, _known(path, stated) if stated.lower() not in ("", "unspecified") else height_unit)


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
            system, height_unit = reference_of(source, dataset)
    if system is None and ".prj" in texts:
        system = System.named(texts[".prj"], str(source))
    if stated := _Z_UNITS.search(texts.get(".prj", "")):
        per_metre = [found.value for found in readings(stated[1])[:1] if found.value > 0]
        height_unit = 1 / per_metre[0] if per_metre else _known(source, stated[1].lower().replace("feet", "ftus"))
    return Reference(system, height_unit)


def _known(path: Path, unit: str) -> float:
    if (metres := metres_in(unit)) is None:
        raise InputError(
            f"{path}: the unit of its heights, {quote(unit)}, is not known. Set it to m, cm, mm, ft or ftUS."
        )
    return metres
