"""Turning the parts of links into triangles, and cutting them at the near plane."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from worksite.drawing.subject import Piece
from worksite.errors import InputError
from worksite.geometry.shapes import Box, Capsule, Cone, Cylinder, Extrusion, HeightField, Mesh, Plane, Shape, Sphere
from worksite.geometry.tessellation import triangles_of
from worksite.geometry.vectors import Array
from worksite.model.parts import Part, flattened

_MOST_GROUND_CELLS = 250  # along each side of a height field; a finer one is thinned out
_GROUND_BORDER = 0.15  # of the width of what stands on a plane, which is drawn round it


def pieces_of(links: Sequence[Sequence[Part]], poses: Array) -> list[Piece]:
    """Wholly transparent parts are left out."""
    parts = [
        (link, part)
        for link, members in enumerate(links)
        for part in flattened(members)
        if part.colour is None or part.colour[3] > 0
    ]
    segments = 64 if len(parts) <= 300 else 32 if len(parts) <= 2000 else 16
    meshes: dict[Shape, Mesh] = {}
    pieces: list[Piece] = []
    for link, part in sorted(parts, key=lambda each: isinstance(each[1].shape, Plane)):
        shape, pose = part.shape, np.eye(4)
        pose[:3, :3], pose[:3, 3] = part.rotation, part.position
        if isinstance(shape, Plane):
            mesh = _ground_under(pieces, poses, np.linalg.inv(poses[link] @ pose))
        elif (known := meshes.get(shape)) is not None:
            mesh = known
        else:
            mesh = meshes[shape] = _terrain(shape) if isinstance(shape, HeightField) else triangles_of(shape, segments)
        convex = isinstance(shape, Box | Capsule | Cone | Cylinder | Sphere | Plane)
        smooth = 0.0 if isinstance(shape, Box | Extrusion | Mesh) else 1.01 * math.tau / segments
        smooth = math.pi / 2 if isinstance(shape, HeightField) else smooth
        pieces.append(Piece(link, mesh, pose, part.colour, convex, smooth, exact=not isinstance(shape, Mesh)))
    return pieces


def _ground_under(pieces: Sequence[Piece], poses: Array, to_plane: Array) -> Mesh:
    frames = [to_plane @ poses[piece.link] @ piece.pose for piece in pieces]
    shadows = [piece.mesh.vertices @ f[:2, :3].T + f[:2, 3] for piece, f in zip(pieces, frames, strict=True)]
    points = np.concatenate(shadows or [np.array([(-1.0, -1.0), (1.0, 1.0)])])
    border = _GROUND_BORDER * np.ptp(points, axis=0).max()
    (left, front), (right, back) = points.min(axis=0) - border, points.max(axis=0) + border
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
            kept.append(replace(piece, mesh=mesh, convex=False))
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
