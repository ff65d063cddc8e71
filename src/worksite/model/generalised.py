"""Mass matrices and Jacobians in the speeds that users know: a machine's joints', and six for each free joint.

Those six are as in MuJoCo: the velocity of the link's origin in the world's axes, then its spin in its own.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from worksite.geometry.vectors import Array, skew
from worksite.model.chains import Chains
from worksite.model.links import Link
from worksite.model.tables import FREE, FREE_SPIN, FREE_VELOCITY


class Generalised:
    """Of links as of their chains' last `fill_mass_and_bias`."""

    def __init__(self, chains: Chains, links: Sequence[Link], indices: Mapping[str, int]) -> None:
        skeleton, self._chains, self._indices = chains.skeleton, chains, indices
        rows = [skeleton.links[indices[link.name]] for link in links]
        own = [link.joint.has_coordinate and not link.joint.mimic for link in links]
        widths = [6 if row.joint == FREE else int(counts) for row, counts in zip(rows, own, strict=True)]
        starts = np.cumsum([0, *widths]).tolist()
        columns = {link.joint.name: start for link, start, counts in zip(links, starts, own, strict=False) if counts}
        self._numbers = sorted({row.chain for row in rows})
        self._to_dofs = np.zeros((len(skeleton.dofs), starts[-1]))
        self.speeds = np.zeros(starts[-1])
        for link, row, start in zip(links, rows, starts, strict=False):
            if row.joint == FREE:
                self._add_free(indices[link.name], start)
            elif link.joint.has_coordinate:
                mimic = link.joint.mimic
                column, ratio = (columns[mimic.joint], mimic.multiplier) if mimic else (start, 1.0)
                self.speeds[column] += 0.0 if mimic else row.qd
                if not row.kinematic:
                    self._to_dofs[row.last_dof, column] = ratio

    def _add_free(self, index: int, start: int) -> None:
        link = self._chains.skeleton.links[index]
        body = self._chains.skeleton.bodies[link.body]
        rotation, lever = np.array(body.rotation), np.array(skew(body.position - body.centre))
        spins, velocities = (self._to_dofs[link.last_dof + first :][:3, start:] for first in (FREE_SPIN, FREE_VELOCITY))
        spins[:, 3:6], velocities[:, :3], velocities[:, 3:6] = rotation, np.eye(3), lever @ rotation
        self.speeds[start : start + 6] = [*(np.array(body.velocity) - lever @ body.spin), *(rotation.T @ body.spin)]

    def _of_chain(self, number: int) -> Array:
        chain = self._chains.skeleton.chains[number]
        return self._to_dofs[chain.first_dof : chain.first_dof + chain.dofs]

    def mass_matrix(self) -> Array:
        parts = [self._of_chain(k).T @ self._chains.mass_matrix(k) @ self._of_chain(k) for k in self._numbers]
        return np.array(np.sum(parts, axis=0))

    def jacobian(self, link: str) -> Array:
        """To the velocity of a link's origin, and then its spin."""
        skeleton = self._chains.skeleton
        row = skeleton.links[index := self._indices[link]]
        twists = self._chains.jacobian(index, skeleton.bodies[row.body].position)
        return np.roll(twists, 3, axis=0) @ self._of_chain(row.chain)
