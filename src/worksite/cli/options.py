"""Options that several commands share."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from worksite.errors import InputError

_LAST_PORT = 65535

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--columns",
        metavar="FIELD=NAME,...",
        help="The stand file's columns for x, y, dbh, height, species, cut, plot and more. "
        "NAME:UNIT also gives the unit, and FIELD= ignores a column.",
    ),
]
DbhUnit = Annotated[
    str | None, typer.Option("--dbh-unit", metavar="mm|cm|m|in", help="The unit of the stand file's diameters.")
]
Plot = Annotated[str | None, typer.Option("--plot", metavar="ID", help="Take only this plot of the stand file.")]
Layer = Annotated[str | None, typer.Option("--layer", metavar="NAME", help="The stand file's sheet or layer.")]
Crs = Annotated[
    str | None, typer.Option("--crs", metavar="EPSG:N", help="The coordinate system of the stand file's positions.")
]
SpeciesCodes = Annotated[
    list[str] | None,
    typer.Option(
        "--species", metavar="CODE=NAME,...", help="What species codes mean, such as 1=spruce,2=pine,3=birch."
    ),
]
Host = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="Serve the page here. 0.0.0.0 lets other computers reach it.")
]
Port = Annotated[
    int,
    typer.Option("--port", metavar="N", min=0, max=_LAST_PORT, help="The page's port.", show_default="any free one"),
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the page's address without opening it.")]
LOCAL = "127.0.0.1"


def option(metavar: str, help: str, default: str | None = None) -> Any:
    """`default` says in words what happens without the option."""
    return typer.Option(metavar=metavar, help=help, show_default=default or True)


def _new_recording(path: Path | None) -> Path | None:
    if path is not None and os.path.lexists(path):
        raise InputError(f"--record: {path} exists already. Give another name, or delete it.")
    return path


Record = Annotated[
    Path | None,
    typer.Option("--record", metavar="FILE", callback=_new_recording, help="Write a recording, such as run.wsr."),
]
Passive = Annotated[bool, typer.Option("--passive", help="Let every joint go, rather than hold it.")]


def parse_columns(values: list[str] | None) -> dict[str, str]:
    """A comma ends a name only where another FIELD= follows, so that a name such as "D1,3" stays whole."""
    chosen: dict[str, str] = {}
    for value in values or ():
        for item in re.split(r",(?=\s*\w+\s*=)", value.strip(", ")):
            field, equals, name = item.partition("=")
            field = field.strip().lower()
            if not equals:
                raise InputError(f"--columns: {item!r} is not FIELD=NAME. Write it as in --columns dbh=D13,x=East.")
            if field in chosen:
                raise InputError(f"--columns: {field} is given twice.")
            chosen[field] = name.strip()
    return chosen


def parse_species(values: list[str] | None) -> dict[str, str]:
    pairs = [item.rpartition("=") for value in values or () for item in value.strip(", ").split(",")]
    for code, _, name in pairs:
        if not code.strip():
            raise InputError(f"--species: {name!r} is not CODE=NAME. Write it as in --species 1=spruce,2=pine.")
    meanings = {code.strip(): name.strip() for code, _, name in pairs}
    if len(meanings) < len(pairs):
        raise InputError("--species: a code is given twice.")
    return meanings
