"""Blocks of volumes: a body's hierarchy as an array, ready to be copied into a space."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.collision.forms import PlacedForm, field_of, placed_forms
from worksite.collision.tables import BOX, CAPSULE, CONE, CYLINDER, FIELD, GROUP, HULL, MESH, PLANE, SPHERE, Volume
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, HeightField, Plane, Shape, Sphere
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, compose, matrix_of, transpose
from worksite.kernel import Table
from worksite.model.material import Material
from worksite.model.parts import Part

Volumes = NDArray[np.void]

_OF_MATERIAL = ("stiffness", "damping", "friction", "rolling_resistance", "restitution")
_BLANK = np.zeros(1, Volume.DTYPE)
_BLANK["size"], _BLANK["own_axes"] = 1, IDENTITY


def blank_volumes(count: int, kind: int = GROUP) -> Volumes:
    """Leaves at the body's origin, along its z axis, that collide with nothing yet."""
    volumes = np.frombuffer(bytearray(_BLANK.tobytes() * count), Volume.DTYPE)
    volumes["kind"] = kind
    return volumes


def set_material(volumes: Volumes, material: Material) -> None:
    for name in _OF_MATERIAL:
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


def _figures_of(shape: Shape, fixed: bool) -> list[tuple[Vec3, Mat3, dict[str, Any]]]:
    """For each of its volumes: the centre and axes in the shape's frame, and the fields that give its form."""
    figures: dict[str, Any]
    match shape:
        case Sphere(radius):
            figures = {"kind": SPHERE, "radius": radius}
        case Capsule(radius, length) | Cylinder(radius, length):
            kind = CAPSULE if isinstance(shape, Capsule) else CYLINDER
            figures = {"kind": kind, "radius": radius, "half": (0.0, 0.0, length / 2)}
        case Cone(radius, length, top_radius):
            figures = {"kind": CONE, "radius": radius, "top_radius": top_radius, "half": (0.0, 0.0, length / 2)}
        case Box(size):
            figures = {"kind": BOX, "half": [side / 2 for side in size]}
        case Plane():
            figures = {"kind": PLANE}
        case HeightField():
            figures = {"kind": FIELD, "field": field_of(shape)}
        case _:
            return [_figures_of_form(placed) for placed in placed_forms(shape, fixed)]
    return [(ZERO, IDENTITY, figures)]


def _figures_of_form(placed: PlacedForm) -> tuple[Vec3, Mat3, dict[str, Any]]:
    figures = {"kind": MESH if len(placed.form.facets) else HULL, "form": placed.form, "radius": placed.radius}
    return Vec3(*placed.centre.tolist()), matrix_of(placed.axes), figures | {"half": placed.half.tolist()}


def _under(top: Volumes, below: list[Volumes]) -> Volumes:
    if below:
        top = np.frombuffer(bytearray().join(block.data for block in (top, *below)), Volume.DTYPE)
        top["size"][0] = len(top)
    return top


def _grouped(trees: list[Volumes]) -> Volumes:
    return trees[0] if len(trees) == 1 else _under(blank_volumes(min(len(trees), 1)), trees)


def _part_volumes(part: Part, position: Vec3, rotation: Mat3, fixed: bool) -> Volumes:
    """`position` and `rotation` are the part's, in the body's frame. Several convex pieces come under a group."""
    pieces, turn = _figures_of(part.shape, fixed), transpose(rotation)
    rows: Table[Volume] = Table(Volume, len(pieces))
    for row, (centre, axes, figures) in zip(rows, pieces, strict=True):
        row.set(size=1, layer=part.layer, mask=part.mask, priority=part.priority)
        row.set(own_centre=position, own_axes=turn, **figures)
        row.set(**{name: getattr(part.material, name) for name in _OF_MATERIAL})
        if axes is not IDENTITY:
            row.set(own_centre=position + rotation @ centre, own_axes=compose(axes, turn))
    own = rows.array if len(rows) == 1 else _under(blank_volumes(1), [rows.array])
    below = [
        _part_volumes(child, position + rotation @ child.position, compose(rotation, child.rotation), fixed)
        for child in part.children
    ]
    return _under(own, below)


def volumes_of(parts: Sequence[Part], fixed: bool = False) -> Volumes:
    """The primitives' own tree, under a group if it has several roots. The shapes must live until it is stored."""
    return _grouped([_part_volumes(part, part.position, part.rotation, fixed) for part in parts])
