"""Drawing lines that coincide on the page only once."""

import math

from worksite.drawing.spans import narrowed, start_spans, subtract
from worksite.drawing.tables import Segment, Span, add_segment, side_of
from worksite.geometry.box_tree import BoxTree, add_box, build_tree, find_boxes
from worksite.geometry.vectors import Vec3, highest, lowest
from worksite.kernel import Row, Table, entry, inner

_PARALLEL = 0.4  # the tangent of the widest angle between lines that can coincide


class Ink(Row):
    given: Table[Segment]
    kept: Table[Segment]
    firsts: Table[int]  # where each given segment's pieces start among those kept
    tree: BoxTree
    found: Table[int]
    spans: Table[Span]


@inner
def flat(point: Vec3) -> Vec3:
    return Vec3(point.x, point.y, 0.0)


@inner
def index_given(ink: Ink, reach: float) -> None:
    ink.tree.items.resize(0)
    around = Vec3(reach, reach, 0.0)
    for index in range(len(ink.given)):
        a, b = flat(ink.given[index].a), flat(ink.given[index].b)
        add_box(ink.tree, lowest(a, b) - around, highest(a, b) + around, index)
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
    if end - start > min(0.1 * width, 0.5 * length):
        subtract(ink.spans, start / length, end / length, 0.1 * width / length)


@entry
def drop_overdraw(ink: Ink, width: float) -> None:
    """Keep of each segment what does not run within `width` of one before it."""
    index_given(ink, width)
    ink.kept.resize(0)
    ink.firsts.resize(len(ink.given))
    for index in range(len(ink.given)):
        segment = ink.given[index]
        a, b = segment.a, segment.b
        ink.firsts[index] = len(ink.kept)
        ink.found.resize(0)
        find_boxes(ink.tree, flat(lowest(a, b)), flat(highest(a, b)), ink.found)
        start_spans(ink.spans, 0.0, 1.0 if a.x != b.x or a.y != b.y else 0.0)
        for place in range(len(ink.found)):
            other = ink.found[place]
            if other < index and len(ink.spans) > 0:
                for piece in range(ink.firsts[other], ink.firsts[other + 1]):
                    _give_way(ink, a, b, ink.kept[piece], width)
        for place in range(len(ink.spans)):
            start, end = a + (b - a) * ink.spans[place].start, a + (b - a) * ink.spans[place].end
            add_segment(ink.kept, start, end, segment.link, segment.kind, segment.stroke)
