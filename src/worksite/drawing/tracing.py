"""Which edges are lines in this view, and the pieces of them that can be seen."""

from worksite.drawing.hiding import hide
from worksite.drawing.spans import narrowed, start_spans
from worksite.drawing.tables import (
    CREASE,
    FOLD,
    HIDDEN,
    RIDGE,
    RIM,
    VALLEY,
    VISIBLE,
    Pen,
    Shot,
    add_segment,
    margin_at,
    projected,
)
from worksite.geometry.vectors import ZERO, Vec3, cross, dot, side_of
from worksite.kernel import NONE, entry, inner

_EDGE_ON = 2e-4  # rad
_BATCH = 64  # edges that one thread takes in a row
_DOT = 0.01  # of the grain: a shorter line has no direction


@inner
def _trace(shot: Shot, pen: Pen, a: Vec3, b: Vec3, shift: Vec3, link: int, own: int) -> None:
    """Keep those pieces of a line at which, moved by `shift`, it can be seen. With `pen.dashed`, keep the rest too."""
    way, window = b - a, shot.window
    start, end = narrowed(0.0, 1.0, window.x - a.x, window.x - b.x)
    start, end = narrowed(start, end, window.x + a.x, window.x + b.x)
    start, end = narrowed(start, end, window.y - a.y, window.y - b.y)
    start, end = narrowed(start, end, window.y + a.y, window.y + b.y)
    if start >= end or abs(way.x) + abs(way.y) < _DOT * shot.grain + _EDGE_ON * abs(way.z):
        return
    pen.edges += 1
    start_spans(pen.spans, start, end)
    lift_a, lift_b = Vec3(0.0, 0.0, margin_at(shot, a)), Vec3(0.0, 0.0, margin_at(shot, b))
    hide(shot, pen, a + shift + lift_a, b + shift + lift_b, own)
    for index in range(len(pen.spans)):
        span = pen.spans[index]
        add_segment(pen.segments, a + way * span.start, a + way * span.end, link, VISIBLE, 0)
        if pen.dashed and span.start > start:
            add_segment(pen.segments, a + way * start, a + way * span.start, link, HIDDEN, 0)
        start = span.end
    if pen.dashed and end > start:
        add_segment(pen.segments, a + way * start, a + way * end, link, HIDDEN, 0)


@inner
def _is_edge_on(a: Vec3, b: Vec3, c: Vec3) -> bool:
    normal = cross(b - a, c - a)
    return normal.z * normal.z < _EDGE_ON * _EDGE_ON * dot(normal, normal)


@inner
def _turns(a: Vec3, b: Vec3, left: Vec3, right: Vec3) -> bool:
    """Whether a fold is a silhouette. One beside a face that is seen edge on counts, whichever way the tilt falls."""
    same_side = side_of(a, b, left) * side_of(a, b, right) >= 0.0
    return same_side | _is_edge_on(a, b, left) | _is_edge_on(a, b, right)


@inner
def _trace_edge(
    shot: Shot, pen: Pen, a: Vec3, b: Vec3, left: Vec3, right: Vec3, kind: int, part: int, link: int
) -> None:
    primitive = shot.primitives[part]
    left_away, right_away = side_of(a, b, left) < 0.0, side_of(a, b, right) > 0.0
    turned_away = (left_away | right_away) if kind == VALLEY else (left_away & right_away)
    if pen.dashed or not (turned_away and kind in (RIDGE, VALLEY)):
        in_front = primitive.convex and kind != CREASE and kind != RIM and not turned_away
        _trace(shot, pen, a, b, left - a if kind == RIM else ZERO, link, primitive.root if in_front else NONE)


@entry
def trace_lines(shot: Shot, pen: Pen, share: int, shares: int, dashed: bool) -> None:
    """One share of the edges, and the crossing curves in `pen.marks`, which are not yet in perspective."""
    pen.segments.resize(0)
    pen.last = pen.edges = pen.tests = 0
    pen.dashed, points = dashed, shot.points
    for first in range(share * _BATCH, len(shot.edges), shares * _BATCH):
        for index in range(first, min(first + _BATCH, len(shot.edges))):
            edge = shot.edges[index]
            a, b, left, right = points[edge.a], points[edge.b], points[edge.left], points[edge.right]
            if edge.kind != FOLD or _turns(a, b, left, right):
                part = shot.owners[edge.a]
                _trace_edge(shot, pen, a, b, left, right, edge.kind, part, shot.primitives[part].link)
    for index in range(len(pen.marks)):
        mark = pen.marks[index]
        a, b = projected(shot, mark.a), projected(shot, mark.b)
        left, right = projected(shot, mark.left), projected(shot, mark.right)
        link = max(shot.primitives[mark.part].link, shot.primitives[mark.other].link)
        _trace_edge(shot, pen, a, b, left, right, mark.kind, mark.part, link)
