"""Where lines have nothing behind them: the heavy outer contour, and what shows of ghosted poses."""

from worksite.drawing.hiding import hide
from worksite.drawing.overdraw import flat
from worksite.drawing.spans import start_spans
from worksite.drawing.tables import CONTOUR, FAR_BEHIND, VISIBLE, Pen, Segment, Shot, add_segment, step_aside
from worksite.geometry.vectors import Vec3, norm
from worksite.kernel import NONE, Table, entry, inner

_SHORTEST = 3.0  # times `aside`, of a stretch of contour or between two


@inner
def _over_background(shot: Shot, pen: Pen, a: Vec3, b: Vec3, aside: float, ground: int) -> None:
    """Leave of `pen.spans` where nothing but the primitive `ground` lies `aside` to the left of a line."""
    step = step_aside(a, b, aside)
    passed = NONE if ground == NONE else shot.primitives[ground].root
    hide(shot, pen, Vec3(a.x, a.y, FAR_BEHIND) + step, Vec3(b.x, b.y, FAR_BEHIND) + step, passed)


@entry
def trace_ghosts(shot: Shot, pen: Pen, given: Table[Segment], ground: int) -> None:
    """What the subject leaves uncovered of lines that are drawn behind it."""
    pen.segments.resize(0)
    for index in range(len(given)):
        a, b, link, kind = given[index].a, given[index].b, given[index].link, given[index].kind
        start_spans(pen.spans, 0.0, 1.0)
        _over_background(shot, pen, a, b, 0.0, ground)
        for place in range(len(pen.spans)):
            span, way = pen.spans[place], b - a
            add_segment(pen.segments, a + way * span.start, a + way * span.end, link, kind, 0)


@entry
def find_contour(
    shot: Shot, pen: Pen, given: Table[Segment], aside: float, slit: float, ground: int, share: int, shares: int
) -> None:
    """Copy one share of the segments, marking the pieces that have background both `aside` and `slit` from them."""
    first = len(given) * share // shares
    pen.segments.resize(len(given) * (share + 1) // shares - first)
    for index in range(len(pen.segments)):
        pen.segments[index] = given[first + index]
    ground_link = NONE if ground == NONE else shot.primitives[ground].link
    for side in range(2):
        pen.last = 0
        for index in range(len(pen.segments)):
            piece = pen.segments[index]
            if (
                piece.kind == VISIBLE
                and piece.link != ground_link
                and (piece.a.x != piece.b.x or piece.a.y != piece.b.y)
            ):
                start_spans(pen.spans, 0.0, 1.0)
                for distance in (slit, aside):
                    if len(pen.spans) > 0:
                        _over_background(shot, pen, piece.a, piece.b, distance * (1 - 2 * side), ground)
                if len(pen.spans) > 0:
                    _split_off_contour(pen, index, _SHORTEST * aside)


@inner
def _split_off_contour(pen: Pen, place: int, shortest: float) -> None:
    """`pen.spans` become contour. No stretch of either kind is left shorter than `shortest`."""
    piece = pen.segments[place]
    a, b, way, link, stroke = piece.a, piece.b, piece.b - piece.a, piece.link, piece.stroke
    least = shortest / norm(flat(way))
    for index in range(len(pen.spans) - 1, -1, -1):
        start, end = pen.spans[index].start, pen.spans[index].end
        if end - start < min(least, 0.5):
            continue
        if norm(flat(b - a - way * end)) > shortest:
            add_segment(pen.segments, a + way * end, b, link, VISIBLE, stroke)
            b = a + way * end
        if start < least:
            pen.segments[place].b, pen.segments[place].kind = b, CONTOUR
            return
        add_segment(pen.segments, a + way * start, b, link, CONTOUR, stroke)
        b = pen.segments[place].b = a + way * start
