"""A working week

A harvester and a forwarder clear a generated stand on soft ground, for five days of eight hours. Each day is a new
process that opens the last one's `site.wss`. Energy is audited at every step, as in `endurance.py`, and that is in a
step's time. Most of that time follows the logs that are awake, so the quickest hour shows what the site's size costs.

The mean grows with the landing's stacks. A step costs 4 to 7 µs for each pair of shapes that touch, on any day, and a
bundle that is laid on a stack wakes its upper layers. On a stack of 1,500 logs that is some 150 of them, at 2 ms a
step, and about one step in 60 takes over 10 ms. The first touch after a resume wakes the whole stack, once.
Logs that sleep add little: 8,530 of them, a tenth.
The forwarder's operator adds some 0.05 ms as its trips and its searches for a route get longer.
"""

import argparse
import json
import multiprocessing
import tempfile
from pathlib import Path
from time import thread_time
from typing import NamedTuple

import psutil

from common import judged, progress, table

import worksite as ws
from audit import Audit
from worksite.site.stored.document import packed
from worksite.site.timber_places import LANDING

DAYS, PARTS, HOUR = 5, 8, 3600
TREES_AN_HOUR = 100  # which is more than it fells
MOST_GAINED = 5e3  # J
STEPS_PER_LOOK = 500  # for numbers that are not finite


class Day(NamedTuple):
    logs: tuple[int, int]  # in the morning, and in the evening
    felled: int
    landed: float  # m³
    ended: list[str]
    lost: int
    gained: float  # J
    steps: list[float]  # ms, in each part of the day
    memory: list[float]  # MB, likewise
    size: float  # MB of the file


def morning(path: Path, hours: float) -> ws.Site:
    if path.exists():
        return ws.Site.load(path)
    site = ws.Site(generated_trees=round(DAYS * hours * TREES_AN_HOUR), soil="soft")
    for machine in ("harvester", "forwarder"):
        site.add(machine)
    return site


def work(path: Path, hours: float) -> Day:
    site, steps, memory = morning(path, hours), [], []
    audit, logs = Audit(site), len(site.logs)
    audit.period = STEPS_PER_LOOK
    for seat in site.seats:
        seat.automatic()
    for _ in range(PARTS):
        began, count = thread_time(), round(hours * HOUR / PARTS / site.world.dt)
        site.step(count)
        steps.append(1000 * (thread_time() - began) / count)
        memory.append(psutil.Process().memory_info().rss / 1e6)
        progress(f"{site.time / HOUR:.2f} h: {steps[-1]:.3f} ms, {memory[-1]:.0f} MB, {audit.gained:.0f} J")
        progress(", ".join(seat.activity for seat in site.seats))
    size, found = path.write_bytes(packed(site.document())) / 1e6, site.whereabouts()
    felled, landed = int((~site.forest.standing).sum()), float(found.logs.volumes[found.places == LANDING].sum())
    ended, lost = [seat.ended for seat in site.seats if seat.ended], site.bodies_lost() + (not audit.is_finite)
    return Day((logs, len(site.logs)), felled, landed, ended, lost, audit.gained, steps, memory, size)


def day_of(folder: Path, number: int, hours: float) -> Day:
    """One that has been worked already is not worked again, so a week that was stopped goes on where it was."""
    record = folder / f"day-{number}.json"
    if not record.exists():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            record.write_text(json.dumps(pool.apply(work, (folder / "site.wss", hours))), "utf-8")
    return Day(*json.loads(record.read_bytes()))


def column(day: Day, logs_before: int) -> dict[str, str]:
    lost = day.lost + abs(day.logs[0] - logs_before)
    return {
        "Trees felled so far": f"{day.felled:,}",
        "m³ at the landing": f"{day.landed:.0f}",
        "Machines that stopped": judged(", ".join(day.ended) or "None", not day.ended),
        "Logs or bodies lost": judged(str(lost), not lost),
        "Greatest rise in energy, kJ": judged(f"{day.gained / 1000:.1f}", day.gained < MOST_GAINED),
        "A step, ms: quickest hour; mean": f"{min(day.steps):.2f}; {sum(day.steps) / PARTS:.2f}",
        "Memory, MB: first hour; last": f"{day.memory[0]:.0f}; {day.memory[-1]:.0f}",
        "`site.wss`, MB": f"{day.size:.1f}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=8, help="in a day")
    parser.add_argument("--keep", type=Path, help="a folder for site.wss and each day's figures")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        days = [day_of(Path(asked.keep or name), number + 1, asked.hours) for number in range(DAYS)]
    columns = [column(day, logs) for day, logs in zip(days, [0, *(day.logs[1] for day in days)], strict=False)]
    table([f"Day, of {asked.hours:g} hours", *range(1, DAYS + 1)], [[k, *(c[k] for c in columns)] for k in columns[0]])
