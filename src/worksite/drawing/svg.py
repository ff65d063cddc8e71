"""A page as SVG, with a group for each link."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

import numpy as np

from worksite.drawing.page import SEAL, STYLES, Lines, Page, printable
from worksite.geometry.vectors import Array

_UNITS = 100  # to the mm, so that coordinates are whole numbers


def svg_of(page: Page) -> str:
    size = f'width="{page.width:.2f}mm" height="{page.height:.2f}mm"'
    box = f'viewBox="0 0 {page.width * _UNITS:.0f} {page.height * _UNITS:.0f}"'
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {box} fill="none" stroke-linecap="round" '
        'stroke-linejoin="round" font-family="Helvetica, Arial, sans-serif">',
        f"<title>{_text(page.title)}</title>",
    ]
    return "\n".join([*head, *_fills(page), *_lines(page), *_texts(page), "</svg>\n"])


def _text(words: str) -> str:
    return escape(printable(words))


def _path(page: Page, polylines: Sequence[Array], ending: str = "") -> str:
    points = np.rint((np.concatenate(polylines) * (1, -1) + (0, page.height)) * _UNITS).astype(np.int64)
    counts = np.array([*map(len, polylines)])
    starts, steps = np.cumsum(counts) - counts, np.diff(points, axis=0, prepend=[(0, 0)])
    steps[starts] = points[starts]
    pattern = "".join(f"M%d %dl{' '.join(['%d %d'] * (count - 1))}{ending}" for count in counts.tolist())
    return (pattern % tuple(steps.ravel().tolist())).replace(" -", "-")


def _fills(page: Page) -> Iterator[str]:
    if page.fills:
        yield f'<g id="faces" stroke-width="{SEAL * _UNITS:g}">'
        for link, fills in groupby(page.fills, lambda fill: fill.group):
            yield f'<g data-link="{_text(link)}">'
            for fill in fills:
                yield f'<path fill="{fill.colour}" stroke="{fill.colour}" d="{_path(page, fill.polygons, "z")}"/>'
            yield "</g>"
        yield "</g>"


def _lines(page: Page) -> Iterator[str]:
    groups: dict[str, list[Lines]] = {}
    for lines in page.lines:
        groups.setdefault(lines.group, []).append(lines)
    taken = {"faces", "notes", "text"}
    for link in sorted(groups, key=lambda name: not name):
        name = re.sub(r"^(?![A-Za-z_])|[^\w.-]", "_", link, flags=re.ASCII)
        while name in taken:
            name += "_"
        taken.add(name)
        yield f'<g id="{name}" data-link="{_text(link)}">' if link else '<g id="notes">'
        for kind, style in STYLES.items():
            if polylines := [each for lines in groups[link] if lines.style == kind for each in lines.polylines]:
                dashes = " ".join(f"{dash * _UNITS:g}" for dash in style.dashes)
                look = f'stroke="{style.colour}" stroke-width="{style.width * _UNITS:g}"'
                look += f' stroke-dasharray="{dashes}"' if dashes else ""
                yield f'<path class="{kind}" {look} d="{_path(page, polylines)}"/>'
        yield "</g>"


def _texts(page: Page) -> Iterator[str]:
    if page.texts:
        yield '<g id="text">'
        for text in page.texts:
            place = f'x="{text.at[0] * _UNITS:.0f}" y="{(page.height - text.at[1]) * _UNITS:.0f}"'
            look = f'font-size="{text.size * _UNITS:.0f}" text-anchor="{text.anchor}" fill="{text.colour}"'
            yield f"<text {place} {look}>{_text(text.words)}</text>"
        yield "</g>"
