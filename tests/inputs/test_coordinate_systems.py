"""Ground that rises 10% to the east of a known place, stored in many systems and units."""

import numpy as np
import pytest
import rasterio.shutil
from pyproj import CRS, Transformer

from worksite.batch.parcels import parcel_of
from worksite.errors import InputError
from worksite.forest.tract import load_tract
from worksite.ground.reader import read_survey

US_FOOT = 1200 / 3937
ARCINFO = "Projection STATEPLANE\nFipszone 4602\nDatum NAD83\nUnits {}\nZunits {}\nParameters\n"
EAST, NORTH = 511_000, 6_662_000  # in UTM zone 33


def ramp(path, unit, height_unit, crs=None, band_unit=None):
    heights = np.tile(100 + 0.1 * 3 * unit * np.arange(20), (20, 1)) / height_unit
    transform, driver = (
        rasterio.Affine(3, 0, 500_000, 0, -3, 400_000),
        {".asc": "AAIGrid", ".tif": "GTiff"}[path.suffix],
    )
    with rasterio.open(path, "w", driver, 20, 20, 1, crs, transform, "float64") as dataset:
        dataset.write(heights, 1)
        if band_unit:
            dataset.units = (band_unit,)
    return path


def test_a_grid_without_a_system_is_the_same_once_gdal_has_made_a_geotiff_of_it(tmp_path):
    rasterio.shutil.copy(grid := ramp(tmp_path / "a.asc", 1, 1), tmp_path / "b.tif")
    assert read_survey(tmp_path / "b.tif").heights == pytest.approx(read_survey(grid).heights, abs=1e-4)


def check_ramp(path, unit):
    survey = read_survey(path)
    assert (survey.cell, survey.heights[0, 0]) == pytest.approx((3 * unit, 100), rel=1e-7)
    assert np.diff(survey.heights) / survey.cell == pytest.approx(0.1)


@pytest.mark.parametrize("suffix", [".asc", ".tif"])
@pytest.mark.parametrize(
    ("unit", "height_unit", "crs", "band_unit"),
    [
        (1, US_FOOT, "EPSG:26910+6360", None),
        (US_FOOT, 1, "EPSG:2927+5703", None),
        (US_FOOT, US_FOOT, "EPSG:2927", None),
        (1, US_FOOT, "EPSG:26910", "ftUS"),
        (1, US_FOOT, "EPSG:26910", "US survey feet"),
        (1, 0.3048, None, "Foot (International)"),
        (US_FOOT, 0.01, "EPSG:2927", "centimetres"),
        (0.3048, 0.3048, 'LOCAL_CS["mill",UNIT["foot",0.3048]]', None),
    ],
)
def test_units_of_positions_and_heights(tmp_path, suffix, unit, height_unit, crs, band_unit):
    check_ramp(ramp(tmp_path / f"g{suffix}", unit, height_unit, crs, band_unit), unit)


@pytest.mark.parametrize("suffix", [".asc", ".tif"])
@pytest.mark.parametrize(
    ("unit", "height_unit", "text"),
    [
        (US_FOOT, US_FOOT, ARCINFO.format("FEET", "FEET")),
        (US_FOOT, US_FOOT, ARCINFO.format("FEET", "NO").lower()),
        (US_FOOT, 1, ARCINFO.format("FEET", "METERS")),
        (1, 0.01, ARCINFO.format("METERS", "100.0")),
        (US_FOOT, US_FOOT, CRS(2927).to_wkt()),
    ],
    ids=range(5),
)
def test_a_prj_in_any_dialect_and_case_counts_and_travels(tmp_path, suffix, unit, height_unit, text):
    path = ramp(tmp_path / f"g{suffix}", unit, height_unit)
    (tmp_path / "G.Prj").write_text(text)
    check_ramp(path, unit)
    check_ramp(parcel_of(tmp_path, path.name).unpack(tmp_path / "worker"), unit)


@pytest.mark.parametrize(
    ("prj", "band_unit", "cause"),
    [
        (ARCINFO.format("CUBITS", "NO"), None, "'CUBITS', is not known"),
        (ARCINFO.format("FEET", "CUBITS"), None, "'cubits', is not known"),
        ("", "fathom", "'fathom', is not known"),
        ("our own grid", None, "not a map's coordinate system"),
    ],
)
def test_an_unknown_unit_is_an_error(tmp_path, prj, band_unit, cause):
    path = ramp(tmp_path / "g.tif", 1, 1, None, band_unit)
    (tmp_path / "g.prj").write_text(prj)
    with pytest.raises(InputError, match=cause):
        read_survey(path)


def convert(source, target, x, y):
    return Transformer.from_crs(source, target, always_xy=True).transform(x, y)


def hillside(path, code):
    x, y = convert(32633, code, EAST, NORTH)
    cell = {4326: 4e-5, 3857: 4.0}.get(code, 2.0)
    transform = rasterio.Affine(cell, 0, x - 100 * cell, 0, -cell, y + 100 * cell)
    rows, columns = np.indices((200, 200)) + 0.5
    east, _ = convert(code, 32633, x + (columns - 100) * cell, y - (rows - 100) * cell)
    with rasterio.open(path, "w", "GTiff", 200, 200, 1, f"EPSG:{code}", transform, "float64") as dataset:
        dataset.write(100 + 0.1 * (east - EAST), 1)
    return path


@pytest.mark.parametrize("code", [3857, 4326])
def test_web_mercator_and_degrees_give_true_slopes(tmp_path, code):
    site = load_tract(terrain=hillside(tmp_path / "g.tif", code), generated_trees=20)
    heights = site.terrain.height_at(site.stand.x, site.stand.y) + site.offset[2]
    assert heights == pytest.approx(100 + 0.1 * (site.stand.x + site.offset[0] - EAST), abs=1e-4)
    assert "EPSG:32633" in site.crs


@pytest.mark.parametrize(
    ("stand", "named", "ground", "result"),
    [
        (4326, True, 3006, 3006),
        (4326, True, 3857, 32633),
        (3006, True, 25832, 3006),
        (3006, True, 4326, 3006),
        (3857, True, 3006, 3006),
        (3857, False, 3857, 32633),
        (4326, False, 4326, 32633),
        (3006, False, 3006, 3006),
    ],
)
def test_stand_terrain_and_roads_meet_in_one_system(tmp_path, stand, named, ground, result):
    east, north = EAST + np.array([0.0, 30, -20]), NORTH + np.array([0.0, 10, 25])
    x, y = convert(32633, stand, east, north)
    (tmp_path / "s.csv").write_text("x,y,dbh\n" + "".join(f"{a:.9f},{b:.9f},20\n" for a, b in zip(x, y, strict=True)))
    (tmp_path / "r.csv").write_text(f"x1,y1,x2,y2\n{x[0]:.9f},{y[0]:.9f},{x[1]:.9f},{y[1]:.9f}\n")
    terrain = hillside(tmp_path / "g.tif", ground)
    site = load_tract(tmp_path / "s.csv", terrain, roads=tmp_path / "r.csv", crs=f"EPSG:{stand}" if named else None)
    trees = site.stand
    assert f"EPSG:{result}" in site.crs and site.crs in " ".join(site.notes)
    np.testing.assert_allclose(
        [trees.x + site.offset[0], trees.y + site.offset[1]], convert(32633, result, east, north), atol=1e-3, rtol=0
    )
    assert site.terrain.height_at(trees.x, trees.y) + site.offset[2] == pytest.approx([100, 103, 98], abs=1e-3)
    assert site.layout.roads[0] == pytest.approx(tuple((trees.x + 1j * trees.y)[:2]), abs=1e-3)


@pytest.mark.parametrize(("heading", "unit"), [("x,y", 1), ("x_ft,y_ft", 1), ("x,y", US_FOOT)])
def test_a_stand_on_ground_in_feet(tmp_path, heading, unit):
    (tmp_path / "s.csv").write_text(f"{heading},dbh_cm\n{500_031.5 * unit:.5f},{399_970 * unit:.5f},20\n")
    site = load_tract(tmp_path / "s.csv", ramp(tmp_path / "g.tif", US_FOOT, US_FOOT, "EPSG:2927"))
    assert site.terrain.height_at(site.stand.x, site.stand.y) + site.offset[2] == pytest.approx(100 + 3 * US_FOOT)


@pytest.mark.parametrize(
    "text", [CRS("EPSG:26910+6360").to_wkt("WKT1_ESRI"), "Projection UTM\nZone 10\nUnits METERS\nZunits FEET\n"]
)
def test_a_prj_gives_the_heights_unit_that_a_geotiff_leaves_out(tmp_path, text):
    (tmp_path / "g.prj").write_text(text)
    check_ramp(ramp(tmp_path / "g.tif", 1, US_FOOT, "EPSG:26910"), 1)


def test_a_unit_among_the_band_s_tags(tmp_path):
    with rasterio.open(path := ramp(tmp_path / "g.tif", 1, 0.3048, "EPSG:26910"), "r+") as dataset:
        dataset.update_tags(1, units="ft")
    check_ramp(path, 1)


@pytest.mark.parametrize("suffix", [".asc", ".tif"])
def test_an_aux_file_s_system_and_scale(tmp_path, suffix):
    (tmp_path / f"g{suffix}.aux.xml".upper()).write_text(
        f"<PAMDataset><SRS>{CRS('EPSG:2927+5703').to_wkt('WKT1_GDAL')}</SRS>"
        '<PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand></PAMDataset>'
    )
    check_ramp(ramp(tmp_path / f"g{suffix}", US_FOOT, 0.1), US_FOOT)


def test_a_linked_grid_keeps_its_target_s_sidecars_in_a_sweep_too(tmp_path):
    (tmp_path / "maps").mkdir()
    try:
        (tmp_path / "link.asc").symlink_to(ramp(tmp_path / "maps" / "g.asc", 1, US_FOOT, "EPSG:26910+6360"))
    except OSError:
        pytest.skip("links cannot be made here")
    check_ramp(tmp_path / "link.asc", 1)
    check_ramp(parcel_of(tmp_path, "link.asc").unpack(tmp_path / "worker"), 1)
