"""Turning the parts of links into triangles."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from worksite.drawing.subject import Polyhedron
from worksite.geometry.rotations import pose_of
from worksite.geometry.shapes import HeightField, Mesh, Plane, Shape, Solid
from worksite.geometry.tessellation import Round, meridian_of, triangles_of
from worksite.geometry.vectors import Array
from worksite.model.parts import Part, flattened

_MOST_GROUND_CELLS = 250  # along each side of a height field; a finer one is thinned out
_GROUND_BORDER = 0.1  # of the width of what stands on a plane, which is drawn round it
_SAG = 1e-4  # of the picture's diagonal, between a circle and its chords
_FEWEST, _MOST = 24, 128  # chords in a circle
_CROWD, _FEWEST_IN_CROWD = 200, 8  # parts, and chords
_CHORDS_STEP = 8  # Their number is a multiple of this.
_FACET_SLACK = 1.01  # times the angle between facets, up to which an edge is no crease
_LEAST_WIDTH = 1e-3  # m, of what stands on a plane
_NEAREST = 1e-9  # m from the eye


def polyhedra_of(links: Sequence[Sequence[Part]], poses: Array, eye: Array | None = None) -> list[Polyhedron]:
    """Round shapes get as many facets as their size in the picture needs.

    Wholly transparent parts are left out, and so is a convex one with the eye inside it, such as a cab.
    """
    parts = [
        (link, part, pose_of(part.position, part.rotation))
        for link, members in enumerate(links)
        for part in flattened(members)
        if part.colour is None or part.colour[3] > 0
    ]
    bounded = [each for each in parts if not isinstance(each[1].shape, Plane)]
    frames = np.array([poses[link] @ pose for link, _, pose in bounded]).reshape(-1, 4, 4)
    boxes = np.array([_box_of(part.shape) for _, part, _ in bounded]).reshape(-1, 8, 3)
    corners = boxes @ frames[:, :3, :3].swapaxes(1, 2) + frames[:, None, :3, 3]
    polyhedra = []
    for (link, part, pose), frame, box, extent in zip(bounded, frames, boxes, _extents(corners, eye), strict=True):
        shape, segments = part.shape, 0
        smooth = math.pi / 2 if isinstance(shape, HeightField) else 0.0
        if isinstance(shape, Round):
            segments = _chords(box[-1, 0] / extent, _FEWEST_IN_CROWD if len(parts) > _CROWD else _FEWEST)
            smooth = _FACET_SLACK * math.tau / segments
        mesh = triangles_of(shape) if isinstance(shape, Mesh) else _mesh_of(shape, segments)
        if eye is None or isinstance(shape, Mesh | HeightField) or not _surrounds(mesh, frame, eye):
            exact, ground = not isinstance(shape, Mesh), isinstance(shape, HeightField)
            polyhedra.append(Polyhedron(link, mesh, pose, part.colour, smooth, exact, ground))
    for link, part, pose in parts:
        if isinstance(part.shape, Plane):
            mesh = _ground_under(corners, poses[link] @ pose)
            polyhedra.append(Polyhedron(link, mesh, pose, part.colour, exact=True, ground=True))
    return polyhedra


def _chords(radius: float, fewest: int) -> int:
    """For a radius that is this share of the picture's diagonal."""
    needed = math.pi * math.sqrt(radius / (2 * _SAG))
    return min(max(_CHORDS_STEP * math.ceil(needed / _CHORDS_STEP), fewest), _MOST)


def _box_of(shape: Shape) -> Array:
    """Its eight corners, the highest last."""
    if isinstance(shape, Round):
        radii, heights = meridian_of(shape, _FEWEST_IN_CROWD).T.tolist()
        return np.array(list(product(*[(-max(radii), max(radii))] * 2, (min(heights), max(heights)))))
    points = (shape if isinstance(shape, Mesh) else _mesh_of(shape, 0)).vertices
    return np.array(list(product(*((column.min(), column.max()) for column in points.T))))


def _extents(corners: Array, eye: Array | None) -> list[float]:
    """How many metres the picture's diagonal spans at each box, roughly."""
    if len(corners) == 0:
        return []
    if eye is None:
        return [float(np.linalg.norm(np.ptp(corners, axis=(0, 1))))] * len(corners)
    distances = np.linalg.norm(eye - eye.clip(corners.min(axis=1), corners.max(axis=1)), axis=1)
    return list(distances + _NEAREST)


def _surrounds(mesh: Mesh, frame: Array, point: Array) -> bool:
    corners = mesh.vertices - (point - frame[:3, 3]) @ frame[:3, :3]
    return bool((corners.min(axis=0) * corners.max(axis=0)).max() < 0 < np.linalg.det(corners[mesh.triangles]).min())


@lru_cache(maxsize=1024)
def _mesh_of(shape: Solid | HeightField, segments: int) -> Mesh:
    return _terrain(shape) if isinstance(shape, HeightField) else triangles_of(shape, segments)


def _ground_under(corners: Array, frame: Array) -> Mesh:
    """Its sides lie on a coarse grid, so that it stays put while things move a little."""
    points = (corners.reshape(-1, 3) - frame[:3, 3]) @ frame[:3, :2] if len(corners) else np.array([(-1, -1), (1, 1)])
    border = _GROUND_BORDER * max(np.ptp(points, axis=0).max(), _LEAST_WIDTH)
    grid = 2.0 ** round(math.log2(border))
    lower, upper = np.floor((points.min(axis=0) - border) / grid), np.ceil((points.max(axis=0) + border) / grid)
    return _rectangle(*(grid * lower), *(grid * upper))


@lru_cache(maxsize=16)
def _rectangle(left: float, front: float, right: float, back: float) -> Mesh:
    return Mesh([(left, front, 0), (right, front, 0), (right, back, 0), (left, back, 0)], [(0, 1, 2), (0, 2, 3)])


def _terrain(field: HeightField) -> Mesh:
    rows, columns = (
        np.rint(np.linspace(0, count - 1, min(count, _MOST_GROUND_CELLS + 1))).astype(int)
        for count in field.heights.shape
    )
    x, y = np.meshgrid(columns * field.cell, rows * field.cell)
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    triangles = first + np.array([0, 1, len(columns) + 1, 0, len(columns) + 1, len(columns)])
    vertices = np.stack([x, y, field.heights[np.ix_(rows, columns)]], axis=-1)
    return Mesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))
