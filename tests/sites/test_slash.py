"""Where branches end up."""

import numpy as np
import pytest

import worksite as ws
from rig import site_on, tract_of


def heights_of_slash(site):
    return np.array([z - site.forest.ground_height(x, y) for x, y, z in site.forest.slash.table()[:, :3]])


@pytest.mark.parametrize("is_stored", [False, True])
def test_branches_on_a_roof_fall_when_it_goes(is_stored, tmp_path):
    site = site_on(tract_of((0, 0, 0.2, 16)))
    site.add(position=(30, 30))
    forest, tree = site.forest, site.forest.trees[0]
    place = np.add(tree.base, (2.2, 0.0, 0.75)) + site.engine.origin
    shed = site.world.add_body(ws.Box((4.0, 6.0, 1.5)), position=place, mass=2000)
    forest.build(tree)
    branches = len(forest.cutting.delimb(tree, 9.0))
    site.step(1000)
    assert len(forest.slash.falling) > branches / 5 and heights_of_slash(site).max() < 1.0
    site.world.remove(shed)
    if is_stored:
        site = ws.Site.load(site.write(tmp_path))
    site.step(500)
    assert not site.forest.slash.falling and len(heights_of_slash(site)) == branches
    assert heights_of_slash(site).max() < 1.0
