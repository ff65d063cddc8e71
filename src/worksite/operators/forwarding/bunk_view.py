"""The forwarder's outline and its load at one moment, in the bunk's own frame."""

import numpy as np
from numpy.typing import NDArray

from worksite.forest.plane import Points, Values, facing, flat
from worksite.forest.tally import Logs
from worksite.geometry.vectors import Z_AXIS, Array
from worksite.machines.vehicle import Vehicle

_STAKE = 0.2  # m by which the stakes and tyres stand out beyond the bunk


class BunkView:
    def __init__(self, machine: Vehicle) -> None:
        body, self.figures = machine.bunk.body, machine.bunk.figures
        self.origin, self.rotation, self.heading = np.array(body.position), np.array(body.rotation), facing(body)
        self.top, self.tail = self.figures.floor + self.figures.height, self.figures.headboard - self.figures.length
        self._foot = flat(body.position + body.rotation @ (Z_AXIS * self.figures.floor))
        self.pillar = float(self.local(flat(machine.pillar.position)).real)

    def local(self, places: "Points | complex") -> Points:
        """Seen from above: ahead (real) and to the left (imaginary)."""
        return np.asarray((places - self._foot) / self.heading)

    def local_points(self, points: Array) -> Array:
        return np.asarray((points - self.origin) @ self.rotation)

    def world_point(self, x: float, y: float, z: float) -> Array:
        return np.asarray(self.origin + self.rotation @ (x, y, z))

    def room(self, local: Points) -> Values:
        """m from the machine's outline, which runs on ahead for ever. Negative inside."""
        return np.asarray(np.maximum(np.abs(local.imag) - self.figures.width / 2 - _STAKE, self.tail - local.real))

    def overhangs(self, load: Logs) -> Values:
        """m by which each log stands out sideways beyond the stakes."""
        asides, spans = self.local_points(load.middles)[:, 1], load.axes @ self.rotation[:, 1] * load.lengths
        return np.asarray(np.abs(asides) + np.abs(spans) / 2 - self.figures.width / 2)

    def surface(self, load: Logs, across: Values, half_width: float) -> Values:
        """m: z of the load's top in some strips along it. A log that lies across counts where it is."""
        middles, axes = self.local_points(load.middles), load.axes @ self.rotation
        points = np.concatenate([middles + axes * (share * load.lengths)[:, None] for share in (-0.12, 0.0, 0.12)])
        radii = np.tile(load.radii, 3)
        is_under = np.abs(points[:, 1] - across[:, None]) < half_width + radii / 2
        return np.asarray(np.where(is_under, points[:, 2] + radii, -np.inf).max(axis=1, initial=self.figures.floor))

    def has_caught(self, logs: Logs) -> NDArray[np.bool_]:
        """On the frame or the wheels, under the bunk. It is no use driving to such a log until it has fallen off."""
        at = self.local_points(logs.middles)
        is_under = (self.room(self.local(logs.places)) < 0) & (at[:, 0] < 0)
        return np.asarray(is_under & (at[:, 2] > self.figures.floor / 3))
