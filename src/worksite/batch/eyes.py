"""The camera and the lidar that an environment's machine may carry, and what they add to its observation."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from worksite.app.seat import Seat
from worksite.batch.environments import observed
from worksite.dynamics.arguments import chosen
from worksite.sensors.camera import Camera
from worksite.sensors.lidar import Lidar
from worksite.units import FULL_BYTE

PIXELS, BEAMS = 64, 32  # along each side
_RANGE = 30.0  # m


class Mounting(NamedTuple):
    is_at_tip: bool  # of the crane; or else on its pillar
    position: tuple[float, float, float]  # m
    pitch: float  # rad
    fov: float  # rad


ON_PILLAR = Mounting(False, (0.3, 0.45, 2.6), 0.55, 1.9)  # beside the boom, and looking down along it
AT_TIP = Mounting(True, (-0.45, 0.0, -0.1), math.pi / 2, 2.1)  # straight down, past the tool


class Eyes:
    def __init__(self, kinds: str | Iterable[str] | None, mounting: Mounting = ON_PILLAR) -> None:
        given = [] if kinds is None else [kinds] if isinstance(kinds, str) or not isinstance(kinds, Iterable) else kinds
        self._kinds, self._mounting = {chosen("sensors", kind, "camera", "points") for kind in given}, mounting
        self.camera: Camera | None = None
        self.lidar: Lidar | None = None

    @property
    def spaces(self) -> dict[str, gymnasium.Space[Any]]:
        spaces: dict[str, gymnasium.Space[Any]] = {}
        if "camera" in self._kinds:
            spaces["depth"] = gymnasium.spaces.Box(0.0, _RANGE, (PIXELS, PIXELS), np.float32)
            spaces["colour"] = gymnasium.spaces.Box(0, FULL_BYTE, (PIXELS, PIXELS, 3), np.uint8)
        return spaces | ({"points": observed(BEAMS**2, 3)} if "points" in self._kinds else {})

    def mount(self, seat: Seat, noise: float, seed: int) -> None:
        spec, world, (is_at_tip, position, pitch, fov) = seat.machine.spec, seat.site.world, self._mounting
        link = seat.robot.link(spec.crane.tip if is_at_tip else spec.roles.link_of(spec.crane.slew).name)
        both: dict[str, Any] = {"position": position, "rpy": (0, pitch, 0), "max_distance": _RANGE, "noise": noise}
        if "camera" in self._kinds:
            self.camera = Camera(world, link, width=PIXELS, height=PIXELS, fov=fov, seed=seed, **both)
        if "points" in self._kinds:
            both |= dict.fromkeys(("elevation", "azimuth"), (-fov / 2, fov / 2))
            self.lidar = Lidar(world, link, channels=BEAMS, columns=BEAMS, seed=seed + 1, **both)

    def observe(self) -> dict[str, Any]:
        """What is out of range has the greatest depth, and the point (0, 0, 0)."""
        seen: dict[str, Any] = {}
        if self.camera:
            image = self.camera.capture()
            seen = {"depth": np.minimum(image.depth, _RANGE), "colour": image.colour}
        if self.lidar:
            scan, seen["points"] = self.lidar.scan(), np.zeros((BEAMS**2, 3), np.float32)
            seen["points"][np.isfinite(scan.distance).ravel()] = scan.local_points
        return seen
