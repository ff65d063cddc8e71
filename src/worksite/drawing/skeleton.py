"""A stick figure, for a machine that has no shapes of its own."""

import math
from collections.abc import Sequence

import numpy as np

from worksite.geometry.rotations import rotation_about
from worksite.geometry.shapes import Box, Capsule, Cylinder, Sphere
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Mat3, Vec3, cross, norm, unit
from worksite.model.links import Link
from worksite.model.material import Material
from worksite.model.parts import Part
from worksite.model.tables import PRISMATIC, REVOLUTE

_ROD = 0.06  # its radius, over the mean length of the links
_DRUM, _BALL, _BLOCK, _MARKER_LENGTH = 2, 1.5, 3, 6  # two radii, a width and a length, in the rod's radii
_LEAST_LENGTH = 1e-4  # m


def skeleton_of(links: Sequence[Link]) -> list[list[Part]]:
    """For each link: a drum for a hinge or a block for a slide, and a rod to each of its children."""
    lengths = [length for link in links if (length := norm(link.joint.position)) > _LEAST_LENGTH]
    radius = _ROD * float(np.mean(lengths or [1.0]))
    drum, ball = Cylinder(_DRUM * radius, _MARKER_LENGTH * radius), Sphere(_BALL * radius)
    block = Box((_BLOCK * radius, _BLOCK * radius, _MARKER_LENGTH * radius))
    parts: dict[str, list[Part]] = {}
    for link in links:
        joint = link.joint
        shape = drum if joint.kind == REVOLUTE else block if joint.kind == PRISMATIC else ball
        marker = Part(shape, Material(), rotation=_along(joint.axis))
        parts[link.name] = [] if link.is_virtual and shape is ball else [marker]
        if link.parent is not None and norm(joint.position) > _LEAST_LENGTH:
            rod = Part(Capsule(radius, norm(joint.position)), Material(), joint.position * 0.5, _along(joint.position))
            parts[link.parent].append(rod)
    return list(parts.values())


def _along(way: Vec3) -> Mat3:
    return rotation_about(unit(cross(Z_AXIS, way), X_AXIS), math.atan2(math.hypot(way.x, way.y), way.z))
