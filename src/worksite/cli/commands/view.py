"""`worksite view`: a scene or a machine in the browser."""

from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.interrupt import CtrlC
from worksite.cli.machine_options import PackagePaths, XacroArgs, parse_xacro_args
from worksite.cli.options import LOCAL, Host, NoBrowser, Passive, Port, Record
from worksite.errors import InputError


def view(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SCENE_OR_MODEL", help="A scene, URDF, xacro, MJCF or machine file, or a built-in name."
        ),
    ],
    paused: Annotated[bool, typer.Option("--paused", help="Start paused, so that sliders pose it at once.")] = False,
    passive: Passive = False,
    record: Record = None,
    edit: Annotated[bool, typer.Option("--edit", help="Move things, jog robots, teach places and save.")] = False,
    package_path: PackagePaths = None,
    xacro_arg: XacroArgs = None,
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Show a scene or a machine in the browser, running in real time.

    Move its joints with sliders, drag its bodies, and see its contacts and collision volumes.
    """
    from worksite.app.view import run_live
    from worksite.app.world_setup import simulations_of, world_setup
    from worksite.viewer.server import Address

    if edit:
        from worksite.app.cell_editor import edit_cell
        from worksite.scene.scene_file import load_scene

        if record or passive or xacro_arg:
            raise InputError("--edit takes no --record, --passive or --xacro-arg")
        scene = load_scene(source, package_path or ())
        with CtrlC().watching():
            edit_cell(scene, source, package_path or (), Address(host, port, not no_browser), console.say)
        return
    setup = world_setup(source, package_path or (), parse_xacro_args(xacro_arg), passive)
    run_live(
        simulations_of(setup, console.say), Address(host, port, not no_browser), paused, record, setup, console.say
    )
