"""A sweep's folder: a journal to which each run is added as it ends, and the table that is made from it."""

import contextlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from worksite.batch.outcome import Row
from worksite.batch.plan import Order
from worksite.errors import LONGEST_WORD, InputError
from worksite.files.atomic import HeldError, check_replaceable
from worksite.files.cells import csv_text

JOURNAL, RESULTS, PLOT = "runs.jsonl", "results.csv", "comparison.png"
VERSION = 1


class Ledger:
    def __init__(self, folder: Path, orders: Sequence[Order]) -> None:
        self.folder, self._orders = folder, {order.key: order for order in orders}
        self._rows: dict[str, Row] = {}
        self.results = folder / RESULTS  # where the table was last written
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if (folder / RESULTS).exists() and not (folder / JOURNAL).exists():
                raise InputError(f"{folder / RESULTS} is not a sweep's, and would be lost. Give another --out")
            for name, like in ((JOURNAL, '{"version"'), (RESULTS, None), (PLOT, b"\x89PNG")):
                with contextlib.suppress(HeldError):
                    check_replaceable(folder / name, like)
            (folder / JOURNAL).touch()
            lines = (folder / JOURNAL).read_bytes().splitlines()
        except OSError as error:
            raise InputError(f"{folder} cannot be used: {error.strerror}") from None
        for line in lines:
            self._recall(line)

    @property
    def waiting(self) -> list[Order]:
        """Those without a row, or whose run ended in an error."""
        return [
            order for key, order in self._orders.items() if self._rows.get(key, {"ended": "error"})["ended"] == "error"
        ]

    @property
    def lasting_failures(self) -> int:
        return sum(row["status"] != "ok" and row["ended"] != "error" for row in self.rows())

    def rows(self) -> list[Row]:
        """In the plan's order."""
        return [
            {"run": key, **order.labels, **self._rows[key]} for key, order in self._orders.items() if key in self._rows
        ]

    def add(self, order: Order, row: Row) -> None:
        self._rows[order.key] = row
        line = json.dumps({"version": VERSION, "run": order.key, "row": row})
        try:
            with (self.folder / JOURNAL).open("ab") as file:
                file.write(f"\n{line}".encode())  # A line that a kill cut short then spoils no other.
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"{self.folder / JOURNAL} cannot be written: {error.strerror}") from None

    def table(self) -> str:
        rows = self.rows()
        return csv_text(list(dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row)), rows)

    def _recall(self, line: bytes) -> None:
        try:
            entry = json.loads(line)
            version, key, row = entry["version"], str(entry["run"]), dict(entry["row"])
        except (ValueError, KeyError, TypeError, RecursionError):
            return
        if version != VERSION:
            raise InputError(f"{self.folder / JOURNAL} is of version {version!r:.{LONGEST_WORD}}, from a later release")
        if "ended" in row and "status" in row:
            self._rows[key] = row
