"""A mesh as a `Surface`: its triangles in the order of a box tree, with normals for shading."""

import math
import weakref

import numpy as np

from worksite.geometry.box_tree import build_tree, set_boxes
from worksite.geometry.shapes import Solid
from worksite.geometry.surfaces import sides_of, welded
from worksite.geometry.tessellation import triangles_of
from worksite.geometry.vectors import ZERO, Mat3, Vec3, dot, unit
from worksite.haptics.tables import Surface
from worksite.kernel import Table, entry, inner

_CREASE = math.cos(math.radians(30))
_NO_AREA = 1e-10  # a triangle's height over its length
_OPEN = 0.2  # of its edges. With more borders than this, it has no inside.
_MOST_NEIGHBOURS = 64  # faces round a vertex that are averaged

_built: dict[int, Surface] = {}  # by the identity of a shape, for as long as that lives


@inner
def _corner_normal(
    surface: Surface, own: Vec3, corners: Table[int], angles: Table[float], first: int, last: int
) -> Vec3:
    """The mean of the faces round a vertex that continue this one, however they are wound."""
    total = ZERO
    for place in range(first, last, 1 + (last - first) // _MOST_NEIGHBOURS):
        other = surface.triangles[corners[place] // 3].normal
        if abs(dot(own, other)) > _CREASE:
            total += other * math.copysign(angles[corners[place]], dot(own, other))
    return unit(total, own)


@entry
def prepare_surface(surface: Surface, corners: Table[int], ends: Table[int], angles: Table[float]) -> None:
    """`corners` lists the triangles' corners vertex by vertex, and `ends` says where each vertex's end."""
    for vertex in range(len(ends)):
        first = ends[vertex - 1] if vertex > 0 else 0
        for place in range(first, ends[vertex]):
            triangle, corner = surface.triangles[corners[place] // 3], corners[place] % 3
            new, old = _corner_normal(surface, triangle.normal, corners, angles, first, ends[vertex]), triangle.shading
            triangle.shading = Mat3(
                new if corner == 0 else old.x, new if corner == 1 else old.y, new if corner == 2 else old.z
            )
    build_tree(surface.tree)


def surface_of(shape: Solid) -> Surface:
    if id(shape) not in _built:
        _built[id(shape)] = _surface(shape)
        weakref.finalize(shape, _built.pop, id(shape), None)
    return _built[id(shape)]


def _surface(shape: Solid) -> Surface:
    mesh, surface = triangles_of(shape), Surface()
    corners = mesh.vertices[mesh.triangles]
    onward, back = np.roll(corners, -1, axis=1) - corners, np.roll(corners, 1, axis=1) - corners
    spans = np.cross(onward[:, 0], back[:, 0])
    areas = np.linalg.norm(spans, axis=1, keepdims=True)
    has_area = areas > _NO_AREA * np.sum(onward**2, axis=(1, 2))[:, None]
    surface.triangles.resize(len(corners))
    rows = surface.triangles.array
    rows["corners"], rows["normal"] = corners, np.divide(spans, areas, out=np.zeros_like(spans), where=has_area)
    set_boxes(surface.tree, corners.min(axis=1), corners.max(axis=1))
    vertices = welded(mesh.vertices)[1][mesh.triangles].ravel()
    uses = np.unique(sides_of(vertices.reshape(-1, 3))[0], return_counts=True)[1]
    surface.encloses = bool(np.mean(uses == 1) < _OPEN)
    angles = np.arctan2(areas, np.sum(onward * back, axis=2)).ravel()
    by_vertex, ends = np.argsort(vertices, kind="stable"), np.cumsum(np.bincount(vertices))
    prepare_surface(surface, Table.of(int, by_vertex), Table.of(int, ends), Table.of(float, angles))
    rows[:] = rows[surface.tree.items.array["name"]]
    surface.tree.items.resize(0)
    return surface
