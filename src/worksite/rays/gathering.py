"""Brings a scene up to date with its world. A layer is made anew only if one of its bodies has changed."""

import math

from worksite.collision.tables import (
    ASLEEP,
    BOX,
    CONE,
    CYLINDER,
    FIELD,
    GROUP,
    PLANE,
    STATIC,
    UNUSED,
    Collider,
    Volume,
)
from worksite.geometry.box_tree import add_box, build_tree
from worksite.geometry.vectors import Vec3, absolute, compose, highest, lowest, transpose
from worksite.kernel import Table, entry, inner
from worksite.model.tables import BodyRow
from worksite.rays.tables import FIXED_BODIES, MOVING_BODIES, RESTING_BODIES, Layer, RayScene

_SLACK = 1e-6  # m round each box
_SLENDER = 1.5  # diameters by which a rod may stray across one box
_MOST_BOXES = 6  # for one rod


@inner
def _layer_of(collider: Collider) -> int:
    """A body without volumes is put where it is by others, as a person's links are."""
    if collider.count == 0 or collider.is_cargo:
        return MOVING_BODIES
    return FIXED_BODIES if collider.state == STATIC else RESTING_BODIES if collider.state == ASLEEP else MOVING_BODIES


@inner
def _extend_signature(layer: Layer, values: Vec3) -> None:
    at = layer.signed
    if at == len(layer.signature):
        layer.signature.resize(at + 3)
        layer.is_stale = True
    signature, layer.signed = layer.signature, at + 3
    layer.is_stale |= (signature[at] != values.x) | (signature[at + 1] != values.y) | (signature[at + 2] != values.z)
    signature[at], signature[at + 1], signature[at + 2] = values


@inner
def _add_body_signature(scene: RayScene, layer: Layer, index: int) -> None:
    body, collider, look = scene.space.bodies[index], scene.space.colliders[index], scene.looks[index]
    serial = -look.serial if look.serial else scene.space.volumes[collider.first].serial
    _extend_signature(layer, Vec3(float(index), float(body.generation), float(serial)))
    _extend_signature(layer, body.position)
    _extend_signature(layer, body.rotation.x)
    _extend_signature(layer, body.rotation.z)
    if not look.serial:
        _extend_signature(layer, scene.space.volumes[collider.first].own_span)


@inner
def _is_seen(scene: RayScene, index: int) -> bool:
    collider = scene.space.colliders[index]
    return collider.state != UNUSED and (collider.count > 0 or scene.looks[index].serial != 0)


@inner
def _disc_extent(axis: Vec3, radius: float) -> Vec3:
    """Half the sides of the box round a disc."""
    x, y, z = axis.x * axis.x, axis.y * axis.y, axis.z * axis.z
    return Vec3(math.sqrt(y + z), math.sqrt(x + z), math.sqrt(x + y)) * radius + Vec3(_SLACK, _SLACK, _SLACK)


@inner
def _box_rod(layer: Layer, number: int) -> None:
    """One that lies askew gets several boxes, since one would be mostly empty."""
    rod = layer.rods[number]
    x, y, z = abs(rod.axis.x), abs(rod.axis.y), abs(rod.axis.z)
    askew = rod.length * (x + y + z - max(x, y, z) - min(x, y, z))
    count = 1 + int(min(askew / (_SLENDER * (2.0 * rod.radius + rod.taper * rod.length)), _MOST_BOXES - 1.0))
    for piece in range(count):
        near, far = rod.length * piece / count, rod.length * (piece + 1) / count
        a, b = rod.start + rod.axis * near, rod.start + rod.axis * far
        at_a = _disc_extent(rod.axis, rod.radius + rod.taper * near)
        at_b = _disc_extent(rod.axis, rod.radius + rod.taper * far)
        add_box(layer.tree, lowest(a - at_a, b - at_b), highest(a + at_a, b + at_b), number)


@inner
def _add_rod(scene: RayScene, layer: Layer, body: BodyRow, own: int) -> None:
    number = len(layer.rods)
    layer.rods.resize(number + 1)
    layer.rods[number] = scene.look_rods[own]
    rod = layer.rods[number]
    rod.start, rod.axis = body.position + body.rotation @ rod.start, body.rotation @ rod.axis
    _box_rod(layer, number)


@inner
def _add_round_volume(layer: Layer, body: BodyRow, own: Volume) -> None:
    rod = layer.rods.add()
    rod.axis, rod.length, rod.radius = body.rotation @ own.own_axes.z, 2.0 * own.half.z, own.radius
    rod.start = body.position + body.rotation @ own.own_centre - rod.axis * own.half.z
    rod.taper = (own.top_radius - own.radius) / rod.length if own.kind == CONE else 0.0
    rod.has_start, rod.has_end, rod.body, rod.label = True, True, own.body, 0
    _box_rod(layer, len(layer.rods) - 1)


@inner
def _extent(volume: Volume) -> Vec3:
    """Half the sides of the box round it. All but a box lie within a capsule."""
    axes, half, radius = volume.axes, volume.half, volume.radius + _SLACK
    extent = absolute(axes.z) * half.z + Vec3(radius, radius, radius)
    return extent + absolute(axes.x) * half.x + absolute(axes.y) * half.y if volume.kind == BOX else extent


@inner
def _add_volume(layer: Layer, body: BodyRow, source: Table[Volume], own: int) -> None:
    is_endless = source[own].kind == PLANE or source[own].kind == FIELD
    volumes = layer.endless if is_endless else layer.volumes
    number = len(volumes)
    volumes.resize(number + 1)
    volumes[number] = source[own]
    volume = volumes[number]
    volume.centre = body.position + body.rotation @ volume.own_centre
    volume.axes = compose(volume.own_axes, transpose(body.rotation))
    if not is_endless:
        add_box(layer.tree, volume.centre - _extent(volume), volume.centre + _extent(volume), ~number)


@inner
def _add_body(scene: RayScene, layer: Layer, index: int) -> None:
    body, collider, look = scene.space.bodies[index], scene.space.colliders[index], scene.looks[index]
    for own in range(look.first_rod, look.first_rod + look.rods):
        _add_rod(scene, layer, body, own)
    volumes = scene.look_volumes if look.serial else scene.space.volumes
    first, count = (look.first_volume, look.volumes) if look.serial else (collider.first, collider.count)
    for own in range(first, first + count):
        kind = volumes[own].kind if volumes[own].mask != 0 else GROUP
        if kind in (CYLINDER, CONE):
            _add_round_volume(layer, body, volumes[own])
        elif kind < GROUP:
            _add_volume(layer, body, volumes, own)


@inner
def _remake(scene: RayScene, number: int) -> None:
    layer = scene.layers[number]
    tree = layer.tree
    layer.rods.resize(0)
    layer.volumes.resize(0)
    layer.endless.resize(0)
    tree.items.resize(0)
    for index in range(len(scene.space.colliders)):
        if _is_seen(scene, index) and _layer_of(scene.space.colliders[index]) == number:
            _add_body(scene, layer, index)
    build_tree(tree)
    for index in range(len(tree.nodes)):
        tree.nodes[index].first = tree.items[tree.nodes[index].first].name
    scene.pending.resize(max(len(scene.pending), len(tree.items) + 1))


@entry
def gather(scene: RayScene) -> bool:
    """Returns whether the fixed bodies have changed."""
    for number in range(len(scene.layers)):
        scene.layers[number].signed, scene.layers[number].is_stale = 0, False
    for index in range(len(scene.space.colliders)):
        if _is_seen(scene, index):
            _add_body_signature(scene, scene.layers[_layer_of(scene.space.colliders[index])], index)
    for number in range(len(scene.layers)):
        layer = scene.layers[number]
        layer.is_stale |= layer.signed != len(layer.signature)
        layer.signature.resize(layer.signed)
        if layer.is_stale:
            _remake(scene, number)
    return scene.layers[FIXED_BODIES].is_stale
