"""Hidden-line removal. Each triangle, whichever way it faces, hides one span of a line."""

import math

from worksite.drawing.spans import subtract
from worksite.drawing.tables import Node, Pen, Shot, corners_of
from worksite.geometry.vectors import Vec3, highest, lowest, side_of
from worksite.kernel import NONE, inner


@inner
def _meeting(a: Vec3, way: Vec3, p: Vec3, side_p: float, q: Vec3, side_q: float) -> tuple[float, float]:
    """Where a triangle's side crosses the line, and how much nearer it is there.

    Both triangles at a side get the same bits, so nothing shows between them.
    """
    point = (p * side_q - q * side_p) * (1.0 / (side_q - side_p)) - a
    along = (point.x * way.x + point.y * way.y) / (way.x * way.x + way.y * way.y)
    return along, point.z - along * way.z


@inner
def crossing_of(shot: Shot, triangle: int, a: Vec3, b: Vec3) -> tuple[float, float, float, float]:
    """The span of the line through a and b that a triangle shares on the screen, and its lead in depth at each end."""
    p, q, r = corners_of(shot, triangle)
    side_p, side_q, side_r = side_of(a, b, p), side_of(a, b, q), side_of(a, b, r)
    if (side_p > 0.0) == (side_q > 0.0):
        if (side_p > 0.0) == (side_r > 0.0):
            return 1.0, 0.0, 0.0, 0.0
        p, r, side_p, side_r = r, p, side_r, side_p
    elif (side_p > 0.0) == (side_r > 0.0):
        p, q, side_p, side_q = q, p, side_q, side_p
    one, lead_one = _meeting(a, b - a, p, side_p, q, side_q)
    other, lead_other = _meeting(a, b - a, p, side_p, r, side_r)
    return (one, other, lead_one, lead_other) if one < other else (other, one, lead_other, lead_one)


@inner
def _cover(shot: Shot, pen: Pen, triangle: int, a: Vec3, b: Vec3, least: float) -> bool:
    pen.tests += 1
    start, end, lead_start, lead_end = crossing_of(shot, triangle, a, b)
    if start >= end or (lead_start <= 0.0 and lead_end <= 0.0):
        return False
    if lead_start < 0.0:
        start += (end - start) * lead_start / (lead_start - lead_end)
    elif lead_end < 0.0:
        end = start + (end - start) * lead_start / (lead_start - lead_end)
    return subtract(pen.spans, start, end, least)


@inner
def reaches(node: Node, a: Vec3, way: Vec3, lower: Vec3, upper: Vec3) -> bool:
    """Whether a box meets a line within its bounds on the screen, and is not wholly behind them."""
    if (
        (node.upper.z <= lower.z)
        | (node.lower.x > upper.x)
        | (node.upper.x < lower.x)
        | (node.lower.y > upper.y)
        | (node.upper.y < lower.y)
    ):
        return False
    middle, size = node.lower + node.upper - a * 2.0, node.upper - node.lower
    return abs(way.x * middle.y - way.y * middle.x) <= abs(way.x) * size.y + abs(way.y) * size.x


@inner
def _bounds_left(pen: Pen, a: Vec3, way: Vec3) -> tuple[Vec3, Vec3]:
    first, last = a + way * pen.spans[0].start, a + way * pen.spans[len(pen.spans) - 1].end
    return lowest(first, last), highest(first, last)


@inner
def hide(shot: Shot, pen: Pen, a: Vec3, b: Vec3, own: int) -> None:
    """Take from `pen.spans` what any triangle hides, but for those under the node `own`.

    What hid the last line will most likely hide this one. So the search starts at that leaf and
    climbs, taking in the other subtree at each level, until nothing is left.
    """
    way, nodes = b - a, shot.nodes
    least = shot.grain / math.sqrt(way.x * way.x + way.y * way.y)
    lower, upper = _bounds_left(pen, a, way)
    index = searched = own if own != NONE and own <= pen.last < own + nodes[own].size else pen.last
    end = index + nodes[index].size
    while index < end or searched != 0:
        if index == end:
            index, searched = shot.family[searched].sibling, shot.family[searched].parent
            end = index + nodes[index].size
        node = nodes[index]
        if index == own or not reaches(node, a, way, lower, upper):
            index += node.size
            continue
        index += 1
        for triangle in range(node.first, nodes[index].first):
            if _cover(shot, pen, triangle, a, b, least):
                pen.last = index - 1
                if len(pen.spans) == 0:
                    return
                lower, upper = _bounds_left(pen, a, way)
