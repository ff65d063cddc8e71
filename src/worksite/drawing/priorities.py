"""The order in which to paint, settled on three levels as by Zhao, Xiong, Xiong and Lu.

Faces are ordered within a primitive, primitives within a link, and links as wholes, except that
links which hide each other are taken apart. What has no place in any order is left to exact clipping.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

import numpy as np

from worksite.drawing.comparisons import (
    APART,
    BOTH_HIDE,
    FIRST_HIDES,
    SECOND_HIDES,
    Outlines,
    Pair,
    compare_faces,
    compare_outlines,
)
from worksite.drawing.runs import count_runs, overlapping_pairs
from worksite.drawing.subject import Subject
from worksite.drawing.tables import Edge
from worksite.geometry.mesh import Indices
from worksite.geometry.profiles import cross_2d
from worksite.geometry.vectors import Array, Vec3
from worksite.kernel import Table

_MOST_ORDERED = 3000  # faces of one primitive. More are clipped, which also drops those that cannot be seen.

Order = list[tuple[int, int]]
"""Pairs of what is painted earlier and later."""


@dataclass
class Level:
    items: int = 0
    runs: int = 0
    box_tests: int = 0
    depth_tests: int = 0  # at a shared point for faces, and along outlines for primitives
    split: int = 0  # links taken apart, or primitives left to clipping


@dataclass
class Priorities:
    layers: list[Indices] = field(default_factory=list)  # of faces, far to near. Those in one layer do not overlap.
    unordered: list[Indices] = field(default_factory=list)  # to be clipped, and painted last
    faces: Level = field(default_factory=Level)
    primitives: Level = field(default_factory=Level)
    links: Level = field(default_factory=Level)


def prioritise(subject: Subject) -> Priorities:
    """For a subject that has been posed."""
    result, shot = Priorities(), subject.shot
    links = shot.primitives.array["link"]
    pairs = _compare_primitives(subject, result)
    fronts, areas = _front_faces(subject)
    clipped: set[int] = set()
    for first, second in pairs[pairs["answer"] == BOTH_HIDE][["first", "second"]].tolist():
        if first not in clipped and second not in clipped:
            clipped.add(min(first, second, key=areas.__getitem__))
    layers = {}
    for primitive, faces in enumerate(fronts):
        result.faces.items += len(faces)
        if primitive not in clipped:
            if (found := _order_faces(subject, primitive, faces, result.faces)) is None:
                result.faces.split += 1
            else:
                layers[primitive] = found
    ordered = _order_primitives(set(layers), _order_of(pairs), links, areas, result.links)
    result.layers = [layer for primitive in ordered for layer in layers[primitive]]
    result.unordered = [fronts[primitive] for primitive in sorted(set(range(len(fronts))) - set(ordered))]
    result.primitives.split = len(result.unordered) - result.faces.split
    return result


def _front_faces(subject: Subject) -> tuple[list[Indices], list[float]]:
    """Each primitive's faces that may be seen, and their area on the screen."""
    shot = subject.shot
    triangles = shot.triangles.array.view(np.int64).reshape(-1, 3)
    (a, b, c), owners = shot.points.array[triangles.T], shot.owners.array[triangles[:, 0]]
    areas = cross_2d(b - a, c - a) / 2
    areas = np.where(shot.primitives.array["closed"][owners], areas, np.abs(areas))
    lower, upper = np.minimum(np.minimum(a, b), c)[:, :2], np.maximum(np.maximum(a, b), c)[:, :2]
    framed = ((lower < shot.window[:2]) & (-upper < shot.window[:2])).all(axis=1)
    faces, count = np.flatnonzero((areas > shot.grain**2) & framed), len(shot.primitives)
    starts = np.searchsorted(owners[faces], np.arange(1, count))
    return np.split(faces, starts), np.bincount(owners[faces], areas[faces], count).tolist()


def _by_boxes(lower: Array, upper: Array, level: Level) -> tuple[Table[Pair], Indices]:
    """The pairs whose boxes overlap on the screen, and those among them that depth alone does not settle."""
    first, second = overlapping_pairs(lower[:, 0], upper[:, 0])
    level.runs += count_runs(lower[:, 0], upper[:, 0])
    level.box_tests += len(first)
    near = (lower[first, 1] < upper[second, 1]) & (lower[second, 1] < upper[first, 1])
    first, second = first[near], second[near]
    pairs: Table[Pair] = Table(Pair, len(first))
    pairs.array["first"], pairs.array["second"] = first, second
    ahead, behind = lower[first, 2] > upper[second, 2], lower[second, 2] > upper[first, 2]
    pairs.array["answer"] = FIRST_HIDES * ahead + SECOND_HIDES * behind
    return pairs, np.flatnonzero(pairs.array["answer"] == APART)


def _compare_primitives(subject: Subject, result: Priorities) -> np.ndarray:
    """Within each link, and between links whose boxes overlap. Those that interfere hide each other."""
    shot, level = subject.shot, result.primitives
    primitives, boxes = shot.primitives.array, shot.nodes.array[subject.link_roots]
    result.links.items, level.items = len(boxes), len(primitives)
    _by_boxes(boxes["lower"], boxes["upper"], result.links)
    boxes = shot.nodes.array[primitives["root"]]
    table, doubtful = _by_boxes(boxes["lower"], boxes["upper"], level)
    pairs = table.array
    crossings = [pen.marks.array for pen in subject.pens]
    assert subject.piercing is not None
    piercing = {*subject.piercing.tolist()}
    piercing.update(*(marks[marks["pierces"] != 0][["part", "other"]].tolist() for marks in crossings))
    interfere = [(a, b) in piercing or (b, a) in piercing for a, b in pairs[doubtful][["first", "second"]].tolist()]
    pairs["answer"][doubtful[np.array(interfere, dtype=bool)]] = BOTH_HIDE
    doubtful = np.flatnonzero(pairs["answer"] == APART)
    asked = Table.of(Pair, pairs[doubtful])
    compare_outlines(shot, asked, _outlines(subject))
    pairs[doubtful], level.depth_tests = asked.array, len(asked)
    return pairs.copy()


def _outlines(subject: Subject) -> Outlines:
    shot = subject.shot
    edges = shot.edges.array
    a, b, left, right = (shot.points.array[edges[name]] for name in ("a", "b", "left", "right"))
    edges = edges[cross_2d(b - a, left - a) * cross_2d(b - a, right - a) > 0]
    edges = edges[np.argsort(shot.owners.array[edges["a"]], kind="stable")]
    starts = np.searchsorted(shot.owners.array[edges["a"]], np.arange(len(shot.primitives) + 1))
    return Outlines(edges=Table.of(Edge, edges), starts=Table.of(int, starts))


def _order_of(pairs: np.ndarray) -> Order:
    first_later, second_later = (pairs[pairs["answer"] == answer] for answer in (FIRST_HIDES, SECOND_HIDES))
    return [*first_later[["second", "first"]].tolist(), *second_later[["first", "second"]].tolist()]


def _sorter(items: Iterable[int], order: Order) -> TopologicalSorter[int]:
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(items, ()))
    for earlier, later in order:
        sorter.add(later, earlier)
    return sorter


def _order_faces(subject: Subject, primitive: int, faces: Indices, level: Level) -> list[Indices] | None:
    """In layers, or None if they cross or hide each other in a circle."""
    shot = subject.shot
    if shot.primitives[primitive].convex or len(faces) == 0:
        return [faces]
    if len(faces) > _MOST_ORDERED:
        return None
    corners = shot.points.array[shot.triangles.array.view(np.int64).reshape(-1, 3)[faces]]
    table, doubtful = _by_boxes(corners.min(axis=1), corners.max(axis=1), level)
    asked = Table.of(Pair, table.array[doubtful])
    asked.array["first"], asked.array["second"] = faces[asked.array["first"]], faces[asked.array["second"]]
    compare_faces(shot, asked, Table(Vec3), Table(Vec3))
    table.array["answer"][doubtful] = asked.array["answer"]
    level.depth_tests += len(asked)
    if (asked.array["answer"] == BOTH_HIDE).any():
        return None
    sorter, layers = _sorter(range(len(faces)), _order_of(table.array)), []
    try:
        sorter.prepare()
    except CycleError:
        return None
    while ready := sorter.get_ready():
        layers.append(faces[list(ready)])
        sorter.done(*ready)
    return layers


def _order_primitives(
    primitives: set[int], order: Order, links: Indices, areas: list[float], level: Level
) -> list[int]:
    """Link by link. Links in a circle are taken apart, and of primitives in a circle the smallest is left out."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def circles(nodes: Indices, pairs: Order) -> Indices:
        """For each primitive, a number that those share whose nodes hide each other, directly or through others."""
        ends, count = nodes[np.array(pairs, dtype=np.int64).reshape(-1, 2).T], int(nodes.max()) + 1
        graph = coo_array((np.ones(len(pairs), dtype=bool), tuple(ends)), shape=(count, count))
        return np.array(connected_components(graph, connection="strong")[1][nodes])

    while True:
        order = [(a, b) for a, b in order if a in primitives and b in primitives]
        knots = circles(np.arange(len(links)), order)
        if not (tangled := np.flatnonzero(np.bincount(knots) > 1)).size:
            break
        primitives -= {min(np.flatnonzero(knots == knot).tolist(), key=areas.__getitem__) for knot in tangled}
    groups = circles(links, order).tolist()
    members: dict[int, list[int]] = {}
    for primitive in _sorter(sorted(primitives), order).static_order():
        members.setdefault(groups[primitive], []).append(primitive)
    level.split = sum(count for group in members.values() if (count := len(set(links[group].tolist()))) > 1)
    between = [(groups[a], groups[b]) for a, b in order if groups[a] != groups[b]]
    return [primitive for group in _sorter(members, between).static_order() for primitive in members[group]]
