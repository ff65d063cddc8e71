"""A recorded path in place of the servo loop. It is in the scene's coordinates, with no pace, limit or ramp."""

import numpy as np

from worksite.geometry.vectors import Array, Vec3
from worksite.haptics.devices.device import TICK
from worksite.haptics.messages import LOG_COLUMNS, Feeling, News, Setup
from worksite.haptics.renderer import Renderer

_ROUNDING = 1e-6  # of a step


class ReplayLink:
    """Each exchange plays the rows of one step of the simulation."""

    name, failure = "Replay", None

    def __init__(self, setup: Setup, path: Array) -> None:
        self._renderer, self._path, self._step = Renderer(setup.feel), path, setup.step
        self._renderer.show(setup.figures, setup.poses)
        self._spans = np.diff(path[:, 0], prepend=path[0, 0] - TICK)
        self._rows, self._done, self._exchanges = np.zeros((len(path), len(LOG_COLUMNS))), 0, 0
        _, x, y, z, _ = path[0]
        self.stiffness, self.feeling = setup.feel.stiffness, Feeling(Vec3(x, y, z), Vec3(x, y, z))

    @property
    def has_stopped(self) -> bool:
        return self._done == len(self._path)

    @property
    def log(self) -> Array:
        return self._rows[: self._done]

    def exchange(self, news: News) -> Feeling:
        self._renderer.move(news.poses, self._step)
        self._exchanges += 1
        until = self._path[0, 0] + (self._exchanges - _ROUNDING) * self._step
        self.play(int(np.searchsorted(self._path[:, 0], until)))
        return self.feeling

    def listen(self) -> Feeling:
        return self.feeling

    def play(self, end: int) -> None:
        """Up to this row."""
        renderer, stylus, chosen = self._renderer, self._renderer.stylus, slice(self._done, end)
        for (time, x, y, z, grab), dt in zip(self._path[chosen].tolist(), self._spans[chosen].tolist(), strict=True):
            force = renderer.update(x, y, z, dt, grab != 0)
            self._rows[self._done] = (time, x, y, z, *stylus.shown, *force)
            self._done += 1
        if self._done:
            force = Vec3(*self._rows[self._done - 1, -3:].tolist())
            self.feeling = Feeling(stylus.hand, stylus.shown, force, stylus.velocity, loads=renderer.loads())

    def close(self) -> None:
        """It holds nothing."""
