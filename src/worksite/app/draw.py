"""`draw`: from anything that can be seen to a drawing."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from worksite.app.draw_sources import source_of
from worksite.drawing import layout
from worksite.drawing.clipping import clip_faces
from worksite.drawing.drawing import Drawing
from worksite.drawing.lenses import ASPECT, FOV, Lens
from worksite.drawing.picture import picture_of
from worksite.drawing.sources import Joints
from worksite.drawing.subject import CREASE_ANGLE
from worksite.drawing.tracing import trace_lines
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.shapes import Solid
from worksite.model.machine import Machine
from worksite.model.packages import PackagePath

if TYPE_CHECKING:
    from worksite.dynamics.world import World
    from worksite.scene.scene import Scene

MAX_GHOSTS = 50
_STYLES = ("lines", "shaded")
_SMALLEST = 10.0  # mm, of a picture
_MOST_SCALE = 1e6  # either way


def draw(
    source: "Machine | World | Scene | Solid | str | os.PathLike[str]",
    joints: Joints | None = None,
    view: str | ArrayLike = "iso",
    *,
    style: str = "lines",
    hidden: bool = False,
    labels: bool = False,
    axes: bool = False,
    ghosts: Sequence[Joints] = (),
    perspective: bool = False,
    eye: ArrayLike | None = None,
    target: ArrayLike | None = None,
    fov: float = FOV,
    aspect: float = ASPECT,
    near: float | None = None,
    sheet: bool = False,
    paper: str = "A4",
    scale: float | str | None = None,
    size: float = layout.SIZE,
    crease: float = CREASE_ANGLE,
    clean: bool = True,
    time: float | None = None,
    package_path: PackagePath = (),
    xacro_args: Mapping[str, object] | None = None,
) -> Drawing:
    """Draw a machine, a world as it is now, a scene or a shape, or a file of one or of a recorded run.

    docs/drawing.md describes the options. Meshes are prepared once for each machine or world, so new poses are quick.
    """
    if style not in _STYLES:
        raise InputError(f"style must be one of {', '.join(_STYLES)}, not {style!r}")
    if str(paper).upper() not in layout.PAPERS:
        raise InputError(f"paper must be one of {', '.join(layout.PAPERS)}, not {paper!r}")
    if not 0 < checks.number("crease", crease) <= math.pi:
        raise InputError(f"crease must be over 0° and at most 180°, not {math.degrees(crease):g}° ({crease:g} rad)")
    if not _SMALLEST <= checks.number("size", size) <= layout.MAX_PAGE:
        raise InputError(f"size must be from {_SMALLEST:g} to {layout.MAX_PAGE:g} mm, not {size!r}")
    if not isinstance(ghosts, list | tuple | np.ndarray) or len(ghosts) > MAX_GHOSTS:
        raise InputError(f"ghosts must be a list of at most {MAX_GHOSTS} poses")
    if sheet and (perspective or eye is not None):
        raise InputError("a sheet is drawn to scale, so it cannot be in perspective")
    ratio = None if scale is None else _ratio(scale)
    found = source_of(source, time, package_path, xacro_args)
    poses, others = found.poses(joints), [found.poses(ghost, joints) for ghost in ghosts]
    eye = None if eye is None else np.array(checks.position("eye", eye))
    subject = found.subject(float(crease), bool(clean), poses, eye)
    corners = np.concatenate([subject.corners(each) for each in (poses, *others)])
    notes = layout.Notes(found.axes(subject, poses) if axes else (), bool(labels))
    take = partial(
        picture_of, subject, poses, shaded=style == "shaded", dashed=bool(hidden), labelled=notes.labels, ghosts=others
    )
    if not sheet:
        picture = take(Lens(view, perspective, eye, target, fov, aspect, near).camera(corners))
        return Drawing(picture, partial(layout.single, found.title, picture, notes, ratio, size))
    pictures = {name: take(Lens(name).camera(corners)) for name in layout.SHEET_VIEWS}
    page = layout.sheet(found.title, pictures, notes, ratio, paper.upper())
    return Drawing(pictures["iso"], lambda: page)


def compile_kernels(announce: Callable[[str], None], shaded: bool) -> None:
    """Say so if any kernel must be compiled first."""
    if trace_lines.needs_compiling or (shaded and clip_faces.needs_compiling):
        announce("Compiling the drawing kernels, which takes some seconds the first time.")


def _ratio(scale: float | str) -> float:
    """Such as "1:10", or 0.1."""
    try:
        page, _, world = str(scale).replace(",", ".").replace("/", ":").partition(":")
        ratio = float(page) / float(world or 1)
    except (ValueError, ZeroDivisionError):
        ratio = math.nan
    if not 1 / _MOST_SCALE <= ratio <= _MOST_SCALE:
        raise InputError(f"scale must be a ratio such as 1:10, not {scale!r}")
    return ratio
