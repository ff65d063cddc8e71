"""Piles and loads that are set out with no harvest."""

from collections import Counter

import numpy as np
import pytest

import worksite as ws
from worksite.app.harvest_inputs import Work
from worksite.app.setting_out import set_out
from worksite.forest.set_out import Batch, Pile
from worksite.forest.tract import load_tract
from worksite.machines.source import VehicleSource


def site_with(piles=(), load=(), trees=100):
    work = Work.on(load_tract(seed=0, generated_trees=trees))
    return ws.Site.of(work._replace(origin=set_out(work.origin, VehicleSource.load("forwarder"), piles, load)))


def test_the_logs_are_those_asked_for_and_lie_still_and_no_wood_is_made():
    site = site_with(
        [Pile(-30 + 0j, 1j, Batch(30)), Pile(-30 + 10j, 1, Batch(8, "spruce PULPWOOD", 3.7))], [Batch(100)]
    )
    before = site.whereabouts()
    site.step(100)
    logs, places = (after := site.whereabouts()).logs, after.places
    assert Counter(places.tolist()) == {0: 38, 1: 100}
    assert np.abs(logs.middles - before.logs.middles).max() < 0.02
    small = logs.only(np.abs(logs.places - (-30 + 10j)) < 2)
    assert [site.forest.tally.assortments[kind].label for kind in small.kinds] == ["Spruce pulpwood"] * 8
    assert small.lengths == pytest.approx(3.76) and np.abs(small.headings - 1).max() < 0.2
    assert site.forest.mass() == pytest.approx(sum(tree.form.mass for tree in site.forest.trees))
    assert site.forest.woods.trees_left == 0


@pytest.mark.parametrize(
    ("batch", "words"),
    [(Batch(1, "Oak veneer"), "no product 'Oak veneer'"), (Batch(90), "give only"), (Batch(501), "at most 500")],
)
def test_what_cannot_be_set_out_is_refused(batch, words):
    with pytest.raises(ws.InputError, match=words):
        site_with(load=[batch], trees=5)
