"""One view of a subject: its strokes and faces, in the world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.lines import pose_subject, strokes_of
from worksite.drawing.near_plane import within_sight
from worksite.drawing.polylines import Polylines, polylines_of
from worksite.drawing.segments import Segments
from worksite.drawing.shading import Faces, faces_of
from worksite.drawing.spots import spots_of
from worksite.drawing.subject import Subject
from worksite.drawing.tables import Segment
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array

_SAME_POINT = 4e-6  # of the subject's diagonal
_WIDEST_JOIN = 3e-3  # A stroke that jumps further in depth is one line on the page, but two in the world.


@dataclass(frozen=True)
class Picture:
    camera: Camera
    names: tuple[str, ...]  # of the links
    size: float  # m, the subject's diagonal
    segments: Segments  # on the screen
    spots: dict[int, Array] = field(default_factory=dict)  # on the screen, by link, if it is to be labelled
    faces: Faces | None = None
    face_links: Indices | None = None
    stats: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def in_world(self) -> Polylines:
        return self._polylines(_WIDEST_JOIN * self.size)

    @cached_property
    def on_page(self) -> Polylines:
        return self._polylines(math.inf)

    def _polylines(self, widest: float) -> Polylines:
        return polylines_of(self.segments, self.camera, _SAME_POINT * self.size, widest)


def picture_of(
    subject: Subject,
    poses: Array,
    camera: Camera,
    shaded: bool = False,
    dashed: bool = False,
    labelled: bool = False,
    ghosts: Sequence[Array] = (),
) -> Picture:
    behind = [picture_of(subject, ghost, camera).segments for ghost in ghosts]
    if (near := within_sight(subject, poses, camera)) is None:
        return Picture(camera, subject.names, 0.0, np.zeros(0, Segment.DTYPE))
    with near.lock:
        size, page = pose_subject(near, poses, camera)
        segments = strokes_of(near, page, dashed, behind)
        faces = faces_of(near, camera) if shaded else None
        spots = spots_of(near, camera) if labelled else {}
        edges, tests = near.tested
    triangles = len(near.shot.triangles)
    stats = {"triangles": triangles, "lines": {"edges": edges, "tests": tests, "all_faces_tests": edges * triangles}}
    if faces is None:
        return Picture(camera, subject.names, size, segments, spots, stats=stats)
    links = near.shot.primitives.array["link"][faces.primitives]
    return Picture(camera, subject.names, size, segments, spots, faces, links, stats | faces.stats)
