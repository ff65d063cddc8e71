"""Heights for the trees that lack one, from those that were measured."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from worksite.timber.height_curve import TYPICAL_CURVES, HeightCurve
from worksite.timber.species import Species
from worksite.timber.taper import BREAST_HEIGHT
from worksite.units import CM_PER_M

_FEWEST_TO_FIT = 10  # measured trees
_FEWEST_TO_SCALE = 3
_LEAST_SPREAD = 1.5  # thickest over thinnest: a narrower sample does not fix the curve's shape
_OUTLIER = 2.0  # times off the scaled typical curve: broken tops and slips of the pen stay out of the fit
_SCALES = (1 / 3, 2)  # of the typical curve, at the least and the most
_CEILING = 4  # times the tallest measured tree, below which a fitted curve must level off
_LEAST_RISE = 0.1  # m above breast height


def typical_heights(species: Sequence[Species], dbh: NDArray[np.float64]) -> NDArray[np.float64]:
    return fill_heights(species, dbh, np.full(len(dbh), np.nan))


def fill_heights(
    species: Sequence[Species], dbh: NDArray[np.float64], height: NDArray[np.float64]
) -> NDArray[np.float64]:
    """`height` with each NaN estimated, from the measured trees of the same species where there are enough."""
    names = np.array(species)
    measured = ~np.isnan(height)
    rise = height - BREAST_HEIGHT
    typical = np.empty(len(dbh))
    for kind, curve in TYPICAL_CURVES.items():
        typical[names == kind] = curve.rise(dbh[names == kind])
    estimate = typical.copy()
    for kind, curve in TYPICAL_CURVES.items():
        own = names == kind
        sample = own & measured if np.count_nonzero(own & measured) >= _FEWEST_TO_SCALE else measured
        if not sample.any():
            continue
        scale = float(np.clip(np.median(rise[sample] / typical[sample]), *_SCALES))
        sound = own & measured & (rise < scale * typical * _OUTLIER) & (rise > scale * typical / _OUTLIER)
        fitted = _fit(dbh[sound], rise[sound], curve.power)
        estimate[own] = fitted.rise(dbh[own]) if fitted else scale * typical[own]
    return np.where(measured, height, BREAST_HEIGHT + np.maximum(estimate, _LEAST_RISE))


def _fit(dbh: NDArray[np.float64], rise: NDArray[np.float64], power: int) -> HeightCurve | None:
    """The curve is a straight line in d / (h − 1.3)^(1/p). None if the sample gives no believable one."""
    if len(dbh) < _FEWEST_TO_FIT or dbh.max() < _LEAST_SPREAD * dbh.min():
        return None
    b, a = np.polyfit(CM_PER_M * dbh, CM_PER_M * dbh / rise ** (1 / power), 1)
    levels_off = b > 0 and b**-power < _CEILING * rise.max()
    return HeightCurve(float(a), float(b), power) if a > 0 and levels_off else None
