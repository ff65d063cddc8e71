"""The tree of boxes over links, primitives and triangles. Its shape is built once, and its boxes for each picture."""

from collections.abc import Sequence

import numpy as np

from worksite.drawing.tables import FACES, LINK, PRIMITIVE, Bounds, Shot, corners_of, projected
from worksite.geometry.box_tree import BoxTree, build_nodes, set_boxes
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array, highest, lowest
from worksite.kernel import Table, entry

_LEAF = 4  # triangles, at most

Shape = tuple[Indices, Indices]
"""Each node's size, and the number of triangles that it holds itself."""


def _grown(lower: Array, upper: Array) -> tuple[Indices, Indices, Indices]:
    """The items in the order of the leaves, and each node's first and count of them."""
    tree = BoxTree()
    set_boxes(tree, lower, upper)
    build_nodes(tree)
    return tree.items.array["name"].copy(), tree.nodes.array["first"], tree.nodes.array["count"]


def over_triangles(corners: Array) -> tuple[Indices, Shape]:
    """The order in which the triangles must lie, and their tree."""
    order, _, counts = _grown(corners.min(axis=1), corners.max(axis=1))
    places = np.arange(len(counts))
    ends = places + 2 * counts - 1
    within_leaf = np.maximum.accumulate(np.where(counts <= _LEAF, ends, 0))
    kept = np.concatenate([[True], within_leaf[:-1] <= places[1:]])
    ranks = np.concatenate([[0], np.cumsum(kept)])
    return order, ((ranks[ends] - ranks[places])[kept], np.where(counts <= _LEAF, counts, 0)[kept])


def over_subtrees(subtrees: Sequence[Shape], lower: Array, upper: Array) -> tuple[Indices, Indices, Shape]:
    """The order in which the subtrees must lie, their roots in that order, and the whole tree."""
    if len(subtrees) == 1:
        return np.zeros(1, np.int64), np.zeros(1, np.int64), subtrees[0]
    order, firsts, counts = _grown(lower, upper)
    before = np.cumsum([0, *(len(subtrees[index][0]) for index in order)])
    sizes = before[firsts + counts] - before[firsts] + counts - 1
    pieces = [
        subtrees[order[first]] if count == 1 else (np.array([size]), np.zeros(1, np.int64))
        for first, count, size in zip(firsts.tolist(), counts.tolist(), sizes.tolist(), strict=True)
    ]
    roots = np.cumsum([0, *(len(piece[0]) for piece in pieces[:-1])])[counts == 1]
    return (
        order,
        roots,
        (np.concatenate([piece[0] for piece in pieces]), np.concatenate([piece[1] for piece in pieces])),
    )


def family_of(sizes: Indices) -> Indices:
    """Each node's parent and sibling."""
    family, parents = np.zeros((len(sizes), 2), np.int64), np.flatnonzero(sizes > 1)
    left = parents + 1
    right = left + sizes[left]
    family[left], family[right] = np.column_stack([parents, right]), np.column_stack([parents, left])
    return family


def bounds_of(shot: Shot) -> Table[Bounds]:
    """For a shot whose boxes have been fitted with each link in its own frame."""
    nodes, roots = shot.nodes.array, shot.primitives.array["root"]
    table: Table[Bounds] = Table(Bounds, len(nodes))
    bounds = table.array
    bounds["middle"], bounds["half"] = (nodes["upper"] + nodes["lower"]) / 2, (nodes["upper"] - nodes["lower"]) / 2
    bounds["level"] = LINK
    for root, size in zip(roots.tolist(), nodes["size"][roots].tolist(), strict=True):
        bounds["level"][root : root + size] = FACES
    bounds["level"][roots] = PRIMITIVE
    return table


@entry
def place(shot: Shot, share: int, shares: int) -> None:
    """Put one share of the points on the screen."""
    count = len(shot.points)
    for index in range(count * share // shares, count * (share + 1) // shares):
        frame = shot.frames[shot.primitives[shot.owners[index]].link]
        shot.points[index] = projected(shot, frame.rotation @ shot.local[index] + frame.position)


@entry
def refit(shot: Shot, first: int, end: int, beyond: int) -> None:
    """Fit the boxes from node `first` up to `end`: those whose subtrees end by there, or with `beyond` the rest."""
    nodes = shot.nodes
    for index in range(end - 1, first - 1, -1):
        node = nodes[index]
        if (index + node.size > end) != (beyond != 0):
            continue
        if node.size > 1:
            one = nodes[index + 1]
            other = nodes[index + 1 + one.size]
            node.lower, node.upper = lowest(one.lower, other.lower), highest(one.upper, other.upper)
        else:
            lower = upper = shot.points[shot.triangles[node.first].a]
            for triangle in range(node.first, nodes[index + 1].first):
                a, b, c = corners_of(shot, triangle)
                lower, upper = lowest(lowest(lower, a), lowest(b, c)), highest(highest(upper, a), highest(b, c))
            node.lower, node.upper = lower, upper
