"""Stones and old stumps, and the slash on the road."""

from dataclasses import replace

import numpy as np
import pytest

import worksite as ws
from rig import FAR_TREE, site_on, tract_of
from worksite.forest.plane import facing, flat
from worksite.ground.obstacles import Obstacles, scatter_obstacles


@pytest.mark.parametrize("seed", range(3))
def test_about_a_hundred_lie_on_a_hectare_and_none_at_a_trees_foot(seed):
    trees = np.random.default_rng(seed).uniform(0, 100, (700, 2)) @ (1, 1j)
    found = scatter_obstacles(seed, trees)
    assert 70 < len(found.places) < 140 and 0.55 < found.is_stone.mean() < 0.85
    assert np.abs(found.places[:, None] - trees).min() >= 1.5 and found.heights.max() < 0.32


@pytest.mark.parametrize("is_stone", [True, False])
def test_a_bogie_climbs_one_and_lifts_its_frame_by_half_as_much(is_stone):
    obstacle = Obstacles(np.array([9 + 1.15j]), np.array([0.3]), np.array([0.2]), np.array([is_stone]))
    site = site_on(replace(tract_of(FAR_TREE, soil=20_000), obstacles=obstacle))
    seat = site.add("harvester", (0, 0), 0.0)
    site.step(100)
    wheel, level = seat.machine.assembly.body("front_left_wheel_1"), seat.machine.front.rotation.z.y
    low, rises = wheel.position.z, []
    seat.set_controls(drive=0.3)
    while seat.position[0] < 14 and site.time < 60:
        site.step(5)
        rises.append((wheel.position.z - low, abs(seat.machine.front.rotation.z.y - level) * 2.3))
    assert seat.position[0] >= 14
    assert np.max(rises, axis=0) == pytest.approx((0.2, 0.1), abs=0.035)


def test_rays_meet_them_and_a_stored_site_keeps_them(tmp_path):
    site = ws.Site(generated_trees=40, seed=2)
    site.add()
    site.write(tmp_path)
    for each in (site, ws.Site.load(tmp_path)):
        (place, *_), _, (height, *_), _ = found = each.tract.obstacles
        ground = float(each.tract.terrain.height_at(place.real, place.imag)) + each.tract.offset[2]
        hit = each.world.raycast(
            (place.real + each.tract.offset[0], place.imag + each.tract.offset[1], ground + 0.5), (0, 0, -1)
        )
        assert hit.distance == pytest.approx(0.5 - height, abs=1e-6)
        assert hit.body.name == ("stone 1" if found.is_stone[0] else "old stump 1")
        assert all(map(np.array_equal, found, site.tract.obstacles))


def test_most_of_the_slash_is_laid_where_the_machine_drives_and_the_logs_beside_that():
    site, track = ws.Site(generated_trees=16, seed=1, soil="soft"), []
    (seat := site.add()).automatic()
    while not seat.ended:
        site.step(100)
        track.append(flat(seat.machine.front.position))

    road = np.r_[track, track[-1] + facing(seat.machine.front) * np.arange(10)]
    x, y, *_, mass = site.forest.slash.table().T
    assert mass[np.abs((x + 1j * y)[:, None] - road).min(axis=1) < 2].sum() > 0.5 * mass.sum()
    assert np.mean(np.abs(site.forest.tally.logs().places[:, None] - road).min(axis=1) < 1.5) < 0.15
