"""Sums up the forwarders' work, for a run's files."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.app.seat import Seat
from worksite.app.site import Site
from worksite.forest.forest import Forest
from worksite.outputs.results import HauledLog, HaulResult, Log, StackResult
from worksite.scoring.catalogue import TreeRow
from worksite.scoring.hauling import Load
from worksite.scoring.hauling_summary import hauling_scores, load_row
from worksite.site.timber_places import BUNK, LANDING, Whereabouts, missorted, stacks_of
from worksite.timber.loads import ForwardedLoad, PartialLoad


def haul_of(site: Site, seats: Sequence[Seat], logs: Sequence[Log]) -> HaulResult:
    """`logs` are all the site's. Loads are numbered over all the machines, in the order of their unloading."""
    found, labels = site.whereabouts(), [each.label for each in site.forest.tally.assortments]
    stacks, numbers = stacks_of(found), found.logs.numbers.tolist()
    loads = [(load, seat, own) for seat in seats for load in seat.haul_scorer.loads if len(own := _of(load, found))]
    loads.sort(key=lambda each: each[0].unloaded_at)
    load_of = {index: number for number, (_, _, own) in enumerate(loads, 1) for index in own.tolist()}
    rows: list[TreeRow] = [
        {"load": number, "machine": seat.machine.number + 1, **load_row(load, found.logs.only(own), seat.haul_scorer)}
        for number, (load, seat, own) in enumerate(loads, 1)
    ]
    wrong, given = missorted(found, stacks), {number: why for seat in seats for number, why in seat.left.items()}
    return HaulResult(
        scores=seats[0].scores if len(seats) == 1 else hauling_scores([seat.haul_scorer for seat in seats]),
        logs=tuple(
            HauledLog(log, labels[kind], load_of.get(k), bool(wrong[k]), _why_left(found, k, given.get(numbers[k])))
            for k, (log, kind) in enumerate(zip(logs, found.logs.kinds.tolist(), strict=True))
        ),
        loads=tuple(rows),
        stacks=tuple(StackResult(labels[k.kind], tuple(k.members.tolist()), k.unevenness) for k in stacks),
        landing=site.landing,
    )


def _of(load: Load, found: Whereabouts) -> np.ndarray:
    """The indices of its logs that lie at the landing."""
    return np.flatnonzero(np.isin(found.logs.numbers, list(load.logs)) & (found.places == LANDING))


def _why_left(found: Whereabouts, index: int, given: str | None) -> str:
    if found.places[index] == LANDING:
        return ""
    if found.held[index] or found.places[index] == BUNK:
        return given or f"in the {'grapple' if found.held[index] else 'bunk'} when the run ended"
    return given or "not fetched before the run ended"


def forwarded_by(site: Site, seat: Seat) -> tuple[ForwardedLoad, ...]:
    """Its loads, as a production file has them."""
    found, kinds, loads = site.whereabouts(), site.forest.tally.assortments, []
    for load in seat.haul_scorer.loads:
        logs, parts = found.logs.only(_of(load, found)), []
        for index in np.unique(logs.kinds).tolist():
            own, (label, species, product) = logs.only(logs.kinds == index), kinds[index]
            over, under = float(own.volumes.sum()), _under_bark(site.forest, own.numbers.tolist())
            group, name = (site.forest.pricing.groups[species].name, product.name) if species and product else ("", "")
            parts.append(PartialLoad(label, group, name, len(own.numbers), over, under, float(own.masses.sum())))
        loads += [ForwardedLoad(load.distance, tuple(parts), load.unloaded_at)] * bool(parts)
    return tuple(loads)


def _under_bark(forest: Forest, numbers: Sequence[int]) -> float:
    """m³."""
    trees = map(forest.stem, dict.fromkeys(forest.stem(number).tree for number in numbers))
    logs = (log for tree in trees for log in forest.pricing.record(tree, [k in numbers for k in tree.pieces]).logs)
    return math.fsum(m3 for log in logs for name, m3 in log.volumes.items() if name.startswith("m3sub"))
