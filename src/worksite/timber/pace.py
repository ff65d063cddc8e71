"""A machine's pace, from the times at which it felled its stems."""

import statistics
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from worksite.timber.stems import CutStem
from worksite.units import SECONDS_PER_HOUR

LONGEST_GAP = 180.0  # s. A longer one holds a break or a repair.


class Stamp(NamedTuple):
    machine: str
    time: float  # s
    volume: float  # m³ of its logs
    name: object = None  # the caller's
    bunch: str = ""  # the key of the stems that were in the head with it


class Cycle(NamedTuple):
    """From the felling of one stem to that of the next. Stems of one stamp or one bunch share the time equally."""

    seconds: float
    volume: float
    name: object


def stamp_of(stem: CutStem, name: object = None) -> list[Stamp]:
    """None, if it has no time."""
    return [Stamp(stem.machine, stem.harvested.timestamp(), stem.volume, name, stem.bunch)] if stem.harvested else []


def cycles_of(stamps: Iterable[Stamp]) -> list[Cycle]:
    """Those that took under LONGEST_GAP."""
    groups: list[list[Stamp]] = []
    for stamp in sorted(stamps, key=lambda stamp: (stamp.machine, stamp.time)):
        if not (groups and _go_together(groups[-1][-1], stamp)):
            groups.append([])
        groups[-1].append(stamp)
    return [
        Cycle((later.time - group[0].time) / len(group), stamp.volume, stamp.name)
        for group, (later, *_) in pairwise(groups)
        if later.machine == group[0].machine and later.time - group[0].time < LONGEST_GAP
        for stamp in group
    ]


def _go_together(one: Stamp, other: Stamp) -> bool:
    return one.machine == other.machine and (one.time == other.time or one.bunch == other.bunch != "")


def median_seconds(cycles: Sequence[Cycle]) -> float | None:
    return statistics.median(cycle.seconds for cycle in cycles) if cycles else None


def productivity(cycles: Sequence[Cycle]) -> dict[str, float]:
    """Empty if there are none."""
    if not cycles:
        return {}
    hours = sum(cycle.seconds for cycle in cycles) / SECONDS_PER_HOUR
    return {
        "timed_stems": len(cycles),
        "work_h": round(hours, 4),
        "median_stem_s": round(median_seconds(cycles) or 0.0, 2),
        "stems_per_h": round(len(cycles) / hours, 1),
        "m3_per_h": round(sum(cycle.volume for cycle in cycles) / hours, 2),
    }
