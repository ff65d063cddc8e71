"""The flags of every command that reads a machine."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.errors import InputError

PackagePaths = Annotated[
    list[Path] | None,
    typer.Option("--package-path", metavar="DIR", help="Look here first for package:// files. May be repeated."),
]
XacroArgs = Annotated[
    list[str] | None,
    typer.Option("--xacro-arg", metavar="NAME=VALUE", help="An argument of a xacro file. May be repeated."),
]


def parse_xacro_args(given: list[str] | None) -> dict[str, str]:
    arguments = {}
    for each in given or ():
        name, equals, value = each.partition("=")
        if not (name.rstrip(":") and equals):
            raise InputError(f"--xacro-arg takes NAME=VALUE, not {each!r}")
        arguments[name.rstrip(":")] = value  # ROS writes NAME:=VALUE.
    return arguments
