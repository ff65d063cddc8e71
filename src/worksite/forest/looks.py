"""Trees as rays see them: a tapering stem and the outline of a crown, whether or not anything has touched them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from worksite.forest.form import TreeForm
from worksite.forest.levels import ROOT_DEPTH
from worksite.forest.stem import SNAG, Stem
from worksite.geometry.vectors import Array
from worksite.kernel import NONE
from worksite.rays.looks import Label, Looks, Rods, turned_rods
from worksite.timber.taper import BREAST_HEIGHT

if TYPE_CHECKING:
    from worksite.forest.forest import Forest

_STEM_KNOTS = np.array([0.02, 0.2, 0.45, 0.75])  # of a tree's height
_CROWN_KNOTS = np.array([0.0, 0.5, 0.85, 1.0])  # of a crown's length, if it is no cone
_SHORTEST = 0.01  # m

Span = tuple[int, float, float, float]  # a body; and m: its ends, and the height up to which the tree is bare


class TreeLooks:
    def __init__(self, forest: "Forest") -> None:
        self._forest = forest
        whole = [_rods(tree.form, (index, 0.0, tree.form.height, 0.0)) for index, tree in enumerate(forest.trees)]
        self._all_whole = np.concatenate([Looks().rods, *whole])  # with each tree's number in place of its body's
        self._bodies, self._whole = np.empty(0, np.int64), Looks()  # by tree, if it is whole and has one; else NONE
        self._in_play: dict[tuple[int, Span], Looks] = {}

    def __call__(self) -> Sequence[Looks]:
        forest = self._forest
        rows = forest.woods.stems.array[: len(forest.trees)]
        is_whole = (rows["butt"] == 0) & (rows["top"] == rows["height"]) & (rows["above"] == 0)
        is_whole &= rows["branches_cut"] == 0
        if not np.array_equal(bodies := np.where(is_whole, rows["body"], NONE), self._bodies):
            rods = self._all_whole[bodies[self._all_whole["body"]] != NONE]
            rods["body"] = bodies[rods["body"]]
            self._bodies, self._whole = bodies, Looks(rods)
        in_play = map(forest.stem, np.flatnonzero(~is_whole & (rows["body"] != NONE)).tolist())
        spans = [(tree.tree, span) for tree in in_play for span in _spans(tree)]
        for body, (tree, section) in forest.slash.tops.items():
            if section != SNAG:  # Like a log, that is seen as it collides.
                spans.append((tree, (body, *forest.trees[tree].ends_of(section), 0.0)))
        known = self._in_play
        self._in_play = {key: known.get(key) or Looks(_rods(forest.trees[key[0]].form, key[1])) for key in spans}
        return [self._whole, *self._in_play.values()]


def _spans(tree: Stem) -> list[Span]:
    bare = tree.row.next_branch if tree.row.branches_cut else 0.0
    return [(body, lower, upper, min(bare, upper)) for body, (lower, upper) in tree.spans.items()]


def _between(knots: Array, lower: float, upper: float) -> Array:
    return np.concatenate([[lower], knots[(knots > lower + _SHORTEST) & (knots < upper - _SHORTEST)], [upper]])


def _rods(form: TreeForm, span: Span) -> Rods:
    """Whatever the span, its surface is that of the whole tree."""
    body, lower, upper, bare = span
    knots = np.unique(np.r_[0.0, min(BREAST_HEIGHT, form.height), form.height * _STEM_KNOTS, form.height])
    heights = _between(knots, lower or -ROOT_DEPTH, max(upper, lower + _SHORTEST))
    rods = [turned_rods(body, Label.STEM, heights, np.interp(heights, knots, form.taper.diameters(knots) / 2))]
    if (lowest := max(form.crown_base, bare, lower)) < upper - _SHORTEST:
        shares = _CROWN_KNOTS[[0, -1]] if form.is_conical else _CROWN_KNOTS
        knots = form.crown_base + shares * (form.height - form.crown_base)
        heights = _between(knots, lowest, upper)
        rods.append(turned_rods(body, Label.CROWN, heights, np.interp(heights, knots, form.crown_radii(knots))))
    return np.concatenate(rods)
