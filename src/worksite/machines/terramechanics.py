"""The empirical laws of a tyre on soil. They are written in kPa, kN and m, as they were fitted."""

import math

from worksite.geometry.vectors import clamp
from worksite.kernel import inner

_SECTION_HEIGHT = 0.246  # of a tyre's diameter, as on a 710/45-26.5
_LOOSE, _HARD = 1000.0, 2000.0  # kPa, between which the exponent of repeated passes goes from 3 to 4


@inner
def wheel_numeric(cone_index: float, load: float, width: float, diameter: float, pressure: float) -> float:
    """The soil's strength over what the tyre asks of it: N = (CI·b·d / W)·√(δ/h) / (1 + b/2d)."""
    deflection = 0.008 + 0.001 * (0.365 + 170.0 / pressure) * load
    flattening = math.sqrt(deflection / (_SECTION_HEIGHT * diameter))
    return cone_index * width * diameter / load * flattening / (1.0 + width / (2.0 * diameter))


@inner
def first_rut(numeric: float, diameter: float) -> float:
    """m that one wheel cuts in fresh soil (Maclaurin)."""
    return 0.224 * diameter / math.pow(numeric, 1.25)


@inner
def pass_exponent(cone_index: float) -> float:
    """The a of zₙ = z₁·n^(1/a) (Saarilahti)."""
    return 3.0 + clamp((cone_index - _LOOSE) / (_HARD - _LOOSE), 0.0, 1.0)


@inner
def deepened(depth: float, first: float, passes: float, exponent: float) -> float:
    """A rut after some passes, or part of one, of a wheel that cuts `first` in fresh soil. The zᵃ of all add up."""
    return math.pow(math.pow(depth, exponent) + passes * math.pow(first, exponent), 1.0 / exponent)


@inner
def rolling_resistance(numeric: float) -> float:
    """As a share of the wheel's load."""
    return 0.017 + 0.453 / numeric


@inner
def net_traction(numeric: float) -> float:
    """The most that it pulls with, as a share of its load. Below 0 it cannot move itself."""
    return 0.817 - 3.2 / (numeric + 1.91)


@inner
def slip_stiffness(cone_index: float, width: float, diameter: float) -> float:
    """kN for each unit of slip: the slope at 0 of Wismer and Luth's 0.75·W·(1 − exp(−0.3·slip·CI·b·d / W))."""
    return 0.225 * cone_index * width * diameter
