"""Every bounded shape as triangles."""

import numpy as np

from worksite.geometry.profiles import triangulated
from worksite.geometry.shapes import (
    Box,
    Capsule,
    Cone,
    Cylinder,
    Extrusion,
    Mesh,
    Revolution,
    Solid,
    Sphere,
    profile_of,
)
from worksite.geometry.surfaces import prism, revolved, tidied
from worksite.geometry.vectors import Array

SEGMENTS = 48  # round a circle, whose chords then lie within 0.2% of its radius

Round = Sphere | Capsule | Cylinder | Cone | Revolution


def triangles_of(shape: Solid, segments: int = SEGMENTS) -> Mesh:
    """Wound outwards, with shared vertices."""
    if isinstance(shape, Mesh):
        return tidied(shape)
    if isinstance(shape, Box | Extrusion):
        outline, length = section_of(shape)
        mesh = Mesh(*prism([outline, outline], [-length / 2, length / 2], triangulated(outline)))
    else:
        mesh = Mesh(*revolved(meridian_of(shape, segments), segments))
    mesh._tidy = mesh
    return mesh


def section_of(shape: Box | Extrusion) -> tuple[Array, float]:
    """Its anticlockwise outline in xy, and its length along z."""
    if isinstance(shape, Extrusion):
        return np.array(shape.profile), shape.length
    return np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]) * shape.size[:2], shape.size[2]


def meridian_of(shape: Round, segments: int = SEGMENTS) -> Array:
    """The anticlockwise polygon of (radius, z) points that gives it when turned about z."""
    if isinstance(shape, Cone | Revolution):
        return profile_of(shape)
    if isinstance(shape, Cylinder):
        return profile_of(Cone(shape.radius, shape.length, shape.radius))
    angles = np.linspace(0, np.pi / 2, max(segments // 4, 1) + 1)
    upper = shape.radius * np.column_stack([np.sin(angles[::-1]), np.sin(angles)])
    if isinstance(shape, Sphere):
        return np.concatenate([upper[:0:-1] * (1, -1), upper])
    upper[:, 1] += shape.length / 2
    return np.concatenate([upper[::-1] * (1, -1), upper])
