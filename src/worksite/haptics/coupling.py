"""The world's side of touching: its poses go to the proxy, and the proxy's loads come back as springs.

The device sees each body glide through the last step, so it sees the past by one step. The world
makes up half of that by leading the hand's position, and the rest is felt as a little drag, which
keeps the pair from buzzing.
"""

from collections.abc import Sequence

import numpy as np

from worksite.dynamics.tugs import couple_tugs
from worksite.dynamics.world import World
from worksite.geometry.vectors import ZERO, Array, Vec3, across, norm
from worksite.haptics.messages import vectors_in
from worksite.haptics.renderer import GRAB_STIFFNESS
from worksite.model.figures import Figure

Numbers = Sequence[float]
"""A `Load` as its carrier, anchor, point, push and force."""

_LEAD = 0.5  # steps
_HOLD_DAMPING = 4.0  # steps: damping over stiffness
_TURNING_TIME = 0.1  # s in which a held body's spin dies away
_FIRM = 1e-3  # kg·m²/kg: the least inertia that is damped, as a gripping hand's is


class Coupling:
    def __init__(self, world: World) -> None:
        couple_tugs.prepare()
        self._world = world
        self._handles = world._handles()
        self.figures: list[Figure] = [figure for figure in world._figures() if figure.parts]
        self._bodies = [figure.body for figure in self.figures]

    @property
    def is_current(self) -> bool:
        """False once bodies have come or gone."""
        return self._world._handles() == self._handles

    def poses(self) -> Array:
        rows = self._world._engine.bodies.array[self._bodies]
        return np.concatenate([rows["rotation"], rows["position"][:, :, None]], axis=2)

    def pull(self, loads: Sequence[Numbers], velocity: Vec3, firmness: float, dt: float) -> None:
        """Set the springs for the coming `dt` seconds. `velocity` is the hand's, and `firmness` in N/m."""
        engine = self._world._engine
        for carrier, *numbers in loads:
            anchor, point, push, force = vectors_in(numbers)
            handle = self._handles[self._bodies[int(carrier)]]
            if handle._ended:
                continue
            body, stiffness, lead = handle._row, firmness, _LEAD * dt
            tug = engine.state.tugs.add().set(body=handle._index, anchor=anchor, push=push)
            if push == ZERO:
                stiffness, lead = min(stiffness, GRAB_STIFFNESS), lead + _HOLD_DAMPING * dt
                inertia = float(np.trace(body.own_inertia)) / 3 + body.mass * (
                    norm(anchor - body.own_centre) ** 2 + _FIRM
                )
                tug.set(damping=stiffness * _HOLD_DAMPING * dt, turning_damping=inertia / _TURNING_TIME)
            tug.set(stiffness=stiffness, target=point + force * (1 / stiffness) + velocity * lead)
            tug.friction = norm(across(force, push))
            engine.wake(handle._index)
