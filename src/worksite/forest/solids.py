"""Wood and stones as solids, for drawings and viewers that know nothing of trees. Wood is in the frame of its tree."""

import math

import numpy as np

from worksite.forest import layers
from worksite.forest.form import TreeForm
from worksite.geometry.rotations import rotation_about
from worksite.geometry.shapes import Capsule, Cylinder, Revolution, Sphere
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Array, Vec3, cross, norm, unit
from worksite.model.material import Material
from worksite.model.parts import Colour, Part

_POINT = 1e-4  # m: a radius that counts as none
_TWIG = 0.012  # m, the radius at which a loose branch is drawn
_CROWN_POINTS = 9
_ROOTS = 0.4  # m by which an old stump goes on down
_WOOD, _FOLIAGE, _STONE = (0.5, 0.38, 0.27, 1.0), (0.25, 0.42, 0.22, 1.0), (0.5, 0.5, 0.48, 1.0)


def stem_parts(form: TreeForm, lower: float, upper: float, bare: float, shift: float = 0.0) -> tuple[Part, ...]:
    """The stem with its taper, and the outline of the crown above `bare`. The origin is at the height `shift`."""
    heights = np.linspace(lower, upper, 2 + int(upper - lower))
    parts = [_turned("stem", form.taper.diameters(heights) / 2, heights - shift, _WOOD)]
    if (lowest := max(form.crown_base, bare, lower)) < upper - _TWIG:
        heights = np.linspace(lowest, upper, _CROWN_POINTS)
        parts.append(_turned("crown", form.crown_radii(heights), heights - shift, _FOLIAGE))
    return tuple(parts)


def branch_parts(start: Vec3, end: Vec3) -> tuple[Part, ...]:
    span = end - start
    turn = rotation_about(unit(cross(Z_AXIS, span), X_AXIS), math.acos(span.z / norm(span)))
    return (Part(Capsule(_TWIG, norm(span)), Material(), (start + end) * 0.5, turn, name="branch", colour=_WOOD),)


def obstacle_parts(is_stone: bool, radius: float, height: float) -> tuple[Part, ...]:
    """A stone or an old stump, with its origin on the ground."""
    if is_stone:
        return (Part(Sphere(radius), layers.STUMP, Z_AXIS * (height - radius), name="stone", colour=_STONE),)
    middle = Z_AXIS * ((height - _ROOTS) / 2)
    return (Part(Cylinder(radius, height + _ROOTS), layers.STUMP, middle, name="stump", colour=_WOOD),)


def _turned(name: str, radii: Array, heights: Array, colour: Colour) -> Part:
    side = [point for point in zip(radii.tolist(), heights.tolist(), strict=True) if point[0] > _POINT]
    profile = ((0.0, float(heights[0])), *side, (0.0, float(heights[-1])))
    return Part(Revolution(profile), Material(), name=name, colour=colour)
