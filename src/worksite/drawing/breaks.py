"""Closing the breaks in creases: two loose ends that point at each other across an unbroken surface are joined."""

from worksite.drawing.probes import surface_at
from worksite.drawing.tables import VISIBLE, Pen, Segment, Shot, add_segment
from worksite.geometry.vectors import ZERO, Vec3, dot, norm, unit
from worksite.kernel import NONE, Table, entry, inner

_AHEAD = 0.94  # the cosine between an end's heading and the way to the other
_SAG = 0.1  # of a bridge's length, by which the surface may be nearer or further
_PROBES = 5  # along a bridge


@inner
def _nearest_ahead(loose: Table[Segment], index: int, widest: float) -> int:
    """The ends are in order of x."""
    end, best = loose[index], NONE
    for step in (-1, 1):
        other = index + step
        while 0 <= other < len(loose) and abs(loose[other].b.x - end.b.x) < widest:
            way = loose[other].b - end.b
            if loose[other].link == end.link and norm(way) < widest:
                ahead = dot(way, unit(end.b - end.a, ZERO)), dot(way, unit(loose[other].a - loose[other].b, ZERO))
                if min(ahead) > _AHEAD * norm(way):
                    best, widest = other, norm(way)
            other += step
    return best


@inner
def _lies_on_mesh(shot: Shot, pen: Pen, a: Vec3, b: Vec3) -> bool:
    for probe in range(_PROBES):
        point = a + (b - a) * ((probe + 0.5) / _PROBES)
        part, depth = surface_at(shot, pen, point)
        if part == NONE or shot.primitives[part].exact or abs(depth - point.z) > _SAG * norm(b - a):
            return False
    return True


@entry
def close_breaks(shot: Shot, pen: Pen, loose: Table[Segment], widest: float) -> None:
    """Fill `pen.segments` with the bridges."""
    pen.segments.resize(0)
    for index in range(len(loose)):
        other = _nearest_ahead(loose, index, widest)
        if other > index and _nearest_ahead(loose, other, widest) == index:
            a, b = loose[index].b, loose[other].b
            if _lies_on_mesh(shot, pen, a, b):
                add_segment(pen.segments, a, b, loose[index].link, VISIBLE, 0)
