"""Tall stumps, against the moment at which ForestGALES uproots their trees."""

import json

import numpy as np
import pytest

import worksite as ws
from rig import site_on, tract_of
from worksite.cab.looks import Looks
from worksite.forest.plane import flat
from worksite.kernel import NONE
from worksite.operators.boom import Boom
from worksite.operators.hands import Hands
from worksite.operators.skill import Skill
from worksite.recording.stage import Cursor

ANCHORAGE = 125.0  # N·m for each kg of a spruce's stem


def broken_at(height):
    """The rest of the tree has fallen away from the snag, towards −x."""
    site = site_on(tract_of((0, 0, 0.14, 13)))
    site.forest.cutting.break_off(tree := site.forest.trees[0], height, NONE)
    site.engine.bodies[tree.row.body].spin = (0.0, -1.0, 0.0)
    site.step(800)
    return site, tree


def press(site, tree, height, force, seconds):
    """With a ball, whose weight is borne, until it has tipped."""
    place = np.add(tree.base, (0.0, 0.2, height)) + site.engine.origin
    ball = site.world.add_body(
        ws.Sphere(0.1), ws.Material(friction=5.0, rolling_resistance=5.0), position=place, mass=200
    )
    for step in range(100 * seconds):
        ball.apply_force((0.0, -force * min(step / 50, 1), 200 * 9.81))
        site.step()
        if any(site.engine.bodies[body].rotation.z.z < 0.99 for body in site.forest.slash.tops):
            break
    site.world.remove(ball)


def levering_force(tree, height):
    return ANCHORAGE * (tree.form.mass - tree.form.crown_mass) / height


@pytest.mark.parametrize(("share", "stands"), [(0.9, True), (1.1, False)])
def test_it_bears_what_its_roots_do_and_then_becomes_slash(share, stands):
    site, tree = broken_at(2.2)
    slash = site.forest.slash.table()[:, -1].sum()
    press(site, tree, 1.5, share * levering_force(tree, 1.5), 2)
    site.step(1500)
    hit = site.world.raycast(np.add(tree.base, (0, 0, 5)) + site.engine.origin, (0, 0, -1))
    assert (hit.distance < 3) == stands and tree.stump_height == 2.2
    wood = 0 if stands else 850 * tree.form.taper.volume(0.02, 2.2)
    assert site.forest.slash.table()[:, -1].sum() - slash == pytest.approx(wood, rel=0.01)
    assert site.forest.mass_error() < 1e-12


def test_one_that_is_let_go_as_it_gives_is_not_slash_until_it_is_down():
    site, tree = broken_at(2.2)
    slash = len(site.forest.slash.table())
    site.forest.cutting.lever_out(tree)
    (body,) = site.forest.slash.tops
    site.step(40)
    assert site.engine.bodies[body].centre.z - tree.base.z > 0.8 and len(site.forest.slash.table()) == slash
    site.engine.wake(body)
    site.engine.bodies[body].spin = (0.0, 2.0, 0.0)
    site.step(1500)
    assert not site.forest.slash.tops and site.forest.slash.table()[slash:, 2] - tree.base.z < [0.2]


def test_an_ordinary_stump_stays():
    site, tree = broken_at(0.6)
    press(site, tree, 0.4, 2 * levering_force(tree, 0.4), 1)
    assert tree.row.stump_left == 0.6


@pytest.mark.parametrize("steps", [5, 1500], ids=["falling", "settled"])
def test_one_that_is_out_is_shown_and_stored_so(steps, tmp_path):
    site, tree = broken_at(2.2)
    site.add(position=(30, 30))
    looks = Looks(site)
    press(site, tree, 1.5, 1.2 * levering_force(tree, 1.5), 2)
    site.step(steps)
    again = ws.Site.load(site.write(tmp_path))
    assert again.forest.mass() == pytest.approx(site.forest.first_mass, rel=1e-12)
    assert len(again.forest.slash.tops) == (steps == 5) and not len(again.forest.woods.snags)
    assert again.forest.trees[0].stump_height == 2.2
    for stage in (looks.stage, Looks(again).stage):
        stage.capture(site.time, b"{}")
        things = map(json.loads, stage.frame(Cursor()).things)
        assert [each["look"]["to"] for each in things if each.get("name", "").startswith("stump")] == [0.02]


def test_one_that_stands_can_be_levered_out_of_a_stored_site(tmp_path):
    site, tree = broken_at(2.2)
    site.add(position=(30, 30))
    site = ws.Site.load(site.write(tmp_path))
    press(site, tree := site.forest.trees[0], 1.5, 1.2 * levering_force(tree, 1.5), 2)
    assert tree.row.stump_left < 0.05


@pytest.mark.parametrize(("height", "goes_inside"), [(2.2, True), (0.3, False)])
def test_the_operator_takes_the_head_round_it(height, goes_inside):
    site, tree = broken_at(height)
    machine = site.add(position=np.add(site.engine.origin[:2], tree.base[:2]) - (6, 3), heading=0.0).machine
    boom = Boom(machine, site.forest, Hands({}, Skill()))
    place = boom.base + 1.2j * abs(flat(tree.base) - boom.base)
    assert (abs(boom.waypoint(place) - boom.base) < abs(flat(tree.base) - boom.base) - 1) == goes_inside
