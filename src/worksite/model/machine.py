"""A machine's description, and the rigid-body calculations on it."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from worksite.errors import InputError
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, ZERO, Array, Mat3, Vec3
from worksite.model.chains import Chains, place_body
from worksite.model.links import Link, Loop
from worksite.model.rigid_body import update_chains
from worksite.model.tables import FIXED, FREE, Skeleton

STANDARD_GRAVITY = Vec3(0.0, 0.0, -9.81)  # m/s²
_LEAST_INERTIA = 1e-12  # a joint's own share of what it moves, below which the mass matrix counts as singular


class Machine:
    """An immutable tree of links, from `load_machine`.

    Its calculations take `q` in the order of `joint_names`, with free joints held fixed, gravity
    9.81 m/s² down z, and no damping or limits. A kinematic joint has zeros in their results.
    """

    def __init__(
        self, name: str, links: Sequence[Link], sections: Mapping[str, Any], source: str, loops: Sequence[Loop] = ()
    ) -> None:
        self._loops = tuple(loops)
        self._name = name
        self._links = tuple(links)  # parents first
        self._sections = sections  # the file's tables for other layers, such as [harvester]
        self._source = source  # for messages
        self._moving = [link for link in links if link.joint.has_coordinate]
        self._dynamic = [place for place, link in enumerate(self._moving) if not link.joint.kinematic]
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"<Machine {self._name!r}: {len(self._links)} links, {len(self._moving)} joints>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Machine, (self._name, self._links, self._sections, self._source, self._loops)

    @property
    def name(self) -> str:
        return self._name

    @property
    def link_names(self) -> tuple[str, ...]:
        return tuple(link.name for link in self._links)

    @property
    def joint_names(self) -> tuple[str, ...]:
        """The revolute and prismatic joints, in the order of `q`."""
        return tuple(link.joint.name for link in self._moving)

    @property
    def mass(self) -> float:
        return sum(link.mass.mass for link in self._links)

    def link_pose(self, q: ArrayLike, link: str) -> Array:
        """(4, 4), from the link's frame to the machine's."""
        with self._lock:
            skeleton = self._posed(q).skeleton
            body, pose = skeleton.bodies[skeleton.links[self._index(link)].body], np.eye(4)
            pose[:3, :3], pose[:3, 3] = body.rotation, body.position
            return pose

    def jacobian(self, q: ArrayLike, link: str) -> Array:
        """(6, n), from joint speeds to the velocity of the link's origin and then its spin, in the machine's axes."""
        with self._lock:
            chains, index = self._posed(q), self._index(link)
            origin = chains.skeleton.bodies[chains.skeleton.links[index].body].position
            result = np.zeros((6, len(self._moving)))
            result[:, self._dynamic] = np.roll(chains.jacobian(index, origin), 3, axis=0)
            return result

    def mass_matrix(self, q: ArrayLike) -> Array:
        with self._lock:
            result = np.zeros((len(self._moving),) * 2)
            result[np.ix_(self._dynamic, self._dynamic)] = self._posed(q).mass_matrix(0)
            return result

    def inverse_dynamics(self, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike) -> Array:
        """The joint forces that give the accelerations `qdd`."""
        accelerations, result = self._per_joint("qdd", qdd), np.zeros(len(self._moving))
        with self._lock:
            chains = self._posed(q, qd)
            result[self._dynamic] = chains.mass_matrix(0) @ accelerations[self._dynamic] + chains.dofs(0)["bias"]
            return result

    def forward_dynamics(self, q: ArrayLike, qd: ArrayLike, tau: ArrayLike) -> Array:
        """The accelerations that the joint forces `tau` give."""
        forces, result = self._per_joint("tau", tau), np.zeros(len(self._moving))
        with self._lock:
            chains = self._posed(q, qd)
            matrix = self._require_inertia(chains)
            result[self._dynamic] = np.linalg.solve(matrix, forces[self._dynamic] - chains.dofs(0)["bias"])
            return result

    def _per_joint(self, name: str, values: ArrayLike) -> Array:
        return checks.numbers(f"{name}, with one value for each of joint_names,", values, len(self._moving))

    def _index(self, link: str) -> int:
        if link not in self.link_names:
            raise InputError(f"{self._name} has no link {link!r}. Its links are {', '.join(self.link_names)}")
        return self._bolted_down[1][link]

    @cached_property
    def _bolted_down(self) -> tuple[Chains, dict[str, int]]:
        fixed = [replace(k, joint=replace(k.joint, kind=FIXED)) if k.joint.kind == FREE else k for k in self._links]
        return _standing_alone(fixed)

    def _posed(self, q: ArrayLike, qd: ArrayLike | None = None) -> Chains:
        chains, indices = self._bolted_down
        rows = [indices[link.name] for link in self._moving]
        chains.skeleton.links.array["q"][rows] = self._per_joint("q", q)
        chains.skeleton.links.array["qd"][rows] = 0.0 if qd is None else self._per_joint("qd", qd)
        update_chains(chains.skeleton)
        return chains

    def _require_inertia(self, chains: Chains) -> Array:
        """The mass matrix, unless some joint could move without moving any mass."""
        matrix, dofs = chains.mass_matrix(0), chains.dofs(0)
        left = matrix.copy()
        for row in reversed(range(len(matrix))):
            if not left[row, row] > _LEAST_INERTIA * matrix[row, row]:
                link = self._links[int(dofs["link"][row])]
                raise InputError(
                    f"{self._source}: the joint of link {link.name!r} moves no mass of its own. "
                    "Give the link parts, or a mass and an inertia, or make its joint fixed or kinematic"
                )
            left -= np.outer(left[row], left[row]) / left[row, row]
        return matrix

    def _check_movable(self, links: Sequence[Link]) -> None:
        self._require_inertia(_standing_alone(links)[0])


def _standing_alone(links: Sequence[Link]) -> tuple[Chains, dict[str, int]]:
    chains = Chains(Skeleton(gravity=STANDARD_GRAVITY))

    def make_body(link: Link, mass: MassProperties, position: Vec3, rotation: Mat3) -> int:
        place_body(chains.skeleton.bodies.add(), mass, position, rotation)
        return len(chains.skeleton.bodies) - 1

    return chains, chains.add_chain(links, ZERO, IDENTITY, make_body)
