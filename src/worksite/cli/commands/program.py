"""`worksite program`: check a robot's program in its cell."""

import json
from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.machine_options import PackagePaths
from worksite.cli.options import LOCAL, Host, NoBrowser, Port, Record
from worksite.errors import InputError


def program(
    cell: Annotated[str, typer.Argument(metavar="CELL", help="A scene file, or the built-in palletising.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    view: Annotated[bool, typer.Option("--view", help="Watch it in the browser, in real time.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the timed joint trajectory.")] = None,
    storyboard: Annotated[Path | None, typer.Option(metavar="FILE.pdf", help="Write a drawing of each step.")] = None,
    record: Record = None,
    programs: Annotated[
        list[Path] | None,
        typer.Option("--program", metavar="FILE", help="In place of the cell's own. May be repeated."),
    ] = None,
    robot: Annotated[str | None, typer.Option(metavar="MODEL", help="In place of the cell's first machine.")] = None,
    package_path: PackagePaths = None,
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Check a robot's program for reach, limits, singularities, torque and collisions.

    It exits with 1 if there is a problem. This is a planning aid, and no safety certificate.
    """
    if storyboard is not None and storyboard.suffix.lower() != ".pdf":
        raise InputError(f"--storyboard: {storyboard} must end in .pdf")

    from worksite.app.program import program_setup
    from worksite.app.program_outputs import carry_out
    from worksite.cell.report import report_lines
    from worksite.viewer.server import Address

    setup = program_setup(cell, programs or (), robot, package_path or ())
    report = carry_out(
        setup, csv, storyboard, record, Address(host, port, not no_browser) if view else None, console.say
    )
    console.output((json.dumps(report.as_data(), indent=2) if as_json else "\n".join(report_lines(report))) + "\n")
    if report.problems:
        raise typer.Exit(console.EXIT_FAILED)
