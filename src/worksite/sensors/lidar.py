"""A laser scanner."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.dynamics.body import Body
from worksite.dynamics.rays import unit_vectors
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.sensors.sensor import HasWorld, Sensor, grid_of


@dataclass(frozen=True)
class Scan:
    """`distance` has the shape of the pattern. The rest has a row for each beam that came back, in the same order."""

    distance: Array  # m; infinite where none did
    points: Array  # m, in the world
    local_points: Array  # m, in the lidar's frame
    labels: NDArray[np.uint8]  # as `Label`
    body: NDArray[np.int64]  # as `Body.index`


class Lidar(Sensor):
    def __init__(
        self,
        world: World | HasWorld,
        link: Body | None = None,
        *,
        position: ArrayLike = (0, 0, 0),
        rpy: ArrayLike = (0, 0, 0),
        channels: int = 32,
        columns: int = 512,
        elevation: ArrayLike = (-math.pi / 8, math.pi / 8),
        azimuth: ArrayLike = (-math.pi, math.pi),
        pattern: ArrayLike | None = None,
        max_distance: float = 120.0,
        noise: float = 0.0,
        dropout: float = 0.0,
        seed: int | None = 0,
    ) -> None:
        """`pattern` gives the beams' directions in its own frame, in place of the four arguments before it.

        `noise` is the standard deviation of a distance in m, and `dropout` the share of beams that are lost.
        """
        if not 0 <= (share := checks.number("dropout", dropout)) <= 1:
            raise InputError(f"dropout must be from 0 to 1, not {dropout!r}")
        self.dropout = share
        beams = _rings(channels, columns, elevation, azimuth) if pattern is None else unit_vectors("pattern", pattern)
        super().__init__(world, link, position, rpy, beams, max_distance, noise, seed)

    def __repr__(self) -> str:
        return f"<Lidar of {math.prod(self.shape):,} beams on {self.link.label if self.link else 'the world'}>"

    @property
    def pattern(self) -> Array:
        return self._rays.directions.array.reshape(*self.shape, 3).copy()

    def scan(self) -> Scan:
        """All beams at one moment."""
        distances, rays = self._distances(), self._rays
        if self.dropout:
            distances[self._random.random(len(distances)) < self.dropout] = np.inf
        back = np.flatnonzero(distances < np.inf)
        local = rays.directions.array.take(back, axis=0) * distances[back, None]
        points = local @ np.array(rays.rotation).T + (rays.origins[0] + self.world.engine.origin)
        labels = self.world.ray_caster.labels(rays)[back]
        return Scan(distances.reshape(self.shape), points, local, labels, rays.bodies.array[back])


def _rings(channels: int, columns: int, elevation: ArrayLike, azimuth: ArrayLike) -> Array:
    """From the top down and from the left, as in an image. Channels lie at both limits, and columns between theirs."""
    rows, columns = grid_of(channels=channels, columns=columns)
    (lower, upper), (right, left) = checks.numbers("elevation", elevation, 2), checks.numbers("azimuth", azimuth, 2)
    if not -math.pi / 2 <= lower <= upper <= math.pi / 2:
        raise InputError(f"elevation is a least and a greatest angle in radians, within ±π/2, not {elevation!r}")
    if not 0 <= left - right <= math.tau * (1 + 1e-6):
        raise InputError(f"azimuth is a least and a greatest angle in radians, at most 2π apart, not {azimuth!r}")
    rises = np.linspace(upper, lower, rows)[:, None] if rows > 1 else np.array([[(lower + upper) / 2]])
    turns = left - (left - right) * (np.arange(columns) + 0.5) / columns
    parts = np.cos(rises) * np.cos(turns), np.cos(rises) * np.sin(turns), np.sin(rises)
    return np.stack(np.broadcast_arrays(*parts), axis=-1)
