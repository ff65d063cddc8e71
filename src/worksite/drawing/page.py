"""A finished page, which each writer turns into its format. Lengths are in mm, with y up."""

from dataclasses import dataclass, field
from typing import Literal

from worksite.geometry.vectors import Array

Point = tuple[float, float]

BLACK, RED = "#000000", "#c0392b"


@dataclass(frozen=True)
class Style:
    width: float
    colour: str
    dashes: tuple[float, ...] = ()


STYLES = {  # in the order of painting
    "ghost": Style(0.2, "#9aa3ad"),
    "hidden": Style(0.13, "#70757a", (1.2, 0.8)),
    "visible": Style(0.2, BLACK),
    "contour": Style(0.45, BLACK),
    "axis": Style(0.2, RED, (3.0, 0.7, 0.3, 0.7)),
    "leader": Style(0.13, "#1f5fa8"),
    "trail": Style(0.5, "#1f77d0"),
    "frame": Style(0.35, BLACK),
}
SEAL = 0.06  # A filled face is outlined in its own colour, or else the background shows between neighbours.
LETTER_WIDTH = 0.58  # over the text's size, on average


@dataclass(frozen=True)
class Lines:
    group: str  # a link's name, or "" for notes
    style: str
    polylines: list[Array]


@dataclass(frozen=True)
class Fill:
    """Anticlockwise polygons of one colour."""

    group: str
    colour: str
    polygons: list[Array]


@dataclass(frozen=True)
class Text:
    at: Point  # on its baseline
    words: str
    size: float = 2.8
    anchor: Literal["start", "middle", "end"] = "start"
    colour: str = BLACK


@dataclass
class Page:
    title: str
    scale: float  # the page's length for a length of the world
    width: float = 0.0
    height: float = 0.0
    fills: list[Fill] = field(default_factory=list)  # far to near
    lines: list[Lines] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)


def printable(words: str) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in words)
