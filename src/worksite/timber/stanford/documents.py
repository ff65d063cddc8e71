"""What every StanForD file that we write has: its header, its machine, and elements that hold text as text."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from importlib.metadata import version
from typing import Any, NamedTuple

from lxml import etree

from worksite.timber.stanford.elements import NAMESPACE, NS, Element

HARVESTER, FORWARDER = "Harvester", "Forwarder"
_UNITS = {"areaUnit": "ha", "diameterUnit": "mm", "lengthUnit": "cm", "volumeUnit": "m3", "weightUnit": "kg"}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST = 100  # characters in a name


class Names(NamedTuple):
    run: str  # the machine's key, so that runs are never merged
    site: str
    operator: str
    when: datetime  # the run began

    @property
    def now(self) -> str:
        return self.when.isoformat(timespec="seconds")


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else _NOT_XML.sub(" ", str(value))[:_LONGEST]


def make(name: str, *content: Any, **attributes: object) -> Element:
    """Content is elements, or one value."""
    element = etree.Element(NS + name, {key: _written(v) for key, v in attributes.items()}, nsmap={None: NAMESPACE})
    for item in content:
        if etree.iselement(item):
            element.append(item)
        else:
            element.text = _written(item)
    return element


def leaves(**values: object) -> Iterator[Element]:
    return (make(name, value) for name, value in values.items())


def object_definition(names: Names) -> Element:
    named = leaves(ObjectUserID=names.site, ObjectModificationDate=names.now, ForestCertification="None")
    return make("ObjectDefinition", *named, *leaves(ObjectKey=1, StartDate=names.now))


def document(kind: str, suffix: str, names: Names, content: Iterable[Element], category: str = HARVESTER) -> bytes:
    """Of version 3.1. The content is its one machine's."""
    program = f"Worksite {version('worksite')}"
    machine = make(
        "Machine",
        *leaves(MachineKey=names.run, MachineUserID="worksite", MachineOwnerID="worksite"),
        *leaves(MachineApplicationVersion=program, MachineBaseManufacturer="Worksite"),
        make("MachineBaseModel", f"Simulated {category.lower()}"),
        make("MachineOwner"),
        make("LoggingContractor"),
        make("OperatorDefinition", *leaves(OperatorKey=1, OperatorUserID=names.operator)),
        *content,
        machineCategory=category,
    )
    dates = leaves(CreationDate=names.now, ModificationDate=names.now)
    programs = leaves(ApplicationVersionCreated=program, ApplicationVersionModified=program)
    header = make(f"{kind}Header", *dates, *programs, make("CountryCode", 0))
    root = make(kind, header, machine, messageType=suffix, version="3.1", versionDate="2015-02-06", **_UNITS)
    return bytes(etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True))
