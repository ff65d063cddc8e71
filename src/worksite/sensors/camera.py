"""A pinhole camera that sees depth, what things are, and their colours."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from worksite.dynamics.body import Body
from worksite.dynamics.world import World
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import Array
from worksite.sensors.sensor import HasWorld, Sensor, grid_of
from worksite.units import FULL_BYTE

_SUN = np.array([0.36, 0.48, 0.8])
_AMBIENT, _SUNLIGHT, _HEADLIGHT = 0.4, 0.4, 0.3  # shares of a thing's colour
_NARROWEST = 1e-6  # rad


@dataclass(frozen=True)
class Image:
    """Rows run from the top down, and columns from the left."""

    depth: NDArray[np.float32]  # m along the camera's axis; infinite where nothing is seen
    labels: NDArray[np.uint8]  # as `Label`
    body: NDArray[np.int64]  # as `Body.index`, or −1
    colour: NDArray[np.uint8]  # red, green and blue along a last axis


class Camera(Sensor):
    def __init__(
        self,
        world: World | HasWorld,
        link: Body | None = None,
        *,
        position: ArrayLike = (0, 0, 0),
        rpy: ArrayLike = (0, 0, 0),
        width: int = 64,
        height: int = 64,
        fov: float = math.pi / 2,
        max_distance: float = 200.0,
        noise: float = 0.0,
        seed: int | None = 0,
    ) -> None:
        """`fov` is from its left edge to its right. `noise` is the standard deviation of a ray's length, in m."""
        self.height, self.width = grid_of(height=height, width=width)
        if not _NARROWEST <= (angle := checks.number("fov", fov)) < math.pi:
            raise InputError(f"fov is in radians, and must be from {_NARROWEST:g} to under π, not {fov!r}")
        self.fov, self._focal_length = angle, self.width / 2 / math.tan(angle / 2)  # pixels
        up, left = np.meshgrid(*((n - 1) / 2 - np.arange(n) for n in (self.height, self.width)), indexing="ij")
        directions = np.stack([np.full(up.shape, self._focal_length), left, up], axis=-1)
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        super().__init__(world, link, position, rpy, directions, max_distance, noise, seed)

    def __repr__(self) -> str:
        return f"<Camera of {self.width} × {self.height} on {self.link.label if self.link else 'the world'}>"

    @property
    def intrinsics(self) -> Array:
        """(3, 3), as OpenCV has them: from right, down and ahead to a column and a row."""
        focal = self._focal_length
        return np.array([[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]])

    def depth(self) -> NDArray[np.float32]:
        """That of `capture` alone, which is quicker."""
        return np.array(self._distances() * self._rays.directions.array[:, 0], np.float32).reshape(self.shape)

    def capture(self) -> Image:
        depth, rays, ray_caster = self.depth(), self._rays, self.world.ray_caster
        normals, bodies = rays.normals.array, rays.bodies.array
        facing = -np.einsum("ij,ij->i", normals @ np.array(rays.rotation), rays.directions.array)
        light = np.where(bodies < 0, 1.0, _AMBIENT + _SUNLIGHT * np.maximum(normals @ _SUN, 0.0) + _HEADLIGHT * facing)
        colour = np.minimum(ray_caster.colours(rays) * (FULL_BYTE * light[:, None]), FULL_BYTE).astype(np.uint8)
        labels = ray_caster.labels(rays).reshape(self.shape)
        return Image(depth, labels, bodies.reshape(self.shape).copy(), colour.reshape(*self.shape, 3))
