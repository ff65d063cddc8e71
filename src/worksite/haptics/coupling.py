"""The world's side of touching: its poses go to the proxy, and the proxy's loads come back as springs.

The device sees each body glide through the last step, so it sees the past by one step. The world
makes up half of that by leading the hand's position, and the rest is felt as a little drag, which
keeps the pair from buzzing.
"""

from collections.abc import Sequence

import numpy as np

from worksite.dynamics.engine import Id
from worksite.dynamics.spring_joints import ALL, advance_spring_joints, couple_spring_joints
from worksite.dynamics.springs import axes_about, spring_joint
from worksite.dynamics.world import World
from worksite.geometry.vectors import ZERO, Array, Vec3, across, norm
from worksite.haptics.messages import vectors_in
from worksite.haptics.renderer import GRAB_STIFFNESS
from worksite.kernel import NONE
from worksite.model.figures import Figure

Numbers = Sequence[float]
"""A `Load` as its carrier, anchor, point, push and force."""

_LEAD = 0.5  # steps
_HOLD_DAMPING = 4.0  # steps: damping over stiffness
_TURNING_TIME = 0.1  # s in which a held body's spin dies away
_FIRM = 1e-3  # kg·m²/kg: the least inertia that is damped, as a gripping hand's is


class Coupling:
    def __init__(self, world: World) -> None:
        couple_spring_joints.prepare()
        advance_spring_joints.prepare()
        self._world = world
        self._handles = world.handles.all()
        self.figures: list[Figure] = [figure for figure in world.figures() if figure.parts]
        self._bodies = [figure.body for figure in self.figures]
        self._generations = world.engine.bodies.array["generation"][self._bodies]

    @property
    def is_current(self) -> bool:
        """False once bodies have come or gone."""
        return self._world.handles.all() == self._handles

    def poses(self) -> Array:
        """(3, 4) for each figure. That of a body which has gone has zeros for its rotation."""
        rows = self._world.engine.bodies.array[self._bodies]
        rows["rotation"][rows["generation"] != self._generations] = 0.0
        return np.concatenate([rows["rotation"], (rows["position"] + self._world.engine.origin)[:, :, None]], axis=2)

    def pull(self, loads: Sequence[Numbers], velocity: Vec3, firmness: float, dt: float) -> list[Id]:
        """Add the joints for the coming `dt` seconds. `velocity` is the hand's, and `firmness` in N/m."""
        engine, joints = self._world.engine, []
        for carrier, *numbers in loads:
            anchor, point, push, force = vectors_in(numbers)
            handle = self._handles[self._bodies[int(carrier)]]
            if handle.ended:
                continue
            body, stiffness, lead = handle.row, firmness, _LEAD * dt
            joint = spring_joint(handle.index, NONE).set(anchor_a=anchor, always_implicit=True)
            if push == ZERO:
                stiffness, lead = min(stiffness, GRAB_STIFFNESS), lead + _HOLD_DAMPING * dt
                lever = norm(anchor - body.own_centre)
                inertia = float(np.trace(body.own_inertia)) / 3 + body.mass * (lever**2 + _FIRM)
                joint.set(damping=stiffness * _HOLD_DAMPING * dt, turning_damping=inertia / _TURNING_TIME)
                joint.set(held_turns=ALL, axes_a=body.rotation)
            else:
                joint.set(
                    held_moves=ALL - 1, presses=True, axes_b=axes_about(push), max_force=norm(across(force, push))
                )
            joint.set(stiffness=stiffness, anchor_b=point - engine.origin + force * (1 / stiffness) + velocity * lead)
            joints.append(engine.add_joint(joint))
        return joints
