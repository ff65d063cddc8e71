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


@dataclass(frozen=True)
class Bark:
    function: str = NO_BARK
    constant: float = 0.0  # mm, Zacco's A
    factor: float = 0.0  # Zacco's B
    latitude: float = USUAL_LATITUDE

    def under(self, over: NDArray[np.float64], dbh: float) -> NDArray[np.float64]:
        """Diameters under bark, from those over it at every cm from the stump cut. All are in mm."""
        if self.function == SKOGFORSK_SPRUCE:
            double = np.maximum(0.46146 + 0.01386 * dbh + 0.03571 * over, _THINNEST)
        elif self.function == SKOGFORSK_PINE:
            double = np.maximum(self._of_pine(np.arange(len(over), dtype=np.float64), dbh), _THINNEST)
        else:
            double = self.constant + self.factor * over
        return np.asarray(np.maximum(over - double, 0.0))

    def _of_pine(self, heights: NDArray[np.float64], dbh: float) -> NDArray[np.float64]:
        """The rough bark of the butt dies away upwards, and the thin bark above it tapers slowly."""
        dbh = min(dbh, _THICKEST_PINE)
        rough, decay = 72.1814 + 0.0789 * dbh - 0.9868 * self.latitude, 0.0078557 - 0.0000132 * dbh
        change = math.log(rough / 0.12) / decay
        extra = np.where(heights <= change, rough * np.exp(-decay * heights), 0.12 - 0.005 * (heights - change))
        return np.asarray(3.5808 + 0.0109 * dbh + extra)


# No figures were found for birch, so it has spruce's.
TYPICAL_BARK = {
    Species.PINE: Bark(ZACCO, 3.52, 0.0289),
    Species.SPRUCE: Bark(ZACCO, 4.55, 0.0312),
    Species.BIRCH: Bark(ZACCO, 4.55, 0.0312),
}
