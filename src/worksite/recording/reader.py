"""Reads a recording a block at a time, as far as it is whole."""

import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from worksite.errors import InputError
from worksite.recording import blocks
from worksite.recording.frames import Json
from worksite.recording.misfits import MISFITS, cause_of

_SAME_TIME = 1e-6  # s, to which times are written
_LATEST = 1e12  # s
_MISFITS = (*MISFITS, struct.error, zlib.error)


@dataclass(frozen=True)
class Moment:
    """Everything that was on show at one frame."""

    time: float  # s
    things: dict[int, Json]  # by number
    poses: dict[int, np.void]  # POSE records
    status: Json


class Recording:
    def __init__(self, source: str | os.PathLike[str]) -> None:
        """`source` is the file, or a run's folder."""
        path = Path(source)
        self.path = path = path / blocks.FILE_NAME if path.is_dir() else path
        self._blocks: list[tuple[bytes, int, int]] = []  # kind, offset and length of the contents
        with self._opened() as file:
            self._check_opening(file.read(blocks.OPENING.size))
            self.whole_bytes = self._find_blocks(file)
        kinds = [kind for kind, _, _ in self._blocks]
        if kinds[:3] != [blocks.SCENE, blocks.SETUP, blocks.FRAMES]:
            raise InputError(f"{path} was cut off or damaged before its first frame, so there is nothing to show.")
        self.is_complete = kinds[-1] == blocks.END  # else the run was killed, or is still going

    @property
    def scene(self) -> Json:
        return self._json(blocks.SCENE)

    @property
    def setup(self) -> Json:
        return self._json(blocks.SETUP)

    @property
    def ended(self) -> str | None:
        """How the run ended, if it did."""
        return str(self._json(blocks.END)["ended"]) if self.is_complete else None

    @property
    def duration(self) -> float:
        with self.reading():
            lasts = (
                blocks.parsed(blocks.split_frames(contents)[0])
                for contents in self._contents(blocks.FRAMES, backwards=True)
            )
            return _time_of(next(heads for heads in lasts if heads)[-1])

    def for_viewing(self) -> bytes:
        """The file without its setup or a broken end. The page is given only frames that fit together."""
        with self.reading():
            if not isinstance(self.scene["kind"], str) or not sum(1 for _ in self.frames()):
                raise ValueError("it has no scene, or no frame")
        with self._opened() as file:
            data = file.read(self.whole_bytes)
        _, start, length = self._blocks[1]
        return data[: start - blocks.BLOCK.size] + data[start + length :]

    def frames(self) -> Iterator[tuple[Json, NDArray[np.void]]]:
        """Each frame's head and poses."""
        time = 0.0
        with self.reading():
            for contents in self._contents(blocks.FRAMES):
                heads, _, planes = blocks.split_frames(contents)
                poses, first = blocks.from_planes(planes), 0
                for head in blocks.parsed(heads):
                    if _time_of(head) < time or not 0 <= head["poses"] <= len(poses) - first:
                        raise ValueError(f"the frame after {time:g} s goes back in time, or lacks its poses")
                    time = head["time"]
                    yield head, poses[first : (first := first + head["poses"])]

    def journal(self) -> Iterator[tuple[int, str, Json]]:
        """In order: the steps done so far, "input" or "hash", and its value."""
        with self.reading():
            for contents in self._contents(blocks.FRAMES):
                for step, kind, value in blocks.parsed(blocks.split_frames(contents)[1]):
                    yield int(step), kind, value

    def at(self, time: float) -> Moment:
        """The last frame at or before a time."""
        if not 0 <= time <= self.duration + _SAME_TIME:
            raise InputError(f"{self.path} runs from 0 to {self.duration:g} s, so it has no time {time:g}.")
        things: dict[int, Json] = {}
        poses: dict[int, np.void] = {}
        last: Json = None
        with self.reading():
            for head, moved in self.frames():
                if last is not None and head["time"] > time + _SAME_TIME:
                    break
                last = head
                if head.get("whole"):
                    things.clear()
                things.update((thing["id"], thing) for thing in head.get("things", ()))
                poses.update(zip(moved["thing"].tolist(), moved.copy(), strict=True))
                for number in head.get("gone", ()):
                    things.pop(number, None)
            things = {number: thing for number, thing in things.items() if number in poses}
            return Moment(last["time"], things, {number: poses[number] for number in things}, last["status"])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """For code that takes the file's contents apart: whatever does not fit becomes one message."""
        try:
            yield
        except InputError:
            raise
        except MemoryError:
            raise InputError(f"{self.path} needs more memory than there is.") from None
        except _MISFITS as error:
            raise InputError(f"{self.path} is damaged, or was not written by Worksite: {cause_of(error)}") from None

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as file:
                yield file
        except FileNotFoundError:
            raise InputError(f"{self.path} does not exist. Give a run's folder, or its {blocks.FILE_NAME}.") from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror}.") from None

    def _check_opening(self, opening: bytes) -> None:
        if len(opening) < blocks.OPENING.size or not opening.startswith(blocks.SIGNATURE):
            raise InputError(f"{self.path} is not a recording. Give a run's folder, or its {blocks.FILE_NAME}.")
        if not blocks.OLDEST_VERSION <= (version := blocks.OPENING.unpack(opening)[1]) <= blocks.VERSION:
            raise InputError(
                f"{self.path} is a recording of version {version}, "
                f"and this release reads up to version {blocks.VERSION}. Upgrade Worksite."
            )

    def _find_blocks(self, file: BinaryIO) -> int:
        """Returns where the last sound block ends."""
        end, size = file.tell(), os.fstat(file.fileno()).st_size
        while len(header := file.read(blocks.BLOCK.size)) == blocks.BLOCK.size:
            kind, length, checksum = blocks.BLOCK.unpack(header)
            if not 0 < length <= min(blocks.MAX_BLOCK, size - end) or zlib.crc32(file.read(length)) != checksum:
                break
            self._blocks.append((kind, end + blocks.BLOCK.size, length))
            end = file.tell()
        return end

    def _contents(self, wanted: bytes, backwards: bool = False) -> Iterator[bytes]:
        with self._opened() as file:
            for kind, start, length in reversed(self._blocks) if backwards else self._blocks:
                if kind == wanted:
                    file.seek(start)
                    yield blocks.inflated(file.read(length))

    def _json(self, kind: bytes) -> Json:
        with self.reading():
            return blocks.parsed(next(self._contents(kind)))


def _time_of(head: Json) -> float:
    if not 0 <= head["time"] <= _LATEST:
        raise ValueError(f"a frame has the time {head['time']}")
    return float(head["time"])
