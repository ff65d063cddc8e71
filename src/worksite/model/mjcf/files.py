"""The files of an MJCF model, and limits on what they ask the compiler to make."""

import codecs
import math
import re
from pathlib import Path

from worksite.errors import InputError
from worksite.files.text import is_file, starts_with
from worksite.files.xml import Element, read_xml
from worksite.geometry.mesh import MAX_TRIANGLES

MAX_BYTES = 20_000_000
MAX_FILES = 200  # of XML
MOST = {
    "bodies": 1000,
    "geoms": 10_000,
    "elements": 500_000,
    "keyframes": 10_000,
    "heights": MAX_TRIANGLES // 5,
    "pixels in its own textures": 200_000_000,
}

_COUNTED = {"body": "bodies", "geom": "geoms", "key": "keyframes"}
_DIGITS = re.compile(r"\d{1,18}")


def check_sizes(path: Path) -> None:
    """Of a model with all that it includes and repeats. The compiler would fill the memory before it refused."""
    counts, roots = dict.fromkeys(MOST, 0), dict[Path, Element]()
    waiting: list[tuple[Element, int, tuple[Path, ...]]] = [(_read(path), 1, (path.resolve(),))]
    models: dict[str, tuple[Element, tuple[Path, ...]]] = {}
    while waiting:
        element, times, trail = waiting.pop()
        for what, count in [("elements", 1), *_amounts(element)]:
            counts[what] += count * times
            if counts[what] > MOST[what]:
                raise element.error(f"the limit is {MOST[what]:,} {what}")
        if element.tag in ("include", "model") and (file := _named(element, path.parent, trail)):
            if len(roots) == MAX_FILES:
                raise element.error(f"the limit is {MAX_FILES} included files")
            if file not in roots:
                roots[file] = _read(file)
            waiting.append((roots[file], times, (*trail, file)))
            models[element.attributes.get("name", "")] = roots[file], (*trail, file)
        if element.tag == "attach" and times > 1 and (model := models.get(element.attributes.get("model", ""))):
            waiting.append((model[0], times - 1, model[1]))
        times *= max(_product(element, "count"), 1) if element.tag == "replicate" else 1
        waiting += [(child, times, trail) for child in reversed(element.children)]


def _read(path: Path) -> Element:
    if starts_with(path, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"<\0", b"\0<"):
        raise InputError(f"{path} is in UTF-16, which MuJoCo does not read. Save it in UTF-8")
    return read_xml(path, MAX_BYTES)


def _named(element: Element, folder: Path, trail: tuple[Path, ...]) -> Path | None:
    """Beside the model, or else beside the file that names it. The compiler reports one that is missing."""
    name = element.attributes.get("file", "").replace("\\", "/")
    file = next((each.resolve() for each in (folder / name, trail[-1].parent / name) if is_file(each)), None)
    if file in trail:
        raise element.error(f"{name} includes itself")
    return file if element.tag == "include" or Path(name).suffix.lower() in (".xml", ".mjcf", ".urdf") else None


def _amounts(element: Element) -> list[tuple[str, int]]:
    match element.tag:
        case "composite" | "flexcomp":
            return [("bodies", _product(element, "count"))]
        case "hfield":
            return [("heights", _product(element, "nrow", "ncol"))]
        case "texture":
            width, height = _product(element, "width"), _product(element, "height")
            return [("pixels in its own textures", width * max(width, height))]
        case "size":
            return [("keyframes", _product(element, "nkey"))]
    return [(_COUNTED[element.tag], 1)] if element.tag in _COUNTED else []


def _product(element: Element, *keys: str) -> int:
    return math.prod(int(word) for key in keys for word in _DIGITS.findall(element.attributes.get(key, "")) or [0])
