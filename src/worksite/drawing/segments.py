"""Moving segments from one pass's table to the next. NumPy would copy them field by field."""

import math

import numpy as np
from numpy.typing import NDArray

from worksite.drawing.tables import Segment
from worksite.kernel import Row, Table, entry

Segments = NDArray[np.void]


class Ranking(Row):
    """Of strokes."""

    firsts: Table[int]  # each one's first segment, and then their end
    ranks: Table[float]  # The lower keeps its place on the page.
    order: Table[int]


@entry
def copy_segments(target: Table[Segment], first: int, source: Table[Segment]) -> None:
    target.resize(first + len(source))
    for index in range(len(source)):
        target[first + index] = source[index]


@entry
def rank_strokes(ranking: Ranking, segments: Table[Segment]) -> None:
    """By kind, and then long strokes first."""
    ranking.firsts.resize(0)
    ranking.ranks.resize(0)
    ranking.firsts.append(0)
    length = 0.0
    for index in range(len(segments)):
        segment = segments[index]
        length += math.sqrt((segment.b.x - segment.a.x) ** 2 + (segment.b.y - segment.a.y) ** 2)
        if index + 1 == len(segments) or segments[index + 1].stroke != segment.stroke:
            ranking.firsts.append(index + 1)
            ranking.ranks.append(segment.kind + 1.0 / (2.0 + length))
            length = 0.0
    ranking.order.resize(len(ranking.ranks))


@entry
def copy_in_order(target: Table[Segment], ranking: Ranking, source: Table[Segment]) -> None:
    target.resize(0)
    for place in range(len(ranking.order)):
        for index in range(ranking.firsts[ranking.order[place]], ranking.firsts[ranking.order[place] + 1]):
            target.append(source[index])


def gather(target: Table[Segment], *sources: Table[Segment]) -> None:
    """The first source may be the target itself."""
    first = 0
    for source in sources:
        copy_segments(target, first, source)
        first = len(target)


def gather_by_rank(target: Table[Segment], source: Table[Segment], ranking: Ranking) -> None:
    rank_strokes(ranking, source)
    ranking.order.array[:] = ranking.ranks.array.argsort(kind="stable")
    copy_in_order(target, ranking, source)


def copied(segments: Table[Segment]) -> Segments:
    return segments.array.view(np.int64).copy().view(Segment.DTYPE)
