"""Reading a user's TOML, and the version that each of our formats starts with."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from worksite.errors import LONGEST_WORD, InputError
from worksite.files.text import read_text

MAX_DEPTH = 64  # of tables and arrays
MAX_VALUES = 1_000_000
_LARGEST_WHOLE = 2**63  # as TOML specifies
_LONGEST_LINE = 1000  # characters that are searched for a slip
# The parser's time and memory grow with the square of a dotted key's length.
_LONG_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_DEPTH}}}""")
_SLIPS = (
    (r"^```", "Remove the lines of backticks."),
    (r'"[^"]*\\', "In a path, write / for \\."),
    (r"[“”„‘’]", 'Use straight quotation marks (").'),
    (r"=\s*[-+]?\d+,\d", "Write numbers with a decimal point."),
    (r"[=,\[]\s*[-+]?\.\d|\d\.(?!\d)", "A decimal point needs a digit on each side."),
    (r"=\s*(True|TRUE|False|FALSE)\b", "Write true and false in small letters."),
    (r"[\u00a0−–]", "It has a typographic space or minus sign. Type it again."),
)


def read_toml(path: Path, max_bytes: int, source: str) -> dict[str, Any]:
    """`source` names it in messages."""
    return parse_toml(read_text(path, max_bytes), source)


def parse_toml(text: str, source: str) -> dict[str, Any]:
    too_deep = InputError(f"{source}: its tables or arrays are nested too deeply. The limit is {MAX_DEPTH}")
    if text.count(",") + text.count("=") > MAX_VALUES:
        raise InputError(f"{source} has more values than the limit of {MAX_VALUES:,}")
    if _LONG_KEY.search(text):
        raise too_deep
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(f"{source} is not valid TOML: {error}{_hint(text, str(error))}") from None
    level: list[Any] = [table]
    for _ in range(MAX_DEPTH + 1):
        if any(isinstance(each, int) and not -_LARGEST_WHOLE <= each < _LARGEST_WHOLE for each in level):
            raise InputError(f"{source} is not valid TOML: a whole number needs more than 64 bits")
        groups = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [item for group in groups for item in group]
    if level:
        raise too_deep
    return table


def _hint(text: str, error: str) -> str:
    if not (found := re.search(r"at line (\d+), column \d+\)$", error)):
        return ""
    line = text.split("\n", int(found[1]))[int(found[1]) - 1][:_LONGEST_LINE]
    return next((f". {fix}" for pattern, fix in _SLIPS if re.search(pattern, line)), "")


def check_version(table: Mapping[str, Any], source: str, kind: str, version: int) -> None:
    """`kind` is such as "scene files"."""
    if (given := table.get("version")) != version or isinstance(given, bool):
        found = "it has no version" if given is None else f"it is of version {given!r:.{LONGEST_WORD}}"
        raise InputError(f"{source}: {found}, and this release reads {kind} that start with version = {version}")
