"""The ground, the trees, and everything that they are cut into."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worksite.collision.tables import AWAKE, DEFERRED, STATIC
from worksite.collision.volumes import Volumes
from worksite.dynamics.plugin import Notice, Plugin
from worksite.dynamics.tables import REACHED, SETTLED
from worksite.dynamics.world import World
from worksite.forest import figures, hinges, layers
from worksite.forest.form import PROFILE, TreeForm
from worksite.forest.lengths import LEAST_DBH
from worksite.forest.levels import Levels, log_volumes, outline, stump_volumes
from worksite.forest.listener import ForestListener
from worksite.forest.obstacles import GroundObstacles
from worksite.forest.pricing import Pricing
from worksite.forest.sections import Sections, name_body, stand_upright
from worksite.forest.slash import Slash
from worksite.forest.soil import Soil
from worksite.forest.stem import Stem
from worksite.forest.strength import breaking_moment, rigidity
from worksite.forest.tables import Woods, add_profile, ground_height
from worksite.forest.tally import Tally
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
_ROOT_COLLAR = 0.02  # m, at which an uprooted tree parts from what stays in the ground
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
        self.trees = self._plant(seed)
        self.places = stand.x + 1j * stand.y
        self.standing = np.ones(len(stand), bool)
        self.may_cut = tract.layout.may_cut(self.places)  # inside any boundary, and outside what is avoided
        self.has_network = bool(tract.layout.network)  # of planned roads
        self.wanted = np.zeros(len(stand), bool)  # to be felled
        self.mark(np.ones(len(stand), bool) if stand.cut is None else stand.cut)
        self.pricing = Pricing(prices, stand)
        self.tally = Tally(self)
        self.soil = Soil(self.engine, self.woods.ground, tract.soil)
        self.slash = Slash(self.engine, self.soil)
        self.sections = Sections(self.engine, self.woods, self._tell_of_hinges)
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
        rows, is_timber = woods.stems.array, stand.dbh >= LEAST_DBH
        rows["tree"], rows["top"], rows["is_rooted"], rows["is_timber"] = (
            np.arange(len(stand)),
            stand.height,
            1,
            is_timber,
        )
        rows["below"] = rows["owner"] = rows["cut_by"] = rows["profile"] = rows["stump"] = NONE
        rows["height"] = stand.height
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
        self.wanted |= trees & self.may_cut & (self.stand.dbh >= LEAST_DBH)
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

    def weaken(self, tree: Stem) -> None:
        """By its deepest kerf. Its weight on the kerf's edge helps to hold it up."""
        for kerf in self.woods.kerfs:
            if kerf.tree == tree.tree and tree.is_standing:
                diameter, weight = tree.form.taper.diameter(kerf.height), tree.mass * norm(self.engine.skeleton.gravity)
                strength = breaking_moment(tree.form, kerf.height, kerf.sawn) + weight * diameter / 2
                if strength < tree.row.strength:
                    tree.row.set(strength=strength, weak_height=kerf.height, cut_by=kerf.machine)

    def snap(self, tree: Stem) -> None:
        """At its weak height. It counts as felled by the machine that sawed into it, if one did."""
        self._break(tree, tree.row.weak_height, tree.row.cut_by)

    def _break(self, tree: Stem, height: float, machine: int) -> None:
        if machine == NONE:
            tree.row.set(is_broken=True, broken_by=tree.row.owner)
        self.fell(tree, height, machine)
        if tree.row.owner == NONE:
            self.let_go(tree)

    def break_top(self, tree: Stem, height: float) -> None:
        """At a hinge. What is above falls, and becomes slash."""
        if tree.is_standing:
            tree.row.set(is_broken=True, broken_by=tree.row.owner)
        sections = self.sections.break_off(tree, height)
        for body, section in sections.items():
            tree.levels.fell(self.engine.store.volumes(body))
            self.slash.drop_section(body, tree.tree, section)
        self.bare(tree, tree.row.branches_cut)
        if tree.row.owner == NONE:
            self.let_go(tree)
        for listener in self.listeners:
            listener.topped(tree, sections)

    def fell(self, tree: Stem, height: float, machine: int) -> None:
        """The stump stands upright again, and loses any branches."""
        self.bend(tree)
        engine, row, form, first = self.engine, tree.row, tree.form, tree.row.branches_cut
        branches = self._shed(tree, height)
        self.sections.unroot(tree)
        self.sections.keep_above(tree, height)
        self._strip(tree, first, branches)
        stump = engine.cut(row.body, stump_volumes(form, height), form.stem_mass(0.0, height), static=True)
        stand_upright(engine, stump, tree.base)
        row.set(stump=stump, stump_height=height, cut_by=machine)
        self.uproot(tree, height)
        self.woods.trees_left -= bool(self.wanted[tree.tree])
        self.woods.felled.append(tree.tree)
        for listener in self.listeners:
            listener.felled(tree)

    def uproot(self, tree: Stem, butt: float) -> None:
        """Let a built tree move, from a height up. The mass below that is the caller's."""
        tree.row.is_rooted = self.standing[tree.tree] = False
        for body in tree.bodies:
            self.engine.store.set_state(body, AWAKE)
            self.engine.space.colliders[body].group = tree.row.body
            tree.levels.fell(self.engine.store.volumes(body))
        self._trim(tree, butt, tree.row.top)
        self.engine.wake(tree.row.body)

    def cross_cut(self, stem: Stem, height: float, machine: int, from_top: bool = False) -> Stem:
        """Saw off what is below a height or, of a log, above it. A log's pieces count for whoever cut that log."""
        self.sections.straighten(stem, height + _ROOT_COLLAR)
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
        self.sections.straighten(tree, below)
        first, bodies = tree.row.branches_cut, self._shed(tree, below)
        self._strip(tree, first, bodies)
        return bodies

    def _shed(self, tree: Stem, below: float) -> list[int]:
        branches, loose = tree.form.branches, tree.levels.loose_branches
        heights, bodies = branches.starts[:, 2], list[int]()
        for body, (_, upper) in tree.spans.items():
            end = np.searchsorted(heights, below, "right") if below < upper else np.searchsorted(heights, upper)
            for branch in range(tree.row.branches_cut + len(bodies), end):
                bodies.append(self.engine.cut(body, loose[branch : branch + 1], branches.pieces[branch]))
                self.slash.drop(bodies[-1], tree.tree, branch)
            if below < upper:
                break
        return bodies

    def _strip(self, tree: Stem, first: int, bodies: list[int]) -> None:
        if bodies:
            self.bare(tree, first + len(bodies))
            for listener in self.listeners:
                listener.delimbed(tree, first, bodies)

    def bare(self, tree: Stem, end: int) -> None:
        """Take the volumes of its branches away, up to number `end`. Their mass is the caller's."""
        heights, row = tree.form.branches.starts[:, 2], tree.row
        tree.levels.trim_crown(self.engine.store.volumes(row.body), row.branches_cut, end)
        self.engine.store.refit(row.body)
        row.branches_cut, row.next_branch = (
            end,
            heights[end] if end < len(heights) and heights[end] < row.top else math.inf,
        )
        row.whorl_work = tree.form.whorl_work(row.next_branch)

    def remove(self, stem: Stem) -> None:
        """Take away its bodies, whose wood is slash."""
        self.sections.remove(stem)
        self.engine.remove(stem.row.body)
        self.woods.stem_of[stem.row.body], stem.row.body = NONE, NONE
        if stem.has_crown:
            stem.forget_details()

    def embody(self, stem: Stem, body: int) -> None:
        name_body(self.woods, body, stem.number)
        stem.row.body = body

    def _tell_of_hinges(self, tree: Stem) -> None:
        for listener in self.listeners:
            listener.jointed(tree)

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
            case hinges.PUSHED | hinges.FREED if not tree.is_slash:
                self.bend(tree)
            case hinges.STILL if tree.is_standing:
                self.sections.stand(tree)
            case hinges.OVERLOADED if hinge and section == 0 and tree.row.strength < hinge.strength:
                self.snap(tree)
            case hinges.OVERLOADED if hinge and section >= hinges.FIRST_OF_TOP:
                self.break_top(tree, hinge.height)
            case hinges.OVERLOADED if tree.is_standing and hinge:
                self._break(tree, max(hinge.height, _ROOT_COLLAR), NONE)
            case hinges.STRAIGHTENED if hinge:
                self.sections.straighten(tree, hinge.height)

    def _settle(self, body: int) -> None:
        stem = self.stem_in(body)
        if body in self.slash.falling or body in self.slash.tops or (stem and stem.row.owner == NONE):
            bodies = stem.bodies if stem else [body]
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

    def unbuilt_volumes(self, body: int) -> Volumes:
        return Levels(self.trees[self.woods.stem_of[body]].form).volumes
