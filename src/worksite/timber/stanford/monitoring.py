"""Reading .mom files: a machine's engine time, fuel and travel."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from worksite.errors import InputError
from worksite.timber.stanford.elements import (
    FORWARDING,
    MONITORING,
    PRODUCTION,
    BadElement,
    Element,
    children,
    find,
    name_of,
    number,
    parts_of,
    text,
    value,
)
from worksite.units import M_PER_KM, SECONDS_PER_HOUR

MAX_PERIODS = 1_000_000
_NEGLIGIBLE = 1e-9  # s, l or m³. Less counts as not reported, so that every rate is finite.


class Period(NamedTuple):
    """One interval of work or, in a file of sums, all of an operator's work on an object."""

    identity: tuple[str, ...]  # A later file repeats it, perhaps grown.
    engine_s: float
    fuel_l: float
    driven_m: float
    stems: float
    m3sob: float


def periods_in(path: Path) -> Iterator[Period]:
    """None for a production file."""
    machine = ""
    try:
        for count, element in enumerate(parts_of(path, MONITORING, (*PRODUCTION, *FORWARDING))):
            if count > MAX_PERIODS:
                raise BadElement(element, f"is past the limit of {MAX_PERIODS:,} periods of work.")
            if name_of(element) == "MachineKey":
                machine = (element.text or "").strip()
            else:
                yield _period(element, machine)
    except BadElement as error:
        raise InputError(f"{path}, {error}") from None


def _period(element: Element, machine: str) -> Period:
    names = ("OperatorKey", "ObjectKey", "SubObjectKey", "MonitoringStartTime", "StartTime")
    data = find(element, "OtherMachineData")
    harvested = list(children(data, "HarvesterData"))
    volumes = (each for part in harvested for each in children(part, "TotalVolumeOfHarvestedLogs"))
    seconds, fuel, driven = (number(data, name, 0.0) for name in ("EngineTime", "FuelConsumption", "DrivenDistance"))
    return Period(
        (machine, name_of(element), *(text(element, name) for name in names)),
        seconds,
        fuel,
        driven,
        sum(number(part, "NumberOfHarvestedStems", 0.0) for part in harvested),
        sum(value(each) for each in volumes if each.get("harvestedLogsVolumeCategory", "").startswith("m3sob")),
    )


def monitored(paths: Sequence[Path], notes: list[str]) -> dict[str, float]:
    """Sums and rates, with each period counted once. Empty if no file has any."""
    latest: dict[tuple[str, ...], Period] = {}
    for path in paths:
        seen: Counter[tuple[str, ...]] = Counter()
        for period in periods_in(path):  # Within one file, two that begin together are different work.
            seen[period.identity] += 1
            key = (*period.identity, str(seen[period.identity]))
            if key not in latest or period.engine_s >= latest[key].engine_s:
                latest[key] = period
    by_interval = {key[0] for key in latest if key[1].startswith("Individual")}
    periods = [each for key, each in latest.items() if key[1].startswith("Individual") or key[0] not in by_interval]
    if len(periods) < len(latest):
        notes.append("Left out the sums of a machine whose intervals were given too.")
    if not periods:
        return {}
    by_machine: dict[str, list[Period]] = {}
    for each in periods:
        by_machine.setdefault(each.identity[0], []).append(each)
    machines, whole = list(map(_summed, by_machine.values())), _summed(periods)
    figures = {
        "engine_h": whole.engine_s / SECONDS_PER_HOUR,
        "fuel_l": whole.fuel_l,
        "driven_km": whole.driven_m / M_PER_KM,
        "fuel_l_per_h": _rate((SECONDS_PER_HOUR * each.fuel_l, each.engine_s) for each in machines),
        "monitored_stems": round(whole.stems) or None,
        "monitored_m3sob": whole.m3sob if whole.stems else None,
        "m3_per_engine_h": _rate((SECONDS_PER_HOUR * each.m3sob, each.engine_s) for each in machines),
        "fuel_l_per_m3": _rate((each.fuel_l, each.m3sob) for each in machines),
    }
    return {name: round(figure, 4) for name, figure in figures.items() if figure is not None}


def _summed(periods: Sequence[Period]) -> Period:
    return Period((), *map(math.fsum, list(zip(*periods, strict=True))[1:]))


def _rate(machines: Iterable[tuple[float, float]]) -> float | None:
    """Over those that report both figures. A forwarder cuts no stems, and some machines have no fuel meter."""
    known = [pair for pair in machines if min(pair) > _NEGLIGIBLE]
    return math.fsum(amount for amount, _ in known) / math.fsum(per for _, per in known) if known else None
