"""Drawing lines that coincide on the page only once."""

import math

from worksite.drawing.spans import narrowed, start_spans, subtract
from worksite.drawing.tables import Segment, Span, add_segment
from worksite.geometry.box_tree import BoxTree, add_box, boxes_overlap, build_tree, find_boxes
from worksite.geometry.vectors import Vec3, highest, lowest, side_of
from worksite.kernel import Row, Table, entry, inner

_PARALLEL = 0.4  # the tangent of the widest angle between lines that can coincide
_RUN = 4  # segments in a row of one stroke, at most, that share a box
_SCRAP = 0.1  # of the width: a shorter overlap is left, and a shorter remnant dropped


class Ink(Row):
    given: Table[Segment]
    kept: Table[Segment]
    firsts: Table[int]  # where each given segment's pieces start among those kept
    runs: Table[int]  # where each starts among those given, and then their end
    tree: BoxTree  # of the runs
    found: Table[int]  # runs
    spans: Table[Span]


@inner
def flat(point: Vec3) -> Vec3:
    return Vec3(point.x, point.y, 0.0)


@inner
def _bounds(segments: Table[Segment], first: int, end: int, reach: float) -> tuple[Vec3, Vec3]:
    lower = upper = segments[first].a
    for index in range(first, end):
        a, b = segments[index].a, segments[index].b
        lower, upper = lowest(lower, lowest(a, b)), highest(upper, highest(a, b))
    return Vec3(lower.x - reach, lower.y - reach, 0.0), Vec3(upper.x + reach, upper.y + reach, 0.0)


@inner
def index_given(ink: Ink, reach: float) -> None:
    given, first = ink.given, 0
    ink.tree.items.resize(0)
    ink.runs.resize(0)
    for end in range(1, len(given) + 1):
        if end == len(given) or end - first == _RUN or given[end].stroke != given[first].stroke:
            lower, upper = _bounds(given, first, end, reach)
            add_box(ink.tree, lower, upper, len(ink.runs))
            ink.runs.append(first)
            first = end
    ink.runs.append(first)
    build_tree(ink.tree)


@inner
def _give_way(ink: Ink, a: Vec3, b: Vec3, other: Segment, width: float) -> None:
    way = b - a
    length = math.sqrt(way.x * way.x + way.y * way.y)
    p, q = other.a - a, other.b - a
    along_p, along_q = (p.x * way.x + p.y * way.y) / length, (q.x * way.x + q.y * way.y) / length
    aside_p, aside_q = side_of(a, b, other.a) / length, side_of(a, b, other.b) / length
    if abs(aside_q - aside_p) > _PARALLEL * abs(along_q - along_p):
        return
    start, end = narrowed(0.0, 1.0, width - aside_p, width - aside_q)
    start, end = narrowed(start, end, width + aside_p, width + aside_q)
    one, two = along_p + (along_q - along_p) * start, along_p + (along_q - along_p) * end
    start, end = (max(min(one, two), 0.0), min(max(one, two), length)) if start < end else (1.0, 0.0)
    if end - start > min(_SCRAP * width, 0.5 * length):
        subtract(ink.spans, start / length, end / length, _SCRAP * width / length)


@inner
def _keep_what_is_new(ink: Ink, index: int, width: float) -> None:
    """`ink.found` has the runs that come near it."""
    segment, (lower, upper) = ink.given[index], _bounds(ink.given, index, index + 1, width)
    a, b, link, kind, stroke = segment.a, segment.b, segment.link, segment.kind, segment.stroke
    ink.firsts[index] = len(ink.kept)
    start_spans(ink.spans, 0.0, 1.0 if a.x != b.x or a.y != b.y else 0.0)
    for place in range(len(ink.found)):
        first, end = min(ink.runs[ink.found[place]], index), min(ink.runs[ink.found[place] + 1], index)
        for piece in range(ink.firsts[first], ink.firsts[end]):
            other = ink.kept[piece]
            is_near = boxes_overlap(lower, upper, flat(lowest(other.a, other.b)), flat(highest(other.a, other.b)))
            if is_near and len(ink.spans) > 0:
                _give_way(ink, a, b, other, width)
    for place in range(len(ink.spans)):
        start, finish = a + (b - a) * ink.spans[place].start, a + (b - a) * ink.spans[place].end
        add_segment(ink.kept, start, finish, link, kind, stroke)


@entry
def drop_overdraw(ink: Ink, width: float) -> None:
    """Keep of each segment what does not run within `width` of one before it."""
    index_given(ink, width)
    ink.kept.resize(0)
    ink.firsts.resize(len(ink.given))
    for run in range(len(ink.runs) - 1):
        lower, upper = _bounds(ink.given, ink.runs[run], ink.runs[run + 1], 0.0)
        ink.found.resize(0)
        find_boxes(ink.tree, lower, upper, ink.found)
        for index in range(ink.runs[run], ink.runs[run + 1]):
            _keep_what_is_new(ink, index, width)
