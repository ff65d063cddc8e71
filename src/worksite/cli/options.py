"""Options that several commands share."""

import re
from typing import Annotated

import typer

from worksite.errors import InputError

Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--columns",
        metavar="FIELD=NAME,...",
        help="The stand file's columns for x, y, dbh, height, species, cut or plot. "
        "NAME:UNIT also gives the unit, and FIELD= ignores a column.",
    ),
]
DbhUnit = Annotated[
    str | None, typer.Option("--dbh-unit", metavar="mm|cm|m|in", help="The unit of the stand file's diameters.")
]
Plot = Annotated[str | None, typer.Option("--plot", metavar="ID", help="Take only this plot of the stand file.")]
Host = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="Serve the page here. 0.0.0.0 lets other computers reach it.")
]
Port = Annotated[
    int, typer.Option("--port", metavar="N", min=0, max=65535, show_default=False, help="Default: any free port.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the page's address without opening it.")]
LOCAL = "127.0.0.1"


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
