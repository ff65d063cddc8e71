"""The page is sent hundredths and thousandths, which keeps recordings small."""

import math

from worksite.kernel import inner

COARSE, FINE, VOLUME_DECIMALS = 100.0, 1000.0, 6


@inner
def rounded(value: float, parts: float) -> float:
    return math.floor(value * parts + 0.5) / parts if math.isfinite(value) else 0.0
