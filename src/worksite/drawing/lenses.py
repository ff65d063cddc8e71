"""Choosing a camera from what the user asked for."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from worksite.drawing.camera import Camera, towards_eye
from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.vectors import Array

FOV = math.radians(35)
ASPECT = 4 / 3
_NEAR = 0.01  # of the distance to the target
_FOVS = (0.01, 3.0)  # rad
_ASPECTS = (0.05, 20.0)


@dataclass(frozen=True)
class Lens:
    view: Any = "iso"
    perspective: bool = False
    eye: Any = None
    target: Any = None
    fov: float = FOV
    aspect: float = ASPECT
    near: float | None = None

    def camera(self, corners: Array) -> Camera:
        """Without an eye it stands back far enough to see the corners. With one, the picture is its field of view."""
        target = (corners.min(axis=0) + corners.max(axis=0)) / 2
        if self.target is not None:
            target = np.array(checks.position("target", self.target))
        if not self.perspective and self.eye is None:
            return Camera.parallel(towards_eye(self.view), target)
        if not _FOVS[0] <= checks.number("fov", self.fov) <= _FOVS[1]:
            raise InputError(f"fov must be from 0.6° to 170°, not {math.degrees(self.fov):g}° ({self.fov:g} rad)")
        if self.eye is None:
            camera = Camera.parallel(towards_eye(self.view), target)
            distance = np.linalg.norm(corners - target, axis=1).max() / math.sin(self.fov / 2)
        else:
            step = np.array(checks.position("eye", self.eye)) - target
            if (distance := np.linalg.norm(step)) < checks.SMALLEST:
                raise InputError("the eye and the target must be apart")
            if not _ASPECTS[0] <= checks.number("aspect", self.aspect) <= _ASPECTS[1]:
                raise InputError(f"aspect must be from {_ASPECTS[0]:g} to {_ASPECTS[1]:g}, not {self.aspect!r}")
            half = float(distance * math.tan(self.fov / 2))
            camera = replace(Camera.parallel(towards_eye(step), target), window=(half * self.aspect, half))
        near = _NEAR * distance if self.near is None else checks.size("near", self.near)
        return replace(camera, convergence=float(1 / distance), near=float(near))
