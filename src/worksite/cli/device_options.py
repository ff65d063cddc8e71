"""Options that map a force-feedback device to a scene."""

from typing import Annotated

import typer

WorkspaceScale = Annotated[
    float | None, typer.Option(metavar="N", help="Metres of the scene for each of the device.", show_default="to fit")
]
ForceScale = Annotated[float | None, typer.Option(metavar="N", help="Newtons at the device for each in the scene.")]
Rate = Annotated[bool, typer.Option("--rate", help="The handle's deflection commands a speed, not a position.")]
