"""The mouse's pull on a body: a critically damped spring, soft enough for the step."""

from dataclasses import dataclass

import numpy as np

from worksite.dynamics.body import Body
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Vec3, norm
from worksite.model.tables import velocity_at

_FREQUENCY = 25.0  # rad/s
_MOST_PER_STEP = 0.25  # rad of that
_HARDEST = 120.0  # m/s²
_SPIN_DAMPING = 0.15  # of the frequency


@dataclass(frozen=True)
class Drag:
    body: Body
    anchor: Vec3  # m, in its frame
    target: Vec3  # m

    def pull(self, dt: float) -> None:
        body = self.body
        if body.ended or body.is_static or body.mass <= 0:
            return
        row, frequency = body.row, min(_FREQUENCY, _MOST_PER_STEP / dt)
        point = row.position + row.rotation @ self.anchor
        if norm(point) > FURTHEST:
            return
        wanted = (self.target - point) * frequency**2 - velocity_at(row, point) * (2 * frequency)
        wanted *= _HARDEST / max(norm(wanted), _HARDEST)
        damping = body.inertia @ body.angular_velocity * (-_SPIN_DAMPING * frequency)
        body.apply_force(wanted * _least_mass(body, point - row.centre), point + body.engine.origin, damping)


def _least_mass(body: Body, arm: Vec3) -> float:
    """That it seems to have at a point, in the direction in which it gives way most easily."""
    lever = np.cross(np.eye(3), arm)
    yielding = np.eye(3) / body.mass + lever @ np.linalg.pinv(body.inertia) @ lever.T
    return 1 / float(np.linalg.eigvalsh(yielding)[-1])
