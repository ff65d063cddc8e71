"""Where the eye is, and the map from the world to the screen."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.rotations import rotation_about
from worksite.geometry.vectors import Y_AXIS, Z_AXIS, Array, Vec3, cross, norm
from worksite.model.toml_tables import choices

VIEWS = {  # towards the eye, for a machine with x forward and y left
    "front": (1, 0, 0),
    "back": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "top": (0, 0, 1),
    "bottom": (0, 0, -1),
    "iso": (1, -1, 1),
}
_UNBOUNDED = 1e30  # m
_UPRIGHT = 1e-9  # rad from straight up or down, within which y is up on the screen

# Seen exactly edge on, a face's near and far edges tie. So visibility is worked out in a view turned by 1.5e-5 rad.
_TILT = np.array(rotation_about(Vec3(math.cos(1), math.sin(1), 0.0), 1.5e-5))


def towards_eye(view: Any) -> Vec3:
    if isinstance(view, str):
        name = view.strip().lower()
        try:
            view = VIEWS.get(name) or [float(word) for word in name.replace(",", " ").split()]
        except ValueError:
            raise InputError(f"there is no view {view!r}. {choices(name, VIEWS)}, or a direction X,Y,Z") from None
    return checks.direction("the view", view)


@dataclass(frozen=True)
class Camera:
    axes: Array  # rows: right, up, and towards the eye
    target: Array  # the world's point at the middle of the screen, where the scale is true
    convergence: float = 0.0  # 1 / the eye's distance from the target; 0 for parallel rays
    window: tuple[float, float] = (_UNBOUNDED, _UNBOUNDED)  # half the picture's width and height, m at the target
    near: float = 0.0  # m from the eye

    @classmethod
    def parallel(cls, towards: Vec3, target: Array) -> "Camera":
        right = cross(Z_AXIS if math.hypot(towards.x, towards.y) > _UPRIGHT else Y_AXIS, towards)
        right *= 1 / norm(right)
        return cls(np.array([right, cross(towards, right), towards]), target)

    @property
    def eye(self) -> Array:
        eye: Array = self.target + self.axes[2] / self.convergence
        return eye

    @property
    def is_framed(self) -> bool:
        return self.window[0] < _UNBOUNDED

    @cached_property
    def to_view(self) -> Array:
        """(4, 4), tilted, and before perspective."""
        matrix = np.eye(4)
        matrix[:3, :3] = rotation = _TILT @ self.axes
        matrix[:3, 3] = rotation @ -(self.eye if self.convergence else self.target)
        matrix[2, 3] += 1 / self.convergence if self.convergence else 0.0
        return matrix

    def in_view(self, screen: Array) -> Array:
        """Without perspective."""
        return screen / (1 + self.convergence * screen[..., 2:]) if self.convergence else screen

    def in_world(self, screen: Array) -> Array:
        matrix = self.to_view
        points: Array = (self.in_view(screen) - matrix[:3, 3]) @ matrix[:3, :3]
        return points

    def on_page(self, world: Array) -> Array:
        """(n, 2), in m at the target, with no tilt."""
        points = (world - self.target) @ self.axes.T
        page: Array = points[..., :2] / (1 - self.convergence * points[..., 2:])
        return page

    def framed(self, lower: Any, upper: Any) -> tuple[tuple[float, float], tuple[float, float]]:
        """The bounds of a picture of what has these bounds on the screen."""
        if self.is_framed:
            return (-self.window[0], -self.window[1]), self.window
        return (lower[0], lower[1]), (upper[0], upper[1])
