"""Writes a recording as the run goes, a block at a time, so that a kill loses less than a second."""

import contextlib
import time
from collections.abc import Callable
from pathlib import Path

from worksite.errors import InputError
from worksite.files.atomic import check_replaceable
from worksite.recording import blocks
from worksite.recording.frames import Frame, Json, to_json, with_length
from worksite.release import RELEASE

_BLOCK_TIME = 0.9  # s, simulated or real, whichever passes first


class Recorder:
    """If the disk fails, `complain` is told once and the run goes on unrecorded."""

    def __init__(self, path: Path, scene: Json, setup: Json, complain: Callable[[str], None]) -> None:
        """`scene` is what a viewer needs, and `setup` what builds the simulation again. Both are opaque here."""
        self.path, self._complain = path, complain
        check_replaceable(path)
        try:
            self._file = path.open("wb", buffering=0)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None
        self._heads: list[bytes] = []
        self._poses: list[bytes] = []
        self._journal: list[Json] = []
        self._time = self._written_time = 0.0
        self._written_at = time.monotonic()
        self._write(blocks.OPENING.pack(blocks.SIGNATURE, blocks.VERSION))
        self._write(blocks.pack_block(blocks.SCENE, to_json(scene)))
        self._write(blocks.pack_block(blocks.SETUP, to_json({**setup, "release": RELEASE})))

    def add_input(self, step: int, given: Json) -> None:
        self._journal.append((step, "input", given))

    def add_hash(self, step: int, state_hash: str) -> None:
        self._journal.append((step, "hash", state_hash))

    def add_frame(self, frame: Frame) -> None:
        self._heads.append(frame.head())
        self._poses.append(frame.poses.tobytes())
        self._time = frame.time
        if frame.whole or max(frame.time - self._written_time, time.monotonic() - self._written_at) >= _BLOCK_TIME:
            self.flush()

    def flush(self) -> None:
        if self._heads or self._journal:
            heads, poses = b"[%b]" % b",".join(self._heads), blocks.to_planes(b"".join(self._poses))
            contents = with_length(heads) + with_length(to_json(self._journal)) + poses
            self._write(blocks.pack_block(blocks.FRAMES, contents))
            self._heads, self._poses, self._journal = [], [], []
        self._written_time, self._written_at = self._time, time.monotonic()

    def close(self, ended: str) -> None:
        self.flush()
        self._write(blocks.pack_block(blocks.END, to_json({"ended": ended})))
        with contextlib.suppress(OSError):
            self._file.close()

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        try:
            while rest and not self._file.closed:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            with contextlib.suppress(OSError):
                self._file.close()
            self._complain(f"{self.path} stops at {self._written_time:.0f} s: {error.strerror}. The run goes on.")
