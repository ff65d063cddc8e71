"""The mouse's pull on a body: a critically damped spring, soft enough for the step. A driven arm is posed instead."""

from dataclasses import dataclass

import numpy as np

from worksite.dynamics.body import Body
from worksite.dynamics.robot import Robot
from worksite.geometry.checks import FURTHEST
from worksite.geometry.vectors import Array, Vec3, norm
from worksite.model.tables import FREE, velocity_at
from worksite.scene.posing import joints_moving, nearest_q

_FREQUENCY = 25.0  # rad/s
_MOST_PER_STEP = 0.25  # rad of that
_HARDEST = 120.0  # m/s²
_SPIN_DAMPING = 0.15  # of the frequency


@dataclass(frozen=True)
class Drag:
    body: Body
    anchor: Vec3  # m, in its frame
    target: Vec3  # m

    def pose_of(self, robot: Robot) -> dict[int, float] | None:
        """By joint, what brings the anchor nearest to the target. None unless this robot's drives alone move it."""
        link = next((name for name, body in robot.links.items() if body is self.body), None)
        if link is None or any(each.joint.kind == FREE for each in robot.machine.links):
            return None
        joints, moving = [joint for joint, _ in robot.joints.values()], joints_moving(robot, link)
        if not moving or any(joints[place].effort == 0 for place in moving):
            return None
        row, anchor = self.body.row, np.append(self.anchor, 1.0)
        in_link = np.array(self.target - row.position) @ np.array(row.rotation)
        goal: Array = robot.machine.link_pose(robot.q, link) @ np.append(in_link, 1.0)
        q = nearest_q(robot, link, lambda pose: pose @ anchor - goal)
        return {place: float(q[place]) for place in moving}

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
