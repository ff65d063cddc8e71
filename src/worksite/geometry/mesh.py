"""A shape made of triangles."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.kernel import Immutable

MAX_TRIANGLES = 5_000_000

Indices = NDArray[np.int64]
Colours = NDArray[np.uint8]


class Mesh(Immutable):
    """Triangles, each three indices into `vertices`.

    A static mesh collides as its triangles. A moving one collides as its convex hull or, with
    `decompose`, as several hulls that follow its hollows.
    """

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike, decompose: bool = False) -> None:
        self._vertices = _checked_vertices(vertices)
        self._triangles = _checked_triangles(triangles, len(self._vertices))
        self._decompose = bool(decompose)
        if np.ptp(self._vertices[self._triangles.ravel()], axis=0).max() < checks.SMALLEST:
            raise InputError(f"a Mesh must be at least {checks.SMALLEST:g} m across")

    _colours: Colours | None = None
    _pieces: list[Array] | None = None  # the corners of its convex pieces, once they are known
    _tidy: "Mesh | None" = None  # welded and wound outwards, once that is known

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.triangles):,} triangles>"

    @property
    def vertices(self) -> Array:
        """(n, 3), m."""
        return self._vertices.view()

    @property
    def triangles(self) -> Indices:
        """(m, 3)."""
        return self._triangles.view()

    @property
    def colours(self) -> Colours | None:
        """(m, 4): each triangle's red, green, blue and opacity from 0 to 255 in sRGB, if its file gave them."""
        return self._colours

    def paint(self, colours: Colours) -> None:
        """Give it its `colours`, while it is being made."""
        self._colours = colours

    @property
    def decompose(self) -> bool:
        return self._decompose


def _checked_vertices(given: ArrayLike) -> Array:
    try:
        vertices = np.array(given, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError("Mesh vertices must be rows of three numbers") from None
    if vertices.ndim != 2 or vertices.shape[1] != 3 or not 3 <= len(vertices) <= 3 * MAX_TRIANGLES:
        raise InputError(
            f"Mesh vertices must be 3 to {3 * MAX_TRIANGLES:,} rows of three numbers, not of shape {vertices.shape}"
        )
    if not (np.abs(vertices) <= checks.FURTHEST).all():
        raise InputError(f"Mesh vertices must all be finite, and within {checks.FURTHEST:g} m")
    vertices.flags.writeable = False
    return vertices


def _checked_triangles(given: ArrayLike, vertices: int) -> Indices:
    try:
        found = np.asarray(given)
    except (TypeError, ValueError):
        raise InputError("Mesh triangles must be rows of three whole numbers") from None
    if found.ndim != 2 or found.shape[1] != 3 or not 1 <= len(found) <= MAX_TRIANGLES:
        raise InputError(
            f"Mesh triangles must be 1 to {MAX_TRIANGLES:,} rows of three indices, not of shape {found.shape}"
        )
    if found.dtype.kind not in "iuf" or not ((found >= 0) & (found < vertices) & (found == np.floor(found))).all():
        raise InputError(f"Mesh triangles must hold whole numbers from 0 to {vertices - 1}, which count the vertices")
    triangles = np.array(found, dtype=np.int64, order="C")
    triangles.flags.writeable = False
    return triangles
