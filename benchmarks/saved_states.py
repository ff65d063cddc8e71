"""Saving and restoring a site

The automatic operator clears a generated stand of 200 trees, and thins another, where it brushes past many that stay.
Every 100 simulated seconds, whatever it is doing, the site is saved and restored five times, and the median counts for
that moment. The target is under 5 ms for each.
"""

import pickle
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from common import judged, paragraph, table

import worksite as ws
from rig import site_on
from worksite.forest.tract import load_tract
from worksite.site.stored.document import packed

TARGET = 5  # ms


def ms(call: Callable[..., object], *arguments: Any) -> float:
    times = []
    for _ in range(5):
        began = perf_counter()
        call(*arguments)
        times.append(1000 * (perf_counter() - began))
    return statistics.median(times)


def describe_file(site: ws.Site) -> str:
    with tempfile.TemporaryDirectory() as folder:
        size = (path := Path(folder, "site.wss")).write_bytes(packed(document := site.document())) / 1e6
        return (
            f"The clear cut's `site.wss` is {size:.1f} MB. "
            f"It holds the loop up for {ms(site.document):.0f} ms, is compressed in "
            f"{ms(packed, document):.0f} ms on another thread, and opens in {ms(ws.Site.load, path):.0f} ms."
        )


def work(site: ws.Site) -> list[str]:
    (seat := site.add()).automatic()
    moments = []
    while not seat.ended:
        state = site.save_state()
        moments.append((ms(site.save_state), ms(site.restore_state, state), len(pickle.dumps(state)) / 1e6))
        site.step(10_000)
    *times, sizes = zip(*moments, strict=True)
    figures = [judged(f"{statistics.median(each):.1f}; {max(each):.1f}", max(each) < TARGET) for each in times]
    return [str(seat.scores["trees"]), *figures, f"{max(sizes):.0f}"]


if __name__ == "__main__":
    cleared, tract = ws.Site(), load_tract()
    thinned = site_on(replace(tract, stand=replace(tract.stand, cut=np.arange(len(tract.stand)) % 4 == 0)))
    rows = [["Clear cut", *work(cleared)], ["Thinning", *work(thinned)]]
    table(["", "Trees taken", "Saving: median; worst, ms", "Restoring", "Largest, pickled, MB"], rows)
    paragraph(describe_file(cleared))
