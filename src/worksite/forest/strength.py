"""How stiff and strong green trees are, after ForestGALES."""

import math
from dataclasses import dataclass

from worksite.forest.form import TreeForm
from worksite.geometry.vectors import Array
from worksite.timber.species import Species

SEGMENT_POWER = 5 / 3  # A thin segment of a circle has a section modulus that goes as this power of its area.


@dataclass(frozen=True)
class _Wood:
    elasticity: float  # Pa
    rupture: float  # Pa
    knot_factor: float
    anchorage: float  # N·m for each kg of stem: a quarter of the way up its range over soils


_WOODS = {
    Species.SPRUCE: _Wood(6.3e9, 36e6, 0.9, 125.0),
    Species.PINE: _Wood(7.3e9, 46e6, 0.85, 139.0),
    Species.BIRCH: _Wood(9.9e9, 63e6, 1.0, 128.0),
}


def rigidity(form: TreeForm, heights: Array) -> Array:
    """EI, N·m²."""
    return _WOODS[form.species].elasticity * math.pi / 64 * form.taper.diameters(heights) ** 4


def breaking_moment(form: TreeForm, height: float, sawn: float = 0.0) -> float:
    """N·m, with a share of the section sawn away."""
    wood, section_modulus = _WOODS[form.species], math.pi / 32 * form.taper.diameter(height) ** 3
    return float(wood.rupture * wood.knot_factor * section_modulus * (1 - sawn) ** SEGMENT_POWER)


def uprooting_moment(form: TreeForm) -> float:
    """N·m about the ground."""
    return _WOODS[form.species].anchorage * (form.mass - form.crown_mass)
