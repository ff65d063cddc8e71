"""The one tree of axis-aligned boxes.

Nodes lie in depth-first order with one item to a leaf, so a subtree of m items is the next 2m − 1
nodes, and neither building nor searching needs a stack.
"""

import numpy as np

from worksite.geometry.vectors import X_AXIS, Y_AXIS, Z_AXIS, Array, Vec3, dot, highest, lowest
from worksite.kernel import Row, Table, entry, inner


class BoxItem(Row):
    lower: Vec3
    upper: Vec3
    name: int  # the owner's number for it


class BoxNode(Row):
    lower: Vec3
    upper: Vec3
    first: int  # of its items
    count: int


class BoxTree(Row):
    items: Table[BoxItem]  # Fill these, then call `build_tree`.
    nodes: Table[BoxNode]


@inner
def add_box(tree: BoxTree, lower: Vec3, upper: Vec3, name: int) -> None:
    item = tree.items.add()
    item.lower, item.upper, item.name = lower, upper, name


@inner
def _dividing_plane(items: Table[BoxItem], first: int, count: int) -> tuple[Vec3, float]:
    """The axis along which the items' doubled centres spread most, and their middle along it."""
    least = most = items[first].lower + items[first].upper
    for index in range(first + 1, first + count):
        centre = items[index].lower + items[index].upper
        least, most = lowest(least, centre), highest(most, centre)
    spread = most - least
    axis = X_AXIS if spread.x >= spread.y and spread.x >= spread.z else Y_AXIS if spread.y >= spread.z else Z_AXIS
    return axis, 0.5 * dot(least + most, axis)


@inner
def _partition(items: Table[BoxItem], first: int, count: int) -> int:
    """Move the items on the low side of the dividing plane to the front, and return how many they are."""
    axis, middle = _dividing_plane(items, first, count)
    low = 0
    for index in range(first, first + count):
        item, front = items[index], items[first + low]
        if dot(item.lower + item.upper, axis) < middle:
            item.lower, front.lower = front.lower, item.lower
            item.upper, front.upper = front.upper, item.upper
            item.name, front.name = front.name, item.name
            low += 1
    return low if 0 < low < count else count >> 1


@inner
def build_tree(tree: BoxTree) -> None:
    items, nodes = tree.items, tree.nodes
    nodes.resize(2 * len(items) - 1 if len(items) > 0 else 0)
    if len(items) > 0:
        nodes[0].first, nodes[0].count = 0, len(items)
    for index in range(len(nodes)):
        node = nodes[index]
        if node.count > 1:
            low = _partition(items, node.first, node.count)
            left, right = nodes[index + 1], nodes[index + 2 * low]
            left.first, left.count = node.first, low
            right.first, right.count = node.first + low, node.count - low
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        if node.count == 1:
            node.lower, node.upper = items[node.first].lower, items[node.first].upper
        else:
            left = nodes[index + 1]
            right = nodes[index + 2 * left.count]
            node.lower, node.upper = lowest(left.lower, right.lower), highest(left.upper, right.upper)


@entry
def build_nodes(tree: BoxTree) -> None:
    """`build_tree` for Python."""
    build_tree(tree)


def set_boxes(tree: BoxTree, lower: Array, upper: Array) -> None:
    """Replace its items by boxes that are named by their rows."""
    tree.items.resize(len(lower))
    items = tree.items.array
    items["lower"], items["upper"], items["name"] = lower, upper, np.arange(len(lower))


@inner
def boxes_overlap(lower_a: Vec3, upper_a: Vec3, lower_b: Vec3, upper_b: Vec3) -> bool:
    shared = lowest(upper_a, upper_b) - highest(lower_a, lower_b)
    return (shared.x >= 0.0) & (shared.y >= 0.0) & (shared.z >= 0.0)


@inner
def find_boxes(tree: BoxTree, lower: Vec3, upper: Vec3, found: Table[int]) -> None:
    """Append the names of the items that overlap a box."""
    index = 0
    while index < len(tree.nodes):
        node = tree.nodes[index]
        if boxes_overlap(lower, upper, node.lower, node.upper):
            if node.count == 1:
                found.append(tree.items[node.first].name)
            index += 1
        else:
            index += 2 * node.count - 1
