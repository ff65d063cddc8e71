"""`worksite simulate`: run a scene or a machine without a window."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.interrupt import CtrlC
from worksite.cli.machine_options import PackagePaths, XacroArgs, parse_xacro_args
from worksite.cli.options import LOCAL, Host, NoBrowser, Passive, Port

_DECIMALS = 6


def simulate(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SCENE_OR_MODEL", help="A scene, URDF, xacro, MJCF or machine file, or a built-in name."
        ),
    ],
    seconds: Annotated[float, typer.Option(metavar="S", help="How long to simulate.")] = 10.0,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write joints, poses and energy over time.")] = None,
    every: Annotated[
        float | None, typer.Option(metavar="S", help="The time between rows.", show_default="0.01")
    ] = None,
    dt: Annotated[float | None, typer.Option(metavar="S", help="The step, in place of the scene's.")] = None,
    integrator: Annotated[
        str | None, typer.Option(metavar="implicit|explicit", help="In place of the scene's.")
    ] = None,
    passive: Passive = False,
    package_path: PackagePaths = None,
    xacro_arg: XacroArgs = None,
    view: Annotated[bool, typer.Option("--view", help="Watch it in the browser, in real time.")] = False,
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Run a scene or a machine, and print its last state.

    Built in are the machines forwarder, harvester, human and puma, and scenes such as double-four-bar.
    """
    from worksite.app.simulate import simulate as run
    from worksite.app.world_setup import bring_to_life, build_scene
    from worksite.scene.scene_file import load_scene

    scene = load_scene(source, package_path or (), parse_xacro_args(xacro_arg))
    world = build_scene(scene, console.say, dt, integrator, passive)
    bring_to_life(scene, world, passive)
    start = time.perf_counter()
    with CtrlC().watching(), ExitStack() as stack:
        viewer = None
        if view:
            from worksite.app.view import Viewer
            from worksite.viewer.server import Address

            viewer = stack.enter_context(
                Viewer(world, scene.name, Address(host, port, not no_browser), False, await_driver=True)
            )
        trace = run(world, seconds, every, csv, console.say, (lambda: viewer.is_open) if viewer else None)
    console.say(f"Simulated {world.time:g} s of {scene.name} in {time.perf_counter() - start:.2f} s.")
    width = max(map(len, trace.names))
    rows = zip(trace.names, trace.values(), strict=True)
    console.output("".join(f"{name:{width}}  {round(value, _DECIMALS) + 0.0: .{_DECIMALS}f}\n" for name, value in rows))
