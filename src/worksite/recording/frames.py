"""A frame: what has changed since an earlier one. A live link and a recording carry the same frames."""

import base64
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Json = Any

POSE = np.dtype([("thing", "<u4"), ("position", "<f4", 3), ("rotation", "<i2", 4)])
"""Metres, and a quaternion (x, y, z, w) in units of 1 / `QUATERNION_UNIT`."""
QUATERNION_UNIT = 32767
LENGTH_BYTES = 4  # before a piece

_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def to_json(value: Json) -> bytes:
    return _ENCODER.encode(value).encode()


def to_base64(values: ArrayLike, dtype: str) -> str:
    return base64.b64encode(np.ascontiguousarray(values, dtype).tobytes()).decode()


def from_base64(text: str, dtype: str) -> NDArray[Any]:
    return np.frombuffer(base64.b64decode(text), dtype)


def with_length(data: bytes) -> bytes:
    return len(data).to_bytes(LENGTH_BYTES, "little") + data


class Frame(NamedTuple):
    """Things, events and the status are JSON already, because each is written once and sent many times."""

    time: float  # s
    whole: bool  # It holds everything, so whatever it does not name is gone.
    things: Sequence[bytes]  # born or changed
    gone: Sequence[int]
    events: Sequence[bytes]
    status: bytes
    poses: NDArray[np.void]  # of what moved or was born

    def head(self) -> bytes:
        """All but the poses, as JSON. What is empty is left out."""
        fields = [b'{"time":%.6f,"poses":%d,"status":%b' % (self.time, len(self.poses), self.status)]
        if self.whole:
            fields.append(b'"whole":true')
        if self.things:
            fields.append(b'"things":[%b]' % b",".join(self.things))
        if self.gone:
            fields.append(b'"gone":%b' % to_json(self.gone))
        if self.events:
            fields.append(b'"events":[%b]' % b",".join(self.events))
        return b",".join(fields) + b"}"

    def message(self) -> bytes:
        return with_length(self.head()) + self.poses.tobytes()
