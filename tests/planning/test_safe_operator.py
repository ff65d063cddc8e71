"""The harvester's operator refuses what would tip it, and spares the trees that stay."""

import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

import worksite as ws
from jobs import save, tree_list
from rig import job_on, tract_of
from worksite.app.harvest_inputs import Work
from worksite.forest.layout import Layout
from worksite.ground.terrain import Terrain
from worksite.operators.lookout import STEEP, driving_margin
from worksite.operators.navigator import Navigator


def test_the_margin_that_it_expects_is_that_of_a_rigid_body_on_the_slope():
    """Less a tenth or two for a stump. The wheels' loads are the independent answer."""
    site = ws.Site.of(Work.as_laid_out(tract_of((30, 0, 0.2, 18), slope=0.25j), 0, None, None))
    machine = site.add(position=(0, 0), heading=0.0).machine
    site.step(400)
    expected = driving_margin(site.tract.terrain, machine.dimensions, np.zeros(1, complex), 1 + 0j)[0]
    assert 0.2 < machine.tipping_margin - expected < 0.35


def test_it_stops_short_of_a_bank_across_its_road_and_says_why():
    tract = tract_of((0, 2, 0.2, 18), (40, 2, 0.2, 18))
    ground, shift = tract.terrain, tract.offset[0]
    x, y = np.meshgrid(
        *(
            start + ground.cell * np.arange(count)
            for start, count in zip(ground.origin, ground.heights.shape[::-1], strict=True)
        )
    )
    twisted = Terrain(math.tan(math.radians(38)) * y * np.clip((x + shift - 8) / 16, 0, 1), ground.origin, ground.cell)
    layout = Layout(roads=((complex(-shift, -2), complex(40 - shift, -2)),))
    result = job_on(replace(tract, terrain=twisted, layout=layout)).run()
    assert (result.ended, result.felled) == ("finished", (1,)) and result.least_tipping_margin > 0.15
    assert [(tree.tree, tree.reason) for tree in result.skipped] == [(2, STEEP)]


def test_it_leaves_a_heavy_tree_that_it_could_only_lift_far_out_to_the_side():
    wall = [(x, 2.6 * side, 0.3, 22) for x in (-10, -6, -2.2, 2.2, 6, 10) for side in (-1, 1)]
    tract = tract_of((0, 8.2, 0.5, 28), *wall)
    middle = complex(0, -tract.offset[1])
    tract = replace(tract, layout=Layout(drawn=((middle - 30, middle + 14),)))
    result = job_on(replace(tract, stand=replace(tract.stand, cut=np.arange(13) == 0))).run()
    assert not result.felled and result.least_tipping_margin > 0.15
    assert "kg" in result.skipped[0].reason and result.scores["damaged_trees"] == 0


@pytest.mark.parametrize("seed", [0, 1])
def test_it_reaches_between_the_trees_that_stay(seed):
    staying = [(x + y % 2, y * side, 0.25, 20) for x in range(-9, 10, 3) for y in (3, 6) for side in (-1, 1)]
    tract = tract_of((-3.5, 7.6, 0.15, 14), (2.5, -7.6, 0.16, 15), (5, 4.6, 0.14, 13), *staying)
    tract = replace(tract, layout=Layout(drawn=((-35 + 0j, 14 + 0j),)))
    result = job_on(replace(tract, stand=replace(tract.stand, cut=np.arange(31) < 3)), seed=seed).run()
    assert (len(result.felled), result.skipped, result.scores["damaged_trees"]) == (3, (), 0)


def test_stumps_are_low_on_a_slope():
    trees = [(0, -5, 0.3, 23), (5, 4, 0.2, 18), (9, -3, 0.25, 20)]
    result = job_on(tract_of(*trees, slope=math.tan(math.radians(22)))).run()
    assert len(result.felled) == 3 and result.scores["stump_height_m"] < 0.36 and result.scores["ground_cuts"] == 0


def test_it_fells_the_trees_in_turn_along_a_road_that_loops_back_towards_itself(tmp_path):
    """The line of the road's end leads across its start."""
    bend = 20 + 10j + 10 * np.exp(1j * np.radians(np.arange(-90, 131, 10)))
    line = np.r_[-30, bend, bend[-1] + 12 * (bend[-1] - bend[-2]) / abs(bend[-1] - bend[-2])]
    roads = save(tmp_path / "roads.gpkg", [shapely.LineString(np.c_[line.real, line.imag])])
    stand = tree_list(tmp_path / "stand.csv", [(5, -5, 20), (30, 10, 20), (20, 20, 20), (7, 12, 20)])
    site = ws.Site(stand, roads=roads, crs="EPSG:3006")
    (seat := site.add()).automatic()
    while not seat.ended:
        site.step(500)
    assert (seat.ended, seat.scores["trees"], seat.scores["damaged_trees"]) == ("finished", 4, 0)
    assert list(site.forest.woods.felled) == [0, 1, 2, 3]


def test_where_it_cannot_reverse_up_its_road_it_goes_across_country_to_the_next(tmp_path, monkeypatch):
    def stalls(navigator, road, top):
        yield
        return float(road.local(navigator._follower.front_axle).real) <= top + 1

    monkeypatch.setattr(Navigator, "_reverse_up", stalls)
    lines = [[(-30, 0), (40, 0)], [(-10, 0), (0, 2), (10, 10), (20, 26), (40, 30)]]
    roads = save(tmp_path / "roads.gpkg", list(map(shapely.LineString, lines)))
    site = ws.Site(tree_list(tmp_path / "stand.csv", [(38, -4, 20), (38, 34, 20)]), roads=roads, crs="EPSG:3006")
    (seat := site.add()).automatic()
    while not seat.ended:
        site.step(500)
    assert (seat.ended, seat.scores["trees"], seat.scores["damaged_trees"]) == ("finished", 2, 0)
