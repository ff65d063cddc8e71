"""Arrays of vertices and triangles: making, welding and winding them."""

from collections.abc import Sequence

import numpy as np

from worksite.geometry.mesh import Indices, Mesh
from worksite.geometry.vectors import Array

Surface = tuple[Array, Indices]

LEAST_THICKNESS = 1e-3  # of its width, for a hull of points that lie in a plane or on a line
_FLAT = 1e-6  # thickness over width, below which they count as doing so


def prism(rings: Sequence[Array], heights: Sequence[float], cap: Indices, top: Indices | None = None) -> Surface:
    """Anticlockwise polygons of equally many points, at rising heights, joined. `cap` and `top` fill the ends."""
    count = len(rings[0])
    vertices = np.column_stack([np.concatenate(rings), np.repeat(heights, count)])
    last = (cap if top is None else top) + count * (len(rings) - 1)
    return vertices, np.concatenate([cap[:, ::-1], _bands(len(rings), count), last])


def revolved(profile: Array, segments: int) -> Surface:
    """An anticlockwise polygon of (radius, z) points, turned about z."""
    angles = np.arange(segments) * (2 * np.pi / segments)
    r, z = np.concatenate([profile, profile[:1]]).T[:, :, None]
    vertices = np.stack([r * np.cos(angles), r * np.sin(angles), z + 0 * angles], axis=-1).reshape(-1, 3)
    vertices, index = welded(vertices)
    triangles = index[_bands(len(profile) + 1, segments)]
    return vertices, triangles[_has_three_corners(triangles)]


def _bands(rings: int, count: int) -> Indices:
    here = np.arange((rings - 1) * count).reshape(-1, count)
    a, b = here.ravel(), np.roll(here, -1, axis=1).ravel()
    return np.column_stack([a, b, b + count, a, b + count, a + count]).reshape(-1, 3)


def welded(vertices: Array) -> tuple[Array, Indices]:
    """The distinct points, and where each given one is among them."""
    order = np.lexsort(vertices.T)
    ordered = vertices[order]
    first = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    index = np.empty(len(vertices), dtype=np.int64)
    index[order] = np.cumsum(first) - 1
    return ordered[first], index


def _has_three_corners(triangles: Indices) -> Indices:
    return np.flatnonzero((triangles != np.roll(triangles, 1, axis=1)).all(axis=1))


def hull_of(points: Array) -> Surface:
    """The convex hull, wound outwards. Points in a plane or on a line are given a little thickness."""
    from scipy.spatial import ConvexHull

    middle = points.mean(axis=0)
    axes = np.linalg.eigh((points - middle).T @ (points - middle))[1].T
    extents = np.ptp((points - middle) @ axes.T, axis=0)
    for axis in axes[extents < _FLAT * extents.max()]:
        step = axis * (LEAST_THICKNESS * extents.max() / 2)
        points = np.concatenate([points - step, points + step])
    hull = ConvexHull(points - middle, qhull_options="Qt Q12")
    a, b, c = points[hull.simplices.T]
    inward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) < 0
    triangles = np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)
    return points[hull.vertices], np.searchsorted(hull.vertices, triangles).astype(np.int64)


def sides_of(triangles: Indices) -> tuple[Indices, Indices]:
    """For side k of triangle t, at 3t + k: a number that its edge alone has, and which way it runs, as ±1."""
    start, end = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    return np.minimum(start, end) * (int(triangles.max()) + 1) + np.maximum(start, end), np.sign(end - start)


def is_closed(triangles: Indices) -> bool:
    """Whether as many triangles run along each edge one way as the other."""
    edges, ways = sides_of(triangles)
    return not np.bincount(np.unique(edges, return_inverse=True)[1], ways).any()


def tidied(mesh: Mesh) -> Mesh:
    """With equal vertices joined, neighbours wound alike and closed shells wound outwards."""
    if mesh._tidy is None:
        vertices, index = welded(mesh.vertices)
        triangles = index[mesh.triangles]
        kept = _has_three_corners(triangles)
        if len(kept) == 0:
            return mesh
        used, triangles = np.unique(triangles[kept], return_inverse=True)
        vertices, triangles = vertices[used], triangles.reshape(-1, 3)
        tidy = Mesh(vertices, _wound_outwards(vertices, triangles), mesh.decompose)
        tidy._colours = None if mesh.colours is None else mesh.colours[kept]
        tidy._pieces, tidy._tidy, mesh._tidy = mesh._pieces, tidy, tidy
    return mesh._tidy


def _wound_outwards(vertices: Array, triangles: Indices) -> Indices:
    edges, ways = sides_of(triangles)
    order = np.argsort(edges)
    same = np.concatenate([[False], edges[order[1:]] == edges[order[:-1]], [False]])
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])  # edges with exactly two triangles
    one, other = order[pairs], order[pairs + 1]
    shell, turn = _shells(len(triangles), one // 3, other // 3, ways[one] == ways[other])
    turn ^= (np.bincount(shell, turn) > np.bincount(shell) / 2)[shell]  # Most triangles keep their winding.
    tetrahedra = np.linalg.det((vertices - vertices.mean(axis=0))[triangles]) * np.where(turn, -1, 1)
    volumes = np.bincount(shell, tetrahedra).astype(np.float64)
    closed = 3 * np.bincount(shell) == 2 * np.bincount(shell[one // 3], minlength=len(volumes))
    inside_out = closed & (volumes < 0)
    if inside_out.any():
        inside_out ^= closed & _cavities(vertices[triangles], shell, volumes, closed)
    return np.where((turn ^ inside_out[shell])[:, None], triangles[:, ::-1], triangles)


def _shells(count: int, one: Indices, other: Indices, opposed: Indices) -> tuple[Indices, Indices]:
    """Each triangle's connected shell, and whether to turn it over to match the rest of that shell.

    Each triangle is two nodes of a graph, one for each winding, and nodes that agree are joined.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    starts = np.concatenate([one, one + count])
    ends = np.concatenate([other + count * opposed, other + count * ~opposed])
    graph = coo_array((np.ones(len(starts), dtype=bool), (starts, ends)), shape=(2 * count, 2 * count))
    as_given, turned = connected_components(graph, directed=False)[1].reshape(2, count)
    return np.unique(np.minimum(as_given, turned), return_inverse=True)[1], turned < as_given


def _cavities(corners: Array, shell: Indices, volumes: Array, closed: Indices) -> Indices:
    """Which shells are wound against the largest and lie within its bounds: they are hollows, and face inwards."""
    largest = int(np.argmax(np.abs(volumes) * closed))
    low, high = corners[shell == largest].min(axis=(0, 1)), corners[shell == largest].max(axis=(0, 1))
    within = np.bincount(shell, ((corners <= low) | (corners >= high)).any(axis=(1, 2))) == 0
    cavities: Indices = within & (volumes * volumes[largest] < 0)
    return cavities
