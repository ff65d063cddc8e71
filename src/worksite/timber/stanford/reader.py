"""Reading .hpr and .pin files a stem at a time."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from worksite.errors import InputError
from worksite.files.table import quote
from worksite.timber.bark import TYPICAL_BARK
from worksite.timber.prices import MAX_DIAMETER, MAX_LENGTH, MAX_PRODUCTS, PriceList, SpeciesGroup
from worksite.timber.species import Species
from worksite.timber.stanford.definitions import read_group, read_product
from worksite.timber.stanford.elements import (
    NS,
    BadElement,
    Element,
    children,
    date,
    find,
    name_of,
    number,
    parts_of,
    text,
    value,
)
from worksite.timber.stanford.grades import read_grades
from worksite.timber.stems import CutLog, CutStem, Profile
from worksite.units import CM_PER_M

MAX_STEMS = 1_000_000
_BODIES = tuple(NS + f"{count}Tree{work}Stem" for count in ("Single", "Multi") for work in ("Processed", "Felled"))
_MAX_VOLUME = 1000.0  # m³
_TURN, _DEGREE = 360, 111_300  # degrees; and m in one of latitude
_LEAST_LONGITUDE, _LEAST_LATITUDE = -360, -90  # degrees


@dataclass
class Definitions:
    """One machine's, as far as they have been read. They come before its stems."""

    machine: str
    prices: PriceList
    product_names: dict[str, str] = field(default_factory=dict)  # by key, the unclassified too
    program: str = ""  # the control system, and its version

    def group_of(self, stem: CutStem) -> SpeciesGroup:
        return self.prices.groups.get(stem.group) or SpeciesGroup(stem.group, f"Species group {stem.group}")


class StanfordFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.definitions = Definitions("", PriceList(path.name))

    def stems(self, *, profiles: bool = True, others: tuple[str, ...] = ()) -> Iterator[CutStem]:
        """In the file's order. `definitions` are then those of the stem's machine. `others` are kinds with none."""
        count = 0
        try:
            for element in parts_of(self.path, others=others):
                if element.tag != NS + "Stem":
                    self._define(element)
                elif (count := count + 1) > MAX_STEMS:
                    raise BadElement(element, f"is past the limit of {MAX_STEMS:,} stems.")
                else:
                    yield _stem(element, self.definitions, profiles)
        except BadElement as error:
            raise InputError(f"{self.path}, {error}") from None

    def price_list(self, given: Mapping[str | float, Species]) -> PriceList:
        """That of the first machine, which is read no further than its first stem."""
        next(self.stems(profiles=False), None)
        prices = self.definitions.prices
        if not prices.products:
            raise InputError(f"{self.path} has no product with prices.")
        undefined = [
            key for key in dict.fromkeys(each.group for each in prices.products.values()) if key not in prices.groups
        ]
        prices.groups |= {key: SpeciesGroup(key, key, key) for key in undefined}  # A .pin only names its groups.
        prices.name_groups(given)
        for key, group in prices.groups.items():
            if (species := prices.species_of(group)) and key in undefined:
                prices.groups[key] = replace(group, bark=TYPICAL_BARK[species])
            if species and group.species is None:
                prices.notes.append(
                    f"{prices.name}: took the species group {quote(group.name)} for {species}, by its products' names."
                )
        return prices

    def _define(self, element: Element) -> None:
        known, kind = self.definitions, name_of(element)
        if kind == "MachineKey":
            self.definitions = Definitions((element.text or "").strip(), PriceList(self.path.name))
        elif kind == "MachineApplicationVersion":
            known.program = (element.text or "").strip()
        elif len(known.product_names) + len(known.prices.groups) >= MAX_PRODUCTS:
            raise BadElement(element, f"is past the limit of {MAX_PRODUCTS:,} products and species groups.")
        elif kind == "SpeciesGroupDefinition":
            group = read_group(element)
            known.prices.groups[group.key] = group
        else:
            key = text(element, "ProductKey") or text(element, "ProductUserID")
            if key in known.product_names and not text(element, "ProductKey"):
                key += f" ({len(known.product_names) + 1})"  # another version, in a .pin
            known.product_names[key] = text(element, "UnclassifiedProductDefinition/ProductName") or "Unclassified"
            if (classified := find(element, "ClassifiedProductDefinition")) is not None:
                known.prices.products[key] = product = read_product(classified, key)
                known.product_names[key] = product.name


def _stem(element: Element, known: Definitions, profiles: bool) -> CutStem:
    if not (key := text(element, "StemKey")):
        raise BadElement(element, "has no StemKey.")
    body = next(element.iterchildren(*_BODIES), None)
    logs: list[CutLog] = []
    for log in children(body, "Log"):
        logs.append(_log(log, logs[-1].start + logs[-1].length if logs else 0))
    return CutStem(
        machine=known.machine,
        site=text(element, "ObjectKey"),
        key=key,
        group=text(element, "SpeciesGroupKey"),
        category=text(element, "ProcessingCategory"),
        harvested=date(element, "HarvestDate"),
        dbh=number(body, "DBH", 0.0, most=MAX_DIAMETER),
        grades=read_grades(body, logs, known.prices.products, known.program),
        logs=tuple(logs),
        volumes={
            each.get("stemVolumeCategory", ""): value(each, most=_MAX_VOLUME) for each in children(body, "StemVolume")
        },
        profile=_profile(body) if profiles else None,
        position=_tip_position(element) if profiles else None,
        machine_position=_position(element, "Base machine") if profiles else None,
        bunch=text(body, "StemBunchKey"),
    )


def _by_machine(parent: Element, name: str) -> list[Element]:
    """A control log was also measured by hand. The machine's figures come last here, and so prevail."""
    return sorted(children(parent, name), key=lambda each: each.get("logMeasurementCategory") == "Machine")


def _log(element: Element, start: int) -> CutLog:
    if not (measurements := _by_machine(element, "LogMeasurement")):
        raise BadElement(element, "has no LogMeasurement.")
    measured = measurements[-1]
    length = round(number(measured, "LogLength", most=MAX_LENGTH - start))
    volumes = {
        each.get("logVolumeCategory", ""): value(each, most=_MAX_VOLUME) for each in _by_machine(element, "LogVolume")
    }
    diameters = {
        each.get("logDiameterCategory", ""): value(each, most=MAX_DIAMETER)
        for each in children(measured, "LogDiameter")
    }
    return CutLog(text(element, "ProductKey"), start, length, volumes, diameters)


def _profile(body: Element | None) -> Profile | None:
    for diameters in children(body, "StemDiameters"):
        if diameters.get("diameterCategory", "Over bark") == "Over bark":
            readings: dict[float, list[float]] = {}  # A head may give two crosswise at one place.
            for each in children(diameters, "DiameterValue"):
                at = value(each, "diameterPosition", most=MAX_LENGTH)
                readings.setdefault(at, []).append(value(each, most=MAX_DIAMETER))
            if len(positions := sorted(readings)) > 1:
                return Profile(
                    np.array(positions), np.array([sum(readings[at]) / len(readings[at]) for at in positions])
                )
    return None


def _tip_position(stem: Element) -> tuple[float, float] | None:
    """From a receiver on the crane, or else from the machine's and the crane's angle and reach."""
    tip, machine = _position(stem, "Crane tip"), _position(stem, "Base machine")
    booms = (each for each in children(stem, "BoomPositioning") if each.get("boomPositioningCategory") == "Felling")
    boom = next(booms, None)
    if machine is None or tip not in (None, machine) or boom is None or not text(boom, "MachineBearing"):
        return tip
    bearing = math.radians(sum(number(boom, name, 0.0, -_TURN, _TURN) for name in ("MachineBearing", "BoomAngle")))
    reach = number(boom, "BoomExtension", 0.0, most=MAX_LENGTH) / CM_PER_M / _DEGREE
    east = reach * math.sin(bearing) / math.cos(math.radians(machine[1]))
    return (machine[0] + east, machine[1] + reach * math.cos(bearing)) if reach else tip


def _position(stem: Element, receiver: str) -> tuple[float, float] | None:
    for place in children(stem, "StemCoordinates"):
        if place.get("receiverPosition", "").startswith(receiver):
            east = number(place, "Longitude", 0.0, _LEAST_LONGITUDE)
            north = number(place, "Latitude", 0.0, _LEAST_LATITUDE)
            sides = {side for each in place for side in each.attrib.values()}
            if east or north:
                return (-abs(east) if "West" in sides else east), (-abs(north) if "South" in sides else north)
    return None
