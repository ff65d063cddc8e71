"""The files of an MJCF model, and limits on what they ask the compiler to make."""

import math
import os
import re
from itertools import product
from pathlib import Path

from worksite.files.text import is_file
from worksite.files.xml import MAX_ELEMENTS, Element, read_xml

MAX_FILES, MAX_BYTES = 200, 20_000_000  # of XML
MAX_BODIES, MAX_GEOMS, MAX_KEYFRAMES = 1000, 10_000, 10_000
MAX_HEIGHTS, MAX_PIXELS = 1_000_000, 200_000_000
MOST = {
    "elements": MAX_ELEMENTS,
    "bodies": MAX_BODIES,
    "geoms": MAX_GEOMS,
    "keyframes": MAX_KEYFRAMES,
    "heights": MAX_HEIGHTS,
    "pixels in built-in textures": MAX_PIXELS,
}

_COUNTED = {"body": "bodies", "geom": "geoms", "key": "keyframes"}
_DIGITS = re.compile(r"\d{1,18}")
_FOLDERS = ("assetdir", "meshdir", "texturedir")


def documents_of(path: Path) -> dict[Path, Element]:
    """Its own XML, and all that it includes. The compiler would fill the memory before it refused too much."""
    counts, roots = dict.fromkeys(MOST, 0), {path: read_xml(path, MAX_BYTES)}
    waiting: list[tuple[Element, int, tuple[Path, ...]]] = [(roots[path], 1, (path,))]
    models: dict[str, tuple[Element, tuple[Path, ...]]] = {}
    while waiting:
        element, times, trail = waiting.pop()
        for what, count in [("elements", 1), *_amounts(element)]:
            counts[what] += count * times
            if counts[what] > MOST[what]:
                raise element.error(f"the limit is {MOST[what]:,} {what}")
        if element.tag in ("include", "model") and (file := _named(element, trail)):
            if file not in roots:
                if len(roots) > MAX_FILES:
                    raise element.error(f"the limit is {MAX_FILES} included files")
                roots[file] = read_xml(file, MAX_BYTES)
            waiting.append((roots[file], times, (*trail, file)))
            models[element.attributes.get("name", "")] = roots[file], (*trail, file)
        if element.tag == "attach" and times > 1 and (model := models.get(element.attributes.get("model", ""))):
            waiting.append((model[0], times - 1, model[1]))
        times *= max(_product(element, "count"), 1) if element.tag == "replicate" else 1
        waiting += [(child, times, trail) for child in reversed(element.children)]
    return roots


def files_of(documents: dict[Path, Element]) -> list[Path]:
    """Those documents, and each file that one of their assets can mean."""
    attributes = [pair for root in documents.values() for each in root.walk() for pair in each.attributes.items()]
    names = {name for key, value in attributes if key.startswith("file") for name in _spellings(value)}
    folders = {"", *(_spellings(value)[0] for key, value in attributes if key in _FOLDERS)}
    places = {home / folder for home, folder in product({path.parent for path in documents}, folders)}
    assets = {place / name for place in places if os.path.isdir(place) for name in names}  # noqa: PTH112
    return list(dict.fromkeys([*documents, *sorted(filter(is_file, assets))]))


def _spellings(name: str) -> tuple[str, str]:
    """As it is, and as `strippath` leaves it."""
    name = name.replace("\\", "/")
    return name, name.rpartition("/")[2]


def _named(element: Element, trail: tuple[Path, ...]) -> Path | None:
    """Beside the model, or else beside the file that names it. The compiler reports one that is missing."""
    name = _spellings(element.attributes.get("file", ""))[0]
    file = next(filter(is_file, (trail[0].parent / name, trail[-1].parent / name)), None)
    if file and any(map(file.samefile, trail)):
        raise element.error(f"{name} includes itself")
    return file if element.tag == "include" or Path(name).suffix.lower() in (".xml", ".mjcf", ".urdf") else None


def _amounts(element: Element) -> list[tuple[str, int]]:
    match element.tag:
        case "flexcomp":
            return [("bodies", _product(element, "count"))]
        case "hfield":
            return [("heights", _product(element, "nrow", "ncol"))]
        case "texture":
            width, height = _product(element, "width"), _product(element, "height")
            return [("pixels in built-in textures", width * max(width, height))]
        case "size":
            return [("keyframes", _product(element, "nkey"))]
    return [(_COUNTED[element.tag], 1)] if element.tag in _COUNTED else []


def _product(element: Element, *keys: str) -> int:
    return math.prod(int(word) for key in keys for word in _DIGITS.findall(element.attributes.get(key, "")) or [0])
