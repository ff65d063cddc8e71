"""Where everyone has been, as CSV that PedPy can analyse."""

import io
import math
from collections.abc import Sequence

import numpy as np

from worksite.errors import InputError
from worksite.geometry.vectors import Array
from worksite.people.walkers import Walkers

FRAME_TIME = 0.05  # s, rounded to whole steps
MAX_ROWS = 20_000_000
HEADER = "id,frame,t,x,y,heading\n"
_ROW = "%d,%d,%.10g,%.4f,%.4f,%.4f\n"
_COLUMNS = _ID, _FRAME, _TIME, _X, _Y, _HEADING = range(6)


class Tracks:
    def __init__(self, walkers: Walkers, ids: Sequence[int] | None = None) -> None:
        self._ids = np.arange(1, len(walkers.agents) + 1) if ids is None else np.array(ids)
        self._walkers, self._every = walkers, max(round(FRAME_TIME / walkers.crowd.dt), 1)
        self._frames: list[Array] = []
        self._rows = 0

    def sample(self) -> None:
        """If a frame is due."""
        walkers, frame = self._walkers, len(self._frames)
        if walkers.steps != frame * self._every:
            return
        present = walkers.present
        if self._rows + len(present) > MAX_ROWS:
            raise InputError(f"The tracks end at {walkers.time:g} s, where they reach the limit of {MAX_ROWS:,} rows")
        rows = np.empty((len(present), len(_COLUMNS)))
        rows[:, _ID], rows[:, _FRAME], rows[:, _TIME] = self._ids[present], frame, walkers.time
        rows[:, [_X, _Y]] = walkers.agents["position"][present, :2]
        rows[:, _HEADING] = (walkers.agents["heading"][present] + math.pi) % math.tau - math.pi
        self._frames.append(rows)
        self._rows += len(rows)

    def lines(self) -> list[Array]:
        """Each person's points."""
        rows = np.concatenate(self._frames)
        rows = rows[np.argsort(rows[:, _ID], kind="stable")]
        return np.split(rows[:, [_X, _Y]], np.flatnonzero(np.diff(rows[:, _ID])) + 1) if len(rows) else []

    def text(self) -> str:
        text = io.StringIO()
        text.write(HEADER)
        for rows in self._frames:
            text.write(_ROW * len(rows) % tuple(rows.ravel().tolist()))
        return text.getvalue()
