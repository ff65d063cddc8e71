"""Tree height from diameter, by Näslund's curve: h = 1.3 + (d / (a + b·d))ᵖ, with d in cm and h in m."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.timber.species import Species
from worksite.units import CM_PER_M


class HeightCurve(NamedTuple):
    a: float
    b: float
    power: int

    def rise(self, dbh: ArrayLike) -> NDArray[np.float64]:
        """m above breast height, for a dbh in m."""
        cm = CM_PER_M * np.asarray(dbh, dtype=np.float64)
        return (cm / (self.a + self.b * cm)) ** self.power


# Chosen to give a middling boreal site: about 19 m at 22 cm and 25 m at 42 cm.
TYPICAL_CURVES = {
    Species.PINE: HeightCurve(1.3, 0.18, 2),
    Species.SPRUCE: HeightCurve(1.7, 0.305, 3),
    Species.BIRCH: HeightCurve(1.0, 0.19, 2),
}
