"""One ray at a time, down a layer's tree of boxes."""

from worksite.collision.rays import MISS
from worksite.geometry.box_tree import BoxNode
from worksite.geometry.vectors import TINY, Vec3, highest, lowest, scaled
from worksite.kernel import Table, inner
from worksite.rays.shapes import try_shape
from worksite.rays.tables import Beam, Layer, PendingNode


@inner
def _inverse(part: float) -> float:
    """Never infinite, which would give NaN for a ray that runs in a box's side."""
    return 1.0 / (part if part != 0.0 else TINY * TINY)


@inner
def _enter_box(node: BoxNode, origin: Vec3, inverse: Vec3, limit: float) -> float:
    to_lower, to_upper = scaled(node.lower - origin, inverse), scaled(node.upper - origin, inverse)
    near, far = lowest(to_lower, to_upper), highest(to_lower, to_upper)
    enter, also = near.x if near.x > near.y else near.y, near.z if near.z > 0.0 else 0.0
    leave, too = far.x if far.x < far.y else far.y, far.z if far.z < limit else limit
    enter, leave = enter if enter > also else also, leave if leave < too else too
    return enter if enter <= leave else MISS


@inner
def descend(layer: Layer, pending: Table[PendingNode], origin: Vec3, beam: Beam) -> None:
    """Into the nearer box first, so that most of the further ones are never opened."""
    inverse = Vec3(_inverse(beam.direction.x), _inverse(beam.direction.y), _inverse(beam.direction.z))
    nodes, index, waiting = layer.tree.nodes, 0, 0
    entry = _enter_box(nodes[0], origin, inverse, beam.distance)
    while entry < beam.distance or waiting > 0:
        if entry >= beam.distance:
            waiting -= 1
            index, entry = pending[waiting].node, pending[waiting].distance
        elif nodes[index].count == 1:
            try_shape(layer, nodes[index].first, origin, beam)
            entry = MISS
        else:
            left, right = index + 1, index + 2 * nodes[index + 1].count
            to_left = _enter_box(nodes[left], origin, inverse, beam.distance)
            to_right = _enter_box(nodes[right], origin, inverse, beam.distance)
            index, entry = (left, to_left) if to_left < to_right else (right, to_right)
            later = pending[waiting]
            later.node, later.distance = (right, to_right) if to_left < to_right else (left, to_left)
            waiting += later.distance != MISS
