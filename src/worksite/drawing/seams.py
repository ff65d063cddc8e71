"""Edges at which a primitive's surface in fact carries on: unwelded patches, T-junctions and flush solids.

Each face at such an edge is probed just beyond it. Where no other face carries it on, it has a rim.
"""

from worksite.drawing.spans import narrowed, start_spans, subtract
from worksite.drawing.tables import CREASE, FOLD, RIM, Edge, Pen, Shot, corners_of
from worksite.geometry.box_tree import boxes_overlap
from worksite.geometry.vectors import X_AXIS, ZERO, Vec3, across, cross, dot, highest, lowest, norm, unit
from worksite.kernel import Row, Table, entry, inner

LEAST_FOLD = 1e-5  # rad. A flatter edge is never a silhouette.
_FLUSH = 0.9999  # the cosine between faces that count as one plane
_SCRAP, _SCRAP_STEPS = 0.25, 2.0  # of an edge, and probing steps: a rim that is shorter than both is dropped
_SEAM, _SEAM_STEPS = 0.5, 3.0  # likewise: a face carries on if it does so along more than either


class Seams(Row):
    edges: Table[Edge]  # running anticlockwise round their left face. Those with no other face have `right` = `left`.
    whole: Table[int]  # for each, whether it is to be kept as it is
    crack: float  # m, the widest between patches that meet
    touch: float  # m, the most by which flush faces differ
    tuck: float  # m from a rim to the point that says whether its face is seen
    least_cosine: float  # between patches that meet without a crease


@inner
def _add_mark(pen: Pen, a: Vec3, b: Vec3, left: Vec3, right: Vec3, kind: int, part: int) -> None:
    mark = pen.marks.add()
    mark.a, mark.b, mark.left, mark.right, mark.kind, mark.part = a, b, left, right, kind, part


@inner
def _span_on(shot: Shot, triangle: int, a: Vec3, b: Vec3, normal: Vec3, gap: float) -> tuple[float, float]:
    """The span of a line that lies within `gap` over or under a triangle."""
    p, q, r = corners_of(shot, triangle)
    over_a, over_b = dot(a - p, normal), dot(b - p, normal)
    start, end = narrowed(0.0, 1.0, gap - over_a, gap - over_b)
    start, end = narrowed(start, end, gap + over_a, gap + over_b)
    for _ in range(3):
        inwards = cross(normal, q - p)
        start, end = narrowed(start, end, dot(a - p, inwards), dot(b - p, inwards))
        p, q, r = q, r, p
    return start, end


@inner
def _probe(shot: Shot, pen: Pen, seams: Seams, a: Vec3, b: Vec3, inside: Vec3, part: int, border: bool) -> bool:
    """Mark the rims of the face that holds `inside`, and say whether it carries on anywhere.

    A border may carry on across a crack into a face that is wound either way and bends a little.
    """
    way = b - a
    length = norm(way)
    outwards = unit(across(a - inside, way * (1.0 / length)), X_AXIS)
    normal = cross(outwards, way * (1.0 / length))
    gap, step = (seams.crack, seams.crack) if border else (seams.touch, seams.tuck)
    start, end, reach = a + outwards * step, b + outwards * step, Vec3(gap, gap, gap)
    lower, upper = lowest(start, end) - reach, highest(start, end) + reach
    start_spans(pen.spans, 0.0, 1.0)
    index = shot.primitives[part].root
    last = index + shot.nodes[index].size
    while index < last:
        node = shot.nodes[index]
        if not boxes_overlap(lower, upper, node.lower, node.upper):
            index += node.size
            continue
        index += 1
        for triangle in range(node.first, shot.nodes[index].first):
            p, q, r = corners_of(shot, triangle)
            theirs = cross(q - p, r - p)
            theirs *= 1.0 / norm(theirs)
            cosine = dot(normal, theirs)
            if not (abs(cosine) > seams.least_cosine if border else cosine > _FLUSH):
                continue
            first, second = _span_on(shot, triangle, start, end, theirs, gap)
            if first < second and subtract(pen.spans, first, second, min(_SCRAP, _SCRAP_STEPS * step / length)):
                onwards = across(outwards, theirs)
                if border and abs(dot(onwards, normal)) > LEAST_FOLD:
                    beyond = a + unit(onwards, ZERO) * length
                    _add_mark(pen, a + way * first, a + way * second, inside, beyond, FOLD, part)
    left = 0.0
    for index in range(len(pen.spans)):
        span = pen.spans[index]
        left += span.end - span.start
        tucked = a + way * span.start - outwards * seams.tuck
        _add_mark(pen, a + way * span.start, a + way * span.end, tucked, tucked, RIM, part)
    return (1.0 - left) * length > min(_SEAM * length, _SEAM_STEPS * step)


@entry
def find_seams(shot: Shot, pen: Pen, seams: Seams) -> None:
    """Fill `pen.marks` with what takes the place of the edges that are not whole."""
    pen.marks.resize(0)
    for index in range(len(seams.edges)):
        edge, marks = seams.edges[index], len(pen.marks)
        a, b, part = shot.points[edge.a], shot.points[edge.b], shot.owners[edge.a]
        carries_on = _probe(shot, pen, seams, a, b, shot.points[edge.left], part, edge.kind != CREASE)
        if edge.right != edge.left:
            carries_on |= _probe(shot, pen, seams, b, a, shot.points[edge.right], part, False)
        whole = not carries_on and edge.right != edge.left
        seams.whole[index] = int(whole)
        if whole:
            pen.marks.resize(marks)
