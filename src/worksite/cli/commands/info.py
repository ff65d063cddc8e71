"""`worksite info`: what a machine's file is understood to say."""

import json
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.machine_options import PackagePaths, XacroArgs, parse_xacro_args


def info(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A URDF, xacro, MJCF or machine file, or a built-in name.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    package_path: PackagePaths = None,
    xacro_arg: XacroArgs = None,
) -> None:
    """Show a machine's links, primitives, joints, limits, masses and warnings.

    The built-in machines are forwarder, harvester, human and puma.
    """
    from worksite.model.machine_file import load_machine
    from worksite.model.summary import as_text, summary

    data = summary(load_machine(model, package_path or (), parse_xacro_args(xacro_arg)))
    console.output(json.dumps(data, indent=2) + "\n" if as_json else as_text(data))
