"""From a table's text to its records: where the header is, and what separates the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from worksite.errors import InputError
from worksite.files.numbers import is_missing, readings

MAX_COLUMNS = 1000
HEADER_WITHIN = 100  # lines
_HEADER_SPAN = 8  # lines: a spreadsheet's header cells may hold line breaks
_LONGEST_HEADER = 50_000  # characters
_SEPARATORS = (",", ";", "\t", "|", " ")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)

Record = tuple[int, list[str]]  # line number and cells
Recogniser = Callable[[Sequence[str]], int]
"""Counts the wanted columns among a row's cells, which tells the header from a title above it."""


def split_records(path: Path, text: str, recognised: Recogniser) -> tuple[str, Iterator[Record]]:
    """The separator, and the records from the header on, without blank ones."""
    lines = text.split("\n", HEADER_WITHIN + _HEADER_SPAN)
    start, separator = _find_header(path, lines, recognised)
    return separator, _records(path, "\n".join(lines[start:]), separator, start)


def _find_header(path: Path, lines: list[str], recognised: Recogniser) -> tuple[int, str]:
    """The line and separator that give the most wanted columns, and after that the best match with the rows."""
    filled = [index for index, line in enumerate(lines[:HEADER_WITHIN]) if line.strip(' \t,;|"\u00a0')]
    if not filled:
        raise InputError(f"{path} is empty.")
    hint = _SEPARATOR_HINT.fullmatch(lines[filled[0]])
    candidates = []
    for order, separator in enumerate((hint[1], *_SEPARATORS) if hint else _SEPARATORS):
        split = {index: _first_record(lines[index : index + _HEADER_SPAN], separator) for index in filled}
        usual_width = Counter(len(cells) for cells in split.values()).most_common(1)[0][0]
        for index, cells in split.items():
            cells = cells[:MAX_COLUMNS]
            words = sum(not is_missing(cell) and not readings(cell) for cell in cells)
            if not words or (hint and index == filled[0]):
                continue
            score = recognised(cells)
            fits = len(split[index]) == usual_width > 1
            if separator == " " and not fits:
                score = min(score, 1)  # Any sentence splits at spaces.
            if score or 2 * words > sum(map(bool, cells)):
                candidates.append(((score, fits, len(cells) > 1, -order, -index), index, separator))
    if not candidates:
        raise InputError(f"{path} has no header in its first {HEADER_WITHIN} lines. Add a row of column names.")
    return max(candidates)[1:]


def _reader(text: str, separator: str, *, strict: bool) -> Any:
    if separator == " ":
        text = re.sub(r"(?m)^ +", "", text.replace("\t", " "))
    if '" ' in text and separator != " ":
        text = re.sub(rf'(?m)" +(?={re.escape(separator)}|$)', '"', text)
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _first_record(lines: list[str], separator: str) -> list[str]:
    text = "\n".join(line[:_LONGEST_HEADER] for line in lines)[:_LONGEST_HEADER]
    try:
        return _clean(next(_reader(text, separator, strict=True), []), separator)
    except csv.Error:
        return []


def _clean(cells: list[str], separator: str) -> list[str]:
    cells = [cell.strip() for cell in cells]
    return cells[:-1] if separator == " " and cells and not cells[-1] else cells


def _records(path: Path, text: str, separator: str, lines_before: int) -> Iterator[Record]:
    reader = _reader(text, separator, strict=True)
    line = lines_before + 1
    try:
        for cells in reader:
            if any(cells) and any(cells := _clean(cells, separator)):
                yield line, cells
            line = lines_before + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{path}, line {line}: a quotation mark (") is not closed where its cell ends, or the cell is too long.'
        ) from None
