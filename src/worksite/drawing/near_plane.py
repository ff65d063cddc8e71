"""Cutting away what is nearer the eye than the near plane."""

from dataclasses import replace

import numpy as np

from worksite.drawing.camera import Camera
from worksite.drawing.subject import Subject
from worksite.errors import InputError
from worksite.geometry.mesh import Mesh
from worksite.geometry.vectors import Array


def within_sight(subject: Subject, poses: Array, camera: Camera) -> Subject | None:
    """The subject or, if it reaches past the near plane, what is left of it in the field of view."""
    if not camera.convergence:
        return subject
    to_view, nearest = camera.to_view, 1 / camera.convergence - camera.near
    if (subject.corners(poses) @ to_view[2, :3]).max() + to_view[2, 3] <= nearest:
        return subject
    kept = []
    for polyhedron in subject.polyhedra:
        frame = to_view @ poses[polyhedron.link] @ polyhedron.pose
        points = polyhedron.mesh.vertices @ frame[:3, :3].T + frame[:3, 3]
        heights, room = points[:, 2] - nearest, np.outer(1 - camera.convergence * points[:, 2], camera.window)
        if heights.min() >= 0 or any((way * points[:, :2] > room).all(axis=0).any() for way in (-1, 1)):
            continue
        if heights.max() <= 0:
            kept.append(polyhedron)
        elif (mesh := _cut(polyhedron.mesh, heights)) is not None:
            kept.append(replace(polyhedron, mesh=mesh))
    return Subject(subject.names, kept, poses, subject.crease, subject.clean) if kept else None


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
        result.paint(mesh.colours[np.concatenate([whole, crossing[tip], crossing[~tip], crossing[~tip]])])
    return result
