"""The geometries in a text of WKT."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely

from worksite.errors import InputError
from worksite.files.table import quote

MAX_NESTING = 16
LONGEST_FAULT = 120  # characters of a parser's message
_OPENING = re.compile(r"\b(?:MULTI)?(?:POLYGON|LINESTRING|POINT)\b|\bGEOMETRYCOLLECTION\b", re.IGNORECASE)
_BODY = re.compile(r"\s*+(?:ZM?|M)?\s*+(?:\(|EMPTY\b)", re.IGNORECASE)
_BRACKET = re.compile(r"[()]")
_NUMBERS = re.compile(r"\(\s*+[-+.\d][-+.,\deE]*+\s++[-+.\d]")  # a point, and not a title's (2024)


def shapes_in_wkt(path: Path, text: str) -> Iterator[Any]:
    """Text round the geometries is passed over, such as a title, an SRID, or the other cells of a table."""
    end = 0
    for opening in _OPENING.finditer(text):
        if opening.start() < end or not (body := _BODY.match(text, opening.end())):
            continue
        _require_no_points(path, text[end : opening.start()])
        end = _closing(path, text, body.end()) if body[0].endswith("(") else body.end()
        try:
            yield shapely.from_wkt(text[opening.start() : end])
        except (shapely.errors.ShapelyError, NotImplementedError) as error:
            line = text.count("\n", 0, opening.start()) + 1
            cause = str(error).split(": ", 1)[-1].strip()[:LONGEST_FAULT]
            raise InputError(
                f"{path}, line {line}: the WKT cannot be read: {cause}. Write each point as x y with decimal points, "
                "put commas between points, and end each ring where it began."
            ) from None
    if not end:
        raise InputError(f"{path} is neither WKT nor GeoJSON: it starts with {quote(text)}, and has no POLYGON.")
    _require_no_points(path, text[end:])


def _require_no_points(path: Path, text: str) -> None:
    if found := _NUMBERS.search(text):
        raise InputError(f"{path}: {quote(text[found.start() :])} is outside any POLYGON. Check the brackets.")


def _closing(path: Path, text: str, start: int) -> int:
    depth = 1
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "(" else -1
        if depth > MAX_NESTING:
            raise InputError(f"{path} is nested more than {MAX_NESTING} deep.")
        if depth == 0:
            return bracket.end()
    raise InputError(f"{path} ends before its brackets close. It may have been cut off.")
