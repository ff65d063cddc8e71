"""The lines of one picture, stage by stage."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.chaining import Segments, chained, fill
from worksite.drawing.hiding import find_contour, trace_ghosts, trace_lines
from worksite.drawing.overdraw import drop_overdraw
from worksite.drawing.runs import overlapping_pairs
from worksite.drawing.specks import Specks, drop_specks
from worksite.drawing.subject import TOUCH, Subject
from worksite.drawing.tables import GHOST
from worksite.drawing.threads import SHARES, in_shares
from worksite.geometry.vectors import Array, Vec3

_MARGIN = 1e-6  # of the subject's diagonal, in depth
_JUMP = 0.01  # of that, a step in depth that always gets a line

# As shares of the picture's diagonal. A thin line is about 1e-3 of it wide.
_GRAIN = 1e-5
_STRAY = 2e-5  # of a stroke from the corners that it drops
_COINCIDENT = 2.5e-4
_RAW_COINCIDENT = 5e-5  # without clean-up
_GAP = 2e-3  # in a straight stroke, which is bridged
_TINY, _SHORT = 4e-3, 1.5e-2  # strokes; see `Specks`


def stage_pose(subject: Subject, poses: Array, camera: Camera) -> float:
    """Put the subject on the screen, with the crossings of its links in the pens. Returns the picture's diagonal."""
    stage, frames = subject.stage, camera.to_view @ poses
    subject.place(frames, 0.0)  # Crossings are found before perspective distorts their tolerances.
    size = math.dist(stage.nodes[0].lower, stage.nodes[0].upper)
    boxes = stage.nodes.array[subject.link_roots]
    one, other = overlapping_pairs(boxes["lower"][:, 0] - TOUCH * size, boxes["upper"][:, 0])
    subject.search.touch = TOUCH * size
    subject.find_crossings(np.column_stack([subject.link_roots[one], subject.link_roots[other]]))
    if camera.convergence:
        subject.place(frames, camera.convergence)
    lower, upper = camera.framed(stage.nodes[0].lower, stage.nodes[0].upper)
    page = max(math.dist(lower, upper), _MARGIN * size)
    stage.set(window=Vec3(*camera.window, 0.0), margin=_MARGIN * size, grain=_GRAIN * page)
    return page


def _gathered(subject: Subject) -> Segments:
    return np.concatenate([pen.segments.array.view(np.int64) for pen in subject.pens]).view(
        subject.ink.kept.array.dtype
    )


def strokes_of(subject: Subject, page: float, dashed: bool = False, ghosts: Sequence[Segments] = ()) -> Segments:
    """For a subject that has been staged. Segments lie stroke by stroke, each in order."""
    stage, pens, chains, ink = subject.stage, subject.pens, subject.chains, subject.ink
    in_shares(lambda share: trace_lines(stage, pens[share], share, SHARES, dashed), subject.threaded)
    subject.tested = sum(pen.edges for pen in pens), sum(pen.tests for pen in pens)
    segments = _gathered(subject)
    for ghost in ghosts:
        fill(ink.given, ghost)
        ink.given.array["kind"] = GHOST
        trace_ghosts(stage, pens[0], ink.given)
        segments = np.concatenate([segments, pens[0].segments.array])

    segments = chained(chains, segments, depth=1, touch=_GRAIN * page, turn=75, stray=_STRAY * page)
    way = segments["b"] - segments["a"]
    lengths = np.bincount(segments["stroke"], np.hypot(way[:, 0], way[:, 1]))[segments["stroke"]]
    fill(ink.given, segments.take(np.lexsort((-lengths, segments["kind"]))))
    width = (_COINCIDENT if subject.clean else _RAW_COINCIDENT) * page
    drop_overdraw(ink, width)

    gap = _GAP * page if subject.clean else 0.0
    if subject.clean:
        fill(ink.given, chained(chains, ink.kept.array, depth=0, touch=1.5 * width, turn=100, gap=gap))
        jump = _JUMP / _MARGIN * stage.margin
        specks = Specks(reach=3 * width, tiny=_TINY * page, short=_SHORT * page, aside=2 * width, jump=jump)
        drop_specks(stage, pens[0], ink, specks)
    in_shares(lambda share: find_contour(stage, pens[share], ink.kept, 1.5 * width, share, SHARES), subject.threaded)
    return chained(
        chains, _gathered(subject), depth=0, touch=1.5 * width, turn=150, gap=gap, stray=_GRAIN * page
    ).copy()
