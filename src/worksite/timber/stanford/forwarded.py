"""Reading .fpr files: a forwarder's loads."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from worksite.errors import InputError
from worksite.timber.loads import ForwardedLoad, PartialLoad
from worksite.timber.prices import MAX_PRODUCTS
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

MAX_LOADS = 1_000_000
_MAX_VOLUME = 10_000.0  # m³. An operator may enter many loads as one.


@dataclass
class _Machine:
    """Its definitions, by their keys. They come before its loads."""

    key: str = ""
    groups: dict[str, str] = field(default_factory=dict)
    products: dict[str, tuple[str, str]] = field(default_factory=dict)  # its group's key, and its name
    deliveries: dict[str, tuple[str, list[str]]] = field(default_factory=dict)  # its name, and its products' keys

    def define(self, element: Element) -> None:
        kind = name_of(element).removesuffix("Definition")
        key = text(element, f"{kind}Key")
        if len(self.groups) + len(self.products) + len(self.deliveries) >= MAX_PRODUCTS:
            raise BadElement(element, f"is past the limit of {MAX_PRODUCTS:,} products, deliveries and species groups.")
        if kind == "SpeciesGroup":
            self.groups[key] = text(element, "SpeciesGroupName")
        elif kind == "Product":
            name = text(element, "ClassifiedProductDefinition/ProductName")
            self.products[key] = text(element, "ClassifiedProductDefinition/SpeciesGroupKey"), name
        else:
            keys = [(each.text or "").strip() for each in children(element, "ProductKey")]
            self.deliveries[key] = text(element, "DeliveryName") or text(element, "DeliveryUserID"), keys

    def names(self, key: str) -> tuple[str, str, str]:
        """Of a delivery, its species and its product. One of several products has the delivery's name for theirs."""
        delivery, keys = self.deliveries.get(key, ("", []))
        products, delivery = [self.products[k] for k in keys if k in self.products], delivery or f"Delivery {key}"
        species = " + ".join(dict.fromkeys(self.groups[group] for group, _ in products if group in self.groups))
        named = {name for _, name in products if name}
        return delivery, species, named.pop() if len(named) == 1 else delivery


def loads_in(path: Path) -> Iterator[tuple[tuple[str, str], ForwardedLoad]]:
    """Each with the keys of its machine and itself, which a later file repeats. None for a file of another kind."""
    machine, count = _Machine(), 0
    try:
        for element in parts_of(path, FORWARDING, (*PRODUCTION, *MONITORING)):
            if name_of(element) == "MachineKey":
                machine = _Machine((element.text or "").strip())
            elif name_of(element) != "Load":
                machine.define(element)
            elif (count := count + 1) > MAX_LOADS:
                raise BadElement(element, f"is past the limit of {MAX_LOADS:,} loads.")
            elif not (key := text(element, "LoadKey")):
                raise BadElement(element, "has no LoadKey.")
            else:
                parts = tuple(_part(each, machine) for each in children(element, "PartialLoad"))
                yield (machine.key, key), ForwardedLoad(number(element, "DistanceFromLastUnloading", 0.0), parts)
    except BadElement as error:
        raise InputError(f"{path}, {error}") from None


def _part(element: Element, machine: _Machine) -> PartialLoad:
    volumes = {
        each.get("loadVolumeCategory", "").casefold().rpartition(",")[2].strip(): value(each, most=_MAX_VOLUME)
        for each in children(element, "LoadVolume")
    }
    items = find(element, "LoadNumberOfItems")
    logs = value(items) if items is not None and "logs" in items.get("loadNumberOfCategory", "").casefold() else 0.0
    delivery, species, product = machine.names(text(element, "DeliveryKey"))
    over, under, mass = volumes.get("m3sob", 0.0), volumes.get("m3sub", 0.0), number(element, "LoadGreenMass", 0.0)
    return PartialLoad(delivery, species, product, math.floor(logs), over, under, mass)
