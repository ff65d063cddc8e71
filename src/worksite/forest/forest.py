"""The ground, the trees, and everything that they are cut into."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.collision.tables import AWAKE, DEFERRED
from worksite.collision.volumes import Volumes
from worksite.dynamics.plugin import Notice, Plugin
from worksite.dynamics.tables import REACHED, SETTLED
from worksite.dynamics.world import World
from worksite.forest import layers
from worksite.forest.form import TreeForm
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.levels import Levels, log_volumes, outline, stump_volumes
from worksite.forest.listener import ForestListener
from worksite.forest.pricing import Pricing
from worksite.forest.slash import Slash
from worksite.forest.snapping import bending_strength, sense_bending
from worksite.forest.solids import branch_parts, stem_parts
from worksite.forest.stem import Stem
from worksite.forest.tables import PROFILE_SPANS, Woods, ground_height
from worksite.forest.tract import Tract
from worksite.geometry.mass import MassProperties
from worksite.geometry.shapes import HeightField
from worksite.geometry.vectors import IDENTITY, ZERO, Vec3, norm
from worksite.kernel import Hook, copy_of, put_back
from worksite.model.figures import Figure
from worksite.model.parts import Part
from worksite.model.tables import NONE
from worksite.timber.prices import PriceList

_SNAP_HEIGHT = 0.1  # m, of undergrowth
_PROFILE = np.linspace(0.0, 1.0, PROFILE_SPANS + 1) ** 2  # shares of a tree's height
_LEFT_BEHIND = 6.0  # m from all that moves
_SOIL_COLOUR = (0.45, 0.42, 0.3, 1.0)


class Forest(Plugin):
    """A machine takes a stem before it cuts it, and a stem has one such owner at a time."""

    period = 1000

    def __init__(self, world: World, tract: Tract, seed: int, prices: PriceList) -> None:
        self.engine, self.terrain, self.stand = world.engine, tract.terrain, tract.stand
        stand = tract.stand
        self.woods = Woods(state=self.engine.state, plugin=len(self.engine.plugins), ground=self._add_ground(world))
        self.ground_height = ground_height.bound_to(self.woods)  # m, at an x and a y
        self.trees = self._plant(seed)
        self.places = stand.x + 1j * stand.y
        self.standing = np.ones(len(stand), bool)
        self.wanted = np.zeros(len(stand), bool)  # to be felled
        self.mark(np.ones(len(stand), bool) if stand.cut is None else stand.cut)
        self.pricing = Pricing(prices, stand)
        self.slash = Slash(self.engine)
        self.listeners: list[ForestListener] = []
        self._pieces: dict[int, Stem] = {}
        self.first_mass = math.fsum(tree.form.mass for tree in self.trees)
        self.engine.plug_in(self)

    def _add_ground(self, world: World) -> int:
        field = HeightField(self.terrain.heights, self.terrain.cell)
        masks = {layers.SOIL: layers.MASKS[layers.GROUND] & ~layers.TIMBER, layers.SOIL_UNDER_WOOD: layers.TIMBER}
        soils = [Part(field, soil, layer=layers.GROUND, mask=mask, colour=_SOIL_COLOUR) for soil, mask in masks.items()]
        corner = self.engine.origin + Vec3(*self.terrain.origin, 0.0)
        ground = world.add_parts(tuple(soils), corner, ZERO, ZERO, ZERO, None, True, "ground")
        ground.row.position = ground.row.centre = Vec3(*self.terrain.origin, 0.0)  # to the last bit
        self.engine.store.refit(ground.index)
        ground.parts = ground.parts[:1]  # The two soils lie in one place, and one is enough to be seen.
        ground.is_reserved = True
        return ground.index

    def _plant(self, seed: int) -> list[Stem]:
        stand, woods, trees = self.stand, self.woods, []
        figures = np.c_[stand.x, stand.y, self.terrain.height_at(stand.x, stand.y), stand.dbh, stand.height].tolist()
        woods.stems.resize(len(stand))
        rows, is_timber = woods.stems.array, stand.dbh >= LEAST_DBH
        rows["tree"], rows["top"], rows["is_rooted"], rows["is_timber"] = (
            np.arange(len(stand)),
            stand.height,
            1,
            is_timber,
        )
        rows["below"] = rows["owner"] = rows["cut_by"] = rows["profile"] = rows["stump"] = NONE
        rows["strength"] = np.where(is_timber, math.inf, bending_strength(1.0) * stand.dbh**3)
        rows["weak_height"] = _SNAP_HEIGHT
        for index, ((x, y, z, dbh, height), row) in enumerate(zip(figures, stand.row.tolist(), strict=True)):
            shape = stand.measured[index] if stand.measured else None
            form = TreeForm(stand.species[index], dbh, height, (seed, row), shape and (shape.heights, shape.diameters))
            trees.append(tree := Stem(woods, index, form, Vec3(x, y, z)))
            self.embody(tree, self.engine.add_body(outline(form), MassProperties(form.mass), tree.base, IDENTITY, True))
        return trees

    # What there is

    def stem(self, number: int) -> Stem:
        if number < len(self.trees):
            return self.trees[number]
        if number not in self._pieces:
            tree = self.trees[self.woods.stems[number].tree]
            self._pieces[number] = Stem(self.woods, number, tree.form, tree.base)
        return self._pieces[number]

    @property
    def logs(self) -> list[Stem]:
        """In the order in which they were cut."""
        return [stem for stem in map(self.stem, range(len(self.trees), len(self.woods.stems))) if stem.is_log]

    @property
    def felled(self) -> list[Stem]:
        """The trees that have left their stumps since the site was opened, undergrowth too, in order."""
        return [self.trees[index] for index in self.woods.felled]

    def loose_stems(self) -> list[Stem]:
        """All that are off their stumps and are still bodies, held or not."""
        rows = self.woods.stems.array
        return list(map(self.stem, np.flatnonzero((rows["body"] != NONE) & (rows["is_rooted"] == 0)).tolist()))

    def standing_near(self, x: float, y: float, radius: float) -> NDArray[np.intp]:
        """Indices in the stand."""
        near = np.flatnonzero(np.abs(self.stand.x - x) < radius)
        return near[self.standing[near] & (np.hypot(self.stand.x[near] - x, self.stand.y[near] - y) < radius)]

    def mass(self) -> float:
        """Of all wood: standing, held and lying stems, stumps, falling branches and slash."""
        masses = self.engine.bodies.array["mass"][list(self.bodies())].tolist()
        return math.fsum([*masses, *self.slash.table()[:, -1].tolist()])

    def mass_error(self) -> float:
        return abs(self.mass() / self.first_mass - 1)

    # What is done to it

    def mark(self, trees: NDArray[np.bool_]) -> None:
        """Add the timber trees among these to those that are to be felled."""
        self.wanted |= trees & (self.stand.dbh >= LEAST_DBH)
        self.woods.trees_left = int(np.count_nonzero(self.wanted & self.standing))

    def build(self, tree: Stem) -> None:
        """A tree is one capsule until something reaches it."""
        row, store = tree.row, self.engine.store
        if row.is_rooted and store.volumes(row.body)["kind"][0] == DEFERRED:
            self.measure(tree)
            row.next_branch = tree.form.branches.starts[0, 2]
            store.set_volumes(row.body, tree.levels.volumes)
            self.engine.set_mass(row.body, tree.form.whole_mass())

    def measure(self, tree: Stem) -> None:
        """Give kernels its diameters."""
        if tree.row.profile == NONE:
            profiles = self.woods.profiles
            tree.row.profile = first = len(profiles)
            profiles.resize(first + len(_PROFILE))
            profiles.array[first:] = tree.form.taper.diameters(_PROFILE * tree.form.height)

    def take(self, stem: Stem, machine: int) -> bool:
        """Returns whether it was free to be taken."""
        if stem.row.owner != NONE or stem.is_slash or stem.body.link != NONE:
            return False
        stem.row.owner = machine
        self.engine.report_rest(stem.row.body, False)
        return True

    def let_go(self, stem: Stem) -> None:
        """One with a log in it stays a body, and can be taken up again."""
        stem.row.owner = NONE
        if not stem.is_standing and not stem.is_worth_keeping:
            self.engine.report_rest(stem.row.body)

    def weaken(self, tree: Stem) -> None:
        """By its deepest kerf. Its weight on the kerf's edge helps to hold it up."""
        for kerf in self.woods.kerfs:
            if kerf.tree == tree.tree and tree.is_standing:
                diameter, weight = tree.form.taper.diameter(kerf.height), tree.mass * norm(self.engine.skeleton.gravity)
                if (strength := bending_strength(diameter, kerf.sawn) + weight * diameter / 2) < tree.row.strength:
                    tree.row.set(strength=strength, weak_height=kerf.height, cut_by=kerf.machine)

    def snap(self, tree: Stem) -> None:
        """It counts as felled by the machine that sawed into it, if one did."""
        self.fell(tree, tree.row.weak_height, tree.row.cut_by)
        if tree.row.owner == NONE:
            self.let_go(tree)

    def fell(self, tree: Stem, height: float, machine: int) -> None:
        self.build(tree)
        engine, row, form = self.engine, tree.row, tree.form
        stump = engine.cut(row.body, stump_volumes(form, height), form.stem_mass(0.0, height), static=True)
        row.set(stump=stump, stump_height=height, cut_by=machine)
        self.uproot(tree, height)
        self.woods.trees_left -= bool(self.wanted[tree.tree])
        self.woods.felled.append(tree.tree)
        for listener in self.listeners:
            listener.felled(tree)

    def uproot(self, tree: Stem, butt: float) -> None:
        """Let a built tree move, from a height up. The mass below that is the caller's."""
        tree.row.is_rooted = self.standing[tree.tree] = False
        self.engine.store.set_state(tree.row.body, AWAKE)
        tree.levels.fell(self.engine.store.volumes(tree.row.body))
        self._trim(tree, butt, tree.row.top)
        self.engine.wake(tree.row.body)

    def cross_cut(self, stem: Stem, height: float, machine: int, from_top: bool = False) -> Stem:
        """Saw off what is below a height or, of a log, above it. A log's pieces count for whoever cut that log."""
        row, form, stems = stem.row, stem.form, self.woods.stems
        butt, top = (height, row.top) if from_top else (row.butt, height)
        above = next(each for each in (stem.tree, *stem.pieces) if stems[each].below == stem.number) if from_top else 0
        neighbour = stems[above] if from_top else row
        maker = machine if stem.has_crown else row.cut_by
        stems.add().set(tree=stem.tree, butt=butt, top=top, below=neighbour.below, owner=NONE, cut_by=maker, stump=NONE)
        neighbour.below, piece = len(stems) - 1, self.stem(len(stems) - 1)
        stems[stem.tree].pieces += 1
        self.embody(piece, self.engine.cut(row.body, log_volumes(form, butt, top), form.stem_mass(butt, top)))
        self._trim(stem, *((row.butt, height) if from_top else (height, row.top)))
        self.let_go(piece)
        for listener in self.listeners:
            listener.cut(stem, piece)
        return piece

    def delimb(self, tree: Stem, below: float) -> list[int]:
        """Shear off the branches that grow below a height, and return their bodies."""
        branches, row, engine = tree.form.branches, tree.row, self.engine
        first, end = row.branches_cut, int(np.searchsorted(branches.starts[:, 2], below, "right"))
        if end <= first:
            return []
        loose, whole = tree.levels.loose_branches, row.body
        bodies = [engine.cut(whole, loose[k : k + 1], branches.pieces[k]) for k in range(first, end)]
        for branch, body in enumerate(bodies, first):
            self.slash.drop(body, tree.tree, branch)
        self.bare(tree, end)
        for listener in self.listeners:
            listener.delimbed(tree, first, bodies)
        return bodies

    def bare(self, tree: Stem, end: int) -> None:
        """Take the volumes of its branches away, up to number `end`. Their mass is the caller's."""
        heights, row = tree.form.branches.starts[:, 2], tree.row
        tree.levels.trim_crown(self.engine.store.volumes(row.body), row.branches_cut, end)
        self.engine.store.refit(row.body)
        row.branches_cut, row.next_branch = end, heights[end] if end < len(heights) else math.inf

    def remove(self, stem: Stem) -> None:
        """Take away its body, whose wood is slash."""
        self.engine.remove(stem.row.body)
        self.woods.stem_of[stem.row.body], stem.row.body = NONE, NONE
        if stem.has_crown:
            stem.forget_details()

    def embody(self, stem: Stem, body: int) -> None:
        while len(self.woods.stem_of) <= body:
            self.woods.stem_of.append(NONE)
        self.woods.stem_of[body], stem.row.body = stem.number, body

    def _trim(self, stem: Stem, butt: float, top: float) -> None:
        stem.row.set(butt=butt, top=top)
        store, kerfs, body = self.engine.store, self.woods.kerfs, stem.row.body
        if stem.has_crown:
            stem.levels.trim_stem(store.volumes(body), butt)
            store.refit(body)
        else:
            store.set_volumes(body, log_volumes(stem.form, butt, top))
        for kerf in kerfs:
            if kerf.tree == stem.tree and kerf.height in (butt, top):
                kerf.tree = NONE

    def _stem_in(self, body: int) -> Stem | None:
        stem_of = self.woods.stem_of
        return self.stem(stem_of[body]) if body < len(stem_of) and stem_of[body] != NONE else None

    # As the world's plugin

    def sensors(self) -> Iterable[Hook]:
        return [sense_bending.hook(self.woods)]

    def update(self) -> None:
        """Make one capsule again of each standing tree that nothing is near, so that saved states stay small."""
        colliders, rows = self.engine.space.colliders.array, self.woods.stems.array[: len(self.trees)]
        built = np.flatnonzero(self.standing & (colliders["count"][rows["body"]] > 1))
        awake, places = colliders[colliders["state"] == AWAKE], np.c_[self.stand.x, self.stand.y][built, None]
        is_near = (awake["lower"][:, :2] - _LEFT_BEHIND < places) & (places < awake["upper"][:, :2] + _LEFT_BEHIND)
        for tree in map(self.stem, built[~is_near.all(axis=2).any(axis=1)].tolist()):
            self.engine.store.set_volumes(tree.row.body, outline(tree.form))
            tree.forget_details()

    def handle(self, event: Notice) -> None:
        if event.source != NONE:
            if (tree := self.trees[event.slot]).is_standing:
                self.snap(tree)
        elif event.kind == REACHED:
            self.build(self.trees[self.woods.stem_of[event.slot]])
        elif event.kind == SETTLED and self.engine.bodies[event.slot].generation == event.generation:
            self._settle(event.slot)

    def _settle(self, body: int) -> None:
        stem = self._stem_in(body)
        if body in self.slash.falling or (stem and stem.row.owner == NONE):
            self.slash.gather(body)
            self.remove(stem) if stem else self.engine.remove(body)
            for listener in self.listeners:
                listener.settled(body)

    def save(self) -> Any:
        return copy_of(self.woods, {"state"}), self.standing.copy(), self.wanted.copy(), self.slash.save()

    def restore(self, saved: Any) -> None:
        woods, self.standing[:], self.wanted[:], slash = saved
        put_back(self.woods, woods)
        self.slash.restore(slash)
        self._pieces.clear()
        self.pricing.forget()

    def bodies(self) -> Iterable[int]:
        bodies = np.concatenate([self.woods.stems.array["body"], self.woods.stems.array["stump"]])
        return [*bodies[bodies != NONE].tolist(), *self.slash.falling]

    def name_of(self, body: int) -> str | None:
        if stem := self._stem_in(body):
            return f"{'' if stem.has_crown else 'log of '}tree {self.stand.row[stem.tree]}"
        if body in self.slash.falling:
            return f"branch of tree {self.stand.row[self.slash.falling[body][0]]}"
        stumps = np.flatnonzero(self.woods.stems.array["stump"] == body)
        return f"stump {self.stand.row[stumps[0]]}" if len(stumps) else None

    def figure(self, body: int) -> Figure:
        name = self.name_of(body) or ""
        if stem := self._stem_in(body):
            bare = stem.row.next_branch if stem.row.branches_cut else 0.0
            parts = stem_parts(stem.form, stem.butt, stem.row.top, bare if stem.has_crown else math.inf)
            return Figure(name, body, parts, stem.is_standing)
        if body in self.slash.falling:
            tree, branch = self.slash.falling[body]
            branches = self.trees[tree].form.branches
            return Figure(name, body, branch_parts(Vec3(*branches.starts[branch]), Vec3(*branches.ends[branch])))
        felled = self.trees[int(np.flatnonzero(self.woods.stems.array["stump"] == body)[0])]
        return Figure(name, body, stem_parts(felled.form, 0.0, felled.stump_height, math.inf), static=True)

    def unbuilt_volumes(self, body: int) -> Volumes:
        return Levels(self.trees[self.woods.stem_of[body]].form).volumes
