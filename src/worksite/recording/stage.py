"""The things on show, with the moment at which each last changed.

Every reader keeps its own `Cursor` and asks for what has changed since. So a slow reader gets fewer
and fuller frames, a new one gets everything, and nothing queues up for either.
"""

import threading
from collections import deque
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from worksite.geometry.vectors import ZERO, Vec3
from worksite.kernel import NONE, Table
from worksite.model.tables import BodyRow
from worksite.recording.frames import POSE, Frame, Json, to_json
from worksite.recording.poses import Placings, follow_bodies, list_poses

_REMEMBERED = 4096  # deaths and events. A reader that has missed more deaths gets a whole frame.


@dataclass
class Cursor:
    stamp: int = 0


class Stage:
    """One thread changes it, and any may read frames. Changes show from the next `capture` on."""

    def __init__(self, bodies: Table[BodyRow]) -> None:
        poses = Placings(bodies=bodies)
        self._followed, self._placings, self._moved, self._listed = (
            poses.followed,
            poses.rows,
            poses.stamps,
            poses.listed,
        )
        self._follow_bodies, self._list_poses = follow_bodies.bound_to(poses), list_poses.bound_to(poses)
        self._things: dict[int, tuple[int, bytes]] = {}  # stamp and description, the last changed last
        self._gone: deque[tuple[int, int]] = deque(maxlen=_REMEMBERED)
        self._events: deque[tuple[int, bytes]] = deque(maxlen=_REMEMBERED)
        self._once: list[int] = []  # things that follow their bodies until the next capture only
        self._stamp, self._time, self._status = 0, 0.0, b"{}"
        self._told_at = 0  # the last stamp at which a thing changed or went, or there was an event
        self._lock = threading.Lock()

    def add(self, description: dict[str, Json], body: int, anchor: Vec3 = ZERO, moves: bool = True) -> int:
        """Returns the thing's number, which is never used again. `anchor` is its origin in the body's frame."""
        with self._lock:
            thing = len(self._followed)
            self._followed.append(body)
            self._moved.append(0)
            self._placings.add().anchor = anchor
            if not moves:
                self._once.append(thing)
        self.describe(thing, description)
        return thing

    def place(self, description: dict[str, Json], position: Vec3) -> int:
        """Add a thing that has no body, and never moves."""
        thing = self.add(description, NONE)
        with self._lock:
            self._placings[thing].set(position=position, scalar=1.0)
            self._moved[thing] = self._stamp + 1
        return thing

    def describe(self, thing: int, description: dict[str, Json]) -> None:
        encoded = to_json({"id": thing, **description})
        with self._lock:
            self._things.pop(thing, None)
            self._things[thing] = self._stamp + 1, encoded
            self._told_at = self._stamp + 1

    def follow(self, thing: int, body: int, moves: bool = True) -> None:
        """With NONE for a body, it stays where it was last seen."""
        self._followed[thing] = body
        if thing in self._once:
            self._once.remove(thing)
        if not moves:
            self._once.append(thing)

    def remove(self, thing: int) -> None:
        with self._lock:
            del self._things[thing]
            self._followed[thing], self._moved[thing] = NONE, 0
            self._gone.append((self._stamp + 1, thing))
            self._told_at = self._stamp + 1

    def announce(self, event: dict[str, Json]) -> None:
        with self._lock:
            self._events.append((self._stamp + 1, to_json(event)))
            self._told_at = self._stamp + 1

    def capture(self, time: float, status: bytes) -> None:
        """`status` is JSON."""
        with self._lock:
            self._stamp, self._time, self._status = self._stamp + 1, time, status
            self._follow_bodies(self._stamp)
            for thing in self._once:
                self._followed[thing] = NONE
            self._once.clear()

    def frame(self, cursor: Cursor) -> Frame | None:
        """What has changed since the cursor, which is moved on. None if nothing has been captured since."""
        with self._lock:
            since, now = cursor.stamp, self._stamp
            if since == now:
                return None
            cursor.stamp = now
            if since >= self._told_at:
                return Frame(self._time, not since, [], [], [], self._status, self._poses(since))
            events = _between(self._events, since, now) if since else []
            if len(self._gone) == _REMEMBERED and self._gone[0][0] > since:
                since = 0
            recent = takewhile(lambda entry: entry[0] > since, reversed(self._things.values()))
            # A thing that has changed again since the capture is sent early, rather than missing from a whole frame.
            things = [description for _, description in recent][::-1]
            gone = _between(self._gone, since, now) if since else []
            return Frame(self._time, not since, things, gone, events, self._status, self._poses(since))

    def _poses(self, since: int) -> np.typing.NDArray[np.void]:
        self._list_poses(since)
        return np.frombuffer(bytes(self._listed), POSE)


def _between(entries: "deque[tuple[int, Json]]", since: int, now: int) -> list[Json]:
    recent = takewhile(lambda entry: entry[0] > since, reversed(entries))
    return [value for stamp, value in recent if stamp <= now][::-1]
