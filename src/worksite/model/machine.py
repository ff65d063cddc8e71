"""A machine's description, and the rigid-body calculations on it."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from worksite.errors import InputError, OutOfReachError
from worksite.geometry import checks
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, ZERO, Array, Mat3, Vec3
from worksite.kernel import Immutable
from worksite.model.chains import Chains, place_body
from worksite.model.generalised import Generalised
from worksite.model.links import Link, Loop, Mimic
from worksite.model.mechanism import Mechanism
from worksite.model.poses import Kinematics
from worksite.model.reach import Reach, checked_goal, shortfall
from worksite.model.rigid_body import update_chains
from worksite.model.tables import FIXED, FREE, Skeleton

STANDARD_GRAVITY = Vec3(0.0, 0.0, -9.81)  # m/s²
_LEAST_INERTIA = 1e-12  # a joint's own share of what it moves, below which the mass matrix counts as singular


class Machine(Immutable):
    """An immutable tree of links, from `load_machine`.

    Its calculations take `q` in the order of `joint_names`, with free joints held fixed, gravity
    9.81 m/s² down z, loops open, and no damping or limits. A kinematic joint has zeros in their results.

    The full coordinates, one for each joint of `moving_links`, are G·q + offset. They differ from `q` by
    the mimic joints, so the mass matrix is GᵀMG, forces are Gᵀτ and Jacobians JG.
    """

    def __init__(
        self,
        name: str,
        links: Sequence[Link],
        sections: Mapping[str, Any],
        source: str,
        loops: Sequence[Loop] = (),
        warnings: Sequence[str] = (),
        mechanism: Mechanism = Mechanism(),  # noqa: B008
    ) -> None:
        self.loops, self.mechanism = tuple(loops), mechanism
        self._warnings = tuple(warnings)
        self._name = name
        self.links = tuple(links)  # parents first
        self.sections = sections  # the file's tables for other layers, such as [vehicle]
        self.source = source  # for messages
        self.moving_links = [link for link in links if link.joint.has_coordinate]
        self._dynamic = [place for place, link in enumerate(self.moving_links) if not link.joint.kinematic]
        self.independent_links = [link for link in self.moving_links if link.joint.mimic is None]
        self.gearing, self.offsets = _gearing(self.moving_links, self.joint_names)
        self.start_q = np.array([link.joint.start for link in self.independent_links])
        self._reaches: dict[str, Reach] = {}
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"<Machine {self._name!r}: {len(self.links)} links, {len(self.independent_links)} joints>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Machine, (self._name, self.links, self.sections, self.source, self.loops, self._warnings, self.mechanism)

    def with_links(self, links: Sequence[Link]) -> "Machine":
        return Machine(self._name, links, self.sections, self.source, self.loops, self._warnings, self.mechanism)

    @property
    def name(self) -> str:
        return self._name

    @property
    def link_names(self) -> tuple[str, ...]:
        return tuple(link.name for link in self.links if not link.is_virtual)

    @property
    def joint_names(self) -> tuple[str, ...]:
        """Those that mimic no other, in the order of `q`. A ball joint has three, and a free joint none."""
        return tuple(link.joint.name for link in self.independent_links)

    @property
    def actuator_names(self) -> tuple[str, ...]:
        return tuple(actuator.name for actuator in self.mechanism.actuators)

    @property
    def keyframe_names(self) -> tuple[str, ...]:
        return tuple(keyframe.name for keyframe in self.mechanism.keyframes)

    @property
    def mass(self) -> float:
        return sum(link.mass.mass for link in self.links)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was wrong in its file, and what was done about it."""
        return self._warnings

    def link_pose(self, q: ArrayLike, link: str) -> Array:
        """(4, 4), from the link's frame to the machine's."""
        return np.array(self.kinematics.poses(self.full_q(q))[self._place(link)])

    def jacobian(self, q: ArrayLike, link: str, floating: bool = False) -> Array:
        """(6, n), from joint speeds to the velocity of the link's origin and then its spin, in the machine's axes.

        If `floating`, each free joint has six columns too, or else the first link does.
        """
        with self._lock:
            if floating:
                return self._afloat(q).jacobian(self.links[self._place(link)].name)
            chains, index = self._posed(q), self._index(link)
            origin = chains.skeleton.bodies[chains.skeleton.links[index].body].position
            return np.roll(chains.jacobian(index, origin), 3, axis=0) @ self.gearing[self._dynamic]

    def mass_matrix(self, q: ArrayLike, floating: bool = False) -> Array:
        gearing = self.gearing[self._dynamic]
        with self._lock:
            return self._afloat(q).mass_matrix() if floating else gearing.T @ self._posed(q).mass_matrix(0) @ gearing

    def inverse_dynamics(self, q: ArrayLike, qd: ArrayLike, qdd: ArrayLike) -> Array:
        """The joint forces that give the accelerations `qdd`."""
        gearing = self.gearing[self._dynamic]
        accelerations = gearing @ self.per_joint("qdd", qdd)
        with self._lock:
            chains = self._posed(q, qd)
            forces: Array = chains.mass_matrix(0) @ accelerations + chains.dofs(0)["bias"]
        return gearing.T @ forces

    def forward_dynamics(self, q: ArrayLike, qd: ArrayLike, tau: ArrayLike) -> Array:
        """The accelerations that the joint forces `tau` give."""
        gearing = self.gearing[self._dynamic]
        forces, driven = self.per_joint("tau", tau), np.flatnonzero(gearing.any(axis=0))
        with self._lock:
            chains = self._posed(q, qd)
            matrix = (gearing.T @ chains.mass_matrix(0) @ gearing)[np.ix_(driven, driven)]
            forces -= gearing.T @ chains.dofs(0)["bias"]
        self._require_inertia(matrix, [self.independent_links[place] for place in driven])
        result = np.zeros(len(forces))
        result[driven] = np.linalg.solve(matrix, forces[driven])
        return result

    def inverse_kinematics(self, pose: ArrayLike, link: str, start: ArrayLike | None = None) -> Array:
        """A `q` within the limits, near `start`, that gives a link a (4, 4) pose, or only a position."""
        goal, reach = checked_goal(pose), self.reach_of(link)
        near = self.start_q if start is None else self.per_joint("start", start)
        with self._lock:
            solutions, reached = reach.solve(goal, near)
        q: Array = solutions[0]
        if not reached:
            closest = shortfall(goal, self.link_pose(q, link))
            raise OutOfReachError(f"{link} of {self._name} cannot reach that pose. It came within {closest}")
        return q

    def reach_of(self, link: str) -> Reach:
        if not isinstance(link, str) or link not in self._reaches:
            self._reaches[link] = Reach(self.links, self.independent_links, self.links[self._place(link)].name)
        return self._reaches[link]

    def per_joint(self, name: str, values: ArrayLike) -> Array:
        return checks.numbers(f"{name}, with one value for each of joint_names,", values, len(self.independent_links))

    def full_q(self, q: ArrayLike) -> Array:
        """The position of each joint of `moving_links`."""
        return self.gearing @ self.per_joint("q", q) + self.offsets

    def _place(self, link: str) -> int:
        if link not in (names := [each.name for each in self.links]):
            raise InputError(f"{self._name} has no link {link!r}. Its links are {', '.join(self.link_names)}")
        return names.index(link)

    def _index(self, link: str) -> int:
        return self._bolted_down[1][self.links[self._place(link)].name]

    @cached_property
    def kinematics(self) -> Kinematics:
        return Kinematics(self.links)

    @cached_property
    def _bolted_down(self) -> tuple[Chains, dict[str, int]]:
        fixed = [replace(k, joint=replace(k.joint, kind=FIXED)) if k.joint.kind == FREE else k for k in self.links]
        return _standing_alone(fixed)

    @cached_property
    def _unbolted(self) -> tuple[Chains, dict[str, int]]:
        is_free = any(link.joint.kind == FREE for link in self.links)
        return _standing_alone(self.links if is_free else self.floated(True))

    def floated(self, floating: bool) -> list[Link]:
        """Its links, with the first one free or fixed."""
        first, *others = self.links
        if first.joint.has_coordinate and floating:
            raise InputError(f"{self._name} cannot float, because its first link is jointed to the world")
        if first.joint.kind == FIXED and floating and not first.mass.mass and FREE in (k.joint.kind for k in others):
            raise InputError(f"{self._name} has several bodies, with free joints of their own, so leave out floating")
        if first.joint.has_coordinate:
            return list(self.links)
        return [replace(first, joint=replace(first.joint, kind=FREE if floating else FIXED)), *others]

    def _afloat(self, q: ArrayLike) -> Generalised:
        return Generalised(self._posed(q, floating=True), self.links, self._unbolted[1])

    def _posed(self, q: ArrayLike, qd: ArrayLike | None = None, floating: bool = False) -> Chains:
        chains, indices = self._unbolted if floating else self._bolted_down
        rows = [indices[link.name] for link in self.moving_links]
        chains.skeleton.links.array["q"][rows] = self.full_q(q)
        chains.skeleton.links.array["qd"][rows] = 0.0 if qd is None else self.gearing @ self.per_joint("qd", qd)
        update_chains(chains.skeleton)
        return chains

    def _require_inertia(self, matrix: Array, links: Sequence[Link]) -> None:
        """Refuse a mass matrix by which the joint of one of its rows' `links` could move without moving any mass."""
        left = matrix.copy()
        for row in reversed(range(len(matrix))):
            if not left[row, row] > _LEAST_INERTIA * matrix[row, row]:
                raise InputError(
                    f"{self.source}: the joint of link {links[row].name!r} moves no mass of its own. "
                    "Give the link parts, or a mass and an inertia, or make its joint fixed or kinematic"
                )
            left -= np.outer(left[row], left[row]) / left[row, row]

    def check_movable(self, links: Sequence[Link]) -> None:
        chains = _standing_alone(links)[0]
        for chain in range(len(chains.members)):
            moved = [self.links[index] for index in chains.dofs(chain)["link"]]
            self._require_inertia(chains.mass_matrix(chain), moved)


def _gearing(moving: Sequence[Link], independent: Sequence[str]) -> tuple[Array, Array]:
    matrix, offsets = np.zeros((len(moving), len(independent))), np.zeros(len(moving))
    for row, link in enumerate(moving):
        mimic = link.joint.mimic or Mimic(link.joint.name)
        matrix[row, independent.index(mimic.joint)], offsets[row] = mimic.multiplier, mimic.offset
    return matrix, offsets


def _standing_alone(links: Sequence[Link]) -> tuple[Chains, dict[str, int]]:
    chains = Chains(Skeleton(gravity=STANDARD_GRAVITY))

    def make_body(link: Link, mass: MassProperties, position: Vec3, rotation: Mat3) -> int:
        place_body(chains.skeleton.bodies.add(), mass, position, rotation)
        return len(chains.skeleton.bodies) - 1

    return chains, chains.add_chain(links, ZERO, IDENTITY, make_body)
