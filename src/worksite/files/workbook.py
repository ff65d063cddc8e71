"""A workbook's sheet as a table's records: .xlsx, .ods and .xls, through python-calamine."""

import io
import re
from collections.abc import Iterator, Sequence
from html import unescape
from pathlib import Path
from typing import Any

from worksite.errors import LONGEST_CAUSE, InputError
from worksite.files.archives import holds, open_archive
from worksite.files.numbers import written
from worksite.files.records import HEADER_WITHIN, MAX_COLUMNS, Recogniser, Record
from worksite.files.text import read_bytes, starts_with

MAX_UNPACKED = 300_000_000  # bytes
MAX_SPAN = 25_000_000  # rows times columns, from a sheet's corner to its last value
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = "content.xml"
_CELL_WITH_VALUE = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>]*(?<!/)>')
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)([\s/][^<>]*|)>")
_REPEATED = re.compile(rb"""-repeated=["']([0-9]{1,18})""")
_SPANNED = re.compile(rb"""(rows|columns)-spanned=["']([0-9]{1,9})""")
_SHEET_NAME = re.compile(rb"""table:name=(["'])(.*?)\1""")
_LETTERS = 26


def is_workbook(path: Path) -> bool:
    return starts_with(path, _OLD_EXCEL) or holds(path, ("xl/workbook.xml", _OPEN_DOCUMENT))


def read_sheets(path: Path, max_bytes: int, recognised: Recogniser) -> dict[str, tuple[int, Iterator[Record]]]:
    """For each visible sheet with a value: how many wanted columns its header has, and the records from there on."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    data = read_bytes(path, max_bytes)
    if not data.startswith(_OLD_EXCEL):
        _check_span(path)
    own_merges = _open_document_merges(path)  # The library does not read an .ods's.
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        sheets = [
            book.get_sheet_by_name(each.name, load_merged_cells=own_merges is None)
            for each in book.sheets_metadata
            if (each.typ, each.visible) == shown
        ]
        cells: list[list[list[Any]]] = [
            sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.height else [] for sheet in sheets
        ]
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # On a damaged file the library may panic, which is no Exception.
        cause = f"{error!s:.{LONGEST_CAUSE}}"
        raise InputError(f"{path} is damaged, has a password, or is not a workbook: {cause}") from None
    found = {}
    for sheet, rows in zip(sheets, cells, strict=True):
        top = [(index, _texts(row[:MAX_COLUMNS])) for index, row in enumerate(rows[:HEADER_WITHIN])]
        if scores := [(recognised(row), sum(map(bool, row)), -index) for index, row in top if any(row)]:
            score, _, before = max(scores, key=lambda each: (each[0], each[1] > 1, each[2]))
            merged = sheet.merged_cell_ranges if own_merges is None else own_merges.get(sheet.name)
            found[sheet.name] = score, _records(rows, -before, merged or ())
    return found


def _check_span(path: Path) -> None:
    """The library sets aside room for every cell up to the last, so one stray value could take all memory."""
    with open_archive(path, MAX_UNPACKED) as archive:
        if _OPEN_DOCUMENT in archive.namelist() and _repeated_span(archive.read(_OPEN_DOCUMENT)) > MAX_SPAN:
            raise InputError(
                f"{path} has values past the limit of {MAX_SPAN:,} cells. Delete what lies outside the table."
            )
        for name in archive.namelist():
            rows, letters = 0, b""
            for cell in _CELL_WITH_VALUE.finditer(archive.read(name) if name.endswith(".xml") else b""):
                rows, letters = max(rows, int(cell[2])), max(letters, cell[1].rjust(3, b"@"))
            columns = sum((letter - ord("@")) * _LETTERS**place for place, letter in enumerate(reversed(letters)))
            if rows * columns > MAX_SPAN:
                raise InputError(
                    f"{path} has values as far as row {rows:,} and column {letters.decode().lstrip('@')}, and the "
                    f"limit is {MAX_SPAN:,} cells. Delete what lies outside the table."
                )


def _repeated_span(content: bytes) -> int:
    """Of an .ods's largest sheet. It writes a run of like rows or cells once, with their number."""
    span, widths = 0, dict[bytes, int]()
    for sheet, rows, columns, _ in _filled_cells(content):
        widths[sheet] = max(widths.get(sheet, 0), columns)
        span = max(span, rows * widths[sheet])
    return span


def _open_document_merges(path: Path) -> dict[str, list[Any]] | None:
    """By sheet, the first and last cells of each run that is merged down a column. None if it is no .ods."""
    if not holds(path, (_OPEN_DOCUMENT,)):
        return None
    merges: dict[str, list[Any]] = {}
    with open_archive(path, MAX_UNPACKED) as archive:
        content = archive.read(_OPEN_DOCUMENT) if _OPEN_DOCUMENT in archive.namelist() else b""
    for sheet, row, column, cell in _filled_cells(content) if b"rows-spanned" in content else ():
        spans = {axis: int(count) for axis, count in _SPANNED.findall(cell)}
        if spans.get(b"rows", 1) > 1 and spans.get(b"columns", 1) == 1 and (name := _SHEET_NAME.search(sheet)):
            ends = (row - 1, column - 1), (row + spans[b"rows"] - 2, column - 1)
            merges.setdefault(unescape(name[2].decode(errors="replace")), []).append(ends)
    return merges


def _filled_cells(content: bytes) -> Iterator[tuple[bytes, int, int, bytes]]:
    """Of an .ods: its sheet's attributes, the last row and column that it repeats to (from 1), and its own."""
    sheet, row, column = b"", 0, 0
    for tag in _OPEN_DOCUMENT_TAG.finditer(content):
        count = int(repeated[1]) if (repeated := _REPEATED.search(tag[2])) else 1
        if not tag[1]:
            sheet, row = tag[2], 0
        elif tag[1] == b"-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value-type" in tag[2]:
                yield sheet, row, column, tag[2]


def _records(rows: list[list[Any]], header: int, merged: Sequence[Any]) -> Iterator[Record]:
    """A value that is merged down a column, such as a plot's name, holds for each of its rows."""
    for (top, left), (bottom, right) in merged:
        if header < top < len(rows) and left == right < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    margin = next(index for index, _ in enumerate(rows[header]) if any(row[index] != "" for row in rows[header:]))
    for number, row in enumerate(rows[header:], header + 1):
        if any(cells := _texts(row[margin:])):
            yield number, cells


def _texts(row: Sequence[Any]) -> list[str]:
    return [written(value) for value in row]
