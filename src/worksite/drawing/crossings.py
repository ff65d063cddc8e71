"""The curves along which surfaces cross, from pairs of triangles under pairs of overlapping boxes."""

import math

from worksite.drawing.tables import CREASE, RIM, Pen, Stage, corners_of, pop
from worksite.geometry.box_tree import boxes_overlap
from worksite.geometry.vectors import Vec3, across, cross, dot, highest, lowest, norm
from worksite.kernel import Row, Table, entry, inner


class Search(Row):
    roots: Table[int]  # in pairs. A subtree paired with itself is searched for crossings within it.
    touch: float  # m. A point this near a plane is on it.
    tuck: float  # m from a rim to the point that says whether its face is seen
    least_sine: float  # Within one primitive, faces that cross at a smaller angle make no line.


@inner
def _heights(normal: Vec3, origin: Vec3, a: Vec3, b: Vec3, c: Vec3, touch: float) -> Vec3:
    """Of three points over a plane, in units of the normal's length."""
    x, y, z = dot(normal, a - origin), dot(normal, b - origin), dot(normal, c - origin)
    on = touch * touch * dot(normal, normal)
    return Vec3(x if x * x > on else 0.0, y if y * y > on else 0.0, z if z * z > on else 0.0)


@inner
def _straddles(heights: Vec3) -> bool:
    return min(heights.x, heights.y, heights.z) < 0.0 < max(heights.x, heights.y, heights.z)


@inner
def _meets_in_a_line(heights: Vec3) -> bool:
    return _straddles(heights) or int(heights.x == 0.0) + int(heights.y == 0.0) + int(heights.z == 0.0) == 2


@inner
def _cut(a: Vec3, b: Vec3, c: Vec3, heights: Vec3, way: Vec3) -> tuple[Vec3, Vec3]:
    """Where a triangle meets the plane, in order along `way`."""
    x, y, z = heights
    if x == 0.0 or x * y > 0.0 or x * z > 0.0:  # Put first the corner that is alone on its side.
        if y != 0.0 and y * x <= 0.0 and y * z <= 0.0:
            a, b, x, y = b, a, y, x
        else:
            a, c, x, z = c, a, z, x
    one, other = (a * y - b * x) * (1.0 / (y - x)), (a * z - c * x) * (1.0 / (z - x))
    return (one, other) if dot(other - one, way) > 0.0 else (other, one)


@inner
def _cross_triangles(stage: Stage, pen: Pen, search: Search, one: int, other: int) -> None:
    a, b, c = corners_of(stage, one)
    p, q, r = corners_of(stage, other)
    normal = cross(b - a, c - a)
    theirs = _heights(normal, a, p, q, r, search.touch)
    if not _meets_in_a_line(theirs):
        return
    their_normal = cross(q - p, r - p)
    ours = _heights(their_normal, p, a, b, c, search.touch)
    if not _meets_in_a_line(ours):
        return
    part, their_part = stage.owners[stage.triangles[one].a], stage.owners[stage.triangles[other].a]
    if part == their_part and not (_straddles(ours) or _straddles(theirs)):
        return
    way = cross(normal, their_normal)
    sine = norm(way) / math.sqrt(dot(normal, normal) * dot(their_normal, their_normal))
    if not sine > (search.least_sine if part == their_part else 1e-9):
        return
    way *= 1.0 / norm(way)
    start, end = _cut(a, b, c, ours, way)
    their_start, their_end = _cut(p, q, r, theirs, way)
    start = their_start if dot(their_start - start, way) > 0.0 else start
    end = their_end if dot(their_end - end, way) < 0.0 else end
    if dot(end - start, way) <= search.touch:
        return
    mark = pen.marks.add()
    mark.a, mark.b, mark.left, mark.right = start, end, start, start
    mark.kind, mark.part, mark.other = CREASE, part, their_part
    below = min(ours.x, ours.y, ours.z) < 0.0 and min(theirs.x, theirs.y, theirs.z) < 0.0
    mark.pierces = below and (_straddles(ours) or _straddles(theirs))
    if part == their_part and _straddles(ours) != _straddles(theirs):  # One ends on the other, and may lie beneath it.
        inwards = across((p + q + r if _straddles(ours) else a + b + c) * (1.0 / 3.0) - start, way)
        mark.kind, mark.left = RIM, start + inwards * (search.tuck / norm(inwards))


@inner
def _cross_leaves(stage: Stage, pen: Pen, search: Search, one: int, other: int, reach: Vec3) -> None:
    theirs = stage.nodes[other]
    for triangle in range(stage.nodes[one].first, stage.nodes[one + 1].first):
        a, b, c = corners_of(stage, triangle)
        lower, upper = lowest(a, lowest(b, c)) - reach, highest(a, highest(b, c)) + reach
        if boxes_overlap(lower, upper, theirs.lower, theirs.upper):
            for second in range(triangle + 1 if one == other else theirs.first, stage.nodes[other + 1].first):
                p, q, r = corners_of(stage, second)
                if boxes_overlap(lower, upper, lowest(p, lowest(q, r)), highest(p, highest(q, r))):
                    _cross_triangles(stage, pen, search, triangle, second)


@inner
def _push_pair(stage: Stage, stack: Table[int], one: int, other: int, reach: Vec3) -> None:
    ours, theirs = stage.nodes[one], stage.nodes[other]
    if boxes_overlap(ours.lower - reach, ours.upper + reach, theirs.lower, theirs.upper):
        stack.append(other)
        stack.append(one)


@entry
def find_crossings(stage: Stage, pen: Pen, search: Search, share: int, shares: int) -> None:
    """Fill `pen.marks` from one share of the pairs of roots."""
    nodes, stack, reach = stage.nodes, pen.stack, Vec3(search.touch, search.touch, search.touch)
    pen.marks.resize(0)
    stack.resize(0)
    for pair in range(2 * share, len(search.roots), 2 * shares):
        _push_pair(stage, stack, search.roots[pair], search.roots[pair + 1], reach)
    while len(stack) > 0:
        one = pop(stack)
        other = pop(stack)
        if nodes[one].size == 1 and nodes[other].size == 1:
            _cross_leaves(stage, pen, search, one, other, reach)
            continue
        ours, theirs = nodes[one].upper - nodes[one].lower, nodes[other].upper - nodes[other].lower
        if nodes[one].size == 1 or (nodes[other].size > 1 and dot(theirs, theirs) > dot(ours, ours)):
            one, other = other, one
        left = one + 1
        right = left + nodes[left].size
        if one == other:
            _push_pair(stage, stack, left, right, reach)
        _push_pair(stage, stack, left, left if one == other else other, reach)
        _push_pair(stage, stack, right, right if one == other else other, reach)
