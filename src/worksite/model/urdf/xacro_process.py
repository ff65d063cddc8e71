"""The process that `expansion` starts. It reads a request as JSON, and writes the elements or an error.

xacro gets its files from our reader, so they have our limits, and every element keeps its file and line.
"""

import io
import json
import sys
import traceback
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any
from xml.dom import minidom

import xacro
from xacro import substitution_args

from worksite.errors import InputError
from worksite.files.xml import Element, read_xml
from worksite.model.packages import HINT, Finder
from worksite.model.urdf.expansion import MAX_BYTES
from worksite.units import MB

_LONGEST_CAUSE = 500  # characters: xacro quotes the expression that failed
_MOST_NOTES = 100


class _CopyPlace:
    """The DOM calls this when a macro's body is cloned."""

    def handle(self, operation: int, key: str, place: str, source: Any, copy: Any) -> None:
        copy.setUserData(key, place, self)


def _to_dom(element: Element, document: Any) -> Any:
    node = document.createElement(element.tag)
    node.setUserData("place", element.place, _CopyPlace())
    for name, value in element.attributes.items():
        node.setAttribute(name, value)
    if element.text:
        node.appendChild(document.createTextNode(element.text))
    for child in element.children:
        node.appendChild(_to_dom(child, document))
    return node


def _from_dom(node: Any) -> list[Any]:
    children = [_from_dom(child) for child in node.childNodes if isinstance(child, minidom.Element)]
    return [node.tagName, dict(node.attributes.items()), node.getUserData("place"), children]


def _parse(_: None, filename: str) -> minidom.Document:
    document = minidom.Document()
    document.appendChild(_to_dom(read_xml(Path(filename), MAX_BYTES), document))
    return document


def _place_of(error: BaseException) -> str | None:
    """That of the element which xacro was working on."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    nodes = (frame.f_locals.get("node") for frame in reversed(frames))
    return next((node.getUserData("place") for node in nodes if isinstance(node, minidom.Element)), None)


def _answer(path: Path, finder: Finder, arguments: dict[str, str]) -> str:
    def find(package: str) -> str:
        if (folder := finder.package(package)) is None:
            raise InputError(f"the package {package!r} was not found. {HINT}")
        return folder.as_posix()

    xacro.parse, substitution_args._eval_find, substitution_args._eval_dict["find"] = _parse, find, find
    try:
        with redirect_stderr(io.StringIO()) as said, redirect_stdout(said):
            robot = _from_dom(xacro.process_file(str(path), mappings=arguments).documentElement)
    except Exception as error:  # An expression can raise anything.
        cause = " ".join(str(error).replace(f"{InputError}: ", "").split())[:_LONGEST_CAUSE] or type(error).__name__
        if "maximum recursion depth" in cause:
            cause = "its macros or includes are nested too deeply, or call themselves without end"
        elif isinstance(error, xacro.XacroException) and isinstance(error.exc, InputError):
            cause = str(error.exc)
        return json.dumps({"error": f"{_place_of(error) or path}: {cause}"})
    notes = [line.partition(": ")[2] for line in said.getvalue().splitlines() if line.startswith(("warning", "error"))]
    answer = json.dumps({"robot": robot, "warnings": [f"{path}: xacro says: {note}" for note in notes[:_MOST_NOTES]]})
    too_long = {"error": f"{path} expands to more than the limit of {MAX_BYTES / MB:g} MB"}
    return answer if len(answer) <= MAX_BYTES else json.dumps(too_long)


if __name__ == "__main__":
    request = json.load(sys.stdin)
    file = Path(request["path"])
    print(_answer(file, Finder(file, request["package_path"]), request["arguments"]))
