"""Joining segments end to end into strokes, straightest first."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.drawing.tables import NONE, Segment, add_segment, reserve
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import ZERO, Vec3, across, dot, norm, unit
from worksite.kernel import Row, Table, entry, inner

Segments = NDArray[np.void]

_MOST_TRIED = 48  # ends in one cell
_ROUNDS = 3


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
    room: int  # segments, that the tables have been made long enough for
    depth: float  # 1 to join in space, or 0 to join on the page
    touch: float  # Ends this near are joined, unless they turn too sharply.
    least_cosine: float  # of that turn
    gap: float  # Ends this near are joined if they point at each other.
    stray: float  # Corners are dropped where the stroke moves no further for it.


@inner
def _cell(chains: Chains, x: int, y: int) -> int:
    return ((x * 73856093) ^ (y * 19349663)) & (len(chains.cells) - 1)


@inner
def _cost(chains: Chains, end: End, other: End, reach: float) -> float:
    """Of joining two ends; infinite if they may not be joined."""
    step = other.point - end.point
    if dot(step, step) > reach * reach or end.group != other.group:
        return math.inf
    distance, straight = norm(step), -dot(end.outwards, other.outwards)
    if distance > chains.touch:
        ahead = min(dot(step, end.outwards), -dot(step, other.outwards)) / distance
        allowed = straight > 0.7 and (ahead > 0.8 or distance < 0.3 * reach)
    else:
        allowed = straight > chains.least_cosine
    return 1.0 - straight + 4.0 * distance / reach if allowed else math.inf


@inner
def _best_partner(chains: Chains, index: int, reach: float) -> int:
    end = chains.ends[index]
    best, least = NONE, math.inf
    x, y = math.floor(end.point.x / (2.0 * reach) - 0.5), math.floor(end.point.y / (2.0 * reach) - 0.5)
    for corner in range(4):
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
    ends, free, cells = chains.ends, chains.free, 16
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


@entry
def join_ends(chains: Chains) -> None:
    ends = chains.ends
    ends.resize(2 * len(chains.given))
    for index in range(len(ends)):
        end, segment = ends[index], chains.given[index >> 1]
        here, there = (segment.b, segment.a) if index & 1 else (segment.a, segment.b)
        end.point = Vec3(here.x, here.y, here.z * chains.depth)
        end.outwards = unit(end.point - Vec3(there.x, there.y, there.z * chains.depth), ZERO)
        end.group, end.partner = 4 * segment.link + segment.kind, NONE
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


def fill(table: Table[Segment], *arrays: Segments) -> None:
    """NumPy copies records field by field, so they go as plain words."""
    words = np.concatenate([array.view(np.int64) for array in arrays])
    table.resize(sum(map(len, arrays)))
    table.array.view(np.int64)[:] = words


def copied(segments: Segments, order: Indices | None = None) -> Segments:
    words = segments.view(np.int64).reshape(-1, Segment.DTYPE.itemsize // 8)
    return (words.copy() if order is None else words.take(order, axis=0)).ravel().view(Segment.DTYPE)


def chained(chains: Chains, *, depth: float, touch: float, turn: float, gap: float = 0, stray: float = 0) -> Segments:
    """`chains.given` as strokes that turn by at most `turn` degrees. It is a view, good until the next call."""
    chains.set(depth=depth, touch=touch, least_cosine=math.cos(math.radians(turn)), gap=gap, stray=stray)
    count = len(chains.given)
    if count > chains.room:
        chains.room = count
        table: Table[Any]
        for table, each in (
            (chains.made, 1),
            (chains.sources, 1),
            (chains.ends, 2),
            (chains.free, 2),
            (chains.cells, 8),
        ):
            reserve(table, each * count + 2)
    join_ends(chains)
    return chains.made.array
