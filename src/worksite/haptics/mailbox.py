"""The newest message from one process to another, in shared memory. Neither ever waits for the other."""

import mmap
import struct
import zlib
from array import array
from pathlib import Path

import numpy as np

from worksite.geometry.vectors import Array
from worksite.units import FLOAT_BYTES

_HEAD = struct.Struct("qqq")  # the message's number, its length in bytes, and its checksum


class Mailbox:
    def __init__(self, path: Path, numbers: int | None = None) -> None:
        """With `numbers`, it makes the file, with room for that many."""
        if numbers is not None:
            path.write_bytes(bytes(_HEAD.size + FLOAT_BYTES * numbers))
        with path.open("r+b") as file:
            self._memory = mmap.mmap(file.fileno(), 0)
        self._count = 0

    def post(self, numbers: Array | list[float]) -> None:
        data = (array("d", numbers) if isinstance(numbers, list) else numbers).tobytes()
        self._count += 1
        self._memory[_HEAD.size : _HEAD.size + len(data)] = data
        self._memory[: _HEAD.size] = _HEAD.pack(self._count, len(data), zlib.crc32(data))

    def collect(self) -> Array | None:
        """None if there is nothing new, or if it is being written just now."""
        count, length, checksum = _HEAD.unpack_from(self._memory)
        if count == self._count:
            return None
        data = self._memory[_HEAD.size : _HEAD.size + length]
        if zlib.crc32(data) != checksum or not data:
            return None
        self._count = count
        return np.frombuffer(data)

    def close(self) -> None:
        self._memory.close()
