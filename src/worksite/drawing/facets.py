"""One shape made ready for drawing: its triangles in a tree, and its edges."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from worksite.drawing.chaining import Chains, chained
from worksite.drawing.hierarchy import Shape, over_triangles
from worksite.drawing.seams import LEAST_FOLD
from worksite.drawing.tables import CREASE, FOLD, RIDGE, RIM, Segment
from worksite.geometry.mesh import Colours, Indices, Mesh
from worksite.geometry.surfaces import is_closed, sides_of, welded
from worksite.geometry.vectors import Array
from worksite.kernel import Table

_LEFT, _RIGHT, _KIND = 2, 3, 4  # columns of an edge, after its two ends
_WELD, _RAW_WELD = 1e-6, 1e-10  # of the mesh's width
_SLIVER, _RAW_SLIVER = 1e-5, 1e-12  # of that: the height under which a triangle's normal is only rounding
_HAIR = math.radians(0.05)  # so that the twelve sides of a prism all fall on the same side of 30°
_FADED = 0.45  # of the crease angle: a crease is followed while it is this sharp
_STRAIGHT = 40  # degrees through which a crease may turn at a corner and still be followed
_SHARP_SHARE = 0.35  # of a followed crease's length, that must be truly sharp
_DENT = 1e-14  # of the cube of its width: the volume of a hollow that is only rounding


@dataclass(frozen=True)
class Facets:
    vertices: Array
    triangles: Indices  # in the order of the tree's leaves
    colours: Colours | None
    tree: Shape
    edges: Indices  # (n, 5), with the fields of `Edge`
    closed: bool
    convex: bool


def facets_of(mesh: Mesh, crease: float, clean: bool, exact: bool) -> Facets | None:
    """`mesh` is wound outwards as far as that is possible. With `clean`, slivers and broken creases are mended."""
    width = float(np.linalg.norm(np.ptp(mesh.vertices, axis=0)))
    vertices, triangles, kept = mesh.vertices, mesh.triangles, np.arange(len(mesh.triangles))
    if not exact:
        vertices, triangles, kept = _joined(mesh, (_WELD if clean else _RAW_WELD) * width)
    if len(kept) == 0:
        return None
    order, tree = over_triangles(vertices[triangles[kept]])
    kept = kept[order]
    vertices, triangles = _in_order_of_use(vertices, triangles[kept])
    closed = is_closed(triangles) and np.linalg.det((vertices - vertices[0])[triangles]).sum() > 0
    edges = _edges(vertices, triangles, crease + _HAIR, width, clean)
    if exact and closed:
        edges[(edges[:, _KIND] == CREASE) & (edges[:, _LEFT] != edges[:, _RIGHT]), _KIND] = RIDGE
    convex = exact and (closed or len(triangles) == 2) and _bulges(vertices, edges, width)
    colours = None if mesh.colours is None else mesh.colours[kept]
    return Facets(vertices, triangles, colours, tree, edges, bool(closed), bool(convex))


def _joined(mesh: Mesh, grid: float) -> tuple[Array, Indices, Indices]:
    """With one vertex to a cell of a grid, and which triangles are still needed. Twins, back to back, are one."""
    index = welded(np.rint(mesh.vertices / grid))[1]
    vertices = np.empty((index.max() + 1, 3))
    vertices[index] = mesh.vertices
    ordered = np.sort(triangles := index[mesh.triangles], axis=1)
    kept = np.unique(welded(ordered.astype(np.float64))[1], return_index=True)[1]
    return vertices, triangles, kept[(ordered[kept, 0] != ordered[kept, 1]) & (ordered[kept, 1] != ordered[kept, 2])]


def _bulges(vertices: Array, edges: Indices, width: float) -> bool:
    """Whether no edge lies in a hollow."""
    a, b, left, right = vertices[edges[:, :_KIND].T]
    return bool(((np.cross(b - a, left - a) * (right - a)).sum(axis=1) <= _DENT * width**3).all())


def _in_order_of_use(vertices: Array, triangles: Indices) -> tuple[Array, Indices]:
    """Neighbours in the tree are then neighbours in memory."""
    used, firsts = np.unique(triangles, return_index=True)
    used = used[np.argsort(firsts)]
    places = np.empty(len(vertices), np.int64)
    places[used] = np.arange(len(used))
    return vertices[used], places[triangles]


def _edges(vertices: Array, triangles: Indices, crease: float, width: float, clean: bool) -> Indices:
    """An edge with one face is a rim. One with three or more is a crease for each, with no other side."""
    a, b, c = vertices[triangles.T]
    normals = np.cross(b - a, c - a)
    areas = np.linalg.norm(normals, axis=1)
    longest = np.linalg.norm([b - a, c - b, a - c], axis=2).max(axis=0)
    sound = areas > longest * width * (_SLIVER if clean else _RAW_SLIVER)
    if not sound.any():
        return np.zeros((0, _KIND + 1), np.int64)
    triangles, normals = triangles[sound], normals[sound] / areas[sound, None]
    start, end, opposite = (triangles[:, turned].ravel() for turned in ([0, 1, 2], [1, 2, 0], [2, 0, 1]))
    keys, ways = sides_of(triangles)
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.diff(firsts, append=len(keys))
    one, other = order[firsts[counts == 2]], order[firsts[counts == 2] + 1]
    agreeing = normals[other // 3] * -(ways[one] * ways[other])[:, None]
    angles = 2 * np.arcsin(np.minimum(np.linalg.norm(normals[one // 3] - agreeing, axis=1) / 2, 1))
    sharp = _followed(vertices[start[one]], vertices[end[one]], angles, crease, width) if clean else angles > crease
    pairs = np.column_stack([start[one], end[one], opposite[one], opposite[other], np.where(sharp, CREASE, FOLD)])
    faces = np.repeat(counts, counts)
    lone, kinds = order[faces != 2], np.where(faces[faces != 2] == 1, RIM if clean else CREASE, CREASE)
    singles = np.column_stack([start[lone], end[lone], opposite[lone], opposite[lone], kinds])
    bent = angles > LEAST_FOLD
    edges: Indices = np.concatenate([pairs[bent], singles])[np.argsort(np.concatenate([one[bent], lone]))]
    return edges


def _followed(starts: Array, ends: Array, angles: Array, crease: float, width: float) -> NDArray[np.bool_]:
    """Which edges are creases, judged a whole run at a time, so that one near the threshold is not drawn in dashes."""
    sharp, bent = angles > crease, np.flatnonzero(angles > _FADED * crease)
    if sharp[bent].all():
        return sharp
    chains = Chains(given=Table(Segment, len(bent)))
    segments = chains.given.array
    segments["a"], segments["b"] = starts[bent], ends[bent]
    runs = chained(chains, depth=1, touch=_WELD * width, turn=_STRAIGHT).array["stroke"]
    members = bent[chains.sources.array]
    lengths = np.linalg.norm(ends[members] - starts[members], axis=1)
    mostly = np.bincount(runs, lengths * sharp[members]) > _SHARP_SHARE * np.bincount(runs, lengths)
    sharp[members] = mostly[runs] | (angles[members] > 2 * crease)
    return sharp
