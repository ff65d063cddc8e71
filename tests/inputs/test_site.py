import dataclasses

import numpy as np
import pytest

from worksite.errors import InputError
from worksite.forest.stands.generator import generate_stand
from worksite.forest.tract import load_tract, make_tract
from worksite.ground.reader import read_survey
from worksite.ground.terrain import Terrain


def in_input_coordinates(site):
    return site.stand.x + site.offset[0], site.stand.y + site.offset[1]


def test_chablais_on_its_terrain(shared_data):
    grid = shared_data / "terrain" / "chablais.asc"
    site = load_tract(shared_data / "stands" / "chablais.csv", grid)
    x, y = in_input_coordinates(site)
    assert (x[0], y[0]) == pytest.approx((974353.341306858, 6581642.94994348), abs=1e-8)
    raw = Terrain(np.loadtxt(grid, skiprows=6)[::-1], (974326.5, 6581619.5), 1)
    z = site.terrain.height_at(site.stand.x, site.stand.y)
    np.testing.assert_allclose(z + site.offset[2], raw.height_at(x, y), atol=1e-6, rtol=0)
    assert np.abs([site.stand.x, site.stand.y, z]).max() < 30
    margins = np.subtract(site.terrain.bounds, site.stand.bounds) * [-1, -1, 1, 1]
    assert (margins >= 60).all() and (margins <= 62).all()
    for axis in (0, 1):  # Nowhere does the made-up ground bend more sharply than the measured ground.
        measured = np.nanmax(np.abs(np.diff(read_survey(grid).heights, 2, axis=axis)))
        assert np.abs(np.diff(site.terrain.heights, 2, axis=axis)).max() <= measured + 1e-9


def test_a_slope_carries_on_and_eases_off():
    site = make_tract(generate_stand(0, 50), Terrain(np.tile(0.4 * np.arange(30.0), (30, 1)), (0, 0), 1))
    slope = np.diff(site.terrain.height_at(np.arange(20, 85) - site.offset[0], 0))
    assert slope[:12] == pytest.approx(0.4, abs=0.01)
    assert np.abs(np.diff(slope)).max() < 0.01 and 0 < slope[-1] < 0.15


def test_a_generated_stand_keeps_to_the_data(shared_data):
    grid = shared_data / "terrain" / "gully.asc"
    site = load_tract(terrain=grid)
    assert len(site.stand) == 200
    assert read_survey(grid).has_data(*in_input_coordinates(site)).all()
    assert np.isfinite(site.terrain.heights).all()


def test_a_generated_stand_takes_the_gentlest_ground():
    valley = 0.002 * (np.arange(300.0) - 220) ** 2
    x, _ = in_input_coordinates(make_tract(None, Terrain(np.tile(valley, (100, 1)), (0, 0), 1)))
    assert x.mean() == pytest.approx(220, abs=6)


def test_a_small_fine_terrain_is_averaged_and_gets_fewer_trees():
    site = make_tract(None, Terrain(np.zeros((100, 100)), (0, 0), 0.25))
    assert site.terrain.cell == 0.5 and 35 <= len(site.stand) <= 44
    assert "no room" in " ".join(site.notes) and "Averaged" in " ".join(site.notes)


def test_a_stand_off_its_terrain():
    stand, ground = generate_stand(0), Terrain(np.zeros((60, 60)), (0, 5000), 1)
    with pytest.raises(InputError, match=r"off its terrain.*covers x 0 to 53.*y 5000 to 5060"):
        make_tract(stand, ground)
    with pytest.raises(InputError, match="swapped"):
        make_tract(dataclasses.replace(stand, x=stand.x + 5000), ground)


def test_a_stand_on_no_data(tmp_path):
    (tmp_path / "s.csv").write_text("x,y,dbh\n15,15,20\n")
    (tmp_path / "g.asc").write_text("ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n1 -9999\n1 1\n")
    with pytest.raises(InputError, match="has no data"):
        load_tract(tmp_path / "s.csv", tmp_path / "g.asc")


def test_the_seed_fixes_the_site():
    first, again, other = (load_tract(seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first.terrain.heights, again.terrain.heights)
    np.testing.assert_array_equal(first.stand.x, again.stand.x)
    assert first.terrain.height_at(0, 0) != other.terrain.height_at(0, 0)
