"""The recording's layout on disk: a signature and a version, then blocks. docs/recordings.md describes it."""

import json
import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from worksite.recording.frames import LENGTH_BYTES, POSE, Json
from worksite.units import GIB

FILE_NAME = "recording.wsr"
SIGNATURE = b"\x89WSR\r\n\x1a\n"
VERSION = 2
OLDEST_VERSION = (
    1  # Its frames are the same. Only a harvest's setup and inputs differ, and no later release runs those.
)
OPENING = struct.Struct("<8sI")  # signature and version
BLOCK = struct.Struct("<cII")  # kind, length and CRC-32 of the compressed contents
SCENE, SETUP, FRAMES, END = b"S", b"U", b"F", b"E"
MAX_BLOCK = GIB  # bytes, compressed or not
MAX_VALUES = 10_000_000  # in one piece of JSON
_PIECE = 1 << 24  # bytes that are inflated at a time
_QUICKEST = 1  # zlib's level


def pack_block(kind: bytes, contents: bytes) -> bytes:
    packed = zlib.compress(contents, _QUICKEST)
    return BLOCK.pack(kind, len(packed), zlib.crc32(packed)) + packed


def inflated(packed: bytes) -> bytes:
    """One that is larger than a piece is measured first, so that it takes no memory if it is over the limit."""
    inflater = zlib.decompressobj()
    contents = inflater.decompress(packed, _PIECE)
    size = len(contents)
    while not inflater.eof:
        more = len(inflater.decompress(inflater.unconsumed_tail, _PIECE))
        if (size := size + more) > MAX_BLOCK:
            raise ValueError(f"a block is over the limit of {MAX_BLOCK // GIB} GiB")
        if not (more or inflater.eof):
            raise ValueError("a block is cut short")
    return contents if size == len(contents) else zlib.decompress(packed, bufsize=size)


def parsed(data: bytes) -> Json:
    if len(data) > MAX_VALUES and sum(map(data.count, (b",", b"[", b"{"))) > MAX_VALUES:
        raise ValueError(f"a block has more values than the limit of {MAX_VALUES:,}")
    return json.loads(data)


def split_frames(contents: bytes) -> tuple[bytes, bytes, bytes]:
    """A block of frames: their heads, the journal and the poses."""
    second = LENGTH_BYTES + int.from_bytes(contents[:LENGTH_BYTES], "little")
    third = second + LENGTH_BYTES + int.from_bytes(contents[second : second + LENGTH_BYTES], "little")
    return contents[LENGTH_BYTES:second], contents[second + LENGTH_BYTES : third], contents[third:]


def to_planes(poses: bytes) -> bytes:
    """The first byte of every pose, then the second, and so on. High bytes seldom change, so this packs well."""
    return np.frombuffer(poses, np.uint8).reshape(-1, POSE.itemsize).T.tobytes()


def from_planes(planes: bytes) -> NDArray[np.void]:
    return np.frombuffer(np.frombuffer(planes, np.uint8).reshape(POSE.itemsize, -1).T.tobytes(), POSE)
