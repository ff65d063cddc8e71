"""The edges of the tangent graph: lines that graze a corner at each end, and cross no wall."""

from worksite.geometry.vectors import Vec3
from worksite.kernel import NONE, entry, inner
from worksite.navigation.plane import span, turn
from worksite.navigation.sight import blocks, first_blocker
from worksite.navigation.tables import Corner, Graph

BEARINGS = 1024  # round a corner, for each of which the last wall in the way is remembered


@inner
def grazes(corner: Corner, line: Vec3, tolerance: float) -> bool:
    """Whether both of its walls lie on one side of a line through it."""
    ahead, behind = turn(line, corner.along), turn(line, corner.back)
    slack = corner.slack * (abs(line.x) + abs(line.y)) + tolerance
    return (min(ahead, behind) >= -slack) | (max(ahead, behind) <= slack)


@inner
def _meets_box(start: Vec3, end: Vec3, lower: Vec3, upper: Vec3) -> bool:
    if max(start.x, end.x) < lower.x or min(start.x, end.x) > upper.x:
        return False
    if max(start.y, end.y) < lower.y or min(start.y, end.y) > upper.y:
        return False
    line, half = end - start, (upper - lower) * 0.5
    return abs(turn(line, lower + half - start)) <= abs(line.x) * half.y + abs(line.y) * half.x


@inner
def _is_open(graph: Graph, start: Vec3, end: Vec3) -> bool:
    """The wall that hid the last corner on this bearing is tried first. It mostly hides this one too."""
    walls, line = graph.walls, end - start
    length = span(line)
    if length <= walls.tolerance:
        return False
    quarters = line.x / (abs(line.x) + abs(line.y)) + (1.0 if line.y > 0.0 else 3.0)
    bearing = min(int(quarters * (BEARINGS / 4)), BEARINGS - 1)
    if blocks(walls.items[graph.blockers[bearing]], start, line * (1.0 / length), length, walls.tolerance):
        return False
    blocker = first_blocker(walls, start, end)
    if blocker != NONE:
        graph.blockers[bearing] = blocker
    return blocker == NONE


@inner
def _list_by_corner(graph: Graph) -> None:
    corners, pairs, total = graph.corners, graph.pairs, 0
    graph.tangents.resize(len(pairs))
    for index in range(len(corners)):
        corners[index].count = 0
    for place in range(len(pairs)):
        corners[pairs[place]].count += 1
    for index in range(len(corners)):
        total += corners[index].count
        corners[index].first = total
    for place in range(len(pairs)):
        corner, other = corners[pairs[place]], pairs[place ^ 1]
        corner.first -= 1
        graph.tangents[corner.first].to = other
        graph.tangents[corner.first].length = span(corners[other].point - corner.point)


@entry
def drop_tangents(graph: Graph, lower: Vec3, upper: Vec3) -> None:
    """Those that meet a box."""
    pairs, kept = graph.pairs, 0
    for place in range(0, len(pairs), 2):
        first, second = pairs[place], pairs[place + 1]
        if not _meets_box(graph.corners[first].point, graph.corners[second].point, lower, upper):
            pairs[kept], pairs[kept + 1] = first, second
            kept += 2
    pairs.resize(kept)


@entry
def find_tangents(graph: Graph, lower: Vec3, upper: Vec3, most: int) -> bool:
    """Add those that meet a box. False if there are too many."""
    corners, tolerance = graph.corners, graph.walls.tolerance
    for first in range(len(corners)):
        a = corners[first]
        for second in range(first + 1, len(corners)):
            b = corners[second]
            line = b.point - a.point
            is_common = grazes(a, line, tolerance) and grazes(b, line, tolerance)
            if is_common and _meets_box(a.point, b.point, lower, upper) and _is_open(graph, a.point, b.point):
                graph.pairs.append(first)
                graph.pairs.append(second)
        if len(graph.pairs) > 2 * most:
            return False
    _list_by_corner(graph)
    return True
