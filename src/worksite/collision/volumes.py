"""Blocks of volumes: a body's hierarchy as an array, ready to be copied into a space."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from worksite.collision.tables import BOX, CAPSULE, CYLINDER, FIELD, GROUP, PLANE, SPHERE, Volume
from worksite.geometry.shapes import Box, Capsule, Cylinder, Plane, Shape, Sphere
from worksite.geometry.vectors import IDENTITY, transpose
from worksite.model.material import Material
from worksite.model.parts import Part, flattened

Volumes = NDArray[np.void]

_BLANK = bytes(Volume(size=1, own_axes=IDENTITY))


def blank_volumes(count: int, kind: int = GROUP) -> Volumes:
    """Leaves at the body's origin, along its z axis, that collide with nothing yet."""
    volumes = np.frombuffer(bytearray(_BLANK * count), Volume.DTYPE)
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


def _dimensions(shape: Shape) -> tuple[int, float, tuple[float, ...]]:
    """Kind, radius and half sides."""
    match shape:
        case Sphere(radius):
            return SPHERE, radius, (0.0, 0.0, 0.0)
        case Capsule(radius, length) | Cylinder(radius, length):
            return CAPSULE if isinstance(shape, Capsule) else CYLINDER, radius, (0.0, 0.0, length / 2)
        case Box(size):
            return BOX, 0.0, tuple(side / 2 for side in size)
    return PLANE if isinstance(shape, Plane) else FIELD, 0.0, (0.0, 0.0, 0.0)


def volumes_of(parts: Sequence[Part]) -> Volumes:
    """The primitives' own tree, under a group if it has several roots."""
    placed, grouped = list(flattened(parts)), int(len(parts) > 1)
    volumes = blank_volumes(grouped + len(placed))
    volumes["size"][:grouped] = len(volumes)
    for index, part in enumerate(placed, grouped):
        row = volumes[index : index + 1]
        row["kind"], row["radius"], row["half"] = _dimensions(part.shape)
        row["size"], row["layer"], row["mask"] = part.size, part.layer, part.mask
        row["own_centre"], row["own_axes"] = part.position, transpose(part.rotation)
        set_material(row, part.material)
    return volumes
