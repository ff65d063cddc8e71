"""A list of numbers that grows on the disk rather than in memory."""

import tempfile
import weakref
from array import array
from collections.abc import Iterable
from typing import IO

import numpy as np
from numpy.typing import NDArray

_BATCH = 8192  # numbers


class Spool:
    """If the disk will not take them, they stay in memory."""

    def __init__(self) -> None:
        self._recent = array("d")
        self._file: IO[bytes] | None = None
        self._stored = 0  # bytes
        self._batch = _BATCH

    def extend(self, values: Iterable[float]) -> None:
        self._recent.extend(values)
        if len(self._recent) >= self._batch:
            self._batch = _BATCH if self._store() else 2 * self._batch

    def values(self) -> NDArray[np.float64]:
        stored = np.empty(0)
        if self._file is not None:
            self._file.seek(0)
            stored = np.fromfile(self._file, np.float64, self._stored // self._recent.itemsize)
        return np.concatenate([stored, self._recent])

    def _store(self) -> bool:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.seek(self._stored)
            if self._file.write(self._recent) < self._recent.itemsize * len(self._recent):
                return False
        except OSError:
            return False
        self._stored += self._recent.itemsize * len(self._recent)
        del self._recent[:]
        return True
