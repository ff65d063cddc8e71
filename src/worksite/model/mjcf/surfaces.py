"""Each geom's material and priority, such that pairs get the friction that MuJoCo gives them."""

import math

import numpy as np
from mujoco import mjtFricMix, mjtGeom

from worksite.geometry.vectors import Array
from worksite.model.material import Material
from worksite.model.mjcf.contact_filter import ContactFilter
from worksite.model.mjcf.source import Source

_ORDINARY = 1000  # our priority for MuJoCo's 0, since ours start at 1
_FRICTIONLESS, _ROLLING = 1, 6  # condim
ROUND = [int(kind) for kind in (mjtGeom.mjGEOM_SPHERE, mjtGeom.mjGEOM_CAPSULE, mjtGeom.mjGEOM_CYLINDER)]


class Surfaces:
    def __init__(self, source: Source, contacts: ContactFilter) -> None:
        model, self._source, self._contacts = source.model, source, contacts
        self.priorities = np.maximum(model.geom_priority.astype(np.int64) + _ORDINARY, 1)
        # A frictionless geom still lends its friction to a pair with one of the same priority that has some.
        slips = model.geom_condim == _FRICTIONLESS
        slips &= (model.geom_priority > 0) | slips[contacts.collides].all()
        self._frictions: Array = np.where(slips, 0.0, model.geom_friction[:, 0])
        if model.opt.fricmix == mjtFricMix.mjFRICMIX_MIN:
            self.priorities[model.geom_priority == 0] = 0
        # Critical for the heaviest body on two such springs in series, since MuJoCo's contacts hardly bounce.
        self._damping = 2 * math.sqrt(2 * Material.stiffness * model.body_subtreemass[source.moves].max(initial=0))
        self._paired = {ends: self._of_pair(index) for ends, index in contacts.pairs.items()}
        self._heed_pairs()
        self._compare()

    def material(self, geom: int) -> Material:
        model = self._source.model
        rolls = model.geom_condim[geom] == _ROLLING and model.geom_type[geom] in ROUND
        rolling = float(model.geom_friction[geom, 2] / model.geom_size[geom, 0]) if rolls else 0.0
        return Material(friction=float(self._frictions[geom]), damping=self._damping, rolling_resistance=rolling)

    def _of_pair(self, index: int) -> float:
        model = self._source.model
        return 0.0 if model.pair_dim[index] == _FRICTIONLESS else float(model.pair_friction[index, 0])

    def _heed_pairs(self) -> None:
        """A geom that collides only in pairs, which all have one friction, imposes that."""
        wanted: dict[int, set[float]] = {}
        for ends, friction in self._paired.items():
            for geom in ends:
                wanted.setdefault(geom, set()).add(friction)
        highest = self.priorities.max(initial=0) + 1
        for geom, frictions in wanted.items():
            if self._contacts.only_paired[geom]:
                self._frictions[geom] = min(frictions)
                self.priorities[geom] = highest if len(frictions) == 1 else self.priorities[geom]

    def _compare(self) -> None:
        source, frictions, priorities = self._source, self._frictions, self.priorities
        paired: dict[int, dict[int, float]] = {}
        for ends, friction in self._paired.items():
            paired.setdefault(min(ends), {})[max(ends)] = friction
        for geom in np.flatnonzero(self._contacts.collides).tolist():
            ours = _by_priority(priorities, geom, frictions, np.maximum(frictions[geom], frictions))
            ours = np.where(priorities * priorities[geom] == 0, np.minimum(frictions[geom], frictions), ours)
            theirs = self._in_mujoco(geom)
            theirs[list(paired.get(geom, ()))] = list(paired.get(geom, {}).values())
            differs = self._contacts.partners(geom) & ~np.isclose(ours, theirs, atol=1e-4)
            others = np.flatnonzero(differs[geom:]) + geom
            fault = "these geoms have other friction against each other than in MuJoCo"
            source.warn(fault, (source.geoms[each] for each in ([geom, *others] if len(others) else ())))

    def _in_mujoco(self, geom: int) -> Array:
        """Its friction with each other geom."""
        model = self._source.model
        frictions, dimensions, priorities = model.geom_friction[:, 0], model.geom_condim, model.geom_priority
        rules = {
            int(mjtFricMix.mjFRICMIX_MIN): np.minimum(frictions[geom], frictions),
            int(mjtFricMix.mjFRICMIX_GEOMETRIC): np.sqrt(frictions[geom] * frictions),
        }
        mixed = rules.get(int(model.opt.fricmix), np.maximum(frictions[geom], frictions))
        dimension = _by_priority(priorities, geom, dimensions, np.maximum(dimensions[geom], dimensions))
        return np.where(dimension == _FRICTIONLESS, 0.0, _by_priority(priorities, geom, frictions, mixed))


def _by_priority(priorities: np.ndarray, geom: int, values: Array, at_a_tie: Array) -> Array:
    return np.where(
        priorities == priorities[geom], at_a_tie, np.where(priorities > priorities[geom], values, values[geom])
    )
