"""A stem as a beam of a few straight sections, each on a spring hinge at its foot.

A hinge stands for the bending of the wood on both sides of it. It is as soft as makes that wood's share of the tree's
sag come out right, by the unit-load method, when the whole tree is held level by its butt.
"""

import numpy as np

from worksite.forest.form import PROFILE, TreeForm
from worksite.forest.strength import rigidity
from worksite.geometry.vectors import Array, norm
from worksite.model.machine import STANDARD_GRAVITY

_HINGES, _SAPLING_HINGES = np.array([0.0, 0.17, 0.37, 0.57, 0.77]), np.array([0.0, 0.3, 0.62])  # of the height
_SAPLING = 7.0  # m
_LOWER_SHARE = 0.47  # of a section, whose bending goes to the hinge at its foot
_GAUGE = 0.93  # of the height: where the sag is right
_SLICES = 200
_MOST_BUCKLING = 0.5  # of the weight under which it would buckle


def hinge_heights(form: TreeForm) -> Array:
    """m. The first is at the ground."""
    heights: Array = (_HINGES if form.height > _SAPLING else _SAPLING_HINGES) * form.height
    return heights


class Beam:
    """A tree that is too slender to stand with typical wood does stand, so its wood is taken to be stiffer."""

    def __init__(self, form: TreeForm) -> None:
        self.heights = hinges = hinge_heights(form)
        self.ends = np.append(hinges[:-1] + _LOWER_SHARE * np.diff(hinges), form.height)  # m, of each one's wood
        edges, branches = np.linspace(0.0, form.height, _SLICES + 1), form.branches
        middles, gauge = (edges[1:] + edges[:-1]) / 2, _GAUGE * form.height
        masses = form.density * form.taper.volumes(edges)
        masses += np.histogram(branches.starts[:, 2], edges, weights=branches.masses)[0]
        moments = np.append(np.cumsum(np.cumsum(masses[:0:-1]))[::-1], 0.0) * edges[1]  # kg·m of all above each slice
        shares = moments * np.maximum(gauge - middles, 0.0) * edges[1] / rigidity(form, middles)
        sags, at_hinges = np.append(0.0, np.cumsum(shares)), np.maximum(middles - hinges[:, None], 0.0) @ masses
        self.levers = at_hinges * (gauge - hinges)  # kg·m²: a hinge's share of the sag, over its compliance
        compliances = np.diff(np.interp(self.ends, edges, sags), prepend=0.0) / self.levers
        toppling = norm(STANDARD_GRAVITY) * np.minimum.outer(at_hinges, at_hinges)
        buckling = np.linalg.eigvalsh(np.sqrt(np.outer(compliances, compliances)) * toppling)[-1]
        softness = min(1.0, _MOST_BUCKLING / buckling)
        self.compliances = compliances * softness  # rad/N·m, while it stands
        self.sags = np.interp(PROFILE * form.height, edges, sags) * softness  # s²: from the wood below, for each m/s²
