"""The inputs of a site that is driven from Python, from which its recording is made when it is written."""

import json
import zlib
from collections.abc import Iterator
from typing import Any

from worksite.dynamics.plugin import Plugin
from worksite.recording.frames import Json, to_json
from worksite.site.inputs import InputWatch
from worksite.site.seat import STEPS_PER_ACTION
from worksite.site.site import BareSite

_BLOCK = 1000  # inputs


class Journal(Plugin):
    """Saved states share the earlier blocks."""

    def __init__(self, site: BareSite[Any]) -> None:
        self._site, self._watch = site, InputWatch()
        self._blocks: tuple[bytes, ...] = ()
        self._recent: list[tuple[int, Json]] = []

    @property
    def period(self) -> int:  # type: ignore[override]
        """It is due at once when a seat has been changed from outside."""
        seats = self._site.seats
        return 1 if self._watch.has_news(seats) else STEPS_PER_ACTION if any(seat.driver for seat in seats) else 0

    def update(self) -> None:
        steps = self._site.engine.steps
        self._recent += [(steps, given) for given in self._watch.news(self._site.seats)]
        if len(self._recent) >= _BLOCK:
            self._blocks, self._recent = (*self._blocks, zlib.compress(to_json(self._recent), 1)), []

    def inputs(self) -> Iterator[tuple[int, Json]]:
        """Each with the number of steps before it."""
        for block in self._blocks:
            yield from json.loads(zlib.decompress(block))
        yield from self._recent

    def save(self) -> Any:
        return self._blocks, tuple(self._recent), dict(self._watch.seen)

    def restore(self, saved: Any) -> None:
        self._blocks, self._recent, self._watch.seen = saved[0], list(saved[1]), dict(saved[2])
