"""`worksite touch`: feel a model or a mesh through a force-feedback device."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.device_options import ForceScale, Rate, WorkspaceScale
from worksite.cli.machine_options import PackagePaths, XacroArgs, parse_xacro_args
from worksite.cli.options import LOCAL, Host, NoBrowser, Passive, Port, Record, option


def touch(
    source: Annotated[str, typer.Argument(metavar="MODEL_OR_MESH", help="A mesh, a machine or a scene.")],
    device: Annotated[str, option("D", "As `worksite devices` lists them, or module:Class.")],
    stiffness: Annotated[float, option("K", "N/m, as felt at the device.")] = 1000.0,
    friction: Annotated[float, option("MU", "Both static and dynamic.")] = 0.0,
    radius: Annotated[float, option("R", "Of the proxy, in the scene's metres.")] = 0.0,
    view: Annotated[bool, typer.Option("--view", help="Show it in the browser.")] = False,
    csv: Annotated[Path | None, option("FILE", "Write the position, the proxy and the force at each tick.")] = None,
    effect: Annotated[
        list[str] | None, option("NAME[=A,B]", "viscosity, magnet, vibration, stick-slip or texture. May be repeated.")
    ] = None,
    penalty: Annotated[bool, typer.Option("--penalty", help="Render by depth alone, without a proxy.")] = False,
    shading: Annotated[bool, typer.Option(help="Smooth the facets of meshes.")] = True,
    passive: Passive = False,
    seconds: Annotated[float | None, option("S", "Stop after this long.", "at Ctrl-C")] = None,
    record: Record = None,
    workspace_scale: WorkspaceScale = None,
    force_scale: ForceScale = None,
    rate: Rate = False,
    package_path: PackagePaths = None,
    xacro_arg: XacroArgs = None,
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Touch a mesh, a machine or a scene with a force-feedback device, and push or grab what is loose."""
    import numpy as np

    from worksite.app import touch as app
    from worksite.app.world_setup import world_setup
    from worksite.files.atomic import check_writable
    from worksite.files.protection import note_read
    from worksite.geometry import checks
    from worksite.geometry.vectors import ZERO
    from worksite.haptics.devices.finding import MOUSE, parse_device
    from worksite.haptics.messages import LOG_COLUMNS, Setup
    from worksite.haptics.recipes import parse_effects
    from worksite.haptics.renderer import Feel
    from worksite.viewer.server import Address

    kind, argument = parse_device(device)
    if argument:
        note_read(argument)  # The device's own process may be the one to read it.
    if csv:
        check_writable(csv, ",".join(LOG_COLUMNS))
    feel = Feel(radius, stiffness, friction, friction, 0.0, 0.0, shading, penalty, parse_effects(effect or ()))
    scale = None if workspace_scale is None else checks.size("--workspace-scale", workspace_scale)
    setup = Setup(
        device, feel, ZERO, 1.0, scale, checks.size("--force-scale", 1 if force_scale is None else force_scale), rate
    )
    world = world_setup(source, package_path or (), parse_xacro_args(xacro_arg), passive)
    address = Address(host, port, not no_browser) if view or kind == MOUSE else None
    seconds = None if seconds is None else checks.not_negative("--seconds", seconds)
    link = app.touch(app.Session(world, setup, seconds, address, csv, record), console.say)
    if late := getattr(link, "lateness", None):
        figures = f"median {late['median']:.3f} ms, p99 {late['p99']:.3f} ms, worst {late['worst']:.3f} ms"
        console.output(f"{late['ticks']:,} ticks. Lateness: {figures}.\n")
    else:
        most = np.linalg.norm(link.log[:, LOG_COLUMNS.index("fx") :], axis=1).max(initial=0)
        console.output(f"{len(link.log):,} ticks. Greatest force: {most:.6g} N.\n")
