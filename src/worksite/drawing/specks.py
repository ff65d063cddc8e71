"""Dropping short strokes that say nothing about the shape.

A true line ends on another, or fades out after some length. So a short stroke with a loose end is a
speck, unless it parts two primitives or a near surface from a far one.
"""

from worksite.drawing.overdraw import Ink, flat, index_given
from worksite.drawing.probes import surface_at
from worksite.drawing.tables import VISIBLE, Pen, Segment, Shot, add_segment, step_aside
from worksite.geometry.box_tree import find_boxes
from worksite.geometry.vectors import X_AXIS, Vec3, clamp, dot, norm, unit
from worksite.kernel import Row, Table, entry, inner

_CLOSE, _DEEP = 0.04, 2.5  # times `aside` and `jump`, for a second look
_PARALLEL = 0.97  # the cosine between strokes that run side by side


class Specks(Row):
    """Lengths are on the page."""

    reach: float  # An end this near another stroke is not loose.
    tiny: float  # A shorter stroke is a speck even without a loose end.
    short: float  # So is a shorter one with one loose end,
    long: float  # and a shorter one with two.
    aside: float  # from a stroke to the surfaces that it parts
    jump: float  # the step in depth that needs a line
    loose: Table[Segment]  # Each finishes at a loose end of a stroke that is kept.


@inner
def _parts_surfaces(shot: Shot, pen: Pen, specks: Specks, a: Vec3, b: Vec3) -> bool:
    """The second look is from close by, and finds deep cracks that the first steps over."""
    step, jump = step_aside(a, b, specks.aside), specks.jump
    for _ in range(2):
        one, near = surface_at(shot, pen, (a + b) * 0.5 + step)
        other, far = surface_at(shot, pen, (a + b) * 0.5 - step)
        if one != other or abs(near - far) > jump or (one >= 0 and shot.primitives[one].exact):
            return True
        step, jump = step * _CLOSE, jump * _DEEP
    return False


@inner
def _differs(ink: Ink, index: int, step: int) -> bool:
    """Whether a segment is the first of its stroke, or with a step of 1 the last."""
    return not 0 <= index + step < len(ink.given) or ink.given[index + step].stroke != ink.given[index].stroke


@inner
def _is_loose(ink: Ink, point: Vec3, own: int, reach: float) -> bool:
    """Whether no other stroke comes within reach, except to run past it."""
    heading = unit(flat(ink.given[own].b - ink.given[own].a), X_AXIS)
    ink.found.resize(0)
    find_boxes(ink.tree, point, point, ink.found)
    for place in range(len(ink.found)):
        for index in range(ink.runs[ink.found[place]], ink.runs[ink.found[place] + 1]):
            other = ink.given[index]
            if other.stroke != ink.given[own].stroke and other.kind <= ink.given[own].kind:
                a, way = flat(other.a), flat(other.b - other.a)
                along = dot(point - a, way) / dot(way, way)
                ends = (along < 0.0 and _differs(ink, index, -1)) or (along > 1.0 and _differs(ink, index, 1))
                crosses = dot(heading, way) ** 2 < _PARALLEL**2 * dot(way, way)
                if (ends or crosses) and norm(a + way * clamp(along, 0.0, 1.0) - point) <= reach:
                    return False
    return True


@inner
def _is_speck(shot: Shot, pen: Pen, ink: Ink, specks: Specks, first: int, end: int) -> bool:
    given, length = ink.given, 0.0
    for index in range(first, end):
        length += norm(flat(given[index].b - given[index].a))
    if length > specks.long:
        return False
    start, finish = flat(given[first].a), flat(given[end - 1].b)
    if length > specks.tiny and norm(finish - start) <= specks.reach:
        return False
    loose = int(_is_loose(ink, start, first, specks.reach)) + int(_is_loose(ink, finish, end - 1, specks.reach))
    if length > (specks.tiny if loose == 0 else specks.short if loose == 1 else specks.long):
        return False
    needed = 0.0
    for index in range(first, end):
        a, b = given[index].a, given[index].b
        pieces = 1 + int(norm(flat(b - a)) / specks.tiny)
        way = (b - a) * (1.0 / pieces)
        for piece in range(pieces if given[index].kind <= VISIBLE else 0):
            if _parts_surfaces(shot, pen, specks, a + way * float(piece), a + way * (piece + 1.0)):
                needed += norm(flat(way))
                if needed >= specks.aside:
                    return False
    return True


@inner
def _note_if_loose(ink: Ink, specks: Specks, index: int, finish: bool) -> None:
    segment = ink.given[index]
    before, point = (segment.a, segment.b) if finish else (segment.b, segment.a)
    if segment.kind == VISIBLE and _is_loose(ink, flat(point), index, specks.reach):
        add_segment(specks.loose, before, point, segment.link, VISIBLE, segment.stroke)


@entry
def drop_specks(shot: Shot, pen: Pen, ink: Ink, specks: Specks) -> None:
    """From `ink.given`, which lies stroke by stroke, to `ink.kept`."""
    index_given(ink, specks.reach)
    ink.kept.resize(0)
    specks.loose.resize(0)
    first = 0
    for end in range(1, len(ink.given) + 1):
        if end == len(ink.given) or ink.given[end].stroke != ink.given[first].stroke:
            if not _is_speck(shot, pen, ink, specks, first, end):
                for index in range(first, end):
                    ink.kept.append(ink.given[index])
                _note_if_loose(ink, specks, first, False)
                _note_if_loose(ink, specks, end - 1, True)
            first = end
