"""The one reader of delimited tables. It finds the separator and the header, and keeps each row's line number."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import Reading, is_missing, readings
from worksite.files.text import read_text

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 1000
_HEADER_WITHIN = 100  # lines
_HEADER_SPAN = 8  # lines: a spreadsheet's header cells may hold line breaks
_LONGEST_HEADER = 50_000  # characters
_SEPARATORS = (",", ";", "\t", "|", " ")
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)
_UNIT = re.compile(r"[(\[]?\s*(mm|cm|dm|m|km|in|inch|inches|ft|feet|deg|°|met(?:er|re)s?)\s*[)\]]?", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(grand )?(totals?|totalt|sum|summa|summe|gesamt|yhteensä|mean|average|medel|mittelwert|moyenne|count)\b:?",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_:+`]{3,}")

_Record = tuple[int, list[str]]  # line number and cells


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    names: tuple[str, ...]
    units: tuple[str, ...]  # from a row of units under the header; "" where there is none
    rows: list[list[str]]  # data rows only, each as wide as the header
    lines: list[int]  # where each row starts in the file
    notes: tuple[str, ...]

    def place(self, row: int, column: int) -> str:
        """The opening of a message about one cell."""
        return f"{self.path}, line {self.lines[row]}: {quote(self.rows[row][column])} in {quote(self.names[column])}"

    def numbers(self, column: int, unit: str = "") -> NDArray[np.float64]:
        """The column's values, NaN where one is missing. A cell may repeat the column's `unit`."""
        cells = [row[column].removesuffix(unit).rstrip() for row in self.rows]
        options = {cell: readings(cell) for cell in set(cells)}
        grouped: dict[str, bool | None] = {}
        values = np.full(len(cells), np.nan)
        for row, cell in enumerate(cells):
            found = options[cell]
            if len(found) == 1:
                values[row] = found[0].value
            elif found:
                mark = found[0].decimal_mark
                if mark not in grouped:
                    grouped[mark] = self._groups_thousands(mark, options.values())
                if grouped[mark] is None:
                    raise InputError(
                        f"{self.place(row, column)} is ambiguous: it may be {found[0].value:g} or {found[1].value:g}. "
                        "Save the file with one kind of decimal mark and no thousands separators."
                    )
                values[row] = found[1 if grouped[mark] else 0].value
            elif not is_missing(cell):
                raise InputError(f"{self.place(row, column)} is not a number. Correct it, or leave the cell empty.")
        return values

    def _groups_thousands(self, mark: str, column: Iterable[list[Reading]]) -> bool | None:
        """What `mark` does in the likes of 1,234, by the column's other cells or else the table's. None if unknown."""
        whole_table = (readings(cell) for row in self.rows for cell in row)
        other_mark_seen = False
        for cells in (column, whole_table):
            certain = {(found[0].decimal_mark, found[0].group_mark) for found in cells if len(found) == 1}
            as_decimal = any(decimal == mark for decimal, _ in certain)
            as_group = any(group == mark for _, group in certain)
            if as_decimal or as_group:
                return None if as_decimal and (as_group or other_mark_seen) else as_group
            other_mark_seen = any(decimal for decimal, _ in certain)
        return False if not other_mark_seen and (mark == "." or self.separator == ";") else None


def quote(text: str) -> str:
    """A user's text for a message: short, on one line and without control characters."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def read_table(path: Path, recognised: Callable[[Sequence[str]], int]) -> Table:
    """`recognised` counts the wanted columns among a row's cells, which tells the header from a title above it."""
    lines = read_text(path, MAX_BYTES).split("\n", _HEADER_WITHIN + _HEADER_SPAN)
    start, separator = _find_header(path, lines, recognised)
    records = _records(path, "\n".join(lines[start:]), separator, start)
    _, names = next(records)
    header_cells = len(names)
    while not names[-1]:
        names.pop()
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path} has {len(names):,} columns, and the limit is {MAX_COLUMNS:,}.")
    names[0] = names[0].lstrip("# ")
    body, notes = _body(path, names, records)
    units = [""] * len(names)
    if body and _is_unit_row(body[0][1]):
        cells = body.pop(0)[1] + units
        units = [match[1] if (match := _UNIT.fullmatch(cell)) else "" for cell in cells[: len(names)]]
    if not body:
        raise InputError(f"{path} has a header on line {start + 1} and no rows under it.")
    if all(len(cells) == len(names) + 1 and cells[0] == str(n) for n, (_, cells) in enumerate(body, 1)):
        body = [(line, cells[1:]) for line, cells in body]  # R leaves its row numbers out of the header.
    notes += _check_widths(path, body, len(names), header_cells, separator)
    rows = [(cells + [""] * (len(names) - len(cells)))[: len(names)] for _, cells in body]
    return Table(path, separator, tuple(names), tuple(units), rows, [line for line, _ in body], tuple(notes))


def _find_header(path: Path, lines: list[str], recognised: Callable[[Sequence[str]], int]) -> tuple[int, str]:
    """The line and separator that give the most wanted columns, and after that the best match with the rows."""
    filled = [index for index, line in enumerate(lines[:_HEADER_WITHIN]) if line.strip(' \t,;|"\u00a0')]
    if not filled:
        raise InputError(f"{path} is empty.")
    hint = _SEPARATOR_HINT.fullmatch(lines[filled[0]])
    candidates = []
    for order, separator in enumerate((hint[1], *_SEPARATORS) if hint else _SEPARATORS):
        split = {index: _first_record(lines[index : index + _HEADER_SPAN], separator) for index in filled}
        usual_width = Counter(len(cells) for cells in split.values()).most_common(1)[0][0]
        for index, cells in split.items():
            words = sum(not is_missing(cell) and not readings(cell) for cell in cells)
            if not words or (hint and index == filled[0]):
                continue
            score = recognised(cells[:MAX_COLUMNS])
            fits = len(cells) == usual_width > 1
            if separator == " " and not fits:
                score = min(score, 1)  # Any sentence splits at spaces.
            if score or 2 * words > sum(map(bool, cells)):
                candidates.append(((score, fits, len(cells) > 1, -order, -index), index, separator))
    if not candidates:
        raise InputError(f"{path} has no header in its first {_HEADER_WITHIN} lines. Add a row of column names.")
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


def _records(path: Path, text: str, separator: str, lines_before: int) -> Iterator[_Record]:
    reader = _reader(text, separator, strict=True)
    line = lines_before + 1
    try:
        for cells in reader:
            if any(cells := _clean(cells, separator)):
                yield line, cells
            line = lines_before + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'{path}, line {line}: a quotation mark (") is not closed where its cell ends, or the cell is too long.'
        ) from None


def _body(path: Path, names: list[str], records: Iterator[_Record]) -> tuple[list[_Record], list[str]]:
    """The rows under the header, without comments, rules, repeats of the header, totals and footnotes."""
    body = []
    remarks = []
    for line, cells in records:
        first = next(cell for cell in cells if cell)
        if cells[: len(names)] == names or all(not cell or _RULE.fullmatch(cell) for cell in cells):
            continue
        if _SUMMARY.fullmatch(first) or (re.match(r"#(?![\w/]+[!?]?$)", first) and cells[0] == first):
            remarks.append(line)
            continue
        body.append((line, cells))
        if len(body) > MAX_ROWS:
            raise InputError(f"{path} has more rows than the limit of {MAX_ROWS:,}. Split it.")
    while len(body) > 1 and len(names) > 1 and _is_footnote(body[-1][1]):
        remarks.append(body.pop()[0])
    return body, [f"Ignored comments or totals on {listed('line', sorted(remarks))}."] if remarks else []


def _is_footnote(cells: list[str]) -> bool:
    return not any(cells[1:]) and not readings(cells[0]) and any(map(str.isalpha, cells[0]))


def _is_unit_row(cells: list[str]) -> bool:
    return any(_UNIT.fullmatch(cell) for cell in cells) and not any(readings(cell) for cell in cells)


def _check_widths(path: Path, body: list[_Record], width: int, header_cells: int, separator: str) -> list[str]:
    """Refuse rows whose cells may have slid into other columns. `header_cells` counts empty ones after the names."""
    usual = max(header_cells, min(len(cells) for _, cells in body))
    for line, cells in body:
        # An unquoted decimal comma can push nothing but an empty cell past the last column.
        split_number = (
            separator == ","
            and len(cells) > usual
            and any(a[-1:].isdigit() and "." not in a and b.isdigit() for a, b in pairwise(cells))
        )
        if any(cells[width:]) or split_number or (separator == " " and len(cells) < width):
            fix = {
                ",": "If numbers have decimal commas, save the file with semicolons between the cells.",
                " ": "With spaces between cells, write NA in empty ones and quote text that holds a space.",
            }.get(separator, f"Name every column, and quote text that holds {separator!r}.")
            raise InputError(f"{path}, line {line}: the row has {len(cells)} cells and the header {width}. {fix}")
    short = [line for line, cells in body if len(cells) < width]
    return [f"Took the last cells to be empty on {listed('line', short)}, shorter than the header."] if short else []


def listed(noun: str, numbers: Sequence[int], most: int = 5) -> str:
    """Such as "line 4" or "lines 1, 2, 3, 4, 5 and 170 more"."""
    shown = ", ".join(map(str, numbers[:most]))
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return f"{noun}{'s' * (len(numbers) > 1)} {shown}{more}"
