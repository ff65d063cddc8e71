"""Finds where a fixed mesh is flat, and where it has valleys, ridges and peaks.

Only the angles between the triangles round an edge are used, so the mesh may be open, wound any way,
or made of solids that share faces.
"""

from typing import NamedTuple

import numpy as np

from worksite.collision.form_tables import Form
from worksite.geometry.box_tree import build_nodes, set_boxes
from worksite.geometry.mesh import Indices
from worksite.geometry.surfaces import sides_of
from worksite.geometry.vectors import Array

_SIDE_BITS = 1 << np.arange(6)  # three sides in front, and then behind
_FLAT = 2e-5  # rad
_SLIVER = 1e-9  # a triangle's height over its length, below which it has no plane


class _Sides(NamedTuple):
    """Side k of triangle t is at 3t + k. Angles are taken anticlockwise about `along`."""

    start: Indices
    end: Indices
    along: Array
    inward: Array  # into its triangle
    ahead: Array  # rad to the next triangle round the edge
    behind: Array  # rad from the one before


def fill_facets(form: Form, vertices: Array, triangles: Indices) -> None:
    a, b, c = vertices[triangles.T]
    spans = np.cross(b - a, c - a)
    kept = np.linalg.norm(spans, axis=1) > _SLIVER * np.sum((b - a) ** 2 + (c - a) ** 2, axis=1)
    if not kept.any():
        return
    triangles, normals = triangles[kept], units(spans[kept])
    form.facets.resize(len(triangles))
    facets, corners, sides = form.facets.array, vertices[triangles], _sides(vertices, triangles, normals)
    facets["a"], facets["b"], facets["c"], facets["normal"] = a[kept], b[kept], c[kept], normals
    faces_ahead = np.einsum("ij,ij->i", np.cross(sides.along, sides.inward), np.repeat(normals, 3, axis=0)) > 0
    angles = np.where(faces_ahead, [sides.ahead, sides.behind], [sides.behind, sides.ahead])
    for name, flags in (("valleys", angles < np.pi - _FLAT), ("bends", np.abs(angles - np.pi) > _FLAT)):
        facets[name] = np.hstack(list(flags.reshape(2, -1, 3))) @ _SIDE_BITS
    bent = np.abs(sides.ahead - np.pi) > _FLAT
    facets["creased"] = np.isin(triangles, np.concatenate([sides.start[bent], sides.end[bent]])).any(axis=1)
    ridges = np.flatnonzero(sides.ahead > np.pi + _FLAT)
    _fill_ridges(form, vertices, sides, ridges)
    _fill_peaks(form, vertices, triangles, sides, ridges)
    set_boxes(form.tree, corners.min(axis=1), corners.max(axis=1))
    build_nodes(form.tree)


def units(vectors: Array) -> Array:
    """Those of no length stay so."""
    result: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1), np.finfo(float).tiny)[:, None]
    return result


def _sides(vertices: Array, triangles: Indices, normals: Array) -> _Sides:
    edges, ways = sides_of(triangles)
    one, other = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    start, end = np.minimum(one, other), np.maximum(one, other)
    along = units(vertices[end] - vertices[start])
    inward = np.cross(np.repeat(normals, 3, axis=0), along) * ways[:, None]
    _, first, edge = np.unique(edges, return_index=True, return_inverse=True)
    zero = inward[first[edge]]
    angle = np.arctan2(np.einsum("ij,ij->i", np.cross(zero, inward), along), np.einsum("ij,ij->i", zero, inward))
    order = np.lexsort((angle, edge))
    last = np.append(edge[order[1:]] != edge[order[:-1]], True)
    following = np.roll(order, -1)
    following[last] = order[np.roll(last, 1)]
    ahead, behind = np.empty((2, len(edges)))
    ahead[order] = behind[following] = angle[following] - angle[order] + 2 * np.pi * last
    return _Sides(start, end, along, inward, ahead, behind)


def _fill_ridges(form: Form, vertices: Array, sides: _Sides, ridges: Indices) -> None:
    inward, ahead = sides.inward[ridges], sides.ahead[ridges, None]
    left = np.cross(sides.along[ridges], inward)
    form.ridges.resize(len(ridges))
    rows = form.ridges.array
    rows["start"], rows["end"], rows["left"] = vertices[sides.start[ridges]], vertices[sides.end[ridges]], left
    for name, angle in (("right", ahead - np.pi / 2), ("outward", ahead / 2)):
        rows[name] = inward * np.cos(angle) + left * np.sin(angle)
    _share_out(form, "ridge", ridges // 3)


def _fill_peaks(form: Form, vertices: Array, triangles: Indices, sides: _Sides, ridges: Indices) -> None:
    """Where a ridge runs straight on, the directions in which its halves leave the vertex cancel."""
    ends = np.concatenate([sides.start[ridges], sides.end[ridges]])
    leaving = np.concatenate([sides.along[ridges], -sides.along[ridges]])
    bend = np.linalg.norm([np.bincount(ends, part, len(vertices)) for part in leaving.T], axis=0)
    is_peak = (np.bincount(ends, minlength=len(vertices)) > 2) | (bend > _FLAT)
    used, seen_at = np.unique(triangles.ravel(), return_index=True)
    seen_at = np.sort(seen_at[is_peak[used]])
    peaks = triangles.ravel()[seen_at]
    keys = np.unique(np.concatenate([sides.start * len(vertices) + sides.end, sides.end * len(vertices) + sides.start]))
    here, there = np.divmod(keys[is_peak[keys // len(vertices)]], len(vertices))
    form.slopes.fill(units(vertices[there] - vertices[here]))
    form.peaks.resize(len(peaks))
    rows = form.peaks.array
    rows["place"], rows["first"] = vertices[peaks], np.searchsorted(here, peaks)
    rows["count"] = np.searchsorted(here, peaks, side="right") - rows["first"]
    _share_out(form, "peak", seen_at // 3)


def _share_out(form: Form, kind: str, owners: Indices) -> None:
    counts = np.bincount(owners, minlength=len(form.facets))
    form.facets.array[f"first_{kind}"], form.facets.array[f"{kind}s"] = np.cumsum(counts) - counts, counts
