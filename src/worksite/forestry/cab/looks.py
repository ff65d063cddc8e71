"""How a harvest looks: trees, wood and branches as a few figures each, from which a viewer grows them.

A tree's or a stump's origin is on the ground under its stem. A log's and a branch's is at its middle.
"""

import math

import numpy as np

from worksite.forestry.forest import Forest, Log, Onlooker
from worksite.forestry.harvester.harvester import Harvester
from worksite.forestry.trees.form import TreeForm
from worksite.forestry.trees.tree import Tree
from worksite.geometry.rotations import rotation_about
from worksite.geometry.shapes import Capsule, Revolution
from worksite.geometry.vectors import X_AXIS, Z_AXIS, Vec3, cross, norm, unit
from worksite.model.material import Material
from worksite.model.parts import Part
from worksite.model.tables import NONE
from worksite.recording.frames import Json
from worksite.recording.shapes import describe_parts
from worksite.recording.stage import Stage
from worksite.timber.species import Species
from worksite.timber.taper import Taper

_TAPER_POINTS = 33
_TAPER_HEIGHT = 20.0  # m: any height gives the same curve
_POINT = 1e-4  # m: a radius that counts as none
_TWIG = 0.012  # m, the radius at which a loose branch is drawn
_CROWN_POINTS = 9
_WOOD, _FOLIAGE = (0.5, 0.38, 0.27, 1.0), (0.25, 0.42, 0.22, 1.0)
_SIZE_DECIMALS, _TAPER_DECIMALS = 3, 4  # that the page is sent


def taper_curves() -> dict[str, list[float]]:
    """For each species, the diameter at even shares of the height, over the diameter at the ground."""
    tapers = {species: Taper(species, 1.0, _TAPER_HEIGHT) for species in Species}
    heights = np.linspace(0.0, _TAPER_HEIGHT, _TAPER_POINTS)
    return {
        name: (taper.diameters(heights) / taper.diameter(0.0)).round(_TAPER_DECIMALS).tolist()
        for name, taper in tapers.items()
    }


def _wood(kind: str, form: TreeForm, lower: float, upper: float, **more: float) -> dict[str, Json]:
    sizes = {"dbh": form.dbh, "base": form.taper.diameter(0.0), "height": form.height, "from": lower, "to": upper}
    return {
        "kind": kind,
        "species": form.species,
        **{name: round(size, _SIZE_DECIMALS) for name, size in (sizes | more).items()},
    }


class Looks(Onlooker):
    """Keeps a stage in step with a forest that has not been worked yet."""

    def __init__(self, forest: Forest, harvester: Harvester) -> None:
        self.stage = stage = Stage(forest.engine.bodies)
        self._rows = forest.stand.row
        self._loose: dict[int, int] = {}  # body: thing, of branches that are still falling
        self._bare: dict[int, float] = {}  # tree: the height below which it has lost its branches
        for link in harvester.spec.links:
            stage.add({"name": link.name, "parts": describe_parts(link.looks)}, harvester.assembly.link(link.name).body)
        self._trees = [stage.add(self._tree(tree), tree.body, moves=False) for tree in forest.trees]
        forest.onlooker = self

    def thing_of(self, tree: Tree) -> int:
        return self._trees[tree.index]

    def felled(self, tree: Tree, stump: int) -> None:
        look = _wood("stump", tree.form, 0.0, tree.butt)
        self.stage.add({"name": f"stump {self._rows[tree.index]}", "look": look}, stump, moves=False)
        self.stage.follow(self.thing_of(tree), tree.body)
        self._loose[tree.body] = self.thing_of(tree)
        self.stage.describe(self.thing_of(tree), self._tree(tree))
        self.stage.announce({"kind": "felled", "tree": int(self._rows[tree.index]), "thing": self.thing_of(tree)})

    def cut(self, log: Log) -> None:
        tree, top = log.tree, log.start + log.length
        row, look = int(self._rows[tree.index]), _wood("log", tree.form, log.start, top)
        middle = Z_AXIS * (log.start + log.length / 2)
        self._loose[log.body] = self.stage.add({"name": f"log of tree {row}", "look": look}, log.body, middle)
        self.stage.describe(self.thing_of(tree), self._tree(tree))
        self.stage.announce({"kind": "cut", "tree": row, "length": round(log.length, _SIZE_DECIMALS)})

    def delimbed(self, tree: Tree, first: int, bodies: list[int]) -> None:
        branches, end = tree.form.branches, first + len(bodies)
        starts, ends = branches.starts[first:end], branches.ends[first:end]
        middles, spans = ((starts + ends) / 2).tolist(), (ends - starts).round(2).tolist()
        for body, middle, span in zip(bodies, middles, spans, strict=True):
            look = {"kind": "branch", "species": tree.form.species, "span": span}
            self._loose[body] = self.stage.add({"look": look}, body, Vec3(*middle))
        self._bare[tree.index] = float(starts[-1, 2])
        self.stage.describe(self.thing_of(tree), self._tree(tree))

    def settled(self, body: int) -> None:
        self.stage.follow(self._loose.pop(body), NONE)

    def _tree(self, tree: Tree) -> dict[str, Json]:
        form, bare = tree.form, self._bare.get(tree.index, 0.0)
        look = _wood("tree", form, tree.butt, form.height, crown=form.crown_base, spread=form.crown_radius, bare=bare)
        return {"name": f"tree {self._rows[tree.index]}", "look": look}


def parts_of(look: Json) -> tuple[Part, ...]:
    """A look as solids, for drawings: a stem with its taper, the outline of a crown, or a rod for a branch."""
    if look["kind"] == "branch":
        span = Vec3(*look["span"])
        turn = rotation_about(unit(cross(Z_AXIS, span), X_AXIS), math.acos(span.z / norm(span)))
        return (Part(Capsule(_TWIG, norm(span)), Material(), rotation=turn, name="branch", colour=_WOOD),)
    form = TreeForm(Species(look["species"]), look["dbh"], look["height"], ())
    lower, upper = look["from"], look["to"]
    heights = np.linspace(lower, upper, 2 + int(upper - lower))
    shift = (lower + upper) / 2 if look["kind"] == "log" else 0.0
    parts = [_turned("stem", form.taper.diameters(heights) / 2, heights - shift, _WOOD)]
    if look["kind"] == "tree" and (lowest := max(form.crown_base, look["bare"], lower)) < upper - _TWIG:
        heights = np.linspace(lowest, form.height, _CROWN_POINTS)
        parts.append(_turned("crown", form.crown_radii(heights), heights, _FOLIAGE))
    return tuple(parts)


def _turned(name: str, radii: Json, heights: Json, colour: tuple[float, float, float, float]) -> Part:
    side = [
        (radius, height) for radius, height in zip(radii.tolist(), heights.tolist(), strict=True) if radius > _POINT
    ]
    profile = ((0.0, float(heights[0])), *side, (0.0, float(heights[-1])))
    return Part(Revolution(profile), Material(), name=name, colour=colour)
