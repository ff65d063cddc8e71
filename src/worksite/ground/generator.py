"""Made-up, gently rolling ground."""

import math

import numpy as np

from worksite.ground.terrain import Bounds, Terrain

_BANDS = (  # shortest and longest wavelength, and root-mean-square height, all in m
    (80.0, 200.0, 0.80),
    (20.0, 60.0, 0.13),
    (5.0, 12.0, 0.04),
)
_WAVES = 24  # in each band
_STREAM = 2  # keeps these random numbers apart from others that come from the same seed


def generate_terrain(seed: int, bounds: Bounds) -> Terrain:
    """A 1 m grid that covers `bounds`. It is a sum of plane waves, so a seed's ground does not depend on the bounds."""
    west, south, east, north = bounds
    x = np.arange(math.floor(west), math.floor(east) + 2, dtype=np.float64)
    y = np.arange(math.floor(south), math.floor(north) + 2, dtype=np.float64)
    rng = np.random.default_rng([_STREAM, seed])
    heights = np.zeros((len(y), len(x)))
    for shortest, longest, rms in _BANDS:
        wavenumber = 2 * np.pi / np.exp(rng.uniform(math.log(shortest), math.log(longest), _WAVES))
        heading, phase = rng.uniform(0, 2 * np.pi, (2, _WAVES))
        along_x = np.outer(x, wavenumber * np.cos(heading)) + phase
        along_y = np.outer(y, wavenumber * np.sin(heading))
        # sin(a + b), split so that no sine is taken per cell. einsum's sums do not depend on the number of threads.
        waves = np.einsum("iw,jw->ij", np.cos(along_y), np.sin(along_x))
        waves += np.einsum("iw,jw->ij", np.sin(along_y), np.cos(along_x))
        heights += rms * math.sqrt(2 / _WAVES) * waves
    return Terrain(heights, (float(x[0]), float(y[0])), 1.0)
