"""Turning the parts of links into triangles, and cutting them at the near plane."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from worksite.drawing.subject import Piece
from worksite.errors import InputError
from worksite.geometry.shapes import HeightField, Mesh, Plane, Shape, Solid
from worksite.geometry.tessellation import Round, triangles_of
from worksite.geometry.vectors import Array
from worksite.model.parts import Part, flattened

_MOST_GROUND_CELLS = 250  # along each side of a height field; a finer one is thinned out
_GROUND_BORDER = 0.1  # of the width of what stands on a plane, which is drawn round it
_SAG = 1e-4  # of the picture's diagonal, between a circle and its chords
_FEWEST, _MOST = 24, 128  # chords in a circle
_CROWD, _FEWEST_IN_CROWD = 1000, 8  # parts, and chords


def pieces_of(links: Sequence[Sequence[Part]], poses: Array, eye: Array | None = None) -> list[Piece]:
    """Round shapes get as many facets as their size in the picture needs.

    Wholly transparent parts are left out, and so is a convex one with the eye inside it, such as a cab.
    """
    parts = [
        (link, part, _pose_of(part))
        for link, members in enumerate(links)
        for part in flattened(members)
        if part.colour is None or part.colour[3] > 0
    ]
    bounded = [each for each in parts if not isinstance(each[1].shape, Plane)]
    frames = np.array([poses[link] @ pose for link, _, pose in bounded]).reshape(-1, 4, 4)
    boxes = np.array([_box_of(part.shape) for _, part, _ in bounded]).reshape(-1, 8, 3)
    corners = boxes @ frames[:, :3, :3].swapaxes(1, 2) + frames[:, None, :3, 3]
    pieces = []
    for (link, part, pose), frame, extent in zip(bounded, frames, _extents(corners, eye), strict=True):
        shape, segments = part.shape, 0
        smooth = math.pi / 2 if isinstance(shape, HeightField) else 0.0
        if isinstance(shape, Round):
            needed = math.pi * math.sqrt(_box_of(shape)[-1, 0] / (2 * _SAG * extent))
            segments = min(max(8 * math.ceil(needed / 8), _FEWEST_IN_CROWD if len(parts) > _CROWD else _FEWEST), _MOST)
            smooth = 1.01 * math.tau / segments
        mesh = triangles_of(shape) if isinstance(shape, Mesh) else _mesh_of(shape, segments)
        if eye is None or isinstance(shape, Mesh | HeightField) or not _surrounds(mesh, frame, eye):
            pieces.append(Piece(link, mesh, pose, part.colour, smooth, exact=not isinstance(shape, Mesh)))
    for link, part, pose in parts:
        if isinstance(part.shape, Plane):
            pieces.append(Piece(link, _ground_under(corners, poses[link] @ pose), pose, part.colour, exact=True))
    return pieces


def _pose_of(part: Part) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = part.rotation, part.position
    return pose


def _box_of(shape: Shape) -> Array:
    """Its eight corners, the highest last."""
    points = (shape if isinstance(shape, Mesh) else _mesh_of(shape, 4 if isinstance(shape, Round) else 0)).vertices
    return np.array(list(product(*((column.min(), column.max()) for column in points.T))))


def _extents(corners: Array, eye: Array | None) -> list[float]:
    """How many metres the picture's diagonal spans at each box, roughly."""
    if len(corners) == 0:
        return []
    if eye is None:
        return [float(np.linalg.norm(np.ptp(corners, axis=(0, 1))))] * len(corners)
    distances = np.linalg.norm(eye - eye.clip(corners.min(axis=1), corners.max(axis=1)), axis=1)
    return list(distances + 1e-9)


def _surrounds(mesh: Mesh, frame: Array, point: Array) -> bool:
    corners = mesh.vertices - (point - frame[:3, 3]) @ frame[:3, :3]
    return bool((corners.min(axis=0) * corners.max(axis=0)).max() < 0 < np.linalg.det(corners[mesh.triangles]).min())


@lru_cache(maxsize=1024)
def _mesh_of(shape: Solid | HeightField, segments: int) -> Mesh:
    return _terrain(shape) if isinstance(shape, HeightField) else triangles_of(shape, segments)


def _ground_under(corners: Array, frame: Array) -> Mesh:
    """Its sides lie on a coarse grid, so that it stays put while things move a little."""
    points = (corners.reshape(-1, 3) - frame[:3, 3]) @ frame[:3, :2] if len(corners) else np.array([(-1, -1), (1, 1)])
    border = _GROUND_BORDER * max(np.ptp(points, axis=0).max(), 1e-3)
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


def beyond(pieces: Sequence[Piece], frames: Array, nearest: float) -> list[Piece]:
    """What has a z of at most `nearest` once its link's frame is applied."""
    kept = []
    for piece in pieces:
        row = (frames[piece.link] @ piece.pose)[2]
        heights = piece.mesh.vertices @ row[:3] + row[3] - nearest
        if heights.max() <= 0:
            kept.append(piece)
        elif heights.min() < 0 and (mesh := _cut(piece.mesh, heights)) is not None:
            kept.append(replace(piece, mesh=mesh))
    return kept


def _cut(mesh: Mesh, heights: Array) -> Mesh | None:
    """A triangle that crosses the plane leaves one triangle or two."""
    above = (heights > 0)[mesh.triangles]
    counts = above.sum(axis=1)
    whole, crossing = np.flatnonzero(counts == 0), np.flatnonzero((counts == 1) | (counts == 2))
    lone = np.argmax(above[crossing] == (counts[crossing] == 1)[:, None], axis=1)
    a, b, c = (mesh.triangles[crossing, (lone + turn) % 3] for turn in range(3))
    cuts = [
        (mesh.vertices[a] * heights[end, None] - mesh.vertices[end] * heights[a, None])
        / (heights[end] - heights[a])[:, None]
        for end in (b, c)
    ]
    ab = len(heights) + np.arange(len(crossing))
    ac, tip = ab + len(crossing), counts[crossing] == 2
    parts = np.column_stack([a, ab, ac])[tip], np.column_stack([ab, b, c])[~tip], np.column_stack([ab, c, ac])[~tip]
    used, triangles = np.unique(np.concatenate([mesh.triangles[whole], *parts]), return_inverse=True)
    try:
        result = Mesh(np.concatenate([mesh.vertices, *cuts])[used], triangles.reshape(-1, 3))
    except InputError:  # Next to nothing is left.
        return None
    if mesh.colours is not None:
        result._colours = mesh.colours[np.concatenate([whole, crossing[tip], crossing[~tip], crossing[~tip]])]
    return result
