"""Where links stand, worked out without the compiler."""

from collections.abc import Sequence

import numpy as np

from worksite.geometry.rotations import pose_of, rotation_by
from worksite.geometry.vectors import Array, Vec3, skew
from worksite.model.links import Link
from worksite.model.tables import BALL, PRISMATIC, REVOLUTE


class Kinematics:
    """A joint's transform is A + B·sin q + C·cos q + D·q, with constant 4 × 4 matrices."""

    def __init__(self, links: Sequence[Link]) -> None:
        places = {link.name: place for place, link in enumerate(links)}
        self._parents = [(place, places[link.parent]) for place, link in enumerate(links) if link.parent is not None]
        self._moving = [place for place, link in enumerate(links) if link.joint.has_coordinate]
        self._balls = [place for place, link in enumerate(links) if link.joint.kind == BALL]
        self.start = np.array([links[place].joint.start for place in self._moving])
        self._terms = np.zeros((len(links), 4, 4, 4))
        for terms, joint in zip(self._terms, (link.joint for link in links), strict=True):
            terms[0], origin = np.eye(4), pose_of(joint.position, joint.rotation)
            if joint.kind == REVOLUTE:
                along = np.outer(joint.axis, joint.axis)
                terms[:3, :3, :3] = along, np.array(skew(joint.axis)), np.eye(3) - along
            elif joint.kind == PRISMATIC:
                terms[3, :3, 3] = joint.axis
            terms[:] = origin @ terms

    def poses(self, coordinates: Array) -> Array:
        """(links, 4, 4), from one value for each joint that has a coordinate, mimics included."""
        q = np.zeros((len(self._terms), 1, 1))
        q[self._moving, 0, 0] = coordinates
        a, b, c, d = self._terms.swapaxes(0, 1)
        poses: Array = a + b * np.sin(q) + c * np.cos(q) + d * q
        for place in self._balls:
            poses[place, :3, :3] = rotation_by(Vec3(*q[place - 2 : place + 1, 0, 0].tolist()))
        for place, parent in self._parents:
            poses[place] = poses[parent] @ poses[place]
        return poses
