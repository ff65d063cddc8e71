"""Double bark thickness, by the functions that StanForD names."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from worksite.timber.species import Species

NO_BARK, ZACCO = "None", "Swedish Zacco"
SKOGFORSK_PINE, SKOGFORSK_SPRUCE = "Skogforsk 2004, Scots pine", "Skogforsk 2004, Norway spruce"
SUPPORTED = (NO_BARK, ZACCO, SKOGFORSK_PINE, SKOGFORSK_SPRUCE)
USUAL_LATITUDE = 60.0  # degrees north
_THINNEST = 2.0  # mm, in Skogforsk's functions
_THICKEST_PINE = 590.0  # mm of dbh, beyond which its bark is no thicker

# Skogforsk's coefficients. A pair is a constant, and a factor for the dbh.
_SPRUCE, _SPRUCE_FACTOR = (0.46146, 0.01386), 0.03571  # mm, and for the diameter
_PINE = (3.5808, 0.0109)  # mm
_PINE_ROUGH, _PINE_NORTHWARD = (72.1814, 0.0789), -0.9868  # mm more at the stump, and for each degree
_PINE_DECAY = (0.0078557, -0.0000132)  # 1/cm
_PINE_SMOOTH, _PINE_THINNING = 0.12, 0.005  # mm of that at which it ends, and mm lost for each cm above


def _line(coefficients: tuple[float, float], dbh: float) -> float:
    return coefficients[0] + coefficients[1] * dbh


@dataclass(frozen=True)
class Bark:
    function: str = NO_BARK
    constant: float = 0.0  # mm, Zacco's A
    factor: float = 0.0  # Zacco's B
    latitude: float = USUAL_LATITUDE

    def under(self, over: NDArray[np.float64], dbh: float) -> NDArray[np.float64]:
        """Diameters under bark, from those over it at every cm from the stump cut. All are in mm."""
        if self.function == SKOGFORSK_SPRUCE:
            double = np.maximum(_line(_SPRUCE, dbh) + _SPRUCE_FACTOR * over, _THINNEST)
        elif self.function == SKOGFORSK_PINE:
            double = np.maximum(self._of_pine(np.arange(len(over), dtype=np.float64), dbh), _THINNEST)
        else:
            double = self.constant + self.factor * over
        return np.asarray(np.maximum(over - double, 0.0))

    def _of_pine(self, heights: NDArray[np.float64], dbh: float) -> NDArray[np.float64]:
        """The rough bark of the butt dies away upwards, and the thin bark above it tapers slowly."""
        dbh = min(dbh, _THICKEST_PINE)
        rough, decay = _line(_PINE_ROUGH, dbh) + _PINE_NORTHWARD * self.latitude, _line(_PINE_DECAY, dbh)
        change = math.log(rough / _PINE_SMOOTH) / decay
        below, above = rough * np.exp(-decay * heights), _PINE_SMOOTH - _PINE_THINNING * (heights - change)
        return np.asarray(_line(_PINE, dbh) + np.where(heights <= change, below, above))


# No figures were found for birch, so it has spruce's.
TYPICAL_BARK = {
    Species.PINE: Bark(ZACCO, 3.52, 0.0289),
    Species.SPRUCE: Bark(ZACCO, 4.55, 0.0312),
    Species.BIRCH: Bark(ZACCO, 4.55, 0.0312),
}
