"""Builds the tables for hulls, fixed meshes and height fields, once for each shape."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeVar

import numpy as np

from worksite.collision.facets import fill_facets, units
from worksite.collision.form_tables import BANDS, Field, Form
from worksite.geometry.hulls import convex_pieces
from worksite.geometry.mesh import Indices, Mesh
from worksite.geometry.shapes import HeightField, Solid
from worksite.geometry.surfaces import hull_of, sides_of
from worksite.geometry.tessellation import triangles_of
from worksite.geometry.vectors import Array

T = TypeVar("T")

BY_ADDRESS: "weakref.WeakValueDictionary[int, Form | Field]" = weakref.WeakValueDictionary()

_COPLANAR = 2e-5  # sine of the angle below which two triangles of a hull are one face
_SNUG_SIZE, _SNUG_SHARE = 0.3, 0.8  # m across, and of its hull's volume
_MOST_STARTS = 2000  # corners among which a climb's start is chosen
_DIRECTIONS = np.array(list(product(np.arange(BANDS) - (BANDS - 1) / 2, repeat=3)))
_built: dict[tuple[int, str], Any] = {}  # by the identity of a shape, for as long as that lives


@dataclass(frozen=True)
class PlacedForm:
    """A form in a frame of its own, whose z axis is that of a capsule round it."""

    form: Form
    centre: Array  # m, in the shape's frame
    axes: Array  # as rows
    radius: float  # m, of the capsule
    half: Array  # m: its greatest x and y, and half the capsule's length


def field_of(shape: HeightField) -> Field:
    def build() -> Field:
        rows, columns = shape.heights.shape
        field = Field(columns=columns, rows=rows, cell=shape.cell, top=shape.heights.max())
        field.heights.fill(shape.heights.ravel())
        BY_ADDRESS[field.address] = field
        return field

    return _once(shape, "field", build)


def placed_forms(shape: Solid, fixed: bool) -> list[PlacedForm]:
    """Convex hulls, except that a fixed shape with hollows, or a fixed mesh, keeps its triangles."""
    if not fixed or not isinstance(shape, Mesh):
        hulls = _once(shape, "hulls", lambda: [_hull(corners) for corners in convex_pieces(shape)])
        if not fixed or len(hulls) == 1:
            return hulls
    return _once(shape, "triangles", lambda: [_with_triangles(triangles_of(shape))])


def _once(shape: object, kind: str, build: Callable[[], T]) -> T:
    if (key := (id(shape), kind)) not in _built:
        _built[key] = build()
        weakref.finalize(shape, _built.pop, key, None)
    found: T = _built[key]
    return found


def _with_triangles(mesh: Mesh) -> PlacedForm:
    placed = _hull(mesh.vertices)
    fill_facets(placed.form, (mesh.vertices - placed.centre) @ placed.axes.T, mesh.triangles)
    if np.ptp(mesh.vertices, axis=0).max() < _SNUG_SIZE:
        a, b, c = mesh.vertices[mesh.triangles.T] - placed.centre
        corners, triangles = hull_of(mesh.vertices)
        u, v, w = corners[triangles.T] - placed.centre
        own, whole = abs(np.sum(a * np.cross(b, c))), np.abs(np.sum(u * np.cross(v, w), axis=1)).sum()
        placed.form.is_snug = bool(own > _SNUG_SHARE * whole)
    return placed


def _hull(points: Array) -> PlacedForm:
    corners, triangles = hull_of(points)
    a, b, c = corners[triangles.T]
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    middles = (a + b + c) / 3
    centre = np.average(middles, axis=0, weights=areas)
    spread = np.concatenate([a, b, c]) - centre
    axes = np.linalg.eigh(spread.T @ (spread * np.tile(areas, 3)[:, None]))[1].T
    axes[0] = np.cross(axes[1], axes[2])
    places = (corners - centre) @ axes.T
    across = np.hypot(places[:, 0], places[:, 1])
    half = np.abs(places).max(axis=0)
    half[2] = max((np.abs(places[:, 2]) - np.sqrt((across**2).max() - across**2)).max(), 0.0)
    form = Form()
    _fill_corners(form, places, triangles, _fill_faces(form, places, triangles))
    BY_ADDRESS[form.address] = form
    return PlacedForm(form, centre, axes, float(across.max()), half)


def _fill_corners(form: Form, places: Array, triangles: Indices, face_of: Indices) -> None:
    starts, ends, faces = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel(), np.repeat(face_of, 3)
    starts, ends = np.concatenate([starts, ends]), np.concatenate([ends, starts])  # whichever way a sliver is wound
    keys, found = np.unique(starts * len(places) + ends, return_index=True)
    counts = np.bincount(keys // len(places), minlength=len(places))
    form.corners.resize(len(places))
    form.corners.array["place"], form.corners.array["count"] = places, counts
    form.corners.array["first"] = np.cumsum(counts) - counts
    form.neighbours.fill(keys % len(places))
    form.beside.fill(np.tile(faces, 2)[found])
    stride = -(-len(places) // _MOST_STARTS)
    form.starts.fill(stride * np.argmax(_DIRECTIONS @ places[::stride].T, axis=1))


def _fill_faces(form: Form, places: Array, triangles: Indices) -> Indices:
    """Join triangles that lie in one plane, and return each one's face."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    a, b, c = places[triangles.T]
    spans = np.cross(b - a, c - a)
    normals = units(spans)
    edges = sides_of(triangles)[0]
    order = np.argsort(edges, kind="stable")
    shared = np.flatnonzero(edges[order[1:]] == edges[order[:-1]])
    one, other = order[shared] // 3, order[shared + 1] // 3
    flat = np.linalg.norm(normals[one] - normals[other], axis=1) < _COPLANAR
    graph = coo_array((np.ones(flat.sum(), bool), (one[flat], other[flat])), shape=(len(triangles),) * 2)
    count, face_of = connected_components(graph, directed=False)
    face_of = face_of.astype(np.int64)
    summed = units(np.column_stack([np.bincount(face_of, span, count) for span in spans.T]))
    on_rim, inner = np.ones(len(edges), bool), shared[face_of[one] == face_of[other]]
    on_rim[order[inner]] = on_rim[order[inner + 1]] = False
    ends = np.stack([triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()])[:, on_rim]
    outlines, counts = _outlines(places, summed, np.tile(np.repeat(face_of, 3)[on_rim], 2), ends.ravel())
    form.faces.resize(count)
    faces = form.faces.array
    faces["normal"], faces["first"], faces["count"] = summed, np.cumsum(counts) - counts, counts
    faces["offset"] = np.einsum("ij,ij->i", summed, places[outlines[faces["first"]]])
    form.outlines.fill(outlines)
    return np.asarray(face_of, np.int64)


def _outlines(places: Array, normals: Array, faces: Indices, corners: Indices) -> tuple[Indices, Indices]:
    """From the corners on the rims of convex faces: each once, face by face and in order round it, and how many."""
    faces, corners = np.divmod(np.unique(faces * len(places) + corners), len(places))
    counts = np.bincount(faces, minlength=len(normals))
    middles = np.column_stack([np.bincount(faces, part) for part in places[corners].T]) / counts[:, None]
    offsets = places[corners] - middles[faces]
    u = offsets[np.cumsum(counts) - counts][faces]
    angles = np.arctan2(np.sum(np.cross(u, offsets) * normals[faces], axis=1), np.sum(u * offsets, axis=1))
    return corners[np.lexsort((angles, faces))], counts
