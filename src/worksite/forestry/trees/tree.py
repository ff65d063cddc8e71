"""One tree, from standing to its last top."""

from enum import Enum, auto

import numpy as np

from worksite.collision.volumes import set_material
from worksite.dynamics.engine import Engine
from worksite.forestry import layers
from worksite.forestry.trees.form import TreeForm
from worksite.forestry.trees.levels import Levels, outline, round_wood, set_layer
from worksite.geometry.mass import MassProperties
from worksite.geometry.vectors import IDENTITY, Z_AXIS, Vec3
from worksite.model.chains import mass_properties

_DOWN = 0.45  # sine of a stem's rise, below which it counts as fallen
_ROOT_DEPTH = 0.5  # m by which a stump goes on down, so that no gap opens under it on a slope


class Stage(Enum):
    STANDING = auto()
    FELLED = auto()
    GONE = auto()  # what was left has become slash


class Tree:
    """Its body keeps the frame that it had when standing, so z is always height on the stem."""

    def __init__(self, engine: Engine, index: int, form: TreeForm, base: Vec3) -> None:
        self.index = index  # in the stand
        self.form, self.base = form, base
        self.stage = Stage.STANDING
        self.butt = 0.0  # m: the height of its lowest remaining wood
        self.stump_height = 0.0  # m, once it is felled
        self.cuts: list[float] = []  # m: every height at which it has been parted, from the stump up
        self.body = engine.add_body(outline(form), MassProperties(form.mass), base, IDENTITY, static=True)
        self.row = engine.bodies[self.body]
        self._engine = engine
        self._levels: Levels | None = None
        self.branches_cut = 0
        engine.store.defer(self.body, self._build)

    def _build(self) -> None:
        levels = Levels(self.form)
        self._engine.store.set_volumes(self.body, levels.volumes)
        self._engine.set_mass(self.body, self.form.whole_mass())
        self._levels = levels

    @property
    def levels(self) -> Levels:
        self._engine.store.build_now(self.body)
        assert self._levels is not None
        return self._levels

    def fell(self, height: float) -> int:
        """Part it from its stump, and return the stump's body."""
        engine, form, levels = self._engine, self.form, self.levels
        stump, stump_mass = round_wood(form, np.array([0.0, height]), layers.TIMBER), form.stem_mass(0.0, height)
        stump["own_centre"][0, 2] -= _ROOT_DEPTH / 2
        stump["half"][0, 2] += _ROOT_DEPTH / 2
        set_material(stump, layers.STUMP)
        engine.set_mass(self.body, mass_properties(engine.bodies[self.body]) - stump_mass)
        engine.set_loose(self.body)
        levels.fell(engine.store.volumes(self.body))
        self.stage, self.stump_height = Stage.FELLED, height
        self._trim(height)
        return engine.add_body(stump, stump_mass, self.base, IDENTITY, static=True)

    def cut_log(self, height: float) -> int:
        """Saw off everything below a height, and return the log's body."""
        log = round_wood(self.form, np.array([self.butt, height]), layers.TIMBER)
        set_material(log, layers.LOG)
        body = self._engine.add_piece(self.body, log, self.form.stem_mass(self.butt, height))
        self._trim(height)
        return body

    def cut_branches(self, below: float) -> list[int]:
        """Shear off the branches that grow below a height, and return their bodies."""
        branches, first = self.form.branches, self.branches_cut
        if first == len(branches.masses) or branches.starts[first, 2] > below:
            return []
        engine, levels = self._engine, self.levels
        self.branches_cut = end = int(np.searchsorted(branches.starts[:, 2], below, "right"))
        loose = engine.store.volumes(self.body)[levels.branch_rows[first:end]]
        set_material(loose, layers.LOOSE_BRANCH)
        set_layer(loose, layers.BRUSH)
        bodies = [
            engine.add_piece(self.body, loose[k : k + 1], branches.mass_of(first + k)) for k in range(end - first)
        ]
        levels.trim_crown(engine.store.volumes(self.body), first, end)
        engine.store.refit(self.body)
        return bodies

    @property
    def mass(self) -> float:
        return self.row.mass

    @property
    def axis(self) -> Vec3:
        """From butt to top."""
        return self.row.rotation @ Z_AXIS

    @property
    def is_down(self) -> bool:
        return self.axis.z < _DOWN

    def end(self) -> None:
        self.stage, self._levels = Stage.GONE, None
        self.form.forget_details()

    def _trim(self, height: float) -> None:
        self.butt = height
        self.cuts.append(height)
        self.levels.trim_stem(self._engine.store.volumes(self.body), height)
        self._engine.store.refit(self.body)
