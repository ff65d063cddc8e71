"""Ctrl-C, a closed terminal or a request to end, in a command whose work is worth keeping."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class CtrlC:
    """Counts presses. One beyond `patience` raises KeyboardInterrupt. Other signals count as a first press."""

    def __init__(self) -> None:
        self.patience = 0.0
        self._presses = 0

    def pressed(self) -> bool:
        return self._presses > 0

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        self._presses = self._presses + 1 if number == signal.SIGINT else max(self._presses, 1)
        if self._presses > self.patience:
            raise KeyboardInterrupt

    @contextmanager
    def watching(self) -> Iterator[None]:
        heeded = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]  # as under nohup
        previous = {number: signal.signal(number, self._on_signal) for number in (signal.SIGINT, *heeded)}
        try:
            yield
        except Exception:
            if self.pressed() and not self.patience:  # Importers and the compiler turn an interrupt into other errors.
                raise KeyboardInterrupt from None
            raise
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)
