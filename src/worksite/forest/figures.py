"""What each of a forest's bodies is called, and how it looks."""

import math
from typing import TYPE_CHECKING

import numpy as np

from worksite.forest.solids import branch_parts, stem_parts
from worksite.forest.stem import SNAG
from worksite.geometry.vectors import Vec3
from worksite.model.figures import Figure
from worksite.rays.looks import Label

if TYPE_CHECKING:
    from worksite.forest.forest import Forest


def name_of(forest: "Forest", body: int) -> str | None:
    numbers, slash = forest.stand.row, forest.slash
    if stem := forest.stem_in(body):
        return f"{'' if stem.has_crown else 'log of '}tree {numbers[stem.tree]}"
    if body in slash.falling:
        return f"branch of tree {numbers[slash.falling[body][0]]}"
    if body in slash.tops:
        tree, section = slash.tops[body]
        return f"{'snag' if section == SNAG else 'top'} of tree {numbers[tree]}"
    stumps = np.flatnonzero(forest.woods.stems.array["stump"] == body)
    return f"stump {numbers[stumps[0]]}" if len(stumps) else None


def label_of(forest: "Forest", body: int) -> Label | None:
    if stem := forest.stem_in(body):
        return Label.STEM if stem.has_crown else Label.LOG
    if body in forest.slash.falling or body in forest.slash.tops:
        return Label.BRANCH
    return Label.STUMP if body in forest.woods.stems.array["stump"] else None


def figure(forest: "Forest", body: int) -> Figure:
    name, trees, slash = name_of(forest, body) or "", forest.trees, forest.slash
    if stem := forest.stem_in(body):
        bare = stem.row.next_branch if stem.row.branches_cut else 0.0
        parts = stem_parts(stem.form, *stem.spans[body], bare if stem.has_crown else math.inf)
        return Figure(name, body, parts, stem.is_standing and not stem.hinges)
    if body in slash.falling:
        tree, branch = slash.falling[body]
        branches = trees[tree].form.branches
        return Figure(name, body, branch_parts(Vec3(*branches.starts[branch]), Vec3(*branches.ends[branch])))
    if body in slash.tops:
        tree, section = slash.tops[body]
        bare = math.inf if section == SNAG else 0.0
        return Figure(name, body, stem_parts(trees[tree].form, *trees[tree].ends_of(section), bare))
    felled = trees[int(np.flatnonzero(forest.woods.stems.array["stump"] == body)[0])]
    return Figure(name, body, stem_parts(felled.form, 0.0, felled.row.stump_left, math.inf), static=True)
