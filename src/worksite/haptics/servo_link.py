"""The simulation's end of the servo loop."""

import contextlib
import json
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np

from worksite.errors import InputError, SimulationError
from worksite.geometry.vectors import Array
from worksite.haptics import servo_process
from worksite.haptics.mailbox import Mailbox
from worksite.haptics.messages import HEAD, LOG_COLUMNS, MOST_FEELING, Feeling, News, Setup

_PATIENCE = 5.0  # s for it to stop
_PUSHING = ", so the device may still push. Keep hold of it, and switch it off"


class ServoLink:
    def __init__(self, setup: Setup, logs: bool = False) -> None:
        self._exit = contextlib.ExitStack()
        self._folder = folder = Path(self._exit.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        self._outbox = Mailbox(folder / servo_process.NEWS, HEAD + setup.poses.size)
        self._inbox = Mailbox(folder / servo_process.FEELINGS, MOST_FEELING)
        self._exit.callback(self._outbox.close)
        self._exit.callback(self._inbox.close)
        command = [sys.executable, "-P", "-m", servo_process.__name__, str(folder), "log" if logs else ""]
        self._process = self._exit.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        self.name, self.feeling = setup.device, Feeling(setup.centre, setup.centre)
        self.failure: str | None = None  # why it stopped, if it was not asked to
        self.lateness: dict[str, float] = {}
        self.log: Array = np.zeros((0, len(LOG_COLUMNS)))
        try:
            self._start(setup)
        except BaseException:
            self.close()
            raise

    def _start(self, setup: Setup) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError):
            pickle.dump(setup, self._process.stdin)
            self._process.stdin.flush()
        if "refused" in (ready := self._answer()):
            raise InputError(ready["refused"])
        if "name" not in ready:
            raise SimulationError(f"{setup.device} could not be started: {ready.get('failed', 'its process died')}")
        self.name, self.stiffness, self.is_rate, self.warnings = (
            ready[k] for k in ("name", "stiffness", "rate", "warnings")
        )

    def exchange(self, news: News) -> Feeling:
        if not self.has_stopped:
            self._outbox.post(news.packed())
        return self.listen()

    def listen(self) -> Feeling:
        """Once it has stopped, the device presses on nothing."""
        if self._process.poll() is not None:
            self.close()
            self.feeling = Feeling(self.feeling.hand, self.feeling.proxy)
        elif (numbers := self._inbox.collect()) is not None:
            self.feeling = Feeling.unpacked(numbers)
        return self.feeling

    @property
    def has_stopped(self) -> bool:
        return self._process.returncode is not None

    def close(self) -> None:
        assert self._process.stdin is not None
        if self._process.stdin.closed:
            return
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self._process.kill()
        last = self._answer()
        self.lateness = last.get("lateness", {})
        if not self.lateness:
            cause = last.get("failed") or last.get("refused")
            force = ". The force was set to zero" if cause and not last.get("pushing") else _PUSHING
            self.failure = f"{self.name} stopped: {cause or 'its process died'}{force}"
        if (path := self._folder / servo_process.LOG).exists():
            numbers, width = np.fromfile(path), len(LOG_COLUMNS)
            self.log = numbers[: len(numbers) // width * width].reshape(-1, width)
        self._exit.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _answer(self) -> dict[str, Any]:
        assert self._process.stdout is not None
        return dict(json.loads(self._process.stdout.readline() or "{}"))
