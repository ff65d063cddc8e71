"""How a harvest looks: trees, wood and branches as a few figures each, from which a viewer grows them.

A tree's, a section's or a stump's origin is on the ground under its stem, as that stood straight. A log's and a
branch's is at its middle. A tree that bends ends at its lowest hinge, and each section above that is a thing too.
"""

import cmath
import math
from typing import Any

import numpy as np

from worksite.cab.rut_looks import RutLooks
from worksite.forest.form import TreeForm
from worksite.forest.listener import ForestListener
from worksite.forest.solids import branch_parts, obstacle_parts, stem_parts
from worksite.forest.stem import SNAG, Stem
from worksite.geometry.vectors import Z_AXIS, Vec3
from worksite.kernel import NONE
from worksite.model.parts import Part
from worksite.recording.frames import Json
from worksite.recording.shapes import describe_parts
from worksite.recording.stage import Stage
from worksite.site.landing import FACE, HALF_WIDTH
from worksite.site.site import BareSite
from worksite.timber.species import Species
from worksite.timber.taper import Taper

_TAPER_POINTS = 33
_TAPER_HEIGHT = 20.0  # m: any height gives the same curve
_SLASH_LENGTHS = (0.2, 3.0)  # m, as which the slash of earlier runs is shown
_SIZE_DECIMALS, _TAPER_DECIMALS = 3, 4  # that the page is sent


def taper_curves() -> dict[str, list[float]]:
    """For each species, the diameter at even shares of the height, over the diameter at the ground."""
    tapers = {species: Taper(species, 1.0, _TAPER_HEIGHT) for species in Species}
    heights = np.linspace(0.0, _TAPER_HEIGHT, _TAPER_POINTS)
    return {
        name: (taper.diameters(heights) / taper.diameter(0.0)).round(_TAPER_DECIMALS).tolist()
        for name, taper in tapers.items()
    }


def landing_of(site: BareSite[Any]) -> Json:
    """Each lot is its product's number, where it starts and ends along the lane, and its side."""
    if (landing := site.laid_landing) is None:
        return None
    labels = [each.label for each in site.forest.tally.assortments]
    return {
        "place": (landing.place.real, landing.place.imag),
        "heading": cmath.phase(landing.direction),
        "ends": landing.ends,
        "face": FACE,
        "half_width": HALF_WIDTH,
        "lots": [(labels.index(label), *rest) for label, *rest in landing.lots if label in labels],
    }


def _wood(kind: str, form: TreeForm, lower: float, upper: float, **more: float) -> dict[str, Json]:
    sizes = {"dbh": form.dbh, "base": form.taper.diameter(0.0), "height": form.height, "from": lower, "to": upper}
    return {
        "kind": kind,
        "species": form.species,
        **{name: round(size, _SIZE_DECIMALS) for name, size in (sizes | more).items()},
    }


class Looks(ForestListener):
    """Keeps a stage in step with a site, from how it finds it."""

    def __init__(self, site: BareSite[Any]) -> None:
        self.stage = stage = Stage(site.engine.bodies)
        forest, self._site, self._rows = site.forest, site, site.forest.stand.row
        self._things: dict[int, int] = {}  # by body, for wood
        self._tally, self._unmarked = forest.tally, list[Stem]()
        for machine in (seat.machine for seat in site.seats):
            whose = {"machine": machine.number} if machine.number else {}
            for link in machine.spec.machine.links:
                thing = {"name": link.name, "parts": describe_parts(link.looks), **whose}
                stage.add(thing, machine.assembly.link(link.name).body)
        for body in forest.obstacles.bodies():
            is_stone, radius, height = forest.obstacles.sizes_of(body)
            sizes = {"radius": round(radius, _SIZE_DECIMALS), "height": round(height, _SIZE_DECIMALS)}
            look = {"kind": "stone" if is_stone else "old stump", **sizes}
            stage.add({"name": forest.obstacles.name_of(body), "obstacle": look}, body, moves=False)
        self._trees = {tree.tree: self._add_tree(tree) for tree in forest.trees if not tree.is_slash}
        self._sections: dict[int, list[int]] = {}  # by tree: their bodies
        for number in np.unique(forest.woods.hinges.array["stem"]).tolist():
            self.jointed(forest.trees[number])
        for tree in (tree for tree in forest.trees if not tree.is_standing):
            self._add_stump(tree)
        for piece in (stem for stem in forest.loose_stems() if not stem.has_crown):
            self._add_log(piece)
        for body, (index, branch) in forest.slash.falling.items():
            self._add_branches(forest.trees[index], branch, [body])
        for body, (index, section) in forest.slash.tops.items():
            self.topped(forest.trees[index], {body: section})
        for x, y, z, heading, length, _ in forest.slash.table().tolist():
            span = np.clip(length, *_SLASH_LENGTHS) * np.array([math.cos(heading), math.sin(heading), 0.0])
            look = {"kind": "branch", "species": forest.stand.species[0], "span": span.round(2).tolist()}
            stage.place({"look": look}, Vec3(x, y, z))
        self._people: dict[int, int] = {}
        self.follow_people()
        self.ruts = RutLooks(stage, forest.soil)
        self.mark_logs()
        forest.listeners.append(self)

    def thing_of(self, tree: Stem) -> int:
        return self._trees[tree.tree]

    def follow_people(self) -> None:
        """Add those who have come, and take away those who have left."""
        if (workers := self._site.workers) and (self._people or workers.period):
            present = list(workers.bodies())
            self._people |= {body: self._add_person(body) for body in present if body not in self._people}
            for body in self._people.keys() - set(present):
                self.stage.remove(self._people.pop(body))

    def mark_logs(self) -> None:
        """With their products, which are known only when the step that cut them is over."""
        while self._unmarked:
            log = self._unmarked.pop()
            if log.is_log and log.row.body in self._things:
                thing = self._log(log)
                thing["look"]["product"] = self._tally.kind_of(log.number)
                self.stage.describe(self._things[log.row.body], thing)

    def felled(self, tree: Stem) -> None:
        self._add_stump(tree)
        self.jointed(tree)
        self.stage.announce({"kind": "felled", "tree": int(self._rows[tree.tree]), "thing": self.thing_of(tree)})

    def jointed(self, tree: Stem) -> None:
        stage, thing, spans = self.stage, self.thing_of(tree), tree.spans
        shown = self._sections.pop(tree.tree, [])
        for body in shown:
            if body not in spans:
                stage.remove(self._things.pop(body))
        for body in tree.bodies[1:]:
            section = self._section(tree, spans[body], tree.is_standing)
            if body in shown:
                stage.describe(self._things[body], section)
            else:
                self._things[body] = stage.add(section, body)
            self._sections.setdefault(tree.tree, []).append(body)
        stage.follow(thing, tree.row.body, moves=not tree.is_standing or bool(tree.hinges))
        stage.describe(thing, self._tree(tree))

    def topped(self, tree: Stem, sections: dict[int, int]) -> None:
        for body, section in sections.items():
            self._things[body] = self.stage.add(self._section(tree, tree.ends_of(section), False), body)

    def levered_out(self, tree: Stem, body: int) -> None:
        self.stage.remove(self._things[tree.row.stump])
        self._add_stump(tree)
        self.topped(tree, {body: SNAG})

    def cut(self, stem: Stem, piece: Stem) -> None:
        self._add_log(piece)
        if stem.has_crown:
            self.stage.describe(self.thing_of(stem), self._tree(stem))
        else:  # Its middle has moved.
            self.stage.remove(self._things[stem.row.body])
            self._add_log(stem)
        length = round(piece.length, _SIZE_DECIMALS)
        self.stage.announce({"kind": "cut", "tree": int(self._rows[stem.tree]), "length": length})

    def delimbed(self, tree: Stem, first: int, bodies: list[int]) -> None:
        self._add_branches(tree, first, bodies)
        self.stage.describe(self.thing_of(tree), self._tree(tree))

    def settled(self, body: int) -> None:
        self.stage.follow(self._things.pop(body), NONE)

    def _add_tree(self, tree: Stem) -> int:
        self._things[tree.row.body] = self.stage.add(self._tree(tree), tree.row.body, moves=not tree.is_standing)
        return self._things[tree.row.body]

    def _add_stump(self, tree: Stem) -> None:
        thing = {"name": f"stump {self._rows[tree.tree]}", "look": _wood("stump", tree.form, 0.0, tree.row.stump_left)}
        self._things[tree.row.stump] = self.stage.add(thing, tree.row.stump, moves=False)

    def _add_log(self, log: Stem) -> None:
        self._things[log.row.body] = self.stage.add(self._log(log), log.row.body, Z_AXIS * (log.butt + log.length / 2))
        self._unmarked.append(log)

    def _log(self, log: Stem) -> dict[str, Json]:
        return {"name": f"log of tree {self._rows[log.tree]}", "look": _wood("log", log.form, log.butt, log.row.top)}

    def _add_branches(self, tree: Stem, first: int, bodies: list[int]) -> None:
        branches, end = tree.form.branches, first + len(bodies)
        spans = (branches.ends[first:end] - branches.starts[first:end]).round(2).tolist()
        for body, piece, span in zip(bodies, branches.pieces[first:end], spans, strict=True):
            look = {"kind": "branch", "species": tree.form.species, "span": span}
            self._things[body] = self.stage.add({"look": look}, body, piece.centre)

    def _add_person(self, body: int) -> int:
        assert self._site.workers is not None
        figure = self._site.workers.figure(body)
        return self.stage.add({"name": figure.name, "person": True, "parts": describe_parts(figure.parts)}, body)

    def _section(self, tree: Stem, span: tuple[float, float], is_rooted: bool) -> dict[str, Json]:
        thing = self._tree(tree, span)
        thing["look"] |= {"kind": "section", "of": self._trees.get(tree.tree, 0), "rooted": is_rooted}
        return thing

    def _tree(self, tree: Stem, span: tuple[float, float] | None = None) -> dict[str, Json]:
        form, cut = tree.form, tree.row.branches_cut
        bare = float(form.branches.starts[cut - 1, 2]) if cut else 0.0
        span = span or tree.spans[tree.row.body]
        look = _wood("tree", form, *span, crown=form.crown_base, spread=form.crown_radius, bare=bare)
        return {"name": f"tree {self._rows[tree.tree]}", "look": look}


def parts_of(look: Json) -> tuple[Part, ...]:
    """A look as solids, for drawings."""
    if look["kind"] in ("stone", "old stump"):
        return obstacle_parts(look["kind"] == "stone", look["radius"], look["height"])
    if look["kind"] == "branch":
        return branch_parts(Vec3(*look["span"]) * -0.5, Vec3(*look["span"]) * 0.5)
    form, lower, upper = TreeForm(Species(look["species"]), look["dbh"], look["height"], ()), look["from"], look["to"]
    bare = look["bare"] if look["kind"] in ("tree", "section") else math.inf
    return stem_parts(form, lower, upper, bare, (lower + upper) / 2 if look["kind"] == "log" else 0.0)
