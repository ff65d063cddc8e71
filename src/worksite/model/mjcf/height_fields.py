"""MuJoCo's height fields, which end at their edges, may be turned, and need not have square cells."""

from typing import Any

import numpy as np

from worksite.geometry.shapes import Mesh
from worksite.geometry.vectors import Array


def heights_of(model: Any, field: int) -> Array:
    """In m, by rows from south to north."""
    rows, columns = model.hfield_nrow[field], model.hfield_ncol[field]
    shares = model.hfield_data[model.hfield_adr[field] :][: rows * columns].reshape(rows, columns)
    heights: Array = shares.astype(float) * model.hfield_size[field, 2]
    return heights


def rim_of(grid: Any) -> Any:
    """The values round its edge, anticlockwise."""
    return np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])


def block_of(model: Any, field: int) -> Mesh:
    """Its surface, with sides that reach down to its base."""
    heights, (east, north, _, base) = heights_of(model, field), model.hfield_size[field]
    x, y = np.meshgrid(np.linspace(-east, east, heights.shape[1]), np.linspace(-north, north, len(heights)))
    top, at = np.column_stack([x.ravel(), y.ravel(), heights.ravel()]), np.arange(heights.size).reshape(heights.shape)
    rim = rim_of(at)
    foot, middle = len(top) + np.arange(len(rim)), np.full(len(rim), len(top) + len(rim))
    quads = [(at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]), (rim, foot, np.roll(foot, -1), np.roll(rim, -1))]
    triangles = [corners for a, b, c, d in quads for corners in ((a, b, c), (a, c, d))]
    triangles.append((middle, np.roll(foot, -1), foot))
    vertices = np.vstack([top, top[rim] * (1, 1, 0) - (0, 0, base), (0, 0, -base)])
    return Mesh(vertices, np.vstack([np.stack(corners, axis=-1).reshape(-1, 3) for corners in triangles]))
