"""Rows of numbers that are only ever added to. Saved states share them, so saving stays quick however long the run."""

from array import array
from collections.abc import Iterable

import numpy as np

from worksite.geometry.vectors import Array

_BLOCK = 8192  # numbers

Saved = tuple[tuple[bytes, ...], bytes]


class History:
    def __init__(self, columns: int) -> None:
        self._columns = columns
        self._blocks: tuple[bytes, ...] = ()
        self._recent = array("d")

    def extend(self, numbers: Iterable[float]) -> None:
        """Whole rows."""
        self._recent.extend(numbers)
        if len(self._recent) >= _BLOCK:
            self._blocks, self._recent = (*self._blocks, self._recent.tobytes()), array("d")

    def table(self) -> Array:
        return np.frombuffer(bytearray().join((*self._blocks, self._recent))).reshape(-1, self._columns)

    def save(self) -> Saved:
        return self._blocks, self._recent.tobytes()

    def restore(self, saved: Saved) -> None:
        self._blocks, self._recent = saved[0], array("d", saved[1])
