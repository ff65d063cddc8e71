"""Reading an ESRI ASCII grid."""

import re
from array import array
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import is_missing, readings
from worksite.files.table import quote
from worksite.files.text import read_text
from worksite.ground.grid import Grid, Window
from worksite.ground.projection_file import reference_beside
from worksite.ground.survey import MAX_CELLS, SINGLE_PRECISION, Placement

MAX_BYTES = 300_000_000
MAX_IDLE_LINES = 100_000  # of comments, or separators alone
_HEADER_WITHIN = 100  # lines
_LONGEST_HEADER_LINE = 200  # characters
_WIDEST_CELL = 100  # characters
_KEYS = "ncols|nrows|[xy]ll(?:corner|center|centre)|cellsize|dx|dy|nodata(?:_?value)?"
_HEADER_LINE = re.compile(rf'[\s"]*({_KEYS})[\s":=;,]+([^\s";]+?)[\s";,]*', re.IGNORECASE)
_DEFAULT_NO_DATA = -9999.0


def open_ascii_grid(path: Path) -> Grid:
    text = read_text(path, MAX_BYTES)
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    header, first = _read_header(path, text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN])
    rows, columns = _shape(path, header)
    placement, reference = _placement(path, header, rows), reference_beside(path)
    raster = _read_values(path, text, first, rows, columns)
    raster[np.isclose(raster, header.get("nodata", _DEFAULT_NO_DATA), rtol=SINGLE_PRECISION, atol=0)] = np.nan
    raster = reference.unpacked(raster)
    return Grid(path, (rows, columns), placement, reference, partial(_part, raster))


def _part(raster: NDArray[np.float64], window: Window) -> NDArray[np.float64]:
    return raster[slice(*window[0]), slice(*window[1])]


def _read_header(path: Path, lines: list[str]) -> tuple[dict[str, float], int]:
    """The header's values, and the index of the line after it. Titles and comments may come before."""
    header: dict[str, float] = {}
    end = 0
    for index, line in enumerate(lines):
        if match := _HEADER_LINE.fullmatch(line.partition("#")[0].strip().rstrip(",;")[:_LONGEST_HEADER_LINE]):
            key = re.sub("^nodata.*", "nodata", match[1].lower().replace("centre", "center"))
            found = readings(match[2])
            if not found and not (key == "nodata" and (is_missing(match[2]) or "inf" in match[2].lower())):
                raise InputError(f"{path}, line {index + 1}: {quote(match[2])} after {match[1]} is not a number.")
            value = found[-1 if key in ("ncols", "nrows") else 0].value if found else np.nan
            if key in header and header[key] != value:
                raise InputError(f"{path}, line {index + 1}: {match[1]} is given twice, with different values.")
            header[key] = value
            end = index + 1
    if not header:
        raise InputError(
            f"{path} is neither a GeoTIFF nor an ESRI ASCII grid, which starts with lines such as 'ncols 80'. "
            "Convert it, for example with gdal_translate -of AAIGrid."
        )
    return header, end


def _need(path: Path, header: dict[str, float], *keys: str) -> float:
    for key in keys:
        if key in header:
            return header[key]
    raise InputError(f"{path}: the header has no line with {' or '.join(keys)} and one number.")


def _shape(path: Path, header: dict[str, float]) -> tuple[int, int]:
    rows, columns = _need(path, header, "nrows"), _need(path, header, "ncols")
    if min(rows, columns) < 2 or rows % 1 or columns % 1:
        raise InputError(f"{path}: nrows is {rows:g} and ncols {columns:g}. Both must be whole numbers, 2 or more.")
    if rows * columns > MAX_CELLS:
        raise InputError(f"{path} has {rows:g} by {columns:g} cells, and the limit is {MAX_CELLS:,} in all. Crop it.")
    return int(rows), int(columns)


def _placement(path: Path, header: dict[str, float], rows: int) -> Placement:
    width, depth = _need(path, header, "cellsize", "dx"), _need(path, header, "cellsize", "dy")
    if min(width, depth) <= 0:
        raise InputError(f"{path}: the cell size is {min(width, depth):g}. It must be above 0.")
    west = _need(path, header, "xllcorner", "xllcenter") - (0 if "xllcorner" in header else width / 2)
    south = _need(path, header, "yllcorner", "yllcenter") - (0 if "yllcorner" in header else depth / 2)
    return Placement((west, south + rows * depth), (width, 0.0), (0.0, -depth))


def _read_values(path: Path, text: str, first: int, rows: int, columns: int) -> NDArray[np.float64]:
    """A row may be wrapped over several lines, so only the total is fixed."""
    values, numbers, widths = array("d"), array("q"), array("q")
    for count, (number, line) in enumerate(_filled_lines(text)):
        if count - len(widths) > MAX_IDLE_LINES:
            raise InputError(f"{path} has more than the limit of {MAX_IDLE_LINES:,} lines that hold no heights.")
        if number > first and len(line) > _WIDEST_CELL * rows * columns:
            raise InputError(f"{path}, line {number} is too long for {rows} rows of {columns}. Check nrows and ncols.")
        if number > first and (cells := _cells(line)):
            values.frombytes(_numbers(path, number, cells).tobytes())
            numbers.append(number)
            widths.append(len(cells))
            if len(values) > 2 * rows * columns:
                break
    total, uneven = len(values), np.flatnonzero(np.not_equal(widths, columns))
    one_row_a_line = len(widths) == rows and 2 * len(uneven) < rows
    if len(uneven) and one_row_a_line:
        raise InputError(
            f"{path}, line {numbers[uneven[0]]}: the row has {widths[uneven[0]]} heights, and ncols is {columns}."
        )
    if total != rows * columns:
        cause = "The file may be cut short" if total < rows * columns else "Check nrows and ncols"
        raise InputError(f"{path} has {total:,} heights, and its header promises {rows} rows of {columns}. {cause}.")
    if len(widths) == columns != rows and set(widths) == {rows}:
        raise InputError(f"{path} has {columns} lines of {rows} heights, so nrows and ncols seem to be swapped.")
    return np.frombuffer(values).reshape(rows, columns)


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """With their numbers, one at a time."""
    number, end = 1, 0
    for line in re.finditer(r"\S.*", text):
        number, end = number + text.count("\n", end, line.start()), line.end()
        yield number, line[0]


def _cells(line: str) -> list[str]:
    """Between spaces, tabs or semicolons a comma is a decimal mark. With none of those it separates."""
    line = line.partition("#")[0].replace('"', " ").replace(";", " ").strip().strip(",")
    if "," not in line:
        return line.split()
    cells = line.split()
    if ", " in line or (len(cells) == 1 and ("." in line or line.count(",") > 1)):
        return line.replace(",", " ").split()
    return cells if "." in line else line.replace(",", ".").split()


def _numbers(path: Path, number: int, cells: list[str]) -> NDArray[np.float64]:
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        values = []
        for cell in cells:
            found = readings(cell)
            if len(found) != 1 and not is_missing(cell) and cell != "*":
                cause = "is ambiguous beside decimal points" if found else "is not a height"
                raise InputError(f"{path}, line {number}: {quote(cell)} {cause}. Correct it.") from None
            values.append(found[0].value if found else np.nan)
        return np.array(values)
