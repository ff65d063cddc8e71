"""Joining segments end to end into strokes, straightest first."""

import math

from worksite.drawing.tables import LINE_KINDS, Segment, add_segment
from worksite.geometry.vectors import ZERO, Vec3, across, dot, norm, unit
from worksite.kernel import NONE, Row, Table, entry, inner

_MOST_TRIED = 48  # ends in one cell
_ROUNDS = 3  # of matching, at each reach
_FEWEST_CELLS = 16
_HASH_X, _HASH_Y = 73856093, 19349663  # large primes
_IN_LINE, _FACING = 0.7, 0.8  # cosines for bridging a gap: between the ends' headings, and from each to the other
_BESIDE = 0.3  # of the reach, within which ends need not face each other
_DISTANCE_COST = 4.0  # of a gap as wide as the reach. A right angle costs 1.
_SMOOTH = 0.95  # the cosine of a turn at which segments that are given in a row are joined without a search,
_SAME_POINT = 1e-3  # if they are within this share of `touch`
_NEAR_CELLS = 4  # two by two, which hold all that is within reach of a point


class End(Row):
    """Segment i starts at end 2i, and finishes at end 2i + 1."""

    point: Vec3
    outwards: Vec3
    group: int
    partner: int
    best: int
    next: int  # in its cell


class Chains(Row):
    given: Table[Segment]
    made: Table[Segment]  # stroke by stroke, each in order
    sources: Table[int]  # each one's place among those given
    ends: Table[End]
    free: Table[int]
    cells: Table[int]
    depth: float  # 1 to join in space, or 0 to join on the page
    touch: float  # Ends this near are joined, unless they turn too sharply.
    least_cosine: float  # of that turn
    gap: float  # Ends this near are joined if they point at each other.
    stray: float  # Corners are dropped where the stroke moves no further for it.


@inner
def _cell(chains: Chains, x: int, y: int) -> int:
    return ((x * _HASH_X) ^ (y * _HASH_Y)) & (len(chains.cells) - 1)


@inner
def _cost(chains: Chains, end: End, other: End, reach: float) -> float:
    """Of joining two ends; infinite if they may not be joined."""
    step = other.point - end.point
    if dot(step, step) > reach * reach or end.group != other.group:
        return math.inf
    distance, straight = norm(step), -dot(end.outwards, other.outwards)
    if distance > chains.touch:
        ahead = min(dot(step, end.outwards), -dot(step, other.outwards)) / distance
        allowed = straight > _IN_LINE and (ahead > _FACING or distance < _BESIDE * reach)
    else:
        allowed = straight > chains.least_cosine
    return 1.0 - straight + _DISTANCE_COST * distance / reach if allowed else math.inf


@inner
def _best_partner(chains: Chains, index: int, reach: float) -> int:
    end = chains.ends[index]
    best, least = NONE, math.inf
    x, y = math.floor(end.point.x / (2.0 * reach) - 0.5), math.floor(end.point.y / (2.0 * reach) - 0.5)
    for corner in range(_NEAR_CELLS):
        other, tried = chains.cells[_cell(chains, x + (corner & 1), y + (corner >> 1))], 0
        while other != NONE and tried < _MOST_TRIED:
            if other >> 1 != index >> 1:
                cost = _cost(chains, end, chains.ends[other], reach)
                if cost < least:
                    best, least = other, cost
            other, tried = chains.ends[other].next, tried + 1
    return best


@inner
def _match(chains: Chains, reach: float) -> None:
    """Join the free ends that are each other's best. Those that have no candidate stop being free."""
    ends, free, cells = chains.ends, chains.free, _FEWEST_CELLS
    while cells < 2 * len(free):
        cells *= 2
    chains.cells.resize(cells)
    for cell in range(cells):
        chains.cells[cell] = NONE
    for place in range(len(free)):
        end = ends[free[place]]
        cell = _cell(chains, math.floor(end.point.x / (2.0 * reach)), math.floor(end.point.y / (2.0 * reach)))
        end.next, chains.cells[cell] = chains.cells[cell], free[place]
    for place in range(len(free)):
        ends[free[place]].best = _best_partner(chains, free[place], reach)
    left = 0
    for place in range(len(free)):
        index = free[place]
        best = ends[index].best
        if best != NONE and ends[best].best == index:
            ends[index].partner = best
        elif best != NONE:
            free[left], left = index, left + 1
    free.resize(left)


@inner
def _walk(chains: Chains, index: int, stroke: int) -> None:
    """Copy the stroke that starts at an end. A segment's ends leave their group once it is copied."""
    made, start, strayed = chains.made, len(chains.made), 0.0
    while index != NONE and chains.ends[index].group != NONE:
        chains.ends[index].group = chains.ends[index ^ 1].group = NONE
        segment = chains.given[index >> 1]
        a, b = (segment.b, segment.a) if index & 1 else (segment.a, segment.b)
        last = made[len(made) - 1] if len(made) > start else segment
        if len(made) > start and dot(last.b - last.a, b - a) > 0.0:
            strayed += norm(a - last.b) + norm(across(a - last.a, unit(b - last.a, ZERO)))
        else:
            strayed = math.inf
        if strayed < chains.stray:
            last.b = b
        else:
            add_segment(made, a, b, segment.link, segment.kind, stroke)
            chains.sources.append(index >> 1)
            strayed = 0.0
        index = chains.ends[index ^ 1].partner


@inner
def _list_ends(chains: Chains) -> None:
    ends = chains.ends
    ends.resize(2 * len(chains.given))
    for index in range(len(ends)):
        end, segment = ends[index], chains.given[index >> 1]
        here, there = (segment.b, segment.a) if index & 1 else (segment.a, segment.b)
        end.point = Vec3(here.x, here.y, here.z * chains.depth)
        end.outwards = unit(end.point - Vec3(there.x, there.y, there.z * chains.depth), ZERO)
        end.group, end.partner = LINE_KINDS * segment.link + segment.kind, NONE
    for index in range(2, len(ends), 2):
        before, end = ends[index - 1], ends[index]
        runs_on = before.group == end.group and -dot(before.outwards, end.outwards) > _SMOOTH
        if runs_on and norm(end.point - before.point) <= _SAME_POINT * chains.touch:
            before.partner, end.partner = index, index - 1


@entry
def join_ends(chains: Chains) -> None:
    _list_ends(chains)
    ends = chains.ends
    for widened in range(2 if chains.gap > chains.touch else 1):
        chains.free.resize(0)
        for index in range(len(ends)):
            if ends[index].partner == NONE:
                chains.free.append(index)
        for _ in range(_ROUNDS):
            _match(chains, chains.gap if widened else chains.touch)
    chains.made.resize(0)
    chains.sources.resize(0)
    stroke = 0
    for loops in range(2):
        for index in range(len(ends)):
            if ends[index].group != NONE and (loops or ends[index].partner == NONE):
                _walk(chains, index, stroke)
                stroke += 1


def chained(
    chains: Chains, *, depth: float, touch: float, turn: float, gap: float = 0, stray: float = 0
) -> Table[Segment]:
    """`chains.given` as strokes that turn by at most `turn` degrees. They last until the next call."""
    chains.set(depth=depth, touch=touch, least_cosine=math.cos(math.radians(turn)), gap=gap, stray=stray)
    join_ends(chains)
    return chains.made
