"""From strokes on the screen to polylines in the world."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.segments import Segments
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array
from worksite.units import FLOAT_BYTES

_ENDS = slice(6)  # A segment begins with its two points.


@dataclass(frozen=True)
class Polylines:
    points: Array  # in the world
    starts: Indices  # of each line's points
    links: Indices
    kinds: Indices

    def split(self, points: Array | None = None) -> list[Array]:
        points = self.points if points is None else points
        return [points[start:end] for start, end in pairwise([*self.starts.tolist(), len(points)])]


def polylines_of(segments: Segments, camera: Camera, same: float, widest: float) -> Polylines:
    """Where segments are no more than `same` apart they share a point, and beyond `widest` their stroke is broken."""
    words = segments.view(np.float64).reshape(-1, segments.itemsize // FLOAT_BYTES)
    ends = camera.in_world(words[:, _ENDS].reshape(-1, 3))
    steps, strokes = ends[2::2] - ends[1:-1:2], segments["stroke"]
    squares = np.einsum("ij,ij->i", steps, steps)
    first, kept = np.ones(len(segments), dtype=bool), np.ones(len(ends), dtype=bool)
    first[1:] = (strokes[1:] != strokes[:-1]) | (squares > widest * widest)
    kept[2::2] = first[1:] | (squares > same * same)
    starts = kept.cumsum()[::2][first] - 1
    return Polylines(ends.compress(kept, axis=0), starts, segments["link"][first], segments["kind"][first])
