"""The ground, the trees, and everything that they are cut into."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from worksite.collision.volumes import volumes_of
from worksite.dynamics.engine import Engine
from worksite.forestry import layers
from worksite.forestry.lengths import LEAST_DBH, LEAST_LOG, is_worth_keeping
from worksite.forestry.pricing import Pricing
from worksite.forestry.site import Site
from worksite.forestry.trees.form import TreeForm
from worksite.forestry.trees.slash import Slash
from worksite.forestry.trees.tree import Stage, Tree
from worksite.geometry.mass import MassProperties
from worksite.geometry.shapes import HeightField
from worksite.geometry.vectors import IDENTITY, Vec3
from worksite.model.parts import Part
from worksite.timber.price_files import load_prices
from worksite.timber.prices import PriceList

_BREAKING_STRESS = 40e6  # Pa, of green wood in bending
_BREAK_HEIGHT = 0.1  # m


@dataclass(frozen=True)
class Log:
    body: int
    tree: Tree
    start: float  # m, height on the stem
    length: float


class Onlooker:
    """Is told of every piece that is made or laid to rest. This one does nothing about it."""

    def felled(self, tree: Tree, stump: int) -> None:
        pass

    def cut(self, log: Log) -> None:
        pass

    def delimbed(self, tree: Tree, first: int, bodies: list[int]) -> None:
        """The bodies are those of its branches from number `first` on."""

    def settled(self, body: int) -> None:
        """It has become slash, and its body is gone."""


class Forest:
    def __init__(self, engine: Engine, site: Site, seed: int, prices: PriceList | None = None) -> None:
        self.engine, self.terrain, self.stand = engine, site.terrain, site.stand
        self.ground = self._add_ground()
        stand, bases = site.stand, site.terrain.height_at(site.stand.x, site.stand.y)
        shapes = [stem and (stem.heights, stem.diameters) for stem in stand.measured or [None] * len(stand)]
        self.trees = [
            Tree(engine, index, TreeForm(species, dbh, height, (seed, row), shapes[index]), Vec3(x, y, z))
            for index, (species, (x, y, z, dbh, height), row) in enumerate(
                zip(
                    stand.species,
                    np.c_[stand.x, stand.y, bases, stand.dbh, stand.height].tolist(),
                    stand.row.tolist(),
                    strict=True,
                )
            )
        ]
        self.places = stand.x + 1j * stand.y
        self.standing = np.ones(len(stand), bool)
        self.wanted = (stand.dbh >= LEAST_DBH) & (True if stand.cut is None else stand.cut)  # to be felled
        self.pricing = Pricing(prices or load_prices(), stand)
        self.sawn: list[Tree] = []  # felled by the saw, in order
        self.stumps: list[int] = []
        self.logs: list[Log] = []
        self.slash = Slash(engine)
        self.onlooker = Onlooker()
        self.has_person_in_danger = False  # Someone on foot is within the machine's danger zone.
        self.lying: dict[int, Tree] = {}  # by body: felled trees that nothing holds
        self._undergrowth = {tree.body: tree for tree in self.trees if tree.form.dbh < LEAST_DBH}
        self._first_mass = self._mass_now()

    def _add_ground(self) -> int:
        field = HeightField(self.terrain.heights, self.terrain.cell)
        masks = {layers.SOIL: layers.MASKS[layers.GROUND] & ~layers.TIMBER, layers.SOIL_UNDER_WOOD: layers.TIMBER}
        volumes = volumes_of([Part(field, soil, layer=layers.GROUND, mask=mask) for soil, mask in masks.items()])
        return self.engine.add_body(volumes, MassProperties(), Vec3(*self.terrain.origin, 0.0), IDENTITY, static=True)

    def standing_near(self, x: float, y: float, radius: float) -> NDArray[np.intp]:
        """Indices in the stand."""
        near = np.flatnonzero(np.abs(self.stand.x - x) < radius)
        return near[self.standing[near] & (np.hypot(self.stand.x[near] - x, self.stand.y[near] - y) < radius)]

    def fell(self, tree: Tree, height: float) -> int:
        """Returns the stump's body."""
        self._part_from_stump(tree, height)
        self.sawn.append(tree)
        return self.stumps[-1]

    def cut_log(self, tree: Tree, height: float) -> int:
        start = tree.butt
        body = tree.cut_log(height)
        log = Log(body, tree, start, height - start)
        if log.length < LEAST_LOG:
            self.slash.watch([body])
        else:
            self.logs.append(log)
        self.onlooker.cut(log)
        return body

    def cut_branches(self, tree: Tree, below: float) -> list[int]:
        first = tree.branches_cut
        if bodies := tree.cut_branches(below):
            self.slash.watch(bodies)
            self.onlooker.delimbed(tree, first, bodies)
        return bodies

    def take_up(self, tree: Tree) -> None:
        self.lying.pop(tree.body, None)
        self.slash.ignore(tree.body)

    def lay_down(self, tree: Tree) -> None:
        """A tree with a log left in it stays a body, and can be taken up again."""
        self.lying[tree.body] = tree
        if not is_worth_keeping(tree):
            self.slash.watch([tree.body])

    def tend(self) -> None:
        """Call this every tenth of a second or so."""
        if self._undergrowth:
            self._break_undergrowth()
        for body in self.slash.gather():
            self.onlooker.settled(body)
            if tree := self.lying.pop(body, None):
                tree.end()

    def _part_from_stump(self, tree: Tree, height: float) -> None:
        self.stumps.append(tree.fell(height))
        self.standing[tree.index] = False
        self._undergrowth.pop(tree.body, None)
        self.onlooker.felled(tree, self.stumps[-1])

    def _break_undergrowth(self) -> None:
        """A sapling snaps when it is bent too hard. Timber trees only bend."""
        space = self.engine.space
        pairs = space.pairs.array
        touched = zip(pairs["body_a"].tolist(), pairs["body_b"].tolist(), strict=True)
        moments: dict[Tree, float] = {}
        for index, (a, b) in enumerate(touched):
            if tree := self._undergrowth.get(a) or self._undergrowth.get(b):
                pair = space.pairs[index]
                points = space.points.array[pair.first : pair.first + pair.count]
                moment = points["impulse"] @ np.abs(points["position"][:, 2] - tree.base.z) / self.engine.dt
                moments[tree] = moments.get(tree, 0.0) + float(moment)
        for tree, moment in moments.items():
            if moment > _BREAKING_STRESS * math.pi / 32 * tree.form.dbh**3:
                self._part_from_stump(tree, _BREAK_HEIGHT)
                self.lay_down(tree)

    def _mass_now(self) -> float:
        """Of all wood: standing, held and lying trees, stumps, logs, falling pieces and slash."""
        bodies = self.engine.bodies.array
        held = [tree.body for tree in self.sawn if tree.stage is Stage.FELLED and bodies["link"][tree.body] >= 0]
        masses = (bodies["mass"][bodies["link"] < 0], bodies["mass"][held], self.slash.table()[:, -1])
        return math.fsum(np.concatenate(masses).tolist())

    def mass_error(self) -> float:
        return abs(self._mass_now() / self._first_mass - 1)
