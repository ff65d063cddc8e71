"""Stem taper over bark, after Laasasenaho (1982).

With x = 1 − h/H, the diameter at height h is d(h) = dbh · f(x) / f(1 − 1.3/H), where f is a
polynomial for each species.
"""

import numpy as np
from numpy.typing import NDArray

from worksite.timber.species import Species

BREAST_HEIGHT = 1.3  # m

_POWERS = np.array([1, 2, 3, 5, 8, 13, 21, 34])
_COEFFICIENTS = {
    Species.PINE: (2.1288, -0.63157, -1.6082, 2.4886, -2.4147, 2.3619, -1.7539, 1.0817),
    Species.SPRUCE: (2.3366, -3.2684, 3.6513, -2.2608, 0.0, 2.1501, -2.7412, 1.8876),
    Species.BIRCH: (0.93838, 4.1060, -7.8517, 7.8993, -7.5018, 6.3863, -4.3918, 2.1604),
}
_SPANS = 512
_SAMPLES = np.linspace(0.0, 1.0, _SPANS + 1)  # h/H; linear interpolation between them is good to 0.02%
_FORM = {species: ((1.0 - _SAMPLES)[:, None] ** _POWERS) @ np.array(b) for species, b in _COEFFICIENTS.items()}
_HIGHEST_REFERENCE = 0.7  # h/H: in a sapling breast height is near the tip, where f vanishes


Measurements = tuple[NDArray[np.float64], NDArray[np.float64]]  # m: rising heights below the tip, and diameters


def _section_of(form: NDArray[np.float64]) -> NDArray[np.float64]:
    """∫ f² d(h/H) from the ground, by the trapezoid rule."""
    return np.concatenate([[0.0], np.cumsum((form[1:] ** 2 + form[:-1] ** 2) / 2 * np.diff(_SAMPLES))])


_SECTION = {species: _section_of(form) for species, form in _FORM.items()}


class Taper:
    """Diameter and volume along one stem. Heights are in metres from the ground."""

    def __init__(self, species: Species, dbh: float, height: float, measured: Measurements | None = None) -> None:
        """Where the stem has been `measured`, that replaces the curve, which is scaled to carry on from both ends."""
        self.height = height
        self._form = _FORM[species]
        self._section = _SECTION[species]
        reference = min(BREAST_HEIGHT / height, _HIGHEST_REFERENCE)
        self._scale = dbh / float(np.interp(reference, _SAMPLES, self._form))
        if measured is not None:
            heights, diameters = measured
            self._form = self._form * np.interp(_SAMPLES * height, heights, diameters / self.diameters(heights))
            self._form = np.minimum.accumulate(self._form)
            self._section = _section_of(self._form)

    def diameter(self, height: float) -> float:
        """m, over bark."""
        place = min(max(height / self.height, 0.0), 1.0) * _SPANS  # as `diameters`, but many times quicker for one
        index = min(int(place), _SPANS - 1)
        below, above = self._form.item(index), self._form.item(index + 1)
        return self._scale * float(below + (place - index) * (above - below))

    def diameters(self, heights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(self._scale * np.interp(heights / self.height, _SAMPLES, self._form))

    def volumes(self, heights: NDArray[np.float64]) -> NDArray[np.float64]:
        """m³ over bark between each height and the next."""
        below = np.interp(heights / self.height, _SAMPLES, self._section)
        return np.asarray((below[1:] - below[:-1]) * (np.pi / 4 * self._scale**2 * self.height))

    def volume(self, lower: float, upper: float) -> float:
        return float(self.volumes(np.array([lower, upper]))[0])

    def height_at(self, diameter: float) -> float:
        """Where the stem has narrowed to `diameter`; 0 if it is nowhere that thick."""
        return self.height * float(np.interp(-diameter / self._scale, -self._form, _SAMPLES))
