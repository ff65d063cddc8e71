"""Keeps a run's `site.wss` up to date, so that a crash costs little."""

import threading
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

from worksite.app.site import Site
from worksite.errors import InputError
from worksite.files.atomic import write_files
from worksite.recording.frames import Json
from worksite.site.site import DT
from worksite.site.stored.document import packed

_STEPS_BETWEEN = round(120 / DT)
_MOST_OF_THE_TIME = 0.05  # that a very large site may spend being written, in a run that is quicker than real time


class Autosave:
    """It is compressed and written in a thread, so that the cab does not stall."""

    def __init__(self, site: Site, path: Path, complain: Callable[[str], None]) -> None:
        self._site, self._path, self._complain = site, path, complain
        self._due, self._free_at = _STEPS_BETWEEN, 0.0
        self._writing: threading.Thread | None = None
        self.has_failed = False  # the last time

    def look(self) -> None:
        """After steps."""
        if self._site.engine.steps >= self._due and perf_counter() >= self._free_at:
            self._due, self._free_at = self._site.engine.steps + _STEPS_BETWEEN, float("inf")
            self._writing = threading.Thread(target=self._write, args=(self._site.document(),))
            self._writing.start()

    def close(self) -> None:
        """Write the site as it is left."""
        if self._writing:
            self._writing.join()
        self._write(self._site.document())

    def _write(self, document: Json) -> None:
        began = perf_counter()
        try:
            write_files({self._path: packed(document)}, own=True)
            self.has_failed = False
        except InputError as error:
            if not self.has_failed:
                self._complain(f"{error} The run goes on.")
            self.has_failed = True
        self._free_at = began + (perf_counter() - began) / _MOST_OF_THE_TIME
