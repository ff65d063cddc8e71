"""The ground, as heights on a square grid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bounds = tuple[float, float, float, float]  # m: west, south, east and north


@dataclass(frozen=True, eq=False)
class Terrain:
    heights: NDArray[np.float64]  # m, [rows, columns], at least 2 × 2, no NaN; y grows with the row, x with the column
    origin: tuple[float, float]  # m, x and y of heights[0, 0]
    cell: float  # m
    estimated: NDArray[np.bool_] | None = None  # the nodes for which its file had no data

    @property
    def bounds(self) -> Bounds:
        rows, columns = self.heights.shape
        x, y = self.origin
        return x, y, x + (columns - 1) * self.cell, y + (rows - 1) * self.cell

    def holds(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        west, south, east, north = self.bounds
        return np.asarray((np.clip(x, west, east) == x) & (np.clip(y, south, north) == y))

    def is_estimated(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.bool_]:
        """At the nearest node."""
        if self.estimated is None:
            return np.zeros(np.broadcast(x, y).shape, bool)
        rows, columns = self.heights.shape
        j = np.rint(np.subtract(x, self.origin[0]) / self.cell).clip(0, columns - 1).astype(np.intp)
        i = np.rint(np.subtract(y, self.origin[1]) / self.cell).clip(0, rows - 1).astype(np.intp)
        return np.asarray(self.estimated[i, j])

    def height_at(self, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
        """Each cell is two triangles that meet on the diagonal from [i, j] to [i + 1, j + 1].

        Past the grid's edge, the height is that of the nearest point of the edge.
        """
        h = self.heights
        rows, columns = h.shape
        u = np.minimum(np.maximum(np.subtract(x, self.origin[0]) / self.cell, 0.0), columns - 1.0)
        v = np.minimum(np.maximum(np.subtract(y, self.origin[1]) / self.cell, 0.0), rows - 1.0)
        i, j = np.minimum(v.astype(np.intp), rows - 2), np.minimum(u.astype(np.intp), columns - 2)
        u, v = u - j, v - i
        corner = np.where(u >= v, h[i, j + 1], h[i + 1, j])
        along, across = np.maximum(u, v), np.minimum(u, v)
        height: NDArray[np.float64] = h[i, j] + along * (corner - h[i, j]) + across * (h[i + 1, j + 1] - corner)
        return height
