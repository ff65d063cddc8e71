"""One view of a subject: its strokes and faces, in the world."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.chaining import Segments
from worksite.drawing.lines import stage_pose, strokes_of
from worksite.drawing.pieces import beyond
from worksite.drawing.shading import Faces, faces_of
from worksite.drawing.subject import Subject
from worksite.drawing.tables import Segment
from worksite.geometry.mesh import Indices
from worksite.geometry.vectors import Array

_SAME_POINT = 4e-6  # of the subject's diagonal
_WIDEST_JOIN = 3e-3  # A stroke that jumps further in depth is one line on the page, but two in the world.


@dataclass(frozen=True)
class Polylines:
    points: Array  # in the world
    starts: Indices  # of each line's points
    links: Indices
    kinds: Indices

    def split(self, points: Array | None = None) -> list[Array]:
        points = self.points if points is None else points
        return [points[start:end] for start, end in pairwise([*self.starts.tolist(), len(points)])]


@dataclass(frozen=True)
class Picture:
    camera: Camera
    names: tuple[str, ...]  # of the links
    size: float  # m, the subject's diagonal
    segments: Segments  # on the screen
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
        segments = self.segments
        ends = self.camera.in_world(np.stack([segments["a"], segments["b"]], axis=1))
        steps = np.linalg.norm(ends[:, 0] - np.roll(ends[:, 1], 1, axis=0), axis=1)
        first = (np.diff(segments["stroke"], prepend=-1) != 0) | (steps > widest)
        kept = np.ones((len(segments), 2), dtype=bool)
        kept[:, 0] = first | (steps > _SAME_POINT * self.size)
        starts = np.cumsum(kept.ravel())[::2][first] - 1
        return Polylines(ends[kept], starts, segments["link"][first], segments["kind"][first])


def picture_of(
    subject: Subject,
    poses: Array,
    camera: Camera,
    shaded: bool = False,
    dashed: bool = False,
    ghosts: Sequence[Array] = (),
) -> Picture:
    size = float(np.linalg.norm(np.ptp(subject.corners(poses), axis=0)))
    behind = [picture_of(subject, ghost, camera).segments for ghost in ghosts]
    if (near := _within_sight(subject, poses, camera)) is None:
        return Picture(camera, subject.names, size, np.zeros(0, Segment.DTYPE))
    with near.lock:
        page = stage_pose(near, poses, camera)
        segments = strokes_of(near, page, dashed, behind)
        faces = faces_of(near, camera) if shaded else None
        edges, tests = near.tested
    triangles = len(near.stage.triangles)
    stats = {"triangles": triangles, "lines": {"edges": edges, "tests": tests, "all_faces_tests": edges * triangles}}
    if faces is None:
        return Picture(camera, subject.names, size, segments, stats=stats)
    links = near.stage.primitives.array["link"][faces.primitives]
    return Picture(camera, subject.names, size, segments, faces, links, stats | faces.stats)


def _within_sight(subject: Subject, poses: Array, camera: Camera) -> Subject | None:
    """The subject or, if it reaches past the near plane, what is left of it."""
    if not camera.convergence:
        return subject
    to_view, nearest = camera.to_view, 1 / camera.convergence - camera.near
    if (subject.corners(poses) @ to_view[2, :3]).max() + to_view[2, 3] <= nearest:
        return subject
    pieces = beyond(subject.pieces, to_view @ poses, nearest)
    return Subject(subject.names, pieces, poses, subject.crease, subject.clean) if pieces else None
