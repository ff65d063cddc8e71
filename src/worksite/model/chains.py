"""Keeps a skeleton's tables in order as links come and go."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.geometry.mass import MassProperties, point_inertia
from worksite.geometry.rotations import rotation_about
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, compose, dot
from worksite.kernel import NONE
from worksite.model.links import Joint, Link
from worksite.model.riders import find_riders
from worksite.model.tables import BALL, FIXED, FREE, PRISMATIC, RELEASED, REVOLUTE, SERVO, BodyRow, Skeleton

DAMPING_TIME = 0.05  # s: the damping of a drive over its stiffness
_FREE_DOFS = 6

BodyMaker = Callable[[Link, MassProperties, Vec3, Mat3], int]
"""Adds a link's body, with a mass, a position and a rotation, and returns its index."""


def mass_properties(body: BodyRow) -> MassProperties:
    return MassProperties(body.mass, body.own_centre, body.own_inertia)


def place_body(body: BodyRow, mass: MassProperties, position: Vec3, rotation: Mat3) -> None:
    body.position, body.rotation, body.centre = position, rotation, position + rotation @ mass.centre
    body.mass, body.own_centre, body.own_inertia = mass.mass, mass.centre, mass.inertia


def starting_pose(joint: Joint, position: Vec3, rotation: Mat3) -> tuple[Vec3, Mat3]:
    """A link's pose, given its parent's. A ball joint counts as straight."""
    position, rotation = position + rotation @ joint.position, compose(rotation, joint.rotation)
    if joint.kind == REVOLUTE:
        return position, compose(rotation, rotation_about(joint.axis, joint.start))
    return (position + (rotation @ joint.axis) * joint.start if joint.kind == PRISMATIC else position), rotation


def _carried_masses(links: Sequence[Link]) -> dict[str, MassProperties]:
    """A kinematic link's mass, as it starts out, goes to the link that carries it."""
    masses = composite_masses(links, lambda joint: joint.kinematic)
    return masses | {link.name: MassProperties() for link in links if link.joint.kinematic and link.parent is not None}


def composite_masses(links: Sequence[Link], includes: Callable[[Joint], bool]) -> dict[str, MassProperties]:
    """Each link's in the starting pose, with those of the links that hang on it by the joints that it `includes`."""
    masses = {link.name: link.mass for link in links}
    for link in reversed(links):
        if link.parent is not None and includes(link.joint):
            masses[link.parent] += masses[link.name].placed(*starting_pose(link.joint, ZERO, IDENTITY))
    return masses


def _load(link: Link, subtrees: dict[str, MassProperties]) -> float:
    """The mass that a joint slides, or the inertia that it turns."""
    mass, axis = subtrees[link.name], link.joint.axis
    if link.joint.kind == PRISMATIC:
        return mass.mass
    return dot(axis, (mass.inertia + point_inertia(mass.mass, mass.centre)) @ axis)


class Chains:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.members: list[list[int]] = []  # each chain's links, parents first
        self._spare_links: list[int] = []

    def add_chain(
        self, links: Sequence[Link], position: Vec3, rotation: Mat3, make_body: BodyMaker, sprung: bool = False
    ) -> dict[str, int]:
        """Returns each link's index by its name. Every free joint begins a chain of its own.

        If `sprung`, so does every joint that has dynamics.
        """
        rows, masses = self.skeleton.links, _carried_masses(links)
        carried = composite_masses(links, lambda joint: True) if sprung else {}
        indices: dict[str, int] = {}
        poses: dict[str | None, tuple[Vec3, Mat3]] = {None: (position, rotation)}
        for link in links:
            poses[link.name] = starting_pose(link.joint, *poses[link.parent])
            body = make_body(link, masses[link.name], *poses[link.name])
            parent = NONE if link.parent is None or link.joint.kind == FREE else indices[link.parent]
            cut = sprung and link.joint.has_coordinate and not link.joint.kinematic
            if starts := cut or parent == NONE:
                self.members.append([])
            chain = len(self.members) - 1 if starts else rows[indices[str(link.parent)]].chain
            indices[link.name] = self.add_link(chain, body, parent, link.joint)
            row = rows[indices[link.name]]
            row.may_ride = link.joint.kind == FIXED and not row.is_still
            if link.parent is None:
                row.origin, row.turn = position + rotation @ row.origin, compose(rotation, row.turn)
            if cut:
                row.set(joint=FREE, parent=NONE, sprung=link.joint.kind, mount=parent, load=_load(link, carried))
        joints = {link.joint.name: indices[link.name] for link in links if link.joint.has_coordinate}
        for link in links:
            if mimic := link.joint.mimic:
                rows[indices[link.name]].set(leader=joints[mimic.joint], ratio=mimic.multiplier, offset=mimic.offset)
        self.lay_out()
        return indices

    def add_link(self, chain: int, body: int, parent: int, joint: Joint) -> int:
        """The link holds its starting position if it has a drive. Call `lay_out` afterwards."""
        links = self.skeleton.links
        if not self._spare_links:
            self._spare_links.append(len(links))
            links.add()
        index = self._spare_links.pop()
        links.zero(index, 1)
        driven = joint.has_coordinate and joint.effort > 0 and not joint.mimic
        strength = joint.effort if driven else joint.friction
        link = links[index].set(body=body, parent=parent, chain=chain, joint=joint.kind, kinematic=joint.kinematic)
        link.set(origin=joint.position, turn=joint.rotation, axis=joint.axis, q=joint.start)
        lower, upper = (-math.inf, math.inf) if joint.mimic else (joint.lower, joint.upper)
        link.set(lower=lower, upper=upper, damping=joint.damping, stiffness=joint.stiffness)
        link.set(damping_time=DAMPING_TIME, leader=NONE, carrier=NONE, actuator=NONE, pd_line=NONE, swing=joint.swing)
        link.set(friction=joint.friction, armature=joint.armature, spring=joint.spring, rest=joint.rest)
        link.set(mode=SERVO if driven else RELEASED, strength=joint.effort)
        link.is_still = joint.kind == FIXED and (parent == NONE or links[parent].is_still)
        link.set(seeks_target=driven, target=joint.start, top_speed=joint.speed, push=strength, pull=strength)
        self.skeleton.bodies[body].link = index
        self.members[chain].append(index)
        return index

    def remove_link(self, index: int) -> None:
        """The link must have no children left. Call `lay_out` afterwards."""
        link = self.skeleton.links[index]
        self.members[link.chain].remove(index)
        self.skeleton.bodies[link.body].link = NONE
        self._spare_links.append(index)

    def lay_out(self) -> None:
        """Number the degrees of freedom afresh. An emptied chain keeps its number."""
        skeleton, links = self.skeleton, self.skeleton.links.array
        moves = (links["joint"] != FIXED) & (links["kinematic"] == 0)
        widths, parents = np.where(links["joint"] == FREE, _FREE_DOFS, moves).tolist(), links["parent"].tolist()
        order: list[int] = []
        dofs: list[tuple[int, int]] = []  # link and parent
        last_dofs, entries = {NONE: NONE}, 0
        skeleton.chains.resize(len(self.members))
        for chain, members in zip(skeleton.chains, self.members, strict=True):
            chain.set(first=len(order), count=len(members), first_dof=len(dofs), first_entry=entries)
            for index in members:
                last_dofs[index] = last_dofs[parents[index]]
                for _ in range(widths[index]):
                    dofs.append((index, last_dofs[index]))
                    last_dofs[index] = len(dofs) - 1
            order += members
            chain.dofs = len(dofs) - chain.first_dof
            entries += chain.dofs**2
        skeleton.matrices.resize(0)  # Entries for joints on different branches are never written, and must be zero.
        skeleton.matrices.resize(entries)
        skeleton.factors.resize(entries)
        skeleton.dofs.resize(len(dofs))
        skeleton.order.fill(order)
        used = skeleton.order.array
        skeleton.followers.fill(used[links["leader"][used] != NONE])
        skeleton.swinging.fill(used[(links["joint"][used] == BALL) & np.isfinite(links["swing"][used])])
        links["last_dof"][used] = [last_dofs[index] for index in order]
        skeleton.dofs.array["link"], skeleton.dofs.array["parent"] = np.array(dofs, np.int64).reshape(-1, 2).T
        find_riders(skeleton)

    def save(self) -> Any:
        """What it keeps beside the skeleton's tables."""
        return list(map(list, self.members)), list(self._spare_links)

    def restore(self, saved: Any) -> None:
        self.members, self._spare_links = list(map(list, saved[0])), list(saved[1])

    # These describe a chain as of the last `update_chains`.

    def dofs(self, chain: int) -> NDArray[np.void]:
        row = self.skeleton.chains[chain]
        return self.skeleton.dofs.array[row.first_dof : row.first_dof + row.dofs]

    def mass_matrix(self, chain: int) -> NDArray[np.float64]:
        row = self.skeleton.chains[chain]
        entries = self.skeleton.matrices.array[row.first_entry : row.first_entry + row.dofs**2]
        return entries.reshape(row.dofs, row.dofs).copy()

    def jacobian(self, index: int, point: Vec3) -> NDArray[np.float64]:
        """From the chain's speeds to a link's spin and the velocity of its point that is at `point`."""
        link = self.skeleton.links[index]
        chain, dofs = self.skeleton.chains[link.chain], self.dofs(link.chain)
        parents, moving, dof = dofs["parent"].tolist(), np.zeros(chain.dofs), link.last_dof
        while dof != NONE:
            moving[dof - chain.first_dof] = 1.0
            dof = parents[dof - chain.first_dof]
        twists: NDArray[np.float64] = dofs["motion"] * moving[:, None]
        twists[:, 3:] += np.cross(twists[:, :3], point - chain.origin)
        return twists.T
