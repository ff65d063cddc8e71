"""Streaming a StanForD file's elements, and reading their values with errors that name the line."""

import math
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeVar
from zipfile import BadZipFile

from lxml import etree

from worksite.errors import InputError
from worksite.files.archives import holds, is_archive, members, open_archive
from worksite.files.table import quote
from worksite.files.xml import starts_as_xml
from worksite.units import GB, MB

NAMESPACE = "urn:skogforsk:stanford2010"
NS = f"{{{NAMESPACE}}}"
MAX_BYTES = 2_000_000_000
MAX_PART_BYTES = 30_000_000  # of one stem, product or other part, which is all that is held at a time
MAX_PART_TAGS = 1_000_000
LARGEST = 1e12  # of any number
PRODUCTION, MONITORING = ("HarvestedProduction", "ProductInstruction"), ("OperationalMonitoring",)  # kinds of file
FORWARDING = ("ForwardedProduction",)
_PARTS = {
    PRODUCTION: ("Stem", "ProductDefinition", "SpeciesGroupDefinition", "MachineKey", "MachineApplicationVersion"),
    MONITORING: ("MachineKey", "IndividualMachineWorkTime", "CombinedMachineWorkTime"),
    FORWARDING: ("MachineKey", "SpeciesGroupDefinition", "ProductDefinition", "DeliveryDefinition", "Load"),
}
_OF_PRODUCTION = (".hpr", ".pin")
_SUFFIXES, _PACKED = (*_OF_PRODUCTION, ".mom", ".fpr"), (".hprz", ".pinz", ".momz", ".fprz")
_CHUNK = 1 << 16  # bytes
_LONGEST_TAG, _LONGEST_FAULT = 100, 300  # characters that a message repeats
_UNITS = {"diameterUnit": "mm", "lengthUnit": "cm", "volumeUnit": "m3"}
_SAFE = {
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,
    "remove_comments": True,
    "remove_pis": True,
}

Element = Any  # lxml's
T = TypeVar("T")


class BadElement(Exception):
    """The reader adds the file's name."""

    def __init__(self, element: Element, cause: str) -> None:
        super().__init__(f"line {element.sourceline}: <{name_of(element)}> {cause}")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def parts_of(path: Path, kinds: tuple[str, ...] = PRODUCTION, others: tuple[str, ...] = ()) -> Iterator[Element]:
    """The stems, loads or work times, definitions and keys of each machine, or a .pin's products.

    Each is freed when the next is read. A document of one of the `others` kinds is passed over.
    """
    if not is_stanford(path):
        raise InputError(
            f"{path} is not XML. Give a StanForD 2010 file (.hpr, .hprz, .pin, .fpr or .mom). Classic .pri, .stm "
            "and .apt files are not read."
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES / GB:g} GB.")
    try:
        for file in _documents(path, _SUFFIXES if others else _OF_PRODUCTION):
            yield from _stream(path, file, kinds, others)
    except etree.XMLSyntaxError as error:
        advice = " Save it in the encoding that its first line names." * bool(
            re.search("encoding|Start tag", error.msg)
        )
        cause = " ".join(error.msg.split())[:_LONGEST_FAULT]
        raise InputError(f"{path} is not valid XML, or is cut off: {cause}.{advice}") from None
    except (BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is a damaged zip archive: {error}.") from None


def kinds_in(path: Path) -> set[str]:
    """Of a file that `parts_of` has read: its own kind, or those of all that it packs."""
    starts = (file.read(_CHUNK).removeprefix(BOM_UTF8).lstrip() for file in _documents(path, _SUFFIXES))
    return {_kind_of(path, start, (*PRODUCTION, *MONITORING, *FORWARDING)) for start in starts}


def is_stanford(path: Path) -> bool:
    """By its first bytes, or the names of what it packs."""
    return starts_as_xml(path) or holds(path, _SUFFIXES) or (path.suffix.lower() in _PACKED and is_archive(path))


def _documents(path: Path, suffixes: tuple[str, ...]) -> Iterator[IO[bytes]]:
    """The file itself, or those that it packs."""
    if not is_archive(path):
        with path.open("rb") as file:
            yield file
        return
    with open_archive(path, MAX_BYTES) as archive:
        names = members(archive)
        for name in [name for name in names if name.lower().endswith(suffixes)] or names[:1]:
            with archive.open(name) as packed:
                yield packed


def _stream(path: Path, file: IO[bytes], kinds: tuple[str, ...], others: tuple[str, ...]) -> Iterator[Element]:
    chunks = iter(partial(file.read, _CHUNK), b"")
    start = next(chunks, b"").removeprefix(BOM_UTF8).lstrip()
    if _kind_of(path, start, (*kinds, *others)) in others:
        return
    parser = etree.XMLPullParser(("end",), tag=[NS + name for name in _PARTS[kinds]], **_SAFE)
    held = tags = 0
    for chunk in chain([start], chunks):
        parser.feed(chunk)
        held, tags = held + len(chunk), tags + chunk.count(b"<")
        if held > MAX_PART_BYTES or tags > MAX_PART_TAGS:
            limit = f"{MAX_PART_BYTES / MB:g} MB or {MAX_PART_TAGS:,} tags"
            raise InputError(f"{path} has an element larger than the limit of {limit}.")
        for _, element in parser.read_events():
            parent = element.getparent()
            above = parent.getparent()
            if above is None or (parent.tag == NS + "Machine" and above.getparent() is None):
                yield element
                element.clear()
                held = tags = 0
                while element.getprevious() is not None:
                    del parent[0]
    parser.close()


def _kind_of(path: Path, start: bytes, kinds: tuple[str, ...]) -> str:
    if b"<!DOCTYPE" in start.replace(b"\0", b""):
        raise InputError(f"{path} has a DOCTYPE, which StanForD does not use. Entities are not read.")
    parser = etree.XMLPullParser(("start",), **_SAFE)
    parser.feed(start)
    root = next((element for _, element in parser.read_events()), None)
    if root is not None and root.tag == NS + FORWARDING[0] and FORWARDING[0] not in kinds:
        raise InputError(
            f"{path} is a forwarder's production file, which has loads but no stems or prices. "
            "Give the harvester's .hpr here. `worksite timber` sums up this one."
        )
    if root is None or root.tag not in [NS + kind for kind in kinds]:
        found = "no element" if root is None else f"<{str(root.tag)[:_LONGEST_TAG]}>"
        raise InputError(f"{path} holds {found}, not StanForD 2010's {' or '.join(kinds)}.")
    for name, unit in _UNITS.items():
        if root.get(name, unit).strip().lower() != unit:
            raise InputError(f"{path}: its {name} is {quote(root.get(name))}, and only {unit} is read.")
    return name_of(root)


def find(parent: Element, path: str) -> Element | None:
    """`path` is such as "Grades/StartGrade"."""
    for name in path.split("/"):
        if parent is None:
            break
        parent = next(parent.iterchildren(NS + name), None)
    return parent


def children(parent: Element | None, name: str) -> Iterator[Element]:
    return iter(()) if parent is None else parent.iterchildren(NS + name)


def text(parent: Element, path: str) -> str:
    """Empty if it is absent."""
    element = find(parent, path)
    return "" if element is None else str(element.text or "").strip()


def value(element: Element, attribute: str = "", least: float = 0.0, most: float = LARGEST) -> float:
    """The number in an element, or in one of its attributes."""
    written = (element.get(attribute) if attribute else element.text) or ""
    try:
        found = math.nan if "_" in written else float(written)
    except ValueError:
        found = math.nan
    if not least <= found <= most:
        where = f" as its {attribute}" if attribute else ""
        wanted = f"a number from {least:g} to {most:g}, with a decimal point if any"
        raise BadElement(element, f"has {quote(written.strip())}{where}. It must be {wanted}.")
    return found


def number(
    parent: Element, path: str, default: float | None = None, least: float = 0.0, most: float = LARGEST
) -> float:
    element = find(parent, path)
    if element is not None and (default is None or (element.text or "").strip()):
        return value(element, "", least, most)
    if default is None:
        raise BadElement(parent, f"has no {path}.")
    return default


def choice(parent: Element, path: str, choices: Mapping[str, T], default: T) -> T:
    if not (written := text(parent, path)):
        return default
    for name, meaning in choices.items():
        if _plain(name) == _plain(written):
            return meaning
    raise BadElement(find(parent, path), f"is {quote(written)}. The choices are: {'; '.join(choices)}.")


def _plain(name: str) -> str:
    return name.casefold().replace(" ", "").replace(",", "")


def flag(parent: Element, path: str) -> bool:
    return choice(parent, path, {"true": True, "false": False, "1": True, "0": False}, False)


def date(parent: Element, path: str) -> datetime | None:
    """None where it is absent, or is the year 0 or 1 that machines write for that, or an anonymiser's word."""
    if not (written := text(parent, path))[:1].isdigit() or written.startswith("000"):
        return None
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        raise BadElement(find(parent, path), f"is {quote(written)}, not a date such as 2024-03-15T08:43:05Z.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
