"""Parting wood: felling, breaking, cross-cutting and delimbing. Every piece takes its own mass with it."""

import math
from typing import TYPE_CHECKING

import numpy as np

from worksite.collision.tables import AWAKE
from worksite.forest.lengths import LEAST_SNAG, ROOT_COLLAR
from worksite.forest.levels import log_volumes, stump_volumes
from worksite.forest.sections import stand_upright
from worksite.forest.stem import SNAG, Stem
from worksite.forest.strength import breaking_moment, uprooting_moment
from worksite.geometry.vectors import norm
from worksite.kernel import NONE

if TYPE_CHECKING:
    from worksite.forest.forest import Forest


class Cutting:
    def __init__(self, forest: "Forest") -> None:
        self._forest, self._engine, self._woods = forest, forest.engine, forest.woods
        self._sections, self._slash = forest.sections, forest.slash

    def weaken(self, tree: Stem) -> None:
        """By its deepest kerf. Its weight on the kerf's edge helps to hold it up."""
        for kerf in self._woods.kerfs:
            if kerf.tree == tree.tree and tree.is_standing:
                diameter = tree.form.taper.diameter(kerf.height)
                weight = tree.mass * norm(self._engine.skeleton.gravity)
                strength = breaking_moment(tree.form, kerf.height, kerf.sawn) + weight * diameter / 2
                if strength < tree.row.strength:
                    tree.row.set(strength=strength, weak_height=kerf.height, cut_by=kerf.machine)

    def snap(self, tree: Stem) -> None:
        """At its weak height. It counts as felled by the machine that sawed into it, if one did."""
        self.break_off(tree, tree.row.weak_height, tree.row.cut_by)

    def break_off(self, tree: Stem, height: float, machine: int) -> None:
        """Without the saw. It is a damaged tree, unless a machine had begun to fell it."""
        if machine == NONE:
            tree.row.set(is_broken=True, broken_by=tree.row.owner)
        self.fell(tree, height, machine)
        if tree.row.owner == NONE:
            self._forest.let_go(tree)

    def break_top(self, tree: Stem, height: float) -> None:
        """At a hinge. What is above falls, and becomes slash."""
        if tree.is_standing:
            tree.row.set(is_broken=True, broken_by=tree.row.owner)
        sections = self._sections.break_off(tree, height)
        for body, section in sections.items():
            tree.levels.fell(self._engine.store.volumes(body))
            self._slash.drop_section(body, tree.tree, section)
        self.bare(tree, tree.row.branches_cut)
        if tree.row.owner == NONE:
            self._forest.let_go(tree)
        for listener in self._forest.listeners:
            listener.topped(tree, sections)

    def fell(self, tree: Stem, height: float, machine: int) -> None:
        """The stump stands upright again, and loses any branches."""
        self._forest.bend(tree)
        engine, row, form, first = self._engine, tree.row, tree.form, tree.row.branches_cut
        branches = self._shed(tree, height)
        self._sections.unroot(tree)
        self._sections.keep_above(tree, height)
        self._strip(tree, first, branches)
        stump = engine.cut(row.body, stump_volumes(form, height), form.stem_mass(0.0, height), static=True)
        stand_upright(engine, stump, tree.base)
        row.set(stump_height=height, cut_by=machine)
        self.leave_stump(tree, stump, height)
        self.uproot(tree, height)
        self._woods.trees_left -= bool(self._forest.wanted[tree.tree])
        self._woods.felled.append(tree.tree)
        for listener in self._forest.listeners:
            listener.felled(tree)

    def leave_stump(self, tree: Stem, body: int, height: float) -> None:
        tree.row.set(stump=body, stump_left=height)
        if height > LEAST_SNAG:
            strength = min(uprooting_moment(tree.form), breaking_moment(tree.form, ROOT_COLLAR))
            self._woods.snags.add().set(tree=tree.tree, body=body, strength=strength)

    def lever_out(self, tree: Stem) -> None:
        """Its snag falls, and becomes slash."""
        engine, snags, stump, ends = self._engine, self._woods.snags, tree.row.stump, tree.ends_of(SNAG)
        snags.set_bytes(snags.array[snags.array["tree"] != tree.tree].tobytes())
        engine.wake(stump)
        body = engine.cut(stump, log_volumes(tree.form, *ends), tree.form.stem_mass(*ends))
        engine.store.set_volumes(stump, stump_volumes(tree.form, ROOT_COLLAR))
        tree.row.stump_left = ROOT_COLLAR
        self._slash.drop_section(body, tree.tree, SNAG)
        for listener in self._forest.listeners:
            listener.levered_out(tree, body)

    def uproot(self, tree: Stem, butt: float) -> None:
        """Let a built tree move, from a height up. The mass below that is the caller's."""
        tree.row.is_rooted = self._forest.standing[tree.tree] = False
        for body in tree.bodies:
            self._engine.store.set_state(body, AWAKE)
            self._engine.space.colliders[body].group = tree.row.body
            tree.levels.fell(self._engine.store.volumes(body))
        self._trim(tree, butt, tree.row.top)
        self._engine.wake(tree.row.body)

    def cross_cut(self, stem: Stem, height: float, machine: int, from_top: bool = False) -> Stem:
        """Saw off what is below a height or, of a log, above it. A log's pieces count for whoever cut that log."""
        self._sections.straighten(stem, height + ROOT_COLLAR)
        row, form, stems = stem.row, stem.form, self._woods.stems
        butt, top = (height, row.top) if from_top else (row.butt, height)
        above = next(each for each in (stem.tree, *stem.pieces) if stems[each].below == stem.number) if from_top else 0
        neighbour = stems[above] if from_top else row
        maker = machine if stem.has_crown else row.cut_by
        stems.add().set(tree=stem.tree, butt=butt, top=top, below=neighbour.below, owner=NONE, cut_by=maker, stump=NONE)
        neighbour.below, piece = len(stems) - 1, self._forest.stem(len(stems) - 1)
        stems[stem.tree].pieces += 1
        self._forest.embody(piece, self._engine.cut(row.body, log_volumes(form, butt, top), form.stem_mass(butt, top)))
        self._trim(stem, *((row.butt, height) if from_top else (height, row.top)))
        self._forest.let_go(piece)
        for listener in self._forest.listeners:
            listener.cut(stem, piece)
        return piece

    def delimb(self, tree: Stem, below: float) -> list[int]:
        """Shear off the branches that grow below a height, and return their bodies."""
        self._sections.straighten(tree, below)
        first, bodies = tree.row.branches_cut, self._shed(tree, below)
        self._strip(tree, first, bodies)
        return bodies

    def _shed(self, tree: Stem, below: float) -> list[int]:
        branches = tree.form.branches
        if below < tree.row.next_branch:
            return []
        loose = tree.levels.loose_branches
        heights, bodies = branches.starts[:, 2], list[int]()
        for body, (_, upper) in tree.spans.items():
            end = np.searchsorted(heights, below, "right") if below < upper else np.searchsorted(heights, upper)
            for branch in range(tree.row.branches_cut + len(bodies), end):
                bodies.append(self._engine.cut(body, loose[branch : branch + 1], branches.pieces[branch]))
                self._slash.drop(bodies[-1], tree.tree, branch)
            if below < upper:
                break
        return bodies

    def _strip(self, tree: Stem, first: int, bodies: list[int]) -> None:
        if bodies:
            self.bare(tree, first + len(bodies))
            for listener in self._forest.listeners:
                listener.delimbed(tree, first, bodies)

    def bare(self, tree: Stem, end: int) -> None:
        """Take the volumes of its branches away, up to number `end`. Their mass is the caller's."""
        heights, row = tree.form.branches.starts[:, 2], tree.row
        tree.levels.trim_crown(self._engine.store.volumes(row.body), row.branches_cut, end)
        self._engine.store.refit(row.body)
        row.branches_cut, row.next_branch = (
            end,
            heights[end] if end < len(heights) and heights[end] < row.top else math.inf,
        )
        row.whorl_work = tree.form.whorl_work(row.next_branch)

    def _trim(self, stem: Stem, butt: float, top: float) -> None:
        stem.row.set(butt=butt, top=top)
        store, kerfs, body = self._engine.store, self._woods.kerfs, stem.row.body
        if stem.has_crown:
            stem.levels.trim_stem(store.volumes(body), butt)
            store.refit(body)
        else:
            store.set_volumes(body, log_volumes(stem.form, butt, top))
        for kerf in kerfs:
            if kerf.tree == stem.tree and kerf.height in (butt, top):
                kerf.tree = NONE
