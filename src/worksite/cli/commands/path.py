"""`worksite path`: shortest paths on a map."""

from pathlib import Path
from typing import Annotated

import typer

from worksite.cli import console
from worksite.errors import InputError


def path(
    source: Annotated[str, typer.Argument(metavar="MAP", help="A walkable area as WKT or GeoJSON, or a scene.")],
    start: Annotated[str | None, typer.Option("--from", metavar="X,Y", help="Where the path starts.")] = None,
    goal: Annotated[str | None, typer.Option("--to", metavar="X,Y", help="Where it ends.")] = None,
    queries: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Many paths: sx, sy, gx, gy.")] = None,
    radius: Annotated[float, typer.Option(metavar="R", help="Keep this far from every wall, m.")] = 0.0,
    size: Annotated[
        str | None, typer.Option(metavar="LENGTH,WIDTH", help="Plan for a rectangle that turns to pass gaps, m.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Draw it, as SVG, PNG or PDF.")
    ] = None,
) -> None:
    """Find shortest paths, and print them as CSV with their lengths.

    The length is inf where there is no path.
    """
    if (start is None, goal is None) != (queries is not None,) * 2:
        raise InputError("Give either --from X,Y and --to X,Y, or --queries FILE.csv")
    if size is not None and radius:
        raise InputError("Give either --radius or --size")

    import numpy as np

    from worksite.app.path import area_of, as_csv, find_routes, pair_of, remarks
    from worksite.geometry import checks
    from worksite.navigation.planner import Planner
    from worksite.navigation.point_file import read_queries

    if output:
        from worksite.navigation import picture

        picture.check_picture(output)
    sides = None if size is None else pair_of("--size", size, "LENGTH,WIDTH")
    if sides:
        radius = checks.size("--size", min(sides)) / 2
    elif checks.not_negative("--radius", radius):
        checks.size("--radius", radius)
    if queries:
        starts, goals = read_queries(queries, console.say)
    else:
        starts, goals = np.array([pair_of("--from", start or "")]), np.array([pair_of("--to", goal or "")])
    planner = Planner(area_of(source, np.vstack([starts, goals]), console.say), radius)
    routes = find_routes(planner, starts, goals, sides)
    for remark in remarks(planner, starts, goals, routes):
        console.say(remark)
    if output:
        picture.draw_routes(output, planner, routes, sides)
    console.output(as_csv(starts, goals, routes, sides is not None))
