"""Forwarders' loads summed over files, with each counted once."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from worksite.timber.loads import ForwardedLoad, PartialLoad
from worksite.timber.stanford.forwarded import loads_in
from worksite.units import M_PER_KM

Row = dict[str, str | int | float]
_DECIMALS = 4


class Forwarded(NamedTuple):
    overall: Row
    products: list[Row]  # A load of several counts once for each.
    work: dict[str, float]


def forwarded_in(paths: Sequence[Path], notes: list[str]) -> Forwarded:
    latest: dict[tuple[str, str], ForwardedLoad] = {}
    count = 0
    for identity, load in (each for path in paths for each in loads_in(path)):
        latest[identity], count = load, count + 1
    loads, by_product = list(latest.values()), dict[tuple[str, str], list[tuple[int, PartialLoad]]]()
    for number, part in ((number, part) for number, load in enumerate(loads) for part in load.parts):
        by_product.setdefault((part.species, part.product), []).append((number, part))
    parts = [part for load in loads for part in load.parts]
    notes += [f"Merged {count - len(loads):,} repeated records of loads."] * (count > len(loads))
    if lacking := sum(not all(part.m3sob for part in load.parts) for load in loads):
        notes.append(f"Loads with wood that has no volume in m3sob, which that sum therefore lacks: {lacking:,}.")
    if any(part.m3sob == part.m3sub > 0 for part in parts):
        notes.append("The forwarder gives the same figure over and under bark, so one of them is only a copy.")
    products: list[Row] = [
        {"species": species, "product": product, **_summed(len({k for k, _ in own}), [part for _, part in own])}
        for (species, product), own in sorted(by_product.items())
    ]
    return Forwarded(_summed(len(loads), parts), products, _work(loads))


def _summed(loads: int, parts: Sequence[PartialLoad]) -> Row:
    fields = {"m3sob": "m3sob", "m3sub": "m3sub", "mass_kg": "mass"}
    sums = {name: round(math.fsum(getattr(part, own) for part in parts), _DECIMALS) for name, own in fields.items()}
    return {"loads": loads, "logs": sum(part.logs for part in parts), **sums}


def _work(loads: Sequence[ForwardedLoad]) -> dict[str, float]:
    """Each mean is of the loads that give the figure."""
    volumes = [m3 for load in loads if (m3 := math.fsum(part.m3sob for part in load.parts))]
    distances = [load.distance / M_PER_KM for load in loads if load.distance]
    means = {"m3sob_per_load": volumes, "km_per_load": distances}
    return {name: round(math.fsum(each) / len(each), _DECIMALS) for name, each in means.items() if each}
