"""The shapes and timing of moves. Each starts and ends at rest, and lasts a whole number of ticks."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from worksite.errors import InputError
from worksite.geometry.vectors import Array
from worksite.scene.simulation import steps_for

MAX_TICKS = 2_000_000  # of one move, and of a whole run
_NOWHERE = 1e-9  # m or rad
_STRAIGHT = 1e-6  # sine of the angle at an arc's via


def duration(seconds_at_speed: float, squared_seconds: float) -> float:
    """s that a trapezoidal profile takes, given distance / top speed and distance / acceleration."""
    cruise = max(seconds_at_speed, math.sqrt(squared_seconds), _NOWHERE)
    return cruise + squared_seconds / cruise


def progress(seconds_at_speed: float, squared_seconds: float, dt: float) -> Array:
    """The share of the distance that is covered at each tick, from 0 to 1, on the profile of `duration`."""
    if squared_seconds <= _NOWHERE and seconds_at_speed <= _NOWHERE:
        return np.ones(1)
    cruise = max(seconds_at_speed, math.sqrt(squared_seconds))  # the whole length over the speed that is reached
    ramp = max(squared_seconds / cruise, _NOWHERE)
    t = np.linspace(0, cruise + ramp, ticks_in(cruise + ramp, dt) + 1)
    rising, falling = np.minimum(t, ramp), np.maximum(t - cruise, 0)
    shares: Array = ((rising**2 - falling**2) / (2 * ramp) + np.maximum(t - ramp, 0)) / cruise
    shares[-1] = 1.0
    return shares


def ticks_in(seconds: float, dt: float) -> int:
    if not seconds / dt <= MAX_TICKS:
        raise InputError(f"it would take {seconds:.3g} s, which is more than {MAX_TICKS:,} steps")
    return steps_for(seconds, dt)


class ToolPath:
    """A line or an arc between two poses, along which the tool turns evenly about one axis."""

    def __init__(self, start: Array, end: Array, via: Array | None = None) -> None:
        self._start, self._chord = start, end[:3, 3] - start[:3, 3]
        self._turn = Rotation.from_matrix(end[:3, :3] @ start[:3, :3].T).as_rotvec()
        self.angle = float(np.linalg.norm(self._turn))  # rad
        self.length, self.radius = float(np.linalg.norm(self._chord)), math.inf  # m
        if via is not None:
            self._bend(via[:3, 3] - start[:3, 3])

    def _bend(self, via: Array) -> None:
        end = self._chord
        normal = np.cross(via, end)
        if np.linalg.norm(normal) <= _STRAIGHT * np.linalg.norm(via) * self.length + _NOWHERE**2:
            raise InputError("the arc's start, via and end lie in one line, so they give no circle")
        self._centre = np.cross(via @ via * end - end @ end * via, normal) / (2 * normal @ normal)
        self.radius = float(np.linalg.norm(self._centre))
        self._onwards = np.cross(normal / np.linalg.norm(normal), -self._centre)
        last = end - self._centre
        self.length = self.radius * (math.atan2(last @ self._onwards, last @ -self._centre) % math.tau)

    def poses(self, shares: Array) -> Array:
        """(n, 3, 4)."""
        places = shares[:, None] * self._chord
        if self.radius < math.inf:
            angles = shares[:, None] * (self.length / self.radius)
            places = self._centre * (1 - np.cos(angles)) + self._onwards * np.sin(angles)
        rotations = Rotation.from_rotvec(shares[:, None] * self._turn).as_matrix() @ self._start[:3, :3]
        return np.concatenate([rotations, (self._start[:3, 3] + places)[:, :, None]], axis=2)
