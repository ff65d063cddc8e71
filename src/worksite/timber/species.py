"""The three species whose stem form is known. Every other tree is treated as one of them."""

from enum import StrEnum


class Species(StrEnum):
    PINE = "pine"
    SPRUCE = "spruce"
    BIRCH = "birch"


GREEN_DENSITY = {Species.PINE: 850.0, Species.SPRUCE: 850.0, Species.BIRCH: 900.0}
"""Of a fresh stem with its bark, kg/m³."""
