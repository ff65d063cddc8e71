import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st

from worksite.errors import InputError
from worksite.ground import grid
from worksite.ground.fill import fill_smoothly
from worksite.ground.generator import generate_terrain
from worksite.ground.reader import read_survey
from worksite.ground.terrain import Terrain

GRID = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 2\nNODATA_value -1\n1.5 2.5 3\n4 -1 6.25\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "g.asc").write_text(text, encoding="utf-8")
        return read_survey(tmp_path / "g.asc")

    return read


def plane(x, y):
    return 300 + 0.2 * (x - 500_000) - 0.1 * (y - 6_600_000)


def error_from_plane(survey):
    i, j = np.indices(survey.heights.shape)
    return np.nanmax(
        np.abs(survey.heights - plane(survey.origin[0] + j * survey.cell, survey.origin[1] + i * survey.cell))
    )


@pytest.fixture
def geotiff(tmp_path):
    def write(steps, crs="EPSG:3067", unit=1.0, scale=1.0, offset=0.0, corner=(500_000, 6_600_000)):
        a, b, d, e = steps
        transform = rasterio.Affine(a, b, corner[0] / unit, d, e, corner[1] / unit)
        i, j = np.indices((40, 60)) + 0.5
        z = (plane(corner[0] + unit * (a * j + b * i), corner[1] + unit * (d * j + e * i)) / unit - offset) / scale
        z[20:24, 20:24] = -1
        path = tmp_path / "g.tif"
        with rasterio.open(path, "w", "GTiff", 60, 40, 1, crs, transform, "float64", nodata=-1) as dataset:
            dataset.write(z, 1)
            dataset.scales, dataset.offsets = (scale,), (offset,)
        return path

    return write


def test_cells_are_two_triangles():
    terrain = Terrain(np.array([[0.0, 1.0], [2.0, 7.0]]), (10, 20), 2)
    x, y = [11, 11.5, 10.5, 0, 99, 11], [21, 20.5, 21.5, 0, 99, 0]
    assert terrain.height_at(x, y).tolist() == [3.5, 2.25, 2.75, 0, 7, 0.5]


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        "A title\n\n" + GRID.upper().replace(" ", "\t").replace("\n", "\n\n"),
        GRID.replace(".", ","),
        GRID.replace(".", ",").replace(" ", ";"),
        GRID.replace(" ", ","),
        GRID.replace("xllcorner 100", "xllcenter 101").replace("yllcorner 200", "yllcenter 201"),
        GRID.replace("cellsize 2", "dx 2\ndy 2"),
        GRID.replace("2.5 3\n4", "2.5\n3 4"),
        GRID.replace("-1", "nan"),
        GRID.replace("NODATA_value -1\n", "").replace("-1", "-3.4e38"),
    ],
)
def test_ascii_grid_saved_any_way(read, text):
    survey = read(text)
    assert (survey.origin, survey.cell) == ((101, 201), 2)
    np.testing.assert_array_equal(survey.heights, [[4, np.nan, 6.25], [1.5, 2.5, 3]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("x,y,z\n1,2,3\n", "neither a GeoTIFF nor"),
        (GRID.replace("cellsize 2\n", ""), "no line with cellsize"),
        (GRID.replace("cellsize 2", "cellsize 0.0003"), "degrees"),
        (GRID.replace("cellsize 2", "cellsize -2"), "above 0"),
        (GRID.replace("ncols 3", "ncols 99999999"), "limit"),
        (GRID.replace("ncols 3\nnrows 2", "ncols 2\nnrows 3"), "swapped"),
        (GRID[:-5], "cut short"),
        (GRID.replace("2.5", "2.S"), "line 7: '2.S'"),
        (GRID.replace("1.5 2.5 3", "134650 134690 134740"), "Convert them to metres"),
    ],
)
def test_ascii_grid_refusals(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("name", ["chablais", "gully"])
def test_real_grids_as_gdal_reads_them(shared_data, name):
    path = shared_data / "terrain" / f"{name}.asc"
    survey = read_survey(path)
    with rasterio.open(path) as dataset:
        expected = dataset.read(1, masked=True, out_dtype="float64").filled(np.nan)[::-1]
        assert survey.origin == pytest.approx(dataset.xy(dataset.height - 1, 0), abs=1e-6)
    np.testing.assert_allclose(survey.heights, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "cell"),
    [
        ({"steps": (2, 0, 0, -2)}, 2),
        ({"steps": (2, 0, 0, 2)}, 2),
        ({"steps": (2, 0, 0, -1)}, 1),
        ({"steps": (0.8, 0.6, 0.6, -0.8)}, 1),
        ({"steps": (0.2, 0, 0, -0.2)}, 0.6),
        ({"steps": (1, 0, 0, -1), "scale": 0.01, "offset": 100}, 1),
        ({"steps": (10, 0, 0, -10), "crs": "EPSG:2222", "unit": 0.3048}, 3.048),
    ],
)
def test_geotiff_of_a_plane(geotiff, options, cell):
    survey = read_survey(geotiff(**options))
    assert survey.cell == pytest.approx(cell)
    assert 0 < np.isnan(survey.heights).mean() < 0.6
    assert error_from_plane(survey) < (0.06 if cell == 0.6 else 1e-3)  # Blocks beside the hole are lopsided.


def test_only_the_needed_part_of_a_large_geotiff_is_read(geotiff, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 500)
    path = geotiff((1, 0, 0, -1))
    survey = read_survey(path, (500_030, 6_599_970, 500_040, 6_599_980))
    assert survey.heights.size < 500 and error_from_plane(survey) < 1e-6
    assert survey.has_data(np.array([500_030, 500_040]), np.array([6_599_970, 6_599_980])).all()
    assert error_from_plane(read_survey(path)) < 1e-6


def test_geotiff_refusals(geotiff):
    path = geotiff((0.0001, 0, 0, -0.0001), crs=None, corner=(24, 60))
    with pytest.raises(InputError, match="degrees"):
        read_survey(path)
    path.write_bytes(geotiff((1, 0, 0, -1)).read_bytes()[:3000])
    with pytest.raises(InputError, match="cannot be read as a GeoTIFF"):
        read_survey(path)


@given(east=st.floats(-0.6, 0.6), north=st.floats(-0.6, 0.6), row=st.integers(1, 20), size=st.integers(1, 8))
def test_a_hole_in_a_plane_is_filled_with_the_plane(east, north, row, size):
    i, j = np.indices((30, 30))
    true = 1000.0 + east * j + north * i
    holed = true.copy()
    holed[row : row + size, 5 : 5 + 2 * size] = np.nan
    np.testing.assert_allclose(fill_smoothly(holed, 1.0), true, atol=1e-6, rtol=0)


def test_a_hole_in_a_hill_is_rounded():
    i, j = np.indices((61, 61)) - 30
    true = -0.01 * (i**2 + j**2)
    filled = fill_smoothly(np.where(np.hypot(i, j) < 8, np.nan, true), 1.0)
    assert np.abs(filled - true).max() < 0.05  # A flat lid would be 0.64 m low.


@pytest.mark.parametrize("seed", range(3))
def test_generated_ground_is_gentle(seed):
    terrain = generate_terrain(seed, (-150, -150, 150, 150))
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(terrain.heights))))
    assert np.median(slope) > 1.5 and np.quantile(slope, 0.9) < 6 and slope.max() < 13
    assert generate_terrain(seed, (0, 0, 9, 9)).height_at(4.2, 5.7) == pytest.approx(terrain.height_at(4.2, 5.7))
