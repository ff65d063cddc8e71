"""Exact clipping: the parts of a face that no other hides, as convex polygons."""

from worksite.drawing.polygons import area_from, copy_corners, keep_side, shadow_plane, trim
from worksite.drawing.tables import Shot, corners_of, margin_at, pop
from worksite.geometry.box_tree import boxes_overlap
from worksite.geometry.vectors import Vec3, dot, highest, lowest, side_of
from worksite.kernel import NONE, Row, Table, entry, inner

_NEAREST = 1e30  # a depth in front of everything
_PLANES = 4  # round what a triangle hides: one through each side, and one for its depth


class Cutter(Row):
    faces: Table[int]  # triangles, to be clipped
    corners: Table[Vec3]  # of the polygons that are left of them
    counts: Table[int]  # each polygon's corners
    sources: Table[int]  # and its triangle
    waiting: Table[Vec3]  # polygons still to be tried
    starts: Table[int]  # in `waiting`
    polygon: Table[Vec3]
    trial: Table[Vec3]
    spare: Table[Vec3]
    last: int  # the leaf that last hid something, from which the next search climbs
    tests: int


@inner
def _plane(shot: Shot, face: int, other: int, which: int) -> tuple[Vec3, float]:
    """Of two faces in one plane, the earlier hides the later."""
    a, b, c = corners_of(shot, other)
    normal, level = shadow_plane(a, b, c, which)
    return normal, level + (0.0 if which < 3 else margin_at(shot, a) * (1.0 if other > face else -1.0))


@inner
def _reaches_past(corners: Table[Vec3], normal: Vec3, level: float) -> bool:
    highest_corner = dot(normal, corners[0])
    for index in range(1, len(corners)):
        highest_corner = max(highest_corner, dot(normal, corners[index]))
    return highest_corner > level


@inner
def _hides(shot: Shot, cutter: Cutter, face: int, other: int, lower: Vec3, upper: Vec3) -> bool:
    a, b, c = corners_of(shot, other)
    least, area = shot.grain * shot.grain, 0.5 * side_of(a, b, c)
    if shot.primitives[shot.owners[shot.triangles[other].a]].closed and area < 0.0:
        return False
    if abs(area) < least or not boxes_overlap(lower, upper, lowest(a, lowest(b, c)), highest(a, highest(b, c))):
        return False
    cutter.tests += 1
    for which in range(_PLANES):
        normal, level = _plane(shot, face, other, which)
        if not _reaches_past(cutter.polygon, normal, level):
            return False
    copy_corners(cutter.polygon, 0, cutter.trial)
    for which in range(_PLANES - 1, -1, -1):
        normal, level = _plane(shot, face, other, which)
        trim(cutter.trial, cutter.spare, normal, level)
        if len(cutter.trial) < 3:
            return False
    return area_from(cutter.trial, 0) > 0.5 * least


@inner
def _first_hider(shot: Shot, cutter: Cutter, face: int) -> int:
    lower = upper = cutter.polygon[0]
    for index in range(1, len(cutter.polygon)):
        lower, upper = lowest(lower, cutter.polygon[index]), highest(upper, cutter.polygon[index])
    lower, upper = lower - Vec3(0.0, 0.0, margin_at(shot, upper)), Vec3(upper.x, upper.y, _NEAREST)
    index = searched = cutter.last
    end = index + shot.nodes[index].size
    while index < end or searched != 0:
        if index == end:
            index, searched = shot.family[searched].sibling, shot.family[searched].parent
            end = index + shot.nodes[index].size
        node = shot.nodes[index]
        if not boxes_overlap(lower, upper, node.lower, node.upper):
            index += node.size
            continue
        index += 1
        for other in range(node.first, shot.nodes[index].first):
            if other != face and _hides(shot, cutter, face, other, lower, upper):
                cutter.last = index - 1
                return other
    return NONE


@inner
def _cut_away(shot: Shot, cutter: Cutter, face: int, other: int) -> None:
    """What lies outside each of the hider's planes in turn waits for its own trial."""
    for which in range(_PLANES):
        normal, level = _plane(shot, face, other, which)
        start = len(cutter.waiting)
        keep_side(cutter.polygon, cutter.waiting, -normal, -level)
        if area_from(cutter.waiting, start) > shot.grain * shot.grain:
            cutter.starts.append(start)
        else:
            cutter.waiting.resize(start)
        trim(cutter.polygon, cutter.spare, normal, level)


@entry
def clip_faces(shot: Shot, cutter: Cutter) -> None:
    for table in (cutter.counts, cutter.sources, cutter.starts):
        table.resize(0)
    cutter.corners.resize(0)
    cutter.tests = cutter.last = 0
    for index in range(len(cutter.faces)):
        face = cutter.faces[index]
        cutter.waiting.resize(3)
        cutter.waiting[0], cutter.waiting[1], cutter.waiting[2] = corners_of(shot, face)
        cutter.starts.append(0)
        while len(cutter.starts) > 0:
            start = pop(cutter.starts)
            copy_corners(cutter.waiting, start, cutter.polygon)
            cutter.waiting.resize(start)
            other = _first_hider(shot, cutter, face)
            if other != NONE:
                _cut_away(shot, cutter, face, other)
                continue
            for corner in range(len(cutter.polygon)):
                cutter.corners.append(cutter.polygon[corner])
            cutter.counts.append(len(cutter.polygon))
            cutter.sources.append(face)
