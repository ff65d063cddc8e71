"""Cutting one primitive in two across its z axis."""

import math
from dataclasses import dataclass, replace

from worksite.errors import InputError
from worksite.geometry.mass import MassProperties, diagonal
from worksite.geometry.shapes import Box, Capsule, Cylinder, Sphere, unit_density_mass
from worksite.geometry.vectors import IDENTITY, Z_AXIS, ZERO, Vec3
from worksite.model.parts import Part

THINNEST = 1e-4  # m
_HALF_BALL_CENTRE = 3 / 8  # of the radius, from its flat face
_HALF_BALL_ACROSS, _BALL = 83 / 320, 2 / 5  # moments of inertia over m·r²


@dataclass(frozen=True)
class Section:
    origin: Vec3  # m, of its frame, in the whole's. The two are turned alike.
    part: Part
    mass: MassProperties  # at 1 kg/m³, in its own frame


def cut_across(part: Part, at: float) -> tuple[Section, Section]:
    """The pieces below and above z = `at` of the part's own frame."""
    if part.children or not isinstance(part.shape, Box | Capsule | Cylinder):
        raise InputError("Only a body made of one Box, Capsule or Cylinder can be split")
    shape = part.shape
    half = (shape.size[2] if isinstance(shape, Box) else shape.length) / 2
    room = half - (shape.radius if isinstance(shape, Capsule) else THINNEST)
    if not -room <= at <= room:
        raise InputError(f"at must be between {-room:g} and {room:g} m along the body's own z axis, not {at:g}")
    return _section(part, shape, -half, at, -1.0), _section(part, shape, at, half, 1.0)


def _section(part: Part, shape: Box | Capsule | Cylinder, lower: float, upper: float, outward: float) -> Section:
    length = upper - lower
    block = Box((*shape.size[:2], length)) if isinstance(shape, Box) else Cylinder(shape.radius, length)
    mass, children = unit_density_mass(block), ()
    if isinstance(shape, Capsule):
        end = Z_AXIS * (outward * length / 2)
        mass += _half_ball(shape.radius, outward).placed(end, IDENTITY)
        children = (replace(part, shape=Sphere(shape.radius), position=end, rotation=IDENTITY),)  # type: ignore[assignment]
    origin = part.position + part.rotation @ (Z_AXIS * ((lower + upper) / 2))
    piece = replace(part, shape=block, position=ZERO, children=children)
    return Section(origin, piece, mass.placed(ZERO, part.rotation))


def _half_ball(radius: float, outward: float) -> MassProperties:
    volume, across = 2 / 3 * math.pi * radius**3, _HALF_BALL_ACROSS
    return MassProperties(
        volume, Z_AXIS * (outward * _HALF_BALL_CENTRE * radius), diagonal(across, across, _BALL) * (volume * radius**2)
    )
