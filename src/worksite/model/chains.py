"""Keeps a skeleton's tables in order as links come and go."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from worksite.geometry.mass import MassProperties
from worksite.geometry.rotations import rotation_about
from worksite.geometry.vectors import IDENTITY, ZERO, Mat3, Vec3, compose
from worksite.model.links import Joint, Link
from worksite.model.rigid_body import update_chains
from worksite.model.tables import FIXED, FREE, NONE, PRISMATIC, REVOLUTE, BodyRow, Skeleton

BodyMaker = Callable[[Link, MassProperties, Vec3, Mat3], int]
"""Adds a link's body, with a mass, a position and a rotation, and returns its index."""


def mass_properties(body: BodyRow) -> MassProperties:
    return MassProperties(body.mass, body.own_centre, body.own_inertia)


def place_body(body: BodyRow, mass: MassProperties, position: Vec3, rotation: Mat3) -> None:
    body.position, body.rotation, body.centre = position, rotation, position + rotation @ mass.centre
    body.mass, body.own_centre, body.own_inertia = mass.mass, mass.centre, mass.inertia


def _starting_pose(joint: Joint, position: Vec3, rotation: Mat3) -> tuple[Vec3, Mat3]:
    """A link's pose, given its parent's."""
    position, rotation = position + rotation @ joint.position, compose(rotation, joint.rotation)
    if joint.kind == REVOLUTE:
        return position, compose(rotation, rotation_about(joint.axis, joint.start))
    return (position + (rotation @ joint.axis) * joint.start if joint.kind == PRISMATIC else position), rotation


def _carried_masses(links: Sequence[Link]) -> dict[str, MassProperties]:
    """A kinematic link's mass, as it starts out, goes to the link that carries it."""
    masses = {link.name: link.mass for link in links}
    for link in reversed(links):
        if link.joint.kinematic and link.parent is not None:
            masses[link.parent] += masses[link.name].placed(*_starting_pose(link.joint, ZERO, IDENTITY))
            masses[link.name] = MassProperties()
    return masses


class Chains:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton = skeleton
        self.members: list[list[int]] = []  # each chain's links, parents first
        self._spare_links: list[int] = []

    def add_chain(self, links: Sequence[Link], position: Vec3, rotation: Mat3, make_body: BodyMaker) -> dict[str, int]:
        """Returns each link's index by its name."""
        self.members.append([])
        masses = _carried_masses(links)
        indices: dict[str, int] = {}
        poses: dict[str | None, tuple[Vec3, Mat3]] = {None: (position, rotation)}
        for link in links:
            poses[link.name] = _starting_pose(link.joint, *poses[link.parent])
            body = make_body(link, masses[link.name], *poses[link.name])
            parent = NONE if link.parent is None or link.joint.kind == FREE else indices[link.parent]
            indices[link.name] = self.add_link(len(self.members) - 1, body, parent, link.joint)
            if link.parent is None:
                root = self.skeleton.links[indices[link.name]]
                root.origin, root.turn = position + rotation @ root.origin, compose(rotation, root.turn)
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
        driven = joint.has_coordinate and joint.effort > 0
        strength = joint.effort if driven else joint.friction
        links[index].set(body=body, parent=parent, chain=chain, joint=joint.kind, kinematic=joint.kinematic)
        links[index].set(origin=joint.position, turn=joint.rotation, axis=joint.axis, q=joint.start)
        links[index].set(lower=joint.lower, upper=joint.upper, damping=joint.damping, stiffness=joint.stiffness)
        links[index].set(seeks_target=driven, target=joint.start, top_speed=joint.speed, push=strength, pull=strength)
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
        widths, parents = np.where(links["joint"] == FREE, 6, moves).tolist(), links["parent"].tolist()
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
        for table, count in ((skeleton.order, len(order)), (skeleton.dofs, len(dofs)), (skeleton.matrices, entries)):
            table.resize(count)
        skeleton.order.array[:], links["last_dof"][order] = order, [last_dofs[index] for index in order]
        skeleton.dofs.array["link"], skeleton.dofs.array["parent"] = np.array(dofs, np.int64).reshape(-1, 2).T
        update_chains(skeleton)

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
