"""The lines of one picture, pass by pass."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.drawing.background import find_contour, trace_ghosts
from worksite.drawing.breaks import close_breaks
from worksite.drawing.camera import Camera
from worksite.drawing.chaining import chained
from worksite.drawing.marks import add_marks
from worksite.drawing.overdraw import drop_overdraw
from worksite.drawing.segments import Segments, copied, gather, gather_by_rank
from worksite.drawing.specks import Specks, drop_specks
from worksite.drawing.subject import TOUCH, Subject
from worksite.drawing.tables import GHOST
from worksite.drawing.threads import SHARES, in_shares
from worksite.drawing.tracing import trace_lines
from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import NONE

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

# As multiples of the width within which lines coincide
_JOINED, _BESIDE, _NOT_LOOSE = 1.5, 2.0, 3.0  # between ends; from a stroke to its surfaces; from an end to a stroke

_TURN_IN_SPACE, _TURN_IN_MESH, _TURN_ON_PAGE = 75, 100, 150  # degrees through which a stroke may turn


def pose_subject(subject: Subject, poses: Array, camera: Camera) -> tuple[float, float]:
    """Put the subject on the screen. Returns its diagonal, and the picture's."""
    shot, frames = subject.shot, camera.to_view @ poses
    add_marks(subject)
    subject.place(frames, 0.0)
    root = shot.nodes[0]
    size = math.dist(root.lower, root.upper)
    subject.search.touch = TOUCH * size
    subject.find_crossings(within=False)  # before perspective distorts the tolerances
    if camera.convergence:
        subject.place(frames, camera.convergence)
    page = max(math.dist(*camera.framed(root.lower, root.upper)), _MARGIN * size)
    shot.set(window=Vec3(*camera.window, 0.0), margin=_MARGIN * size, grain=_GRAIN * page)
    return size, page


def strokes_of(subject: Subject, page: float, dashed: bool = False, ghosts: Sequence[Segments] = ()) -> Segments:
    """For a subject that has been posed. Segments lie stroke by stroke, each in order."""
    shot, pens, chains, ink = subject.shot, subject.pens, subject.chains, subject.ink
    in_shares(lambda share: trace_lines(shot, pens[share], share, SHARES, dashed), subject.threaded)
    subject.tested = sum(pen.edges for pen in pens), sum(pen.tests for pen in pens)
    gather(chains.given, *(pen.segments for pen in pens))
    for ghost in ghosts:
        ink.given.fill(ghost)
        ink.given.array["kind"] = GHOST
        trace_ghosts(shot, pens[0], ink.given, subject.ground)
        gather(chains.given, chains.given, pens[0].segments)
    strokes = chained(chains, depth=1, touch=_GRAIN * page, turn=_TURN_IN_SPACE, stray=_STRAY * page)
    gather_by_rank(ink.given, strokes, subject.ranking)
    width, gap = (_COINCIDENT * page, _GAP * page) if subject.clean else (_RAW_COINCIDENT * page, 0.0)
    drop_overdraw(ink, width)
    if subject.mended:
        _clean_up(subject, page, width)
    if subject.ground != NONE and shot.window.x < page:  # A landscape has no outline.
        gather(chains.given, ink.kept)
    else:
        contour = ink.kept, _JOINED * width, _SLIT * page, subject.ground
        in_shares(lambda share: find_contour(shot, pens[share], *contour, share, SHARES), subject.threaded)
        gather(chains.given, *(pen.segments for pen in pens))
    return copied(chained(chains, depth=0, touch=_JOINED * width, turn=_TURN_ON_PAGE, gap=gap, stray=_STRAY * page))


def _clean_up(subject: Subject, page: float, width: float) -> None:
    """Drop the specks from `ink.kept`, and close the breaks in its creases."""
    shot, pen, chains, ink = subject.shot, subject.pens[0], subject.chains, subject.ink
    gather(chains.given, ink.kept)
    gather(ink.given, chained(chains, depth=0, touch=_JOINED * width, turn=_TURN_IN_MESH, gap=_GAP * page))
    specks = Specks(reach=_NOT_LOOSE * width, tiny=_TINY * page, short=_SHORT * page, long=_LONG * page)
    specks.set(aside=_BESIDE * width, jump=_JUMP / _MARGIN * shot.margin)
    drop_specks(shot, pen, ink, specks)
    specks.loose.fill(specks.loose.array[np.argsort(specks.loose.array["b"][:, 0])])
    close_breaks(shot, pen, specks.loose, _BREAK * page)
    gather(ink.kept, ink.kept, pen.segments)
