"""What users' programs may rely on. A line may be added to samples/public.txt, but none may go or change."""

import dataclasses
import inspect
from pathlib import Path

from typer.main import get_command

import worksite as ws
from worksite.cli.main import _app

LISTED = Path(__file__).parent / "samples" / "public.txt"
MADE_BY_US = {"Body", "Robot", "Machine", "Scene", "Viewer", "WorldState", "Drawing", "Report", "Problem"}


def arguments(name, function):
    """A line for each, so that one can be added at the end."""
    given = [each for each in inspect.signature(function).parameters.values() if not each.name.startswith("_")]
    given = [each for each in given if each.name != "self"]
    places = [f"{k}: " if each.kind is each.POSITIONAL_OR_KEYWORD else "" for k, each in enumerate(given)]
    return [f"{name}({place}{each.name})" for place, each in zip(places, given, strict=True)]


def members(name, kind):
    names = {each for each in dir(kind) if not hasattr(Exception, each)}
    names |= {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    for member in sorted(each for each in names if not each.startswith("_")):
        yield f"{name}.{member}"
        if inspect.isfunction(function := getattr(kind, member, None)):
            yield from arguments(f"{name}.{member}", function)


def surface():
    for name in ws.__all__:
        thing = getattr(ws, name)
        yield name
        if name not in MADE_BY_US and not name.endswith("Error"):
            yield from arguments(name, thing)
        if inspect.isclass(thing):
            yield from members(name, thing)
    for name, command in get_command(_app).commands.items():
        yield f"worksite {name}"
        flags = [flag for option in command.params for flag in (*option.opts, *option.secondary_opts)]
        yield from (f"worksite {name} {flag}" for flag in flags if flag.startswith("-"))


def test_nothing_public_has_gone_or_come_unasked():
    assert set(surface()) == set(LISTED.read_text(encoding="utf-8").splitlines())
