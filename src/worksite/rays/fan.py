"""Many rays from one point. Each shape is tried on just those that point at its box, from near to far.

A direction's bearing runs from −2 to 2 round the vertical, and its rise from −1 to 1. They grow with the angles, and
are much quicker to work out.
"""

import math

from worksite.geometry.box_tree import BoxNode
from worksite.geometry.vectors import TINY, X_AXIS, ZERO, Vec3, dot, highest, lowest, unit
from worksite.kernel import Table, inner
from worksite.rays.shapes import start_beam, try_shape
from worksite.rays.tables import Beam, Fan, Layer, PendingNode, Rays

_HALF_TURN, _TURN = 2.0, 4.0
_NARROWEST = 1e-3  # of a fan, for the shape of its grid


@inner
def _bearing(fan: Fan, x: float, y: float) -> float:
    ahead, left = x * fan.ahead.x + y * fan.ahead.y, y * fan.ahead.x - x * fan.ahead.y
    share = left / (abs(ahead) + abs(left) + TINY * TINY)
    return share if ahead >= 0.0 else math.copysign(_HALF_TURN, left) - share


@inner
def _rise(height: float, distance: float) -> float:
    return height / (abs(height) + distance + TINY * TINY)


@inner
def _level_length(v: Vec3) -> float:
    return math.sqrt(v.x * v.x + v.y * v.y)


@inner
def _index(value: float, least: float, scale: float, count: int) -> int:
    place = (value - least) * scale
    return 0 if place < 0.0 else int(place) if place < count else count - 1


@inner
def _cell_of(fan: Fan, place: Vec3) -> int:
    column = _index(place.x, fan.least.x, fan.scale.x, fan.columns)
    return column * fan.rows + _index(place.y, fan.least.y, fan.scale.y, fan.rows)


@inner
def _lay_grid(fan: Fan, rays: Rays) -> None:
    """With about one ray in a cell."""
    count = len(rays.directions)
    middle = rays.rotation @ (rays.directions[0] + rays.directions[count // 2] + rays.directions[count - 1])
    fan.origin, fan.ahead = rays.origins[0], unit(Vec3(middle.x, middle.y, 0.0), X_AXIS)
    fan.places.resize(count)
    least, most = Vec3(_TURN, _TURN, 0.0), Vec3(-_TURN, -_TURN, 0.0)
    for index in range(count):
        way = rays.rotation @ rays.directions[index]
        place = Vec3(_bearing(fan, way.x, way.y), _rise(way.z, _level_length(way)), 0.0)
        fan.places[index], least, most = place, lowest(least, place), highest(most, place)
    width, height = most.x - least.x + _NARROWEST, most.y - least.y + _NARROWEST
    fan.columns = 1 + min(int(math.sqrt(count * width / height)), count)
    fan.rows = 1 + count // fan.columns
    fan.least, fan.most, fan.scale = least, most, Vec3(fan.columns / width, fan.rows / height, 0.0)


@inner
def spread(fan: Fan, rays: Rays, beams: Table[Beam]) -> None:
    """Start a beam for each ray, in the order of the cells."""
    _lay_grid(fan, rays)
    firsts = fan.firsts
    firsts.resize(fan.columns * fan.rows + 1)
    for cell in range(len(firsts)):
        firsts[cell] = 0
    for index in range(len(beams)):
        firsts[_cell_of(fan, fan.places[index])] += 1
    for cell in range(1, len(firsts)):
        firsts[cell] += firsts[cell - 1]
    for index in range(len(beams)):
        cell = _cell_of(fan, fan.places[index])
        firsts[cell] -= 1
        start_beam(beams[firsts[cell]], rays, index)


@inner
def _gap(fan: Fan, node: BoxNode) -> Vec3:
    """From the origin to the box, along each axis."""
    return highest(highest(node.lower - fan.origin, fan.origin - node.upper), ZERO)


@inner
def _bearings(fan: Fan, lower: Vec3, upper: Vec3) -> tuple[float, float]:
    """Of a box that is not over or under the origin. If it lies behind, the second is over 2."""
    a, b = _bearing(fan, lower.x, lower.y), _bearing(fan, lower.x, upper.y)
    c, d = _bearing(fan, upper.x, lower.y), _bearing(fan, upper.x, upper.y)
    if max(a, b, c, d) - min(a, b, c, d) > _HALF_TURN:
        a, b, c, d = a + _TURN * (a < 0.0), b + _TURN * (b < 0.0), c + _TURN * (c < 0.0), d + _TURN * (d < 0.0)
    return min(a, b, c, d), max(a, b, c, d)


@inner
def _outline(fan: Fan, node: BoxNode) -> tuple[Vec3, Vec3]:
    """The least and the greatest bearing and rise of a box."""
    lower, upper = node.lower - fan.origin, node.upper - fan.origin
    near, far = _level_length(_gap(fan, node)), _level_length(highest(-lower, upper))
    right, left = _bearings(fan, lower, upper) if near > TINY else (-_HALF_TURN, _HALF_TURN)
    down, up = _rise(lower.z, near if lower.z < 0.0 else far), _rise(upper.z, near if upper.z > 0.0 else far)
    return Vec3(right, down, 0.0), Vec3(left, up, 0.0)


@inner
def _is_in_view(fan: Fan, least: Vec3, most: Vec3) -> bool:
    return least.x <= fan.most.x and most.x >= fan.least.x and least.y <= fan.most.y and most.y >= fan.least.y


@inner
def _cover(fan: Fan, beams: Table[Beam], layer: Layer, shape: int, least: Vec3, most: Vec3, nearest: float) -> None:
    lowest_row = _index(least.y, fan.least.y, fan.scale.y, fan.rows)
    highest_row = _index(most.y, fan.least.y, fan.scale.y, fan.rows)
    first_column, origin = _index(least.x, fan.least.x, fan.scale.x, fan.columns), fan.origin
    for column in range(first_column, _index(most.x, fan.least.x, fan.scale.x, fan.columns) + 1):
        for index in range(fan.firsts[column * fan.rows + lowest_row], fan.firsts[column * fan.rows + highest_row + 1]):
            if beams[index].distance > nearest:
                try_shape(layer, shape, origin, beams[index])


@inner
def _distance(fan: Fan, node: BoxNode) -> float:
    gap = _gap(fan, node)
    return math.sqrt(dot(gap, gap))


@inner
def sweep(fan: Fan, beams: Table[Beam], layer: Layer, pending: Table[PendingNode], limit: float) -> None:
    nodes, waiting, behind = layer.tree.nodes, 1, Vec3(_TURN, 0.0, 0.0)
    pending[0].node, pending[0].distance = 0, _distance(fan, nodes[0])
    while waiting > 0:
        waiting -= 1
        index, nearest = pending[waiting].node, pending[waiting].distance
        least, most = _outline(fan, nodes[index])
        is_before, is_behind = _is_in_view(fan, least, most), _is_in_view(fan, least - behind, most - behind)
        if nearest >= limit or not (is_before or is_behind):
            continue
        if nodes[index].count == 1:
            for turns in range(0 if is_before else 1, 2 if is_behind else 1):
                _cover(fan, beams, layer, nodes[index].first, least - behind * turns, most - behind * turns, nearest)
            continue
        left, right = index + 1, index + 2 * nodes[index + 1].count
        to_left, to_right = _distance(fan, nodes[left]), _distance(fan, nodes[right])
        one, other = pending[waiting + (to_left < to_right)], pending[waiting + (to_left >= to_right)]
        one.node, one.distance, other.node, other.distance = left, to_left, right, to_right
        waiting += 2
