"""`worksite walk`: people who find their own way."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.cli.interrupt import CtrlC
from worksite.cli.options import LOCAL, Host, NoBrowser, Port
from worksite.errors import InputError


def walk(
    source: Annotated[str, typer.Argument(metavar="SCENE_OR_MAP", help="A scene, or a map as WKT or GeoJSON.")],
    people: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="For a map: x, y, goal_x, goal_y, and maybe speed, radius.")
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="How long.", show_default="until all have arrived, or 600")
    ] = None,
    leave: Annotated[bool, typer.Option("--leave", help="People vanish on arrival.")] = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write id, frame, t, x, y and heading.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Draw the tracks, as SVG, PNG or PDF.")
    ] = None,
    view: Annotated[bool, typer.Option("--view", help="Watch it, and steer an avatar, as in yard.")] = False,
    host: Host = LOCAL,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Let people walk to their goals, and say when they arrived.

    Built in are the scenes round-table, leaving-the-hut, round-the-door, chase and yard.
    """
    from worksite.app import walk as walking
    from worksite.app.path import is_scene

    if is_scene(source) and people:
        raise InputError(f"--people goes with a map in WKT or GeoJSON, and {source} is none. A scene has [[people]]")
    if not is_scene(source) and not people:
        raise InputError(f"{source} is taken for a map, so it needs --people FILE.csv")
    if seconds is not None and not 0 <= seconds <= walking.LONGEST:
        raise InputError(f"--seconds must be between 0 and {walking.LONGEST:g}, not {seconds:g}")
    if csv:
        from worksite.files.atomic import check_writable
        from worksite.people.tracks import HEADER

        check_writable(csv, HEADER)
    if output:
        from worksite.navigation.picture import check_picture

        check_picture(output)
    is_recorded, say = bool(csv or output), console.say
    if view:
        from worksite.viewer.server import Address

        scene = walking.scene_of(source, people, leave, say)
        result = walking.watch(scene, is_recorded, seconds, Address(host, port, not no_browser), say)
    elif people:
        result = walking.map_walk(Path(source), people, leave, is_recorded, say)
    else:
        result = walking.scene_walk(walking.scene_of(source, None, leave, say), is_recorded, say)
    try:
        if not view:
            with CtrlC().watching():
                walking.run(result, seconds, say)
    finally:
        walking.write_outputs(result, csv, output)
    console.output(walking.summary(result))
