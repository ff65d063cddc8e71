"""The curves along which surfaces cross, from pairs of triangles under pairs of overlapping boxes.

The boxes are those in the links' own frames, which fit machined parts much better than the screen's do.
"""

import math

from worksite.drawing.tables import (
    CREASE,
    LINK,
    PRIMITIVE,
    RIM,
    VALLEY,
    Bounds,
    Frame,
    Pen,
    Primitive,
    Shot,
    corners_of,
    pop,
)
from worksite.geometry.box_tree import boxes_overlap
from worksite.geometry.vectors import (
    Mat3,
    Vec3,
    absolute,
    across,
    compose,
    cross,
    dot,
    highest,
    lowest,
    norm,
    transpose,
    unrotate,
)
from worksite.kernel import Row, Table, entry, inner

_PARALLEL = 1e-9  # the sine of the angle below which faces of two primitives do not cross


class Search(Row):
    roots: Table[int]  # each link's node
    touch: float  # m. A point this near a plane is on it.
    tuck: float  # m from a rim to the point that says whether its face is seen
    ripple: float  # m. Two round surfaces that stay this near, and meet no more sharply than their facets, are one.
    least_sine: float  # Within one primitive, faces that cross at a smaller angle make no line.


@inner
def _heights(normal: Vec3, origin: Vec3, a: Vec3, b: Vec3, c: Vec3, touch: float) -> Vec3:
    """Of three points over a plane, in units of the normal's length."""
    x, y, z = dot(normal, a - origin), dot(normal, b - origin), dot(normal, c - origin)
    on = touch * touch * dot(normal, normal)
    return Vec3(x if x * x > on else 0.0, y if y * y > on else 0.0, z if z * z > on else 0.0)


@inner
def _largest(v: Vec3) -> float:
    return max(abs(v.x), abs(v.y), abs(v.z))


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
def _is_sound(primitive: Primitive) -> bool:
    return primitive.exact and primitive.closed


@inner
def _cross_triangles(shot: Shot, pen: Pen, search: Search, one: int, other: int) -> None:
    a, b, c = corners_of(shot, one)
    p, q, r = corners_of(shot, other)
    normal = cross(b - a, c - a)
    theirs = _heights(normal, a, p, q, r, search.touch)
    if not _meets_in_a_line(theirs):
        return
    their_normal = cross(q - p, r - p)
    ours = _heights(their_normal, p, a, b, c, search.touch)
    if not _meets_in_a_line(ours):
        return
    part, their_part = shot.owners[shot.triangles[one].a], shot.owners[shot.triangles[other].a]
    if part == their_part and not (_straddles(ours) or _straddles(theirs)):
        return
    way = cross(normal, their_normal)
    sine = norm(way) / math.sqrt(dot(normal, normal) * dot(their_normal, their_normal))
    if not sine > (search.least_sine if part == their_part else _PARALLEL):
        return
    facets, their_facets = shot.primitives[part].facet_sine, shot.primitives[their_part].facet_sine
    apart = max(_largest(ours) / norm(their_normal), _largest(theirs) / norm(normal))
    if min(facets, their_facets) > 0.0 and sine < max(facets, their_facets) and apart < search.ripple:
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
    if _is_sound(shot.primitives[part]) and _is_sound(shot.primitives[their_part]):
        mark.kind, mark.left = VALLEY, start + cross(normal, end - start) * (1.0 / norm(normal))
        mark.right = start - cross(their_normal, end - start) * (1.0 / norm(their_normal))
    elif part == their_part and _straddles(ours) != _straddles(theirs):  # One ends on the other, maybe beneath.
        inwards = across((p + q + r if _straddles(ours) else a + b + c) * (1.0 / 3.0) - start, way)
        mark.kind, mark.left = RIM, start + inwards * (search.tuck / norm(inwards))


@inner
def _cross_leaves(shot: Shot, pen: Pen, search: Search, one: int, other: int, reach: Vec3) -> None:
    theirs = shot.nodes[other]
    for triangle in range(shot.nodes[one].first, shot.nodes[one + 1].first):
        a, b, c = corners_of(shot, triangle)
        lower, upper = lowest(a, lowest(b, c)) - reach, highest(a, highest(b, c)) + reach
        if boxes_overlap(lower, upper, theirs.lower, theirs.upper):
            for second in range(triangle + 1 if one == other else theirs.first, shot.nodes[other + 1].first):
                p, q, r = corners_of(shot, second)
                if boxes_overlap(lower, upper, lowest(p, lowest(q, r)), highest(p, highest(q, r))):
                    _cross_triangles(shot, pen, search, triangle, second)


@inner
def _gap(ours: Bounds, theirs: Bounds, turn: Mat3, shift: Vec3) -> float:
    """The widest between two boxes along their own axes. `turn` and `shift` lead from their frame to ours."""
    spread = Mat3(absolute(turn.x), absolute(turn.y), absolute(turn.z))
    step = turn @ theirs.middle + shift - ours.middle
    gaps = highest(
        absolute(step) - ours.half - spread @ theirs.half,
        absolute(unrotate(turn, step)) - theirs.half - unrotate(spread, ours.half),
    )
    return max(gaps.x, gaps.y, gaps.z)


@inner
def _frame_of(shot: Shot, node: int) -> Frame:
    return shot.frames[shot.primitives[shot.owners[shot.triangles[shot.nodes[node].first].a]].link]


@inner
def _push_pair(stack: Table[int], one: int, other: int) -> None:
    stack.append(other)
    stack.append(one)


@inner
def _cross_links(shot: Shot, pen: Pen, search: Search, first: int, second: int, share: int, shares: int) -> None:
    """The shares take pairs of primitives in turn. Primitives whose boxes merely touch do not cross."""
    nodes, stack, reach = shot.nodes, pen.stack, Vec3(search.touch, search.touch, search.touch)
    frame, their_frame = _frame_of(shot, first), _frame_of(shot, second)
    turn = compose(transpose(frame.rotation), their_frame.rotation)
    shift = unrotate(frame.rotation, their_frame.position - frame.position)
    _push_pair(stack, first, second)
    while len(stack) > 0:
        one = pop(stack)
        other = pop(stack)
        ours, theirs = shot.bounds[one], shot.bounds[other]
        whole = ours.level == PRIMITIVE and theirs.level == PRIMITIVE
        if _gap(ours, theirs, turn, shift) > (-search.touch if whole and one != other else search.touch):
            continue
        if whole:
            pen.tests += 1
            if pen.tests % shares != share:
                continue
        left, right = one + 1, one + 1 + nodes[one + 1].size
        if max(ours.level, theirs.level) == LINK:
            split_ours = ours.level == LINK
        elif nodes[one].size == 1 and nodes[other].size == 1:
            _cross_leaves(shot, pen, search, one, other, reach)
            continue
        else:
            larger = dot(ours.half, ours.half) >= dot(theirs.half, theirs.half)
            split_ours = nodes[other].size == 1 or (nodes[one].size > 1 and larger)
        if one == other:
            _push_pair(stack, left, right)
        if split_ours:
            _push_pair(stack, left, left if one == other else other)
            _push_pair(stack, right, right if one == other else other)
        else:
            _push_pair(stack, one, other + 1)
            _push_pair(stack, one, other + 1 + nodes[other + 1].size)


@entry
def find_crossings(shot: Shot, pen: Pen, search: Search, within: bool, share: int, shares: int) -> None:
    """Fill `pen.marks` with one share of the curves between links or, with `within`, inside each."""
    pen.marks.resize(0)
    pen.stack.resize(0)
    pen.tests = 0
    roots = search.roots
    for first in range(len(roots)):
        for second in range(first if within else first + 1, first + 1 if within else len(roots)):
            ours, theirs = shot.nodes[roots[first]], shot.nodes[roots[second]]
            if boxes_overlap(ours.lower, ours.upper, theirs.lower, theirs.upper):
                _cross_links(shot, pen, search, roots[first], roots[second], share, shares)
