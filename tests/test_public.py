"""What users' programs may rely on: samples/public.txt lists what the manual shows, and none of it may change."""

import dataclasses
import inspect
import re
from pathlib import Path

from typer.main import get_command

import worksite as ws
from worksite.cli.main import _app

ROOT = Path(__file__).parent.parent
LISTED = (ROOT / "tests" / "samples" / "public.txt").read_text(encoding="utf-8").splitlines()
FOR_DEVELOPERS = {"architecture.md", "methods.md", "performance.md"}


def arguments(name, function):
    """A line for each, so that one can be added at the end."""
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    places = [f"{k}: " if each.kind is each.POSITIONAL_OR_KEYWORD else "" for k, each in enumerate(given)]
    return [f"{name}({place}{each.name})" for place, each in zip(places, given, strict=True)]


def members(name, kind):
    names = {each for each in dir(kind) if not hasattr(Exception, each)}
    names |= {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    for member in sorted(each for each in names if not each.startswith("_")):
        yield f"{name}.{member}"
        if inspect.isfunction(function := getattr(kind, member, None)) or inspect.ismethod(function):
            yield from arguments(f"{name}.{member}", function)


def surface():
    for name in ws.__all__:
        thing = getattr(ws, name)
        yield name
        if not name.endswith("Error"):
            yield from arguments(name, thing)
        if inspect.isclass(thing):
            yield from members(name, thing)
    for name, command in get_command(_app).commands.items():
        yield f"worksite {name}"
        flags = [flag for option in command.params for flag in (*option.opts, *option.secondary_opts)]
        yield from (f"worksite {name} {flag}" for flag in flags if flag.startswith("-"))


def words_of_the_manual():
    """The names and flags in its code, and in its code blocks."""
    pages = [ROOT / "README.md", *(page for page in (ROOT / "docs").glob("*.md") if page.name not in FOR_DEVELOPERS)]
    spans = (span for page in pages for span in re.findall(r"```.*?```|`[^`]+`", page.read_text("utf-8"), re.S))
    return {word for span in spans for word in re.findall(r"\w+", span) + re.findall(r"(?<![\w-])-[\w-]+", span)}


def test_nothing_listed_has_gone_or_moved():
    assert sorted(set(LISTED) - set(surface())) == []


def test_the_manual_shows_all_that_is_listed():
    shown = words_of_the_manual()
    assert [line for line in LISTED if not shown >= set(re.findall(r"[A-Za-z_-][\w-]*", line))] == []


def test_every_exported_name_and_every_command_is_listed():
    commands = [f"worksite {name}" for name in get_command(_app).commands]
    assert sorted({*ws.__all__, *commands} - set(LISTED)) == []
