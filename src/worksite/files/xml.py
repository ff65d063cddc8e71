"""Reading a user's XML into elements that know their line. Entities are refused, and nothing else is fetched.

Like the parser in ROS, it lets pass undeclared prefixes, "--" in comments and text before the declaration.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from worksite.errors import InputError
from worksite.files.text import first_character, read_start, read_text

MAX_DEPTH = 100
MAX_ELEMENTS = 500_000
MAX_ATTRIBUTES = 1000  # of one element

_OPENING_BYTES = 1_000_000
_OPENING_TAG = re.compile(r"<([\w:.-]+)")
_IGNORED = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|<!--.*?(?:-->|\Z)|<\?xml\s[^>]*(?:>|\Z)", re.DOTALL)


@dataclass
class Element:
    tag: str
    attributes: dict[str, str]
    place: str  # such as "arm.urdf, line 12"
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def first(self, tag: str) -> "Element | None":
        return next((child for child in self.children if child.tag == tag), None)

    def walk(self) -> list["Element"]:
        """It and everything in it."""
        found = [self]
        for element in found:
            found += element.children
        return found

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")


def starts_as_xml(path: Path) -> bool:
    return first_character(path) == b"<"


def root_tag(path: Path) -> str | None:
    """The name of the first element, without reading the rest."""
    start = read_start(path, _OPENING_BYTES).replace(b"\0", b"").decode("ascii", "ignore")
    found = _OPENING_TAG.search(_IGNORED.sub("", start))
    return found and found[1]


def read_xml(path: Path, max_bytes: int) -> Element:
    text = _IGNORED.sub(lambda found: found[1] or "\n" * found[0].count("\n"), read_text(path, max_bytes))
    if not text.strip():
        raise InputError(f"{path} is empty")
    parser, opened, count = expat.ParserCreate(), [Element("", {}, "")], 0
    texts: list[list[str]] = [[]]  # of each open element

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        element = Element(tag, attributes, f"{path}, line {parser.CurrentLineNumber}")
        if (count := count + 1) > MAX_ELEMENTS or len(opened) > MAX_DEPTH:
            raise element.error(f"the limit is {MAX_ELEMENTS:,} elements, nested {MAX_DEPTH} deep")
        if len(attributes) > MAX_ATTRIBUTES:
            raise element.error(f"the limit is {MAX_ATTRIBUTES:,} attributes in one element")
        opened[-1].children.append(element)
        opened.append(element)
        texts.append([])

    def end(_: str) -> None:
        opened.pop().text = "".join(texts.pop())

    def characters(data: str) -> None:
        if not data.isspace():
            texts[-1].append(data)

    def entity(name: str, *_: object) -> None:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: XML entities, such as {name!r}, are not read")

    def defaults(*_: object) -> None:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: a DOCTYPE's default attributes are not read")

    parser.buffer_text, parser.AttlistDeclHandler = True, defaults
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler, parser.SkippedEntityHandler = characters, entity, entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        last = opened[-1]
        within = f", inside the <{last.tag}> of {last.place.rpartition(', ')[2]}" if last.tag else ""
        cause = expat.ErrorString(error.code)
        raise InputError(f"{path}, line {error.lineno}: this is not valid XML: {cause}{within}") from None
    return opened[0].children[0]
