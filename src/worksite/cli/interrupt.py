"""Ctrl-C, in a command whose work is worth keeping."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class CtrlC:
    """Counts presses. One beyond `patience` raises KeyboardInterrupt."""

    def __init__(self) -> None:
        self.patience = 0.0
        self._presses = 0

    def pressed(self) -> bool:
        return self._presses > 0

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        self._presses += 1
        if self._presses > self.patience:
            raise KeyboardInterrupt

    @contextmanager
    def watching(self) -> Iterator[None]:
        previous = signal.signal(signal.SIGINT, self._on_signal)
        try:
            yield
        except Exception:
            if self.pressed() and not self.patience:  # Importers and the compiler turn an interrupt into other errors.
                raise KeyboardInterrupt from None
            raise
        finally:
            signal.signal(signal.SIGINT, previous)
