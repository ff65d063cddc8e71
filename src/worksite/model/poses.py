"""Where links stand, worked out without the compiler."""

from collections.abc import Sequence

import numpy as np

from worksite.geometry.vectors import Array, skew
from worksite.model.links import Link
from worksite.model.tables import PRISMATIC, REVOLUTE


class Kinematics:
    """A joint's transform is A + B·sin q + C·cos q + D·q, with constant 4 × 4 matrices."""

    def __init__(self, links: Sequence[Link]) -> None:
        places = {link.name: place for place, link in enumerate(links)}
        self._parents = [(place, places[link.parent]) for place, link in enumerate(links) if link.parent is not None]
        self._moving = [place for place, link in enumerate(links) if link.joint.has_coordinate]
        self.start = np.array([links[place].joint.start for place in self._moving])
        self._terms = np.zeros((len(links), 4, 4, 4))
        for terms, joint in zip(self._terms, (link.joint for link in links), strict=True):
            terms[0] = origin = np.eye(4)
            origin[:3, :3], origin[:3, 3] = joint.rotation, joint.position
            if joint.kind == REVOLUTE:
                along = np.outer(joint.axis, joint.axis)
                terms[:3, :3, :3] = along, np.array(skew(joint.axis)), np.eye(3) - along
            elif joint.kind == PRISMATIC:
                terms[3, :3, 3] = joint.axis
            terms[:] = origin @ terms

    def poses(self, coordinates: Array) -> Array:
        """(links, 4, 4), from one value for each revolute and prismatic joint, mimics included."""
        q = np.zeros((len(self._terms), 1, 1))
        q[self._moving, 0, 0] = coordinates
        a, b, c, d = self._terms.swapaxes(0, 1)
        poses: Array = a + b * np.sin(q) + c * np.cos(q) + d * q
        for place, parent in self._parents:
            poses[place] = poses[parent] @ poses[place]
        return poses
