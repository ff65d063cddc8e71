"""`worksite class`: an instructor and their trainees, each with only a browser."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.classroom.limits import MAX_SEATS, USUAL_SEATS
from worksite.cli import console
from worksite.cli.interrupt import CtrlC
from worksite.cli.options import LOCAL, Host, NoBrowser, Port


def class_(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the class keeps its runs.")],
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
    seats: Annotated[
        int, typer.Option(metavar="N", min=1, max=MAX_SEATS, help="Trainees who can drive at once. Others wait.")
    ] = USUAL_SEATS,
) -> None:
    """Hold a class: trainees join and drive in their browsers, and the instructor follows them in another.

    Prints the instructor's address, and then the one for joining. Ctrl-C saves every run, and ends the class.
    """
    with (ctrl_c := CtrlC()).watching():
        from worksite.classroom.serving import hold_class
        from worksite.viewer.server import Address

        ctrl_c.patience = 1
        hold_class(folder, Address(host, port, not no_browser), seats, console.say, ctrl_c.pressed)
    console.output(f"The class has ended. Its results are in {folder}\n")
