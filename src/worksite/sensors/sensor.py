"""What cameras and lidars share: a place on a body, a bundle of rays, and noise."""

import copy
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from worksite.dynamics.body import Body
from worksite.dynamics.rays import MOST_RAYS, ray_length
from worksite.dynamics.world import World
from worksite.errors import LONGEST_QUOTE, InputError
from worksite.geometry import checks
from worksite.geometry.rotations import from_rpy, pose_of
from worksite.geometry.vectors import Array, Mat3, Vec3, compose
from worksite.rays.tables import Rays


class HasWorld(Protocol):
    """A site."""

    @property
    def world(self) -> World: ...


class Sensor:
    """It looks along its own x axis, with y to the left and z up."""

    def __init__(
        self,
        world: World | HasWorld,
        link: Body | None,
        position: ArrayLike,
        rpy: ArrayLike,
        directions: Array,
        max_distance: float,
        noise: float,
        seed: int | None,
    ) -> None:
        own = getattr(world, "world", world)
        if not isinstance(own, World):
            raise InputError(f"A sensor needs a World or a Site, not {world!r:.{LONGEST_QUOTE}}")
        if link is not None and not (isinstance(link, Body) and link.engine is own.engine):
            raise InputError(
                f"link must be a Body of the same world, as from Robot.link, not {link!r:.{LONGEST_QUOTE}}"
            )
        self.world, self.link, self.noise = own, link, checks.not_negative("noise", noise)
        self._random = np.random.default_rng(None if seed is None else checks.whole("seed", seed, 0))
        self._rays, self.shape = Rays(limit=ray_length(max_distance)), directions.shape[:-1]
        self._rays.directions.fill(directions.reshape(-1, 3))
        self._rays.origins.resize(1)
        self.set_pose(position, rpy)

    @property
    def max_distance(self) -> float:
        return self._rays.limit

    @property
    def pose(self) -> Array:
        """(4, 4), in the world."""
        position, rotation = self._placed()
        return pose_of(position + self.world.engine.origin, rotation)

    def set_pose(self, position: ArrayLike, rpy: ArrayLike | None = None) -> None:
        """On its link or, without one, in the world. Without `rpy` it keeps its rotation."""
        place = checks.position("position", position)
        if rpy is not None:
            self._rotation = from_rpy(*checks.vector("rpy", rpy))
        self._position = place

    def stand_in(self) -> Self:
        """The same sensor for one reading, with noise of its own."""
        other = copy.copy(self)
        other._random = np.random.default_rng(self.world.engine.steps)
        return other

    def _placed(self) -> tuple[Vec3, Mat3]:
        """From the engine's origin."""
        if self.link is None:
            return self._position - self.world.engine.origin, self._rotation
        body = self.link.row
        return body.position + body.rotation @ self._position, compose(body.rotation, self._rotation)

    def _distances(self) -> Array:
        """Cast the rays. Their other results are in `_rays`."""
        rays = self._rays
        rays.origins[0], rays.rotation = self._placed()
        self.world.ray_caster.trace(rays)
        if self.noise:
            errors = self._random.normal(0.0, self.noise, len(rays.distances))
            return np.asarray(np.maximum(rays.distances.array + errors, 0.0))
        return rays.distances.array.copy()


def grid_of(**counts: Any) -> list[int]:
    """The numbers of rows and of columns of rays."""
    rows, columns = (checks.whole(name, count, 1) for name, count in counts.items())
    if rows * columns > MOST_RAYS:
        raise InputError(f"A sensor has at most {MOST_RAYS:,} rays, not {rows:,} × {columns:,}")
    return [rows, columns]
