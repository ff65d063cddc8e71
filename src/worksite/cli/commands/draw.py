"""`worksite draw`: a vector figure of a machine, a mesh, a scene or a recorded run."""

import math
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from worksite.cli import console
from worksite.cli.machine_options import PackagePaths, XacroArgs, parse_xacro_args
from worksite.cli.options import option
from worksite.errors import InputError

_FOV, _CREASE = 35, 30  # degrees
_SIZE, _DPI = 160, 300  # mm; dots an inch


def draw(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="A machine, a mesh, a scene or a recorded run.")],
    output: Annotated[
        list[Path] | None,
        typer.Option("--output", "-o", metavar="FILE", help=".svg, .pdf, .png, .dxf or .json. May be repeated."),
    ] = None,
    joints: Annotated[list[str] | None, option("NAME=VALUE,...", "In radians and metres, or such as 90deg.")] = None,
    view: Annotated[str, option("VIEW", "front, back, left, right, top, bottom, iso, or X,Y,Z to the eye.")] = "iso",
    style: Annotated[str, option("lines|shaded", "Lines alone, or over filled faces.")] = "lines",
    hidden: Annotated[bool, typer.Option("--hidden", help="Dash the hidden lines.")] = False,
    labels: Annotated[bool, typer.Option("--labels", help="Name the links.")] = False,
    axes: Annotated[bool, typer.Option("--axes", help="Draw the joints' axes.")] = False,
    ghost: Annotated[list[str] | None, option("NAME=VALUE,...", "Another pose, in grey. May be repeated.")] = None,
    perspective: Annotated[bool, typer.Option("--perspective", help="From far enough to see it all.")] = False,
    eye: Annotated[str | None, option("X,Y,Z", "In perspective, from this point.")] = None,
    target: Annotated[str | None, option("X,Y,Z", "The point that the eye looks at.", "the middle")] = None,
    fov: Annotated[float, option("DEGREES", "The height of the field of view.")] = _FOV,
    aspect: Annotated[float | None, option("RATIO", "Width over height, with --eye.", "4/3")] = None,
    near: Annotated[float | None, option("METRES", "What is nearer the eye is cut away.")] = None,
    sheet: Annotated[bool, typer.Option("--sheet", help="Three views and an isometric, to scale.")] = False,
    paper: Annotated[str, option("NAME", "A sheet's paper: A4 to A0, or letter.")] = "A4",
    scale: Annotated[str | None, option("1:N", "Of the picture to the thing.", "what fits")] = None,
    size: Annotated[float, option("MM", "The longer side of a picture that has no scale.")] = _SIZE,
    dpi: Annotated[float, option("N", "Of a PNG.")] = _DPI,
    crease: Annotated[float, option("DEGREES", "Faces that meet more sharply get a line.")] = _CREASE,
    clean: Annotated[bool, typer.Option(help="Mend seams and broken creases, and drop specks.")] = True,
    time: Annotated[float | None, option("SECONDS", "The moment of a recorded run or a scene.")] = None,
    stats: Annotated[bool, typer.Option("--stats", help="Print the tests made on each level.")] = False,
    package_path: PackagePaths = None,
    xacro_arg: XacroArgs = None,
) -> None:
    """Make an exact line drawing.

    Joints that are not given are zero, or at their nearest limit. Without -o or --stats, SVG goes to standard output.
    """
    from worksite.app import draw as drawer
    from worksite.app.draw_sources import source_of
    from worksite.app.draw_stats import stats_text
    from worksite.drawing.drawing import format_of
    from worksite.drawing.lenses import ASPECT
    from worksite.files.atomic import write_files

    formats = {path: format_of(path) for path in output or ()}
    options: dict[str, Any] = {
        "joints": _pose("--joints", ",".join(joints)) if joints else None,
        "ghosts": [_pose("--ghost", each) for each in ghost or ()],
        "eye": _point("--eye", eye),
        "target": _point("--target", target),
        "fov": math.radians(fov),
        "crease": math.radians(crease),
        "aspect": ASPECT if aspect is None else aspect,
    }
    options |= {"view": view, "hidden": hidden, "labels": labels, "axes": axes, "perspective": perspective}
    options |= {"near": near, "sheet": sheet, "paper": paper, "scale": scale, "size": size, "clean": clean}
    found: Any = source_of(source, time, package_path or (), parse_xacro_args(xacro_arg))
    drawer.compile_kernels(console.say, shaded=stats or style.lower() == "shaded")
    drawing = drawer.draw(found, style=style.lower(), **options)
    in_perspective = perspective or eye is not None
    idle = {
        "--paper does nothing without --sheet": paper.upper() != "A4" and not sheet,
        "--view does nothing with --sheet or --eye": view.lower() != "iso" and (sheet or eye is not None),
        "--aspect does nothing without --eye": aspect is not None and eye is None,
        "--fov does nothing without --perspective or --eye": fov != _FOV and not in_perspective,
        "--near does nothing without --perspective or --eye": near is not None and not in_perspective,
        "in perspective, --scale holds only at the target's distance": scale is not None and in_perspective,
    }
    for warning in dict.fromkeys([*found.warnings, *(text for text, holds in idle.items() if holds)]):
        console.say(f"Warning: {warning}")
    write_files({path: drawing.encoded(kind, dpi) for path, kind in formats.items()})
    if stats:
        shaded = drawing if style.lower() == "shaded" else drawer.draw(found, style="shaded", **options)
        console.output(stats_text(shaded.stats))
    elif not formats:
        console.output(drawing.svg().encode("ascii", "xmlcharrefreplace").decode())


def _pose(flag: str, text: str) -> dict[str, float]:
    from worksite.drawing.sources import Angle

    pose = {}
    for item in filter(str.strip, re.split(r";|,(?!\s*\d+\s*(?:deg|°)?\s*(?:[,;]|$))", text)):  # not a decimal comma
        name, _, value = (part.strip() for part in item.rpartition("="))
        number, degrees = re.subn(r"\s*(deg|°)$", "", value.replace(",", "."))
        if name in pose:
            raise InputError(f"{flag} gives {name} twice")
        try:
            pose[name] = Angle(math.radians(float(number))) if degrees else float(number)
        except ValueError:
            name = ""
        if not name:
            raise InputError(f"{flag} takes NAME=VALUE pairs, such as elbow=-1.2,wrist=90deg, not {item.strip()!r}")
    return pose


def _point(flag: str, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"{flag} takes three numbers, X,Y,Z, not {text!r}") from None
