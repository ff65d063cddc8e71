"""The part that shows what cameras and lidars see."""

import math
from collections.abc import Iterable

import numpy as np

from worksite.dynamics.world import World
from worksite.errors import LONGEST_QUOTE, InputError
from worksite.model.toml_tables import Section
from worksite.recording.frames import Json, to_base64
from worksite.scene.simulation_part import SimulationPart
from worksite.sensors.camera import Camera
from worksite.sensors.lidar import Lidar
from worksite.units import FULL_BYTE

MOST_SENSORS = 8
_WIDEST, _MOST_POINTS = 256, 20_000  # pixels, and points, that are sent


class SensorPart(SimulationPart[Section]):
    def __init__(self, world: World, sensors: Iterable[Camera | Lidar]) -> None:
        super().__init__(Section)
        self._sensors = list(sensors) if isinstance(sensors, Iterable) else [sensors]
        if len(self._sensors) > MOST_SENSORS:
            raise InputError(f"The viewer shows {MOST_SENSORS} sensors at most")
        for sensor in self._sensors:
            if not (isinstance(sensor, Camera | Lidar) and sensor.world is world):
                raise InputError(f"sensors takes cameras and lidars of this world, not {sensor!r:.{LONGEST_QUOTE}}")

    def scene(self) -> dict[str, Json]:
        return {"sensors": len(self._sensors)}

    def overlay(self, name: str) -> Json:
        """The sensors' own noise is left as it was, so a program reads the same whether or not it is watched."""
        if name != "sensors":
            return None
        sensors = [each.stand_in() for each in self._sensors if not (each.link and each.link.ended)]
        return {
            "cameras": [_picture(each) for each in sensors if isinstance(each, Camera)],
            "lidars": [_cloud(each) for each in sensors if isinstance(each, Lidar)],
        }


def _picture(camera: Camera) -> Json:
    """Depth is a shade: white for the nearest thing, and black for nothing."""
    image, stride = camera.capture(), math.ceil(max(camera.shape) / _WIDEST)
    depth, colour, labels = (each[::stride, ::stride] for each in (image.depth, image.colour, image.labels))
    shades = FULL_BYTE * np.sqrt((depth.min(initial=camera.max_distance) + 1) / (depth + 1))
    pixels = {"colour": colour, "depth": shades, "labels": labels}
    return {"width": depth.shape[1], **{name: to_base64(values, "u1") for name, values in pixels.items()}}


def _cloud(lidar: Lidar) -> Json:
    scan = lidar.scan()
    shown = slice(None, None, math.ceil(len(scan.points) / _MOST_POINTS) or 1)
    points = scan.points[shown] - lidar.world.engine.origin
    return {"points": to_base64(points, "<f4"), "labels": to_base64(scan.labels[shown], "u1")}
