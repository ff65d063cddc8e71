"""The one reader of tables, delimited or in a workbook. It sets aside what is no data, and keeps each row's line."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from string import ascii_letters

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.files.numbers import Reading, is_missing, readings
from worksite.files.records import MAX_COLUMNS, Recogniser, Record, split_records
from worksite.files.text import read_text
from worksite.files.unit_names import UNIT_WORDS, split_measure
from worksite.files.workbook import is_workbook, read_sheets

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
MAX_LINES = 2_000_000  # A spreadsheet may save all of its million rows, though they are blank.
MAX_LINE = 1_000_000  # characters
MAX_CELLS = 25_000_000  # rows times columns
_LONGEST_QUOTE = 40  # characters
_MOST_LISTED = 5  # numbers in a message
_ONE_PART = "Keep one or, for a stand, choose with --layer NAME."
_MOST_PARTS = 20  # sheets or layers in a message
_SUMMARY = re.compile(
    r"(grand )?(totals?|totalt|sum|summa|summe|gesamt|yhteensä|mean|average|medel|mittelwert|moyenne|count)\b:?",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_:+`]{3,}")


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str  # "" in a workbook or a layer
    names: tuple[str, ...]
    units: tuple[str, ...]  # from a row of units under the header; "" where there is none
    rows: list[list[str]]  # data rows only, each as wide as the header
    lines: list[int]  # where each row starts in the file
    notes: tuple[str, ...]
    row_word: str = "line"  # what `lines` count
    crs: str | None = None  # of a layer's geometry

    def at(self, row: int) -> str:
        """The opening of a message about one row."""
        return f"{self.path}, {self.row_word} {self.lines[row]}"

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def only(self, rows: Sequence[int]) -> "Table":
        return replace(self, rows=[self.rows[row] for row in rows], lines=[self.lines[row] for row in rows])

    def with_cells(self, column: int, cells: Iterable[str]) -> "Table":
        rows = [[*row[:column], cell, *row[column + 1 :]] for row, cell in zip(self.rows, cells, strict=True)]
        return replace(self, rows=rows)

    def place(self, row: int, column: int) -> str:
        """The opening of a message about one cell."""
        return f"{self.at(row)}: {quote(self.rows[row][column])} in {quote(self.names[column])}"

    def numbers(self, column: int, unit: str = "") -> NDArray[np.float64]:
        """The column's values, NaN where one is missing. A cell may repeat the column's `unit`."""
        cells = [_without(row[column], unit) for row in self.rows]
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
    return repr(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…")


def read_table(path: Path, recognised: Recogniser, sheet: str | None = None) -> Table:
    """Of a workbook: the sheet of that name, or else the one that has the wanted columns."""
    if is_workbook(path):
        sheets = read_sheets(path, MAX_BYTES, recognised)
        name, notes = choose_part(path, "sheet", {name: score for name, (score, _) in sheets.items()}, sheet)
        table = _table(path, "", sheets[name][1], "row")
        return replace(table, notes=(*notes, *table.notes))
    if sheet is not None:
        raise InputError(f"--layer picks a sheet or a layer, and {path} has neither.")
    text = unicodedata.normalize("NFC", read_text(path, MAX_BYTES))  # A Mac may save å as two characters.
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path} has more lines than the limit of {MAX_LINES:,}. Split it.")
    if re.search(rf"(?m)^.{{{MAX_LINE + 1}}}", text):
        raise InputError(f"{path} has a line longer than the limit of {MAX_LINE:,} characters.")
    return _table(path, *split_records(path, text, recognised), "line")


def choose_part(
    path: Path, kind: str, scores: Mapping[str, int], wanted: str | None, fix: str = _ONE_PART
) -> tuple[str, tuple[str, ...]]:
    """The name of a sheet or layer, and a note if there were others. `scores` count their wanted columns."""
    if not scores:
        raise InputError(f"{path} is empty.")
    if wanted is None:
        best = [name for name, score in scores.items() if score == max(scores.values())]
    else:
        best = [wanted] if wanted in scores else [name for name in scores if name.casefold() == wanted.casefold()]
    if not best:
        raise InputError(f"{path} has no {kind} {quote(wanted or '')}. It has {quoted(list(scores), _MOST_PARTS)}.")
    if len(best) > 1 and scores[best[0]]:
        raise InputError(f"{path} has several {kind}s that could be meant: {quoted(best, _MOST_PARTS)}. {fix}")
    others = [name for name in scores if name != best[0]]
    return best[0], (f"Read the {kind} {quote(best[0])}, and not {quoted(others, _MOST_PARTS)}.",) * bool(others)


def _table(path: Path, separator: str, records: Iterator[Record], row_word: str) -> Table:
    header_line, names = next(records)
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
        units = ["" if is_missing(unit := _bare(cell)) else unit for cell in cells[: len(names)]]
    if not body:
        raise InputError(f"{path} has a header on {row_word} {header_line} and no rows under it.")
    if all(len(cells) == len(names) + 1 and cells[0] == str(n) for n, (_, cells) in enumerate(body, 1)):
        body = [(line, cells[1:]) for line, cells in body]  # R leaves its row numbers out of the header.
    if separator:  # A workbook's cells cannot slide.
        notes += _check_widths(path, body, len(names), header_cells, separator)
    rows = [(cells + [""] * (len(names) - len(cells)))[: len(names)] for _, cells in body]
    return Table(path, separator, tuple(names), tuple(units), rows, [line for line, _ in body], tuple(notes), row_word)


def _body(path: Path, names: list[str], records: Iterator[Record]) -> tuple[list[Record], list[str]]:
    """The rows under the header, without comments, rules, repeats of the header, totals and footnotes."""
    body = []
    remarks = []
    cell_count = 0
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
        if (cell_count := cell_count + max(len(names), len(cells))) > MAX_CELLS:
            raise InputError(
                f"{path} has more cells than the limit of {MAX_CELLS:,}. Remove the columns that are not used."
            )
    while len(body) > 1 and len(names) > 1 and _is_footnote(body[-1][1]):
        remarks.append(body.pop()[0])
    return body, [f"Ignored comments or totals on {listed('line', sorted(remarks))}."] if remarks else []


def _without(cell: str, unit: str) -> str:
    number, own = split_measure(cell)
    return number if own == unit else cell


def _is_footnote(cells: list[str]) -> bool:
    return not any(cells[1:]) and not readings(cells[0]) and any(map(str.isalpha, cells[0]))


def _is_unit_row(cells: list[str]) -> bool:
    return any(_bare(cell).lower() in UNIT_WORDS for cell in cells) and not any(
        readings(split_measure(cell)[0].rstrip(ascii_letters + " ")) for cell in cells
    )


def _bare(unit: str) -> str:
    return unit.strip("()[] ")


def _check_widths(path: Path, body: list[Record], width: int, header_cells: int, separator: str) -> list[str]:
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


def quoted(texts: Sequence[str], most: int) -> str:
    """The first of several, with commas between them."""
    return ", ".join(map(quote, texts[:most])) + ", …" * (len(texts) > most)


def listed(noun: str, numbers: Sequence[int], most: int = _MOST_LISTED) -> str:
    """Such as "line 4" or "lines 1, 2, 3, 4, 5 and 170 more"."""
    shown = ", ".join(map(str, numbers[:most]))
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return f"{noun}{'s' * (len(numbers) > 1)} {shown}{more}"
