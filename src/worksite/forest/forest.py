"""The ground, the trees, and everything that they are cut into."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.collision.tables import AWAKE, DEFERRED, STATIC
from worksite.dynamics.plugin import Notice, Plugin
from worksite.dynamics.tables import REACHED, SETTLED
from worksite.dynamics.world import World
from worksite.forest import figures, hinges, layers, tables
from worksite.forest.cutting import Cutting
from worksite.forest.form import PROFILE, TreeForm
from worksite.forest.lengths import ROOT_COLLAR
from worksite.forest.levels import outline
from worksite.forest.listener import ForestListener
from worksite.forest.looks import TreeLooks
from worksite.forest.obstacles import GroundObstacles
from worksite.forest.pricing import Pricing
from worksite.forest.sections import Sections, name_body
from worksite.forest.slash import Slash
from worksite.forest.soil import Soil
from worksite.forest.stem import Stem
from worksite.forest.strength import breaking_moment, rigidity
from worksite.forest.tables import Woods, add_profile, ground_height
from worksite.forest.tally import Tally
from worksite.forest.tract import Tract
from worksite.geometry.mass import MassProperties
from worksite.geometry.shapes import HeightField
from worksite.geometry.vectors import IDENTITY, ZERO, Vec3
from worksite.kernel import NONE, Hook, copy_of, put_back
from worksite.model.figures import Figure
from worksite.model.parts import Part
from worksite.rays.looks import Label, LookSource
from worksite.timber.prices import PriceList

_SNAP_HEIGHT = 0.1  # m, of undergrowth
_BUTT_END = np.array([0.1])  # of a tree's height: where its stem is as stiff as it is on the whole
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
        self.places, self.is_timber = stand.places, stand.is_timber
        self.trees = self._plant(seed)
        self.standing = np.ones(len(stand), bool)
        self.may_cut = tract.layout.may_cut(self.places)  # inside any boundary, and outside what is avoided
        self.has_network = bool(tract.layout.network)  # of planned roads
        self.wanted = np.zeros(len(stand), bool)  # to be felled
        self.mark(stand.is_marked)
        self.pricing = Pricing(prices, stand)
        self.tally = Tally(self)
        self.soil = Soil(self.engine, self.woods.ground, tract.soil)
        self.slash = Slash(self.engine, self.soil)
        self.sections = Sections(self.engine, self.woods, self._tell_of_hinges)
        self.cutting = Cutting(self)
        self.listeners: list[ForestListener] = []
        self._pieces: dict[int, Stem] = {}
        self.first_mass = math.fsum(tree.form.mass for tree in self.trees)
        self.engine.plug_in(self)
        self.obstacles = GroundObstacles(self.engine, tract, self.woods.ground)

    def _add_ground(self, world: World) -> int:
        field = HeightField(self.terrain.heights, self.terrain.cell)
        others = layers.MASKS[layers.GROUND] & ~(layers.TIMBER | layers.TONG)
        masks = {layers.SOIL: others, layers.SOIL_UNDER_WOOD: layers.TIMBER, layers.HUMUS: layers.TONG}
        soils = [Part(field, soil, layer=layers.GROUND, mask=mask, colour=_SOIL_COLOUR) for soil, mask in masks.items()]
        soils[1] = replace(soils[1], priority=2)  # over a log's
        corner = self.engine.origin + Vec3(*self.terrain.origin, 0.0)
        ground = world.add_parts(tuple(soils), corner, ZERO, ZERO, ZERO, None, True, "ground")
        ground.row.position = ground.row.centre = Vec3(*self.terrain.origin, 0.0)  # to the last bit
        self.engine.store.refit(ground.index)
        ground.parts = ground.parts[:1]  # The soils lie in one place, and one is enough to be seen.
        ground.is_reserved = True
        self.engine.space.colliders[ground.index].group = ground.index
        return ground.index

    def _plant(self, seed: int) -> list[Stem]:
        stand, woods, trees = self.stand, self.woods, []
        measures = np.c_[stand.x, stand.y, self.terrain.height_at(stand.x, stand.y), stand.dbh, stand.height].tolist()
        woods.stems.resize(len(stand))
        rows = woods.stems.array
        rows["tree"], rows["is_rooted"], rows["is_timber"] = np.arange(len(stand)), 1, self.is_timber
        rows["below"] = rows["owner"] = rows["cut_by"] = rows["profile"] = rows["stump"] = NONE
        rows["top"] = rows["height"] = stand.height
        rows["sags"] = rows["broken_by"] = NONE
        rows["strength"], rows["weak_height"] = math.inf, _SNAP_HEIGHT
        for index, ((x, y, z, dbh, height), row) in enumerate(zip(measures, stand.row.tolist(), strict=True)):
            shape = stand.measured[index] if stand.measured else None
            form = TreeForm(stand.species[index], dbh, height, (seed, row), shape and (shape.heights, shape.diameters))
            trees.append(tree := Stem(woods, index, form, Vec3(x, y, z)))
            self.embody(tree, self.engine.add_body(outline(form), MassProperties(form.mass), tree.base, IDENTITY, True))
        self.engine.space.colliders.array["group"][rows["body"]] = woods.ground  # Nothing that stands meets another.
        return trees

    # What there is

    def stem(self, number: int) -> Stem:
        if number < len(self.trees):
            return self.trees[number]
        if number not in self._pieces:
            tree = self.trees[self.woods.stems[number].tree]
            self._pieces[number] = Stem(self.woods, number, tree.form, tree.base)
        return self._pieces[number]

    def stem_in(self, body: int) -> Stem | None:
        stem_of = self.woods.stem_of
        return self.stem(stem_of[body]) if body < len(stem_of) and stem_of[body] != NONE else None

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
        (near,) = (np.abs(self.stand.x - x) < radius).nonzero()
        return near[self.standing[near] & (np.abs(self.places[near] - complex(x, y)) < radius)]

    def timber_near(self, place: complex, radius: float) -> NDArray[np.intp]:
        """Those of them that are no undergrowth."""
        near = self.standing_near(place.real, place.imag, radius)
        return near[self.is_timber[near]]

    def stems_near(self, place: complex, radius: float) -> NDArray[np.intp]:
        """Those, and the trees whose snags stand there."""
        if not len(self.woods.snags):
            return self.timber_near(place, radius)
        snags = self.woods.snags.array["tree"]
        return np.append(self.timber_near(place, radius), snags[np.abs(self.places[snags] - place) < radius])

    def timber_sawn(self) -> int:
        """How many of the felled trees. Some were only knocked over."""
        felled = self.woods.felled.array
        return int(((self.woods.stems.array["is_broken"][felled] == 0) & self.is_timber[felled]).sum())

    def mass(self) -> float:
        """Of all wood: standing, held and lying stems, stumps, falling branches and slash."""
        masses = self.engine.bodies.array["mass"][list(self.bodies())].tolist()
        return math.fsum([*masses, *self.slash.table()[:, -1].tolist()])

    def mass_error(self) -> float:
        return abs(self.mass() / self.first_mass - 1)

    # What is done to it

    def mark(self, trees: NDArray[np.bool_]) -> None:
        """Add the timber trees among these to those that are to be felled."""
        self.wanted |= trees & self.may_cut & self.is_timber
        self.woods.trees_left = int(np.count_nonzero(self.wanted & self.standing))

    def build(self, tree: Stem) -> None:
        """A tree is one capsule until something reaches it."""
        row, store = tree.row, self.engine.store
        if row.is_rooted and store.volumes(row.body)["kind"][0] == DEFERRED:
            self.measure(tree)
            row.next_branch = tree.form.branches.starts[0, 2]
            row.whorl_work = tree.form.whorl_work(row.next_branch)
            store.set_volumes(row.body, tree.levels.volumes)
            self.engine.set_mass(row.body, tree.form.whole_mass())

    def measure(self, tree: Stem) -> None:
        """Give kernels its diameters, and what it bears."""
        if tree.row.profile == NONE:
            form, row = tree.form, tree.row
            row.profile = add_profile(self.woods, np.r_[form.taper.diameters(PROFILE * form.height), form.wheel_errors])
            row.give = form.height / rigidity(form, _BUTT_END * form.height)[0]
            row.strength = math.inf if row.is_timber else breaking_moment(form, _SNAP_HEIGHT)

    def bend(self, tree: Stem) -> None:
        """A tree is rigid until it is pushed or taken, and again once it stands still."""
        self.build(tree)
        self.sections.loosen(tree)

    def take(self, stem: Stem, machine: int) -> bool:
        """Returns whether it was free to be taken."""
        if stem.row.owner != NONE or stem.is_slash or stem.body.link != NONE:
            return False
        stem.row.owner = machine
        self.engine.report_rest(stem.row.body, False)
        if stem.has_crown:
            self.bend(stem)
        return True

    def let_go(self, stem: Stem) -> None:
        """One with a log in it stays a body, and can be taken up again."""
        stem.row.set(owner=NONE, held_to=0.0)
        if stem.has_crown and stem.row.spare_hinge:
            self.sections.loosen(stem)
        if not stem.is_standing and not stem.is_worth_keeping:
            self.engine.report_rest(stem.row.body)

    def remove(self, stem: Stem) -> None:
        """Take away its bodies, whose wood is slash."""
        self.sections.remove(stem)
        self.engine.remove(stem.row.body)
        self.woods.stem_of[stem.row.body], stem.row.body = NONE, NONE
        if stem.has_crown:
            stem.forget_details()

    def embody(self, stem: Stem, body: int) -> None:
        name_body(self.woods, body, stem.number)
        stem.row.body, self.engine.state.activities[body].is_bulk = body, not stem.has_crown

    def _tell_of_hinges(self, tree: Stem) -> None:
        for listener in self.listeners:
            listener.jointed(tree)

    # As the world's plugin

    def actuators(self) -> Iterable[Hook]:
        return [hinges.tune_hinges.hook(self.woods)]

    def sensors(self) -> Iterable[Hook]:
        return [hinges.sense_bending.hook(self.woods)]

    def update(self) -> None:
        """Make one capsule again of each standing tree that nothing is near, so that saved states stay small."""
        colliders, rows = self.engine.space.colliders.array, self.woods.stems.array[: len(self.trees)]
        own = colliders[["count", "state"]][rows["body"]]
        is_whole = (own["state"] == STATIC) & (rows["top"] == rows["height"])
        built = np.flatnonzero(self.standing & (own["count"] > 1) & is_whole)
        awake, places = colliders[colliders["state"] == AWAKE], np.c_[self.stand.x, self.stand.y][built, None]
        is_near = (awake["lower"][:, :2] - _LEFT_BEHIND < places) & (places < awake["upper"][:, :2] + _LEFT_BEHIND)
        for tree in map(self.stem, built[~is_near.all(axis=2).any(axis=1)].tolist()):
            self.engine.store.set_volumes(tree.row.body, outline(tree.form))
            tree.forget_details()

    def handle(self, event: Notice) -> None:
        if event.source != NONE:
            self._deal_with(event.kind, self.trees[event.slot], event.generation)
        elif event.kind == REACHED:
            self.build(self.trees[self.woods.stem_of[event.slot]])
        elif event.kind == SETTLED and self.engine.bodies[event.slot].generation == event.generation:
            self._settle(event.slot)

    def _deal_with(self, kind: int, tree: Stem, section: int) -> None:
        """An earlier event of the same step may have overtaken this one."""
        hinge = next((hinge for hinge in tree.hinges if hinge.section == section), None)
        match kind:
            case tables.PUSHED | tables.FREED if not tree.is_slash:
                self.bend(tree)
            case tables.STILL if tree.is_standing:
                self.sections.stand(tree)
            case tables.OVERLOADED if hinge and section == 0 and tree.row.strength < hinge.strength:
                self.cutting.snap(tree)
            case tables.OVERLOADED if hinge and section >= hinges.FIRST_OF_TOP:
                self.cutting.break_top(tree, hinge.height)
            case tables.OVERLOADED if tree.is_standing and hinge:
                self.cutting.break_off(tree, max(hinge.height, ROOT_COLLAR), NONE)
            case tables.STRAIGHTENED if hinge:
                self.sections.straighten(tree, hinge.height)
            case tables.LEVERED:
                self.cutting.lever_out(tree)

    def _settle(self, body: int) -> None:
        stem = self.stem_in(body)
        if body in self.slash.falling or body in self.slash.tops or (stem and stem.row.owner == NONE):
            bodies = stem.bodies if stem else [body]
            if not all(self.slash.lies_low(each, self.ground_height) for each in bodies):
                self.engine.report_rest(body)
                return
            for each in bodies:
                self.slash.gather(each)
            self.remove(stem) if stem else self.engine.remove(body)
            for listener, each in product(self.listeners, bodies):
                listener.settled(each)

    def save(self) -> Any:
        woods = copy_of(self.woods, {"state"})
        return woods, self.standing.copy(), self.wanted.copy(), self.slash.save(), self.soil.save()

    def restore(self, saved: Any) -> None:
        woods, self.standing[:], self.wanted[:], slash, soil = saved
        put_back(self.woods, woods)
        self.slash.restore(slash)
        self.soil.restore(soil)
        self._pieces.clear()
        self.pricing.forget()
        self.tally.forget()

    def bodies(self) -> Iterable[int]:
        stems, joints = self.woods.stems.array, self.woods.hinges.array
        bodies = np.concatenate([stems["body"], joints["body"][joints["section"] > 0], stems["stump"]])
        return [*bodies[bodies != NONE].tolist(), *self.slash.falling, *self.slash.tops]

    def name_of(self, body: int) -> str | None:
        return figures.name_of(self, body)

    def figure(self, body: int) -> Figure:
        return figures.figure(self, body)

    def label_of(self, body: int) -> Label | None:
        return figures.label_of(self, body)

    def look_source(self) -> LookSource:
        return TreeLooks(self)
