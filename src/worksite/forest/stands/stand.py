"""A stand: the trees of a site, as arrays."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worksite.forest.lengths import LEAST_DBH
from worksite.ground.coordinates import System
from worksite.ground.terrain import Bounds
from worksite.timber.species import Species
from worksite.timber.stems import Grades

MAX_SPAN = 2000.0  # m, in x and in y


class Measured(NamedTuple):
    """A stem that a real harvester has had in its head."""

    heights: NDArray[np.float64]  # m
    diameters: NDArray[np.float64]  # m, over bark
    grades: Grades = ()


@dataclass(frozen=True, eq=False)
class Stand:
    x: NDArray[np.float64]  # m
    y: NDArray[np.float64]  # m
    dbh: NDArray[np.float64]  # m, over bark at breast height
    height: NDArray[np.float64]  # m, always above breast height
    row: NDArray[np.int64]  # data row of the stand file, from 1
    species: tuple[Species, ...]
    notes: tuple[str, ...] = ()  # the column mapping, and what was assumed or left out
    cut: NDArray[np.bool_] | None = None  # the trees that a thinning takes; None for all
    measured: tuple[Measured | None, ...] = ()  # empty if none is
    placed: bool = False  # Every position was drawn from the seed.
    system: System | None = None  # of x and y, if it is known
    file_system: System | None = None  # that which the file's positions were in
    area: float | None = None  # m², if trees that were placed have a known density

    def __len__(self) -> int:
        return len(self.x)

    def only(self, kept: NDArray[np.bool_]) -> "Stand":
        columns = {name: getattr(self, name)[kept] for name in ("x", "y", "dbh", "height", "row")}
        species, measured = tuple(compress(self.species, kept)), tuple(compress(self.measured, kept))
        cut = None if self.cut is None else self.cut[kept]
        return replace(self, **columns, species=species, measured=measured, cut=cut)

    @property
    def places(self) -> NDArray[np.complex128]:
        return self.x + 1j * self.y

    @property
    def is_timber(self) -> NDArray[np.bool_]:
        """The others are undergrowth."""
        return self.dbh >= LEAST_DBH

    @property
    def is_marked(self) -> NDArray[np.bool_]:
        """The timber trees that are to be cut: all, unless it is a thinning."""
        return self.is_timber if self.cut is None else self.is_timber & self.cut

    @property
    def bounds(self) -> Bounds:
        return float(self.x.min()), float(self.y.min()), float(self.x.max()), float(self.y.max())
