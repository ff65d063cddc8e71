"""What a head's computer expects of the part of a stem that has not yet been through it."""

import numpy as np

from worksite.forest.form import TreeForm
from worksite.geometry.vectors import Array
from worksite.timber.height_curve import TYPICAL_CURVES
from worksite.timber.taper import BREAST_HEIGHT, Taper

_TELLING = 0.45  # of its usual height: a stem measured this far up has shown how tall it is
_TRIALS = np.geomspace(0.55, 1.8, 5)  # times that height
_LEAST_TOP = 1.0  # m above the last measurement


class Prognosis:
    """Its species' taper, through the last measurement, to a height between the usual one and the one that fits.

    `stretch` draws out what is above that measurement, for a stem that may taper less than expected.
    """

    def __init__(self, form: TreeForm, measured_to: float, stretch: float = 1.0) -> None:
        self._true, self._known = form.taper, max(measured_to, BREAST_HEIGHT)
        usual, last = (
            BREAST_HEIGHT + float(TYPICAL_CURVES[form.species].rise(form.dbh)),
            form.taper.diameter(self._known),
        )
        height, trust = usual, min((self._known - BREAST_HEIGHT) / (_TELLING * usual - BREAST_HEIGHT), 1.0)
        if trust > 0:
            trials = np.maximum(usual * _TRIALS, self._known + _LEAST_TOP)
            diameters = [Taper(form.species, form.dbh, top).diameter(self._known) for top in trials.tolist()]
            height += (float(np.interp(last, diameters, trials)) - usual) * trust**0.5
        self._usual = Taper(form.species, form.dbh, self._known + max(height - self._known, _LEAST_TOP) * stretch)
        self._scale = last / self._usual.diameter(self._known)

    def diameters(self, heights: Array) -> Array:
        return np.where(
            heights <= self._known, self._true.diameters(heights), self._usual.diameters(heights) * self._scale
        )

    def height_at(self, diameter: float) -> float:
        if diameter >= self._true.diameter(self._known):
            return self._true.height_at(diameter)
        return self._usual.height_at(diameter / self._scale)
