"""Where the ground is soft, for the page to show it as wet."""

import math

import numpy as np

from worksite.ground.soil_map import BEARING, SOILS, SoilMap
from worksite.recording.frames import Json, to_base64

_MOST_NODES = 1024  # each way


def wetness_of(soil: SoilMap) -> Json:
    """A byte for each node, from 0 for dry to 255 for peat or softer. None if all is dry."""
    stride = math.ceil(max(soil.cone_indices.shape) / _MOST_NODES)
    wetness = np.interp(soil.cone_indices[::stride, ::stride], (SOILS["peat"], BEARING), (255, 0))
    grid = {"origin": soil.origin, "cell": stride * soil.cell, "columns": wetness.shape[1]}
    return {**grid, "wetness": to_base64(wetness, "|u1")} if wetness.any() else None
