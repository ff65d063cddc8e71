"""Writing a forwarder's production file of version 3.1: its loads, each divided by the stacks that it went to."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from itertools import count

from worksite.timber.loads import ForwardedLoad, PartialLoad
from worksite.timber.stanford.documents import FORWARDER, Names, document, leaves, make, object_definition
from worksite.timber.stanford.elements import Element

OVER_BARK, UNDER_BARK = "Volume, m3sob", "Volume, m3sub"


def forwarded_file(loads: Sequence[ForwardedLoad], names: Names) -> bytes:
    """Each product is one delivery, with the same key, and all go to one location."""
    kinds = {part.delivery: part for load in loads for part in load.parts}
    keys = {delivery: key for key, delivery in enumerate(kinds, 1)}
    groups = {name: key for key, name in enumerate(filter(None, dict.fromkeys(k.species for k in kinds.values())), 1)}
    location, part_keys = leaves(LocationUserID="landing", LocationName="Landing", LocationKey=1, ObjectKey=1), count(1)
    content = (
        *(_group(name, key, names.now) for name, key in groups.items()),
        *(_product(kinds[delivery], key, groups, names.now) for delivery, key in keys.items()),
        object_definition(names),
        make("LocationDefinition", *location),
        *(_delivery(delivery, key, names.now) for delivery, key in keys.items()),
        *(_load(load, number, keys, part_keys, names) for number, load in enumerate(loads, 1)),
    )
    return document("ForwardedProduction", "fpr", names, content, FORWARDER)


def estimation(name: str) -> Element:
    """How its volumes were arrived at: they are those that the harvester measured."""
    method = "Estimation through Harvested Production message"
    return make(name, *leaves(DeliveryEstimationMethod=method, DeliveryEstimationUnit=OVER_BARK))


def _group(name: str, key: int, now: str) -> Element:
    named = leaves(SpeciesGroupModificationDate=now, SpeciesGroupUserID=name, SpeciesGroupName=name)
    return make("SpeciesGroupDefinition", *named, make("SpeciesGroupKey", key))


def _product(part: PartialLoad, key: int, groups: Mapping[str, int], now: str) -> Element:
    if part.species:
        named = leaves(ProductName=part.product, ModificationDate=now, ProductUserID=f"product-{key}")
        definition = make("ClassifiedProductDefinition", *named, make("SpeciesGroupKey", groups[part.species]))
    else:
        definition = make("UnclassifiedProductDefinition", *leaves(ProductName="Unclassified"))
    return make("ProductDefinition", make("ProductKey", key), definition)


def _delivery(name: str, key: int, now: str) -> Element:
    named = leaves(DeliveryUserID=f"delivery-{key}", DeliveryName=name, ModificationDate=now, DeliveryKey=key)
    return make("DeliveryDefinition", *named, estimation("DeliveryEstimation"), make("ProductKey", key))


def _load(load: ForwardedLoad, number: int, keys: Mapping[str, int], part_keys: Iterator[int], names: Names) -> Element:
    when = (names.when + timedelta(seconds=load.unloaded_at)).isoformat(timespec="seconds")
    parts = (
        make(
            "PartialLoad",
            *leaves(PartialLoadKey=next(part_keys), DeliveryKey=keys[part.delivery], LocationKey=1),
            make("LoadNumberOfItems", part.logs, loadNumberOfCategory="Estimated number of logs"),
            make("LoadVolume", f"{part.m3sob:.6f}", loadVolumeCategory=OVER_BARK),
            make("LoadVolume", f"{part.m3sub:.6f}", loadVolumeCategory=UNDER_BARK),
            make("LoadGreenMass", f"{part.mass:.1f}"),
        )
        for part in load.parts
    )
    named = leaves(LoadKey=number, OperatorKey=1, LoadNumber=number, DistanceFromLastUnloading=round(load.distance))
    return make("Load", *named, make("UnloadingTime", when), *parts)
