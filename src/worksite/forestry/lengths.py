"""The fixed log lengths."""

from worksite.timber.taper import Taper

LOG_LENGTHS = (4.3, 3.1)  # m, the preferred one first
LEAST_TOP = 0.05  # m over bark
LEAST_DBH = 0.08  # m: thinner trees are undergrowth


def possible_lengths(taper: Taper, butt: float) -> list[float]:
    """Those that the stem above a height can still give."""
    return [length for length in LOG_LENGTHS if taper.diameter(butt + length) >= LEAST_TOP]
