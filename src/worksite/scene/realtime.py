"""The fixed-step loop that keeps a run to the clock: wait for the tick, read input, step, write output."""

import gc
import time
from collections import deque
from collections.abc import Callable

from worksite.scene.simulation import Run

_SHOW_TIME = 0.02  # s between frames
_SHORTEST_SLEEP = 0.001  # s: shorter steps are taken several at a time
_MOST_BEHIND = 0.5  # s. After a longer hold-up, such as a closed lid, the run carries on from where it was.


class RealTime:
    """It never skips a step. When steps take longer than they simulate, the run is slower than the clock."""

    def __init__(self, run: Run, show: Callable[[], None], paused: bool = False) -> None:
        """`show` is called after each capture, in the loop's thread."""
        self.run, self.paused = run, paused
        self.lost = 0.0  # s by which it has fallen behind the clock for good
        self.listen: Callable[[], None] = lambda: None  # before each tick, where no other thread takes messages
        self._show = show
        self._posted: deque[Callable[[], None]] = deque()
        self._shown_at = 0.0

    def post(self, action: Callable[[], None]) -> None:
        """From any thread: have something done before the next tick."""
        self._posted.append(action)

    def attend(self) -> None:
        """Do what has been posted."""
        for _ in range(len(self._posted)):
            self._posted.popleft()()

    def show(self) -> None:
        self._shown_at = time.perf_counter()
        self.run.simulation.capture()
        self._show()

    def keep_time(self, should_stop: Callable[[], bool]) -> None:
        gc.freeze()  # Else a full collection walks the compiler's objects, and holds up a step for tens of ms.
        try:
            self._loop(should_stop)
        finally:
            gc.unfreeze()
        self.show()

    def _loop(self, should_stop: Callable[[], bool]) -> None:
        dt, due = self.run.simulation.dt, time.perf_counter()
        while not should_stop():
            early = due - time.perf_counter()
            if early >= _SHORTEST_SLEEP:
                time.sleep(min(early, _SHOW_TIME))
            elif early < -_MOST_BEHIND:
                self.lost, due = self.lost - early, due - early
            self.listen()
            answering = bool(self._posted)  # What a driver does is shown at once.
            self.attend()
            if early <= _SHOW_TIME:
                self.run.tick(self.paused)
                due += _SHOW_TIME if self.paused or self.run.failure else dt
            if answering or time.perf_counter() - self._shown_at > _SHOW_TIME - min(dt, _SHOW_TIME) / 2:
                self.show()
