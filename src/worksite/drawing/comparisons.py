"""Which of two faces, or of two primitives, hides the other."""

from worksite.drawing.hiding import crossing_of, reaches
from worksite.drawing.polygons import area_from, shadow_plane, trim
from worksite.drawing.tables import FAR_BEHIND, Edge, Shot, corners_of, margin_at
from worksite.geometry.vectors import Vec3, dot, highest, lowest
from worksite.kernel import Row, Table, entry, inner

APART, FIRST_HIDES, SECOND_HIDES, BOTH_HIDE = range(4)  # Bits, so that answers add up by "or".


class Pair(Row):
    first: int
    second: int
    answer: int


class Outlines(Row):
    edges: Table[Edge]  # primitive by primitive
    starts: Table[int]  # of each one's edges, and then their end


@inner
def _answer(lead: float, margin: float) -> int:
    """From how much nearer the second is."""
    return SECOND_HIDES if lead > margin else FIRST_HIDES if lead < -margin else APART


@entry
def compare_faces(shot: Shot, pairs: Table[Pair], shared: Table[Vec3], spare: Table[Vec3]) -> None:
    """By their depths at the corners of what they share on the screen."""
    for index in range(len(pairs)):
        pair = pairs[index]
        shared.resize(3)
        shared[0], shared[1], shared[2] = corners_of(shot, pair.first)
        a, b, c = corners_of(shot, pair.second)
        for which in range(3):
            normal, level = shadow_plane(a, b, c, which)
            trim(shared, spare, normal, level)
        pair.answer = APART
        if area_from(shared, 0) > shot.grain * shot.grain:
            normal, level = shadow_plane(a, b, c, 3)
            for corner in range(len(shared)):
                pair.answer |= _answer(dot(normal, shared[corner]) - level, margin_at(shot, a))


@inner
def _compare_edge(shot: Shot, a: Vec3, b: Vec3, index: int) -> int:
    """An edge, as the first, against the subtree at a node."""
    way, lower, upper = b - a, lowest(a, b), highest(a, b)
    lower, answer, last = Vec3(lower.x, lower.y, FAR_BEHIND), APART, index + shot.nodes[index].size
    while index < last:
        node = shot.nodes[index]
        if not reaches(node, a, way, lower, upper):
            index += node.size
            continue
        index += 1
        for triangle in range(node.first, shot.nodes[index].first):
            start, end, lead_start, lead_end = crossing_of(shot, triangle, a, b)
            first, second = max(start, 0.0), min(end, 1.0)
            if (second - first) * (abs(way.x) + abs(way.y)) > shot.grain:
                lead = lead_start + (lead_end - lead_start) * (0.5 * (first + second) - start) / (end - start)
                answer |= _answer(lead, margin_at(shot, a))
    return answer


@inner
def _compare_outline(shot: Shot, outlines: Outlines, first: int, second: int) -> int:
    answer = APART
    for index in range(outlines.starts[first], outlines.starts[first + 1]):
        edge = outlines.edges[index]
        answer |= _compare_edge(shot, shot.points[edge.a], shot.points[edge.b], shot.primitives[second].root)
        if answer == BOTH_HIDE:
            break
    return answer


@entry
def compare_outlines(shot: Shot, pairs: Table[Pair], outlines: Outlines) -> None:
    """By the depths along each one's outline where it lies over the other.

    If the surfaces do not cross, their order can change only at an outline, so no order is missed.
    """
    for index in range(len(pairs)):
        pair = pairs[index]
        turned = _compare_outline(shot, outlines, pair.second, pair.first)
        pair.answer = _compare_outline(shot, outlines, pair.first, pair.second) | (turned >> 1) | ((turned & 1) << 1)
