"""Production summed over files, with each stem counted once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from worksite.timber.load_totals import Forwarded, Row, forwarded_in
from worksite.timber.pace import Stamp, cycles_of, productivity, stamp_of
from worksite.timber.stanford.elements import FORWARDING, MONITORING, kinds_in
from worksite.timber.stanford.monitoring import monitored, periods_in
from worksite.timber.stanford.reader import StanfordFile
from worksite.timber.stems import CutStem, latest_records, repeats_note

VOLUMES = ("m3sob", "m3sub", "m3sobEstimated", "m3subEstimated")
_DECIMALS = 4


class _Stem(NamedTuple):
    species: str
    logs: tuple[tuple[str, tuple[float, ...]], ...]  # the product's name, and VOLUMES
    whole: tuple[float, ...]  # VOLUMES, of a stem that was only felled
    stamps: list[Stamp]


@dataclass
class Totals:
    overall: Row
    species: list[Row]
    products: list[Row]
    repeats: int  # stems that were met again, in a later snapshot
    notes: list[str] = field(default_factory=list)
    work: dict[str, float] = field(default_factory=dict)  # productivity, engine time and fuel, where files have them
    forwarded: Forwarded | None = None  # if any file is a forwarder's


def total_up(paths: Sequence[Path]) -> Totals:
    notes: list[str] = []
    stems, repeats = latest_records(record for path in paths for record in _records(path, notes))
    notes += repeats_note(repeats)
    work = productivity(cycles_of(stamp for stem in stems for stamp in stem.stamps)) | monitored(paths, notes)
    hauls = [path for path in paths if FORWARDING[0] in kinds_in(path)]
    forwarded = forwarded_in(hauls, notes) if hauls else None
    by_species: dict[str, list[_Stem]] = {}
    by_product: dict[tuple[str, str], list[tuple[float, ...]]] = {}
    for each in stems:
        by_species.setdefault(each.species, []).append(each)
        for product, volumes in each.logs:
            by_product.setdefault((each.species, product), []).append(volumes)
    return Totals(
        _of_stems(stems),
        [{"species": name, **_of_stems(group)} for name, group in sorted(by_species.items())],
        [
            {"species": species, "product": product, "logs": len(logs), **_summed(logs)}
            for (species, product), logs in sorted(by_product.items())
        ],
        repeats,
        notes,
        work | (forwarded.work if forwarded else {}),
        forwarded,
    )


def _records(path: Path, notes: list[str]) -> Iterator[tuple[CutStem, _Stem]]:
    file, stem = StanfordFile(path), None
    for stem in file.stems(profiles=False, others=(*MONITORING, *FORWARDING)):
        names = file.definitions.product_names
        logs = tuple((names.get(log.product, f"Product {log.product}"), _volumes(log.volumes)) for log in stem.logs)
        whole = _volumes({} if logs else stem.volumes)
        yield stem, _Stem(file.definitions.group_of(stem).name, logs, whole, stamp_of(stem))
    if stem is None and FORWARDING[0] not in kinds_in(path) and next(periods_in(path), None) is None:
        notes.append(f"{path} has no stems, and {len(file.definitions.prices.products):,} products with prices.")


def _volumes(given: dict[str, float]) -> tuple[float, ...]:
    return tuple(given.get(name, 0.0) for name in VOLUMES)


def _of_stems(stems: list[_Stem]) -> Row:
    logs = [volumes for stem in stems for _, volumes in stem.logs]
    felled = math.fsum(stem.whole[VOLUMES.index("m3sobEstimated")] for stem in stems)
    return {"stems": len(stems), "logs": len(logs), **_summed(logs), "m3sobFelledOnly": round(felled, _DECIMALS)}


def _summed(rows: Iterable[tuple[float, ...]]) -> Row:
    columns = list(zip(*rows, strict=True)) or [()] * len(VOLUMES)
    return {name: round(math.fsum(column), _DECIMALS) for name, column in zip(VOLUMES, columns, strict=True)}
