"""The operator's reflex near a tree that stays."""

from dataclasses import replace

import numpy as np
import pytest

from rig import FAR_TREE, Rig, site_on, tract_of


def beside(ahead, aside):
    """An empty head at rest, with a tree that stays at an offset from it."""
    head = Rig().boom.head
    tract = tract_of((head.real + ahead, head.imag + aside, 0.2, 18), FAR_TREE)
    return Rig(site=site_on(replace(tract, stand=replace(tract.stand, cut=np.array([False, True]))))).boom.fending


def test_the_head_closes_on_a_tree_more_slowly_the_nearer_it_is():
    near, far = (beside(0, aside).spared(3j).imag for aside in (1.5, 2.5))
    assert 0 < near < 0.9 and far - near == pytest.approx(0.8, abs=0.1)


def test_it_slides_past_on_the_side_that_it_was_making_for():
    fending = beside(0, 1.5)
    assert fending.spared(1 + 2j).real > 1 and fending.spared(-1 + 2j).real < -1


def test_it_leaves_a_tree_freely_and_minds_none_that_is_far_off():
    assert beside(0, 1.5).spared(-2j) == -2j and beside(0, 12).spared(2j) == 2j
