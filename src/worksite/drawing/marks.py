"""A subject's edges that its meshes lack: the curves where a link's own surfaces cross, and rims in place of seams."""

import math

import numpy as np
from numpy.typing import NDArray

from worksite.drawing.hierarchy import bounds_of
from worksite.drawing.seams import Seams, find_seams
from worksite.drawing.subject import TOUCH, Subject
from worksite.drawing.tables import FOLD, Edge, table_of
from worksite.kernel import Table

# As shares of the subject's diagonal:
_FLUSH = 2e-6  # the most by which faces in one plane differ
_TUCK = 2e-5  # from a rim to the point that says whether its face is seen
_RIPPLE = 1.2e-3  # between a facet of a round shape and the plane of the next
_CRACK = 1.5e-5  # the widest between patches of one surface

_POINTS = ("a", "b", "left", "right")


def add_marks(subject: Subject) -> None:
    """They hold in every pose, so this is done once."""
    if subject.piercing is not None:
        return
    shot, marks = subject.shot, _crossings(subject)
    piercing = marks[marks["pierces"] != 0][["part", "other"]]
    if subject.mended:
        marks = np.concatenate([marks, _open_seams(subject)])
    indices = len(shot.local) + np.arange(len(_POINTS) * len(marks)).reshape(-1, len(_POINTS))
    points = np.stack([marks[field] for field in _POINTS], axis=1).reshape(-1, 3)
    owners = np.concatenate([shot.owners.array, np.repeat(marks["part"], len(_POINTS))])
    subject.set_points(np.concatenate([shot.local.array, points]), owners)
    edges = shot.edges.array.view(np.int64).reshape(-1, len(Edge.FIELDS))
    shot.edges = table_of(Edge, np.concatenate([edges, np.column_stack([indices, marks["kind"]])]))
    subject.piercing = piercing


def _crossings(subject: Subject) -> NDArray[np.void]:
    """It leaves every link in its own frame."""
    shot, size, search = subject.shot, subject.size, subject.search
    subject.place(np.tile(np.eye(4), (len(subject.names), 1, 1)), 0.0)
    search.set(touch=TOUCH * size, tuck=_TUCK * size, ripple=_RIPPLE * size, least_sine=math.sin(subject.crease / 2))
    search.roots.fill(subject.link_roots)
    shot.bounds = bounds_of(shot)
    subject.find_crossings(within=True)
    return np.concatenate([pen.marks.array for pen in subject.pens])


def _open_seams(subject: Subject) -> NDArray[np.void]:
    """Take away the meshes' edges at which a surface carries on, and return the marks that stand for them."""
    shot, size, edges = subject.shot, subject.size, subject.shot.edges.array
    is_mesh = np.array([not polyhedron.exact for polyhedron in subject.polyhedra])
    doubtful = np.flatnonzero((edges["kind"] != FOLD) & is_mesh[shot.owners.array[edges["a"]]])
    seams = Seams(edges=Table.of(Edge, edges[doubtful]), whole=Table(int, len(doubtful)))
    seams.set(crack=_CRACK * size, touch=_FLUSH * size, tuck=_TUCK * size, least_cosine=math.cos(subject.crease))
    find_seams(shot, subject.pens[0], seams)
    shot.edges = Table.of(Edge, np.delete(edges, doubtful[seams.whole.array == 0]))
    return subject.pens[0].marks.array
