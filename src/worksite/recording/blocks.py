"""The recording's layout on disk: a signature and a version, then blocks. docs/recordings.md describes it."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from worksite.recording.frames import POSE

FILE_NAME = "recording.wsr"
SIGNATURE = b"\x89WSR\r\n\x1a\n"
VERSION = 1
OPENING = struct.Struct("<8sI")  # signature and version
BLOCK = struct.Struct("<cII")  # kind, length and CRC-32 of the compressed contents
SCENE, SETUP, FRAMES, END = b"S", b"U", b"F", b"E"
MAX_BLOCK = 1 << 30  # bytes, compressed or not


def pack_block(kind: bytes, contents: bytes) -> bytes:
    packed = zlib.compress(contents, 1)
    return BLOCK.pack(kind, len(packed), zlib.crc32(packed)) + packed


def to_planes(poses: bytes) -> bytes:
    """The first byte of every pose, then the second, and so on. High bytes seldom change, so this packs well."""
    return np.frombuffer(poses, np.uint8).reshape(-1, POSE.itemsize).T.tobytes()


def from_planes(planes: bytes) -> NDArray[np.void]:
    return np.frombuffer(np.frombuffer(planes, np.uint8).reshape(POSE.itemsize, -1).T.tobytes(), POSE)
