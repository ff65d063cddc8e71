"""Speed and separation monitoring, after ISO/TS 15066.

The robot keeps S = v_h·(T_r + T_s) + v_r·T_r + S_s + C + Z_d + Z_r from every person. It brakes
evenly, so S_s = v_r·T_s/2, and the distance that it has gives the speed v_r that it may use.
"""

import math
from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.ndimage import maximum_filter1d

from worksite.cell.schema import SafetyTable
from worksite.geometry.vectors import Array, clamp

_EVERY = 0.05  # s between the samples at which speeds are worked out
_STILL = 1e-9  # m/s
_AT_A_TIME = 500  # poses, so that a long move takes little memory


def standing_distance(safety: SafetyTable) -> float:
    """S for a robot at rest, m."""
    fixed = safety.intrusion + safety.person_uncertainty + safety.robot_uncertainty
    return safety.person_speed * (safety.reaction_time + safety.stopping_time) + fixed


class SeparationMonitor:
    """Scales one robot's speed along its path, so that it can always stop before a person reaches it."""

    def __init__(self, safety: SafetyTable, corner_places: Callable[[Array], Array], dt: float) -> None:
        self._safety, self._corner_places, self._dt = safety, corner_places, dt
        self._seen: deque[float] = deque(maxlen=round(safety.reaction_time / dt) + 1)
        self._stride, self._ahead = max(round(_EVERY / dt), 1), list[float]()
        self._scale: float | None = None
        self._waits, self._samples = True, np.zeros(0)
        self._standing = standing_distance(safety)

    @property
    def is_moving(self) -> bool:
        return not self._waits and bool(self._scale)

    def begin(self, samples: Array) -> None:
        self._samples, self._ahead = samples, []
        self._waits, self._scale = bool((samples == samples[0]).all()), None  # From rest, it may start at any scale.

    def _top_speed(self, clock: float) -> float:
        """m/s: v_r as programmed. It is that of the fastest point, from this sample until the robot could stop."""
        if not self._ahead:
            poses = self._samples[np.r_[0 : len(self._samples) : self._stride, -1]]
            parts = (self._corner_places(poses[k : k + _AT_A_TIME + 1]) for k in range(0, len(poses) - 1, _AT_A_TIME))
            strides = [np.linalg.norm(np.diff(places, axis=0), axis=2).max(axis=1) for places in parts]
            speeds = np.concatenate(strides) / (self._stride * self._dt)
            window = math.ceil((self._safety.reaction_time + self._safety.stopping_time) / _EVERY) + 1
            self._ahead = maximum_filter1d(speeds, window, origin=-(window // 2), mode="nearest").tolist()
        return max(self._ahead[int(clock) // self._stride], _STILL)

    def speed_scale(self, distance: float, clock: float) -> float:
        """The share of its speed for the coming tick. It acts on a distance only after its reaction time."""
        safety = self._safety
        self._seen.append(distance)
        if self._waits:
            return 1.0
        allowed = (self._seen[0] - self._standing) / (safety.reaction_time + safety.stopping_time / 2)
        wanted = 1.0 if allowed == math.inf else clamp(allowed / self._top_speed(clock), 0.0, 1.0)
        change = self._dt / safety.stopping_time
        self._scale = wanted if self._scale is None else clamp(wanted, self._scale - change, self._scale + change)
        return self._scale
