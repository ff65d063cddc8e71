"""The lines of one picture, stage by stage."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.drawing.background import find_contour, trace_ghosts
from worksite.drawing.breaks import close_breaks
from worksite.drawing.camera import Camera
from worksite.drawing.chaining import Segments, chained, copied, fill
from worksite.drawing.hiding import trace_lines
from worksite.drawing.overdraw import drop_overdraw
from worksite.drawing.specks import Specks, drop_specks
from worksite.drawing.subject import TOUCH, Subject
from worksite.drawing.tables import GHOST, NONE
from worksite.drawing.threads import SHARES, in_shares
from worksite.geometry.vectors import Array, Vec3

_MARGIN = 1e-6  # of the subject's diagonal, in depth
_JUMP = 0.01  # of that, a step in depth that always gets a line

# As shares of the picture's diagonal. A thin line is about 1e-3 of it wide.
_GRAIN = 1e-5
_STRAY = 4e-6  # of a stroke from the corners that it drops
_COINCIDENT = 2.5e-4
_RAW_COINCIDENT = 5e-5  # without clean-up
_GAP = 2e-3  # in a straight stroke, which is bridged
_BREAK = 2.5e-2  # in a crease, which is closed
_SLIT = 1.5e-3  # A narrower opening to the background gets no heavy contour.
_TINY, _SHORT, _LONG = 4e-3, 1.8e-2, 4e-2  # strokes; see `Specks`


def stage_pose(subject: Subject, poses: Array, camera: Camera) -> tuple[float, float]:
    """Put the subject on the screen. Returns its diagonal, and the picture's."""
    stage, frames = subject.stage, camera.to_view @ poses
    subject.mark()
    subject.place(frames, 0.0)
    root = stage.nodes[0]
    size = math.dist(root.lower, root.upper)
    subject.search.touch = TOUCH * size
    subject.find_crossings(within=False)  # before perspective distorts the tolerances
    if camera.convergence:
        subject.place(frames, camera.convergence)
    page = max(math.dist(*camera.framed(root.lower, root.upper)), _MARGIN * size)
    stage.set(window=Vec3(*camera.window, 0.0), margin=_MARGIN * size, grain=_GRAIN * page)
    return size, page


def strokes_of(subject: Subject, page: float, dashed: bool = False, ghosts: Sequence[Segments] = ()) -> Segments:
    """For a subject that has been staged. Segments lie stroke by stroke, each in order."""
    stage, pens, chains, ink = subject.stage, subject.pens, subject.chains, subject.ink
    in_shares(lambda share: trace_lines(stage, pens[share], share, SHARES, dashed), subject.threaded)
    subject.tested = sum(pen.edges for pen in pens), sum(pen.tests for pen in pens)
    fill(chains.given, *(pen.segments.array for pen in pens))
    for ghost in ghosts:
        fill(ink.given, ghost)
        ink.given.array["kind"] = GHOST
        trace_ghosts(stage, pens[0], ink.given, subject.ground)
        fill(chains.given, chains.given.array, pens[0].segments.array)

    fill(ink.given, _by_rank(chained(chains, depth=1, touch=_GRAIN * page, turn=75, stray=_STRAY * page)))
    width = (_COINCIDENT if subject.clean else _RAW_COINCIDENT) * page
    drop_overdraw(ink, width)

    gap = _GAP * page if subject.clean else 0.0
    if subject.mended:
        fill(chains.given, ink.kept.array)
        fill(ink.given, chained(chains, depth=0, touch=1.5 * width, turn=100, gap=gap))
        jump = _JUMP / _MARGIN * stage.margin
        specks = Specks(reach=3 * width, tiny=_TINY * page, short=_SHORT * page, long=_LONG * page)
        specks.set(aside=2 * width, jump=jump)
        drop_specks(stage, pens[0], ink, specks)
        fill(specks.loose, copied(specks.loose.array, np.argsort(specks.loose.array["b"][:, 0])))
        close_breaks(stage, pens[0], specks.loose, _BREAK * page)
        fill(ink.kept, ink.kept.array, pens[0].segments.array)
    if subject.ground != NONE and stage.window.x < page:  # A landscape has no outline.
        fill(chains.given, ink.kept.array)
    else:
        contour = ink.kept, 1.5 * width, _SLIT * page, subject.ground
        in_shares(lambda share: find_contour(stage, pens[share], *contour, share, SHARES), subject.threaded)
        fill(chains.given, *(pen.segments.array for pen in pens))
    return copied(chained(chains, depth=0, touch=1.5 * width, turn=150, gap=gap, stray=_STRAY * page))


def _by_rank(segments: Segments) -> Segments:
    """In the order in which they keep their place on the page: by kind, and then long strokes first."""
    a, b, strokes = segments["a"], segments["b"], segments["stroke"]
    lengths = np.bincount(strokes, np.sqrt((b[:, 0] - a[:, 0]) ** 2 + (b[:, 1] - a[:, 1]) ** 2))
    return copied(segments, np.argsort(segments["kind"] + (1 / (2 + lengths))[strokes], kind="stable"))
