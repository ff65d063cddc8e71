"""What a command may not write over: any file that it has read, and any file of another kind than its output.

Python reports every file that it opens, so readers need do nothing. One that leaves the opening to a compiled
library, or to another process, calls `note_read`. Outside `protecting`, a program's files are its own affair.
"""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from worksite.errors import InputError

START_BYTES = 4096  # that tell a file's kind
_SIGNATURE_BYTES = 4
_NAMED_COLUMNS = 5  # that tell one table from another
_ROOT = re.compile(r"<(?:[\w.-]+:)?([\w.-]+)[\s/>]")
_FIRST_KEY = re.compile(r'\{\s*"([^"]*)"')

_reads: list[set[str]] = []  # one for each command that is running


@contextlib.contextmanager
def protecting() -> Iterator[None]:
    """For the length of one command."""
    _listen()
    _reads.append(set())
    try:
        yield
    finally:
        _reads.pop()


def note_read(path: str | bytes | os.PathLike[str]) -> None:
    if _reads:
        with contextlib.suppress(OSError):  # The present folder may be gone.
            _reads[-1].add(os.path.abspath(os.fsdecode(path)))  # noqa: PTH100


def check_expendable(path: Path, start: bytes, like: bytes | None) -> None:
    """Raise if an existing file, which begins with `start`, is not to give way to one that begins `like` this."""
    if not _reads:
        return
    found = path.stat()
    for name in tuple(_reads[-1]):
        if _is_same(name, found):
            raise InputError(f"{path} is an input of this command, and would be lost. Write somewhere else.")
    if start and like is not None and _kind(start) != _kind(like):
        raise InputError(f"{path} is a file of another kind, and would be lost. Write somewhere else, or delete it.")


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)  # A hook cannot be taken away again.


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        note_read(arguments[0])


def _is_same(name: str, found: os.stat_result) -> bool:
    """By whatever link or spelling."""
    try:
        return os.path.samestat(Path(name).stat(), found)
    except (OSError, ValueError):
        return False


def _kind(start: bytes) -> tuple[str, ...] | bytes:
    """A page's policy, XML's root, JSON's first key, a table's first columns, or else the file's signature."""
    text = start[:START_BYTES].decode("utf-8-sig", errors="replace")
    if text.lstrip().lower().startswith(("<!doctype html", "<html")):
        if '<html lang="en" class="class">' in text:
            return "html", "of a class"
        return "html", "without scripts" if "default-src 'none'; img-src" in text else ""  # as a run's report is
    if text.startswith("<") and (root := _ROOT.search(text)):
        return "xml", root[1]
    if key := _FIRST_KEY.match(text.lstrip()):
        return "json", key[1]
    header = text.partition("\n")[0].rstrip()
    names = re.split("[,;\t]", header)  # A spreadsheet may have saved it since.
    if len(names) > 1 and not re.search("[\x00-\x08\ufffd]", header[:_SIGNATURE_BYTES]) and "\x00" not in header:
        fixed = takewhile(lambda name: "." not in name, names[:_NAMED_COLUMNS])  # not those of one scene's joints
        return "table", *(name.strip('"') for name in fixed)
    return start[:_SIGNATURE_BYTES].rstrip()
