"""Blocks of volumes: a body's hierarchy as an array, ready to be copied into a space."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from worksite.collision.forms import Piece, field_of, pieces_of
from worksite.collision.tables import BOX, CAPSULE, CONE, CYLINDER, FIELD, GROUP, HULL, MESH, PLANE, SPHERE, Volume
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, HeightField, Plane, Shape, Sphere
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, compose
from worksite.model.material import Material
from worksite.model.parts import Part

Volumes = NDArray[np.void]

_BLANK = np.zeros(1, Volume.DTYPE)
_BLANK["size"], _BLANK["own_axes"] = 1, IDENTITY


def blank_volumes(count: int, kind: int = GROUP) -> Volumes:
    """Leaves at the body's origin, along its z axis, that collide with nothing yet."""
    volumes = np.frombuffer(bytearray(_BLANK.tobytes() * count), Volume.DTYPE)
    volumes["kind"] = kind
    return volumes


def set_material(volumes: Volumes, material: Material) -> None:
    for name in ("stiffness", "damping", "friction", "rolling_resistance"):
        volumes[name] = getattr(material, name)


def aim_rods(volumes: Volumes, starts: NDArray[np.float64], ends: NDArray[np.float64]) -> None:
    """Lay each capsule or cylinder from a start to an end. None may be vertical."""
    spans = ends - starts
    lengths = np.linalg.norm(spans, axis=1)
    along = spans / lengths[:, None]
    level = np.stack([-along[:, 1], along[:, 0], np.zeros(len(along))], axis=1)
    level /= np.linalg.norm(level, axis=1)[:, None]
    volumes["own_axes"] = np.stack([level, np.cross(along, level), along], axis=1)
    volumes["own_centre"], volumes["half"][:, 2] = (starts + ends) / 2, lengths / 2


def _shape_volumes(shape: Shape, fixed: bool) -> Volumes:
    """In the shape's own frame. Several convex pieces come under a group."""
    row = blank_volumes(1)
    match shape:
        case Sphere(radius):
            row["kind"], row["radius"] = SPHERE, radius
        case Capsule(radius, length) | Cylinder(radius, length):
            row["kind"] = CAPSULE if isinstance(shape, Capsule) else CYLINDER
            row["radius"], row["half"] = radius, (0.0, 0.0, length / 2)
        case Cone(radius, length, top_radius):
            row["kind"], row["radius"], row["top_radius"], row["half"] = CONE, radius, top_radius, (0, 0, length / 2)
        case Box(size):
            row["kind"], row["half"] = BOX, [side / 2 for side in size]
        case Plane():
            row["kind"] = PLANE
        case HeightField():
            row["kind"], row["field"] = FIELD, field_of(shape).address
        case _:
            return _grouped([_piece_volume(piece) for piece in pieces_of(shape, fixed)])
    return row


def _piece_volume(piece: Piece) -> Volumes:
    row = blank_volumes(1, MESH if len(piece.form.facets) else HULL)
    row["form"], row["radius"], row["half"] = piece.form.address, piece.radius, piece.half
    row["own_centre"], row["own_axes"] = piece.centre, piece.axes
    return row


def _under(top: Volumes, below: list[Volumes]) -> Volumes:
    if below:
        top = np.frombuffer(bytearray().join(block.data for block in (top, *below)), Volume.DTYPE)
        top["size"][0] = len(top)
    return top


def _grouped(trees: list[Volumes]) -> Volumes:
    return trees[0] if len(trees) == 1 else _under(blank_volumes(min(len(trees), 1)), trees)


def _part_volumes(part: Part, position: Vec3, rotation: Mat3, fixed: bool) -> Volumes:
    position, rotation = position + rotation @ part.position, compose(rotation, part.rotation)
    own, turn = _shape_volumes(part.shape, fixed), np.array(rotation).T
    own["own_centre"], own["own_axes"] = own["own_centre"] @ turn + position, own["own_axes"] @ turn
    own["layer"], own["mask"] = part.layer, part.mask
    set_material(own, part.material)
    return _under(own, [_part_volumes(child, position, rotation, fixed) for child in part.children])


def volumes_of(parts: Sequence[Part], fixed: bool = False) -> Volumes:
    """The primitives' own tree, under a group if it has several roots. The shapes must live until it is stored."""
    return _grouped([_part_volumes(part, ZERO, IDENTITY, fixed) for part in parts])
