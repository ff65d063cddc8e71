"""Boundaries, avoided areas and figures, as users give them."""

import json

import numpy as np
import pyogrio
import pytest
import shapely
from pyproj import Transformer

from jobs import BOUNDARY, EAST, NORTH, STREAM, grid, save, tree_list
from worksite.errors import InputError
from worksite.files.protection import check_expendable, protecting
from worksite.forest.soil_input import with_soil
from worksite.forest.stands.filling import read_figures
from worksite.forest.tract import load_tract
from worksite.site.planning.thinning import read_share

TREES = [(10, 10, 20), (-10, 10, 20), (*STREAM.representative_point().coords[0], 20), (120, 40, 20)]


@pytest.mark.parametrize(
    ("name", "code"),
    [("gpkg", 3006), ("gpkg", 3857), ("shp", 32633), ("shp", None), ("geojson", 4326), ("geojson", 3006)],
)
def test_areas_meet_the_stand_from_any_format_and_system(tmp_path, name, code):
    boundary, avoid = save(tmp_path / f"b.{name}", [BOUNDARY], code), save(tmp_path / f"a.{name}", [STREAM], code)
    tract = load_tract(tree_list(tmp_path / "s.csv", TREES), crs="EPSG:3006", boundary=boundary, avoid=avoid)
    assert tract.layout.may_cut(tract.places).tolist() == [True, False, False, True]
    found = tract.layout.boundary.moved(complex(tract.offset[0] - EAST, tract.offset[1] - NORTH)).shape
    assert shapely.hausdorff_distance(found, BOUNDARY) < 1e-3


@pytest.mark.parametrize("role", ["boundary", "avoid", "roads"])
@pytest.mark.parametrize(("code", "name"), [(3006, "EPSG:3006"), (3857, "EPSG:32633")])
def test_a_table_with_no_system_takes_that_of_the_layer_by_it(tmp_path, role, code, name):
    convert = Transformer.from_crs(3006, code, always_xy=True).transform
    rows = ("{},{},20\n".format(*convert(EAST + x, NORTH + y)) for x, y in [(10, 10), (40, 50)])
    (stand := tmp_path / "s.csv").write_text("x,y,dbh_cm\n" + "".join(rows))
    shape = shapely.LineString([(0, 0), (50, 60)]) if role == "roads" else BOUNDARY
    tract = load_tract(stand, **{role: save(tmp_path / "layer.gpkg", [shape], code)})
    assert name in tract.crs and "system of layer.gpkg" in tract.notes[0]
    assert abs(tract.places[1] - tract.places[0]) == pytest.approx(50, abs=0.01)


@pytest.mark.parametrize(("header", "scale"), [("x,y", 1), ("x_ft,y_ft", 1), ("x_m,y_m", 0.3048)])
def test_a_table_takes_a_system_in_feet_whether_or_not_it_states_its_unit(tmp_path, header, scale):
    x, y, oregon = 7_500_000, 680_000, 2913
    rows = "".join(f"{scale * (x + step)},{scale * y},20\n" for step in (0, 100))
    (stand := tmp_path / "s.csv").write_text(f"{header},dbh_cm\n{rows}")
    tract = load_tract(stand, boundary=as_it_is(tmp_path, shapely.box(x - 9, y - 9, x + 50, y + 9), oregon))
    assert "Oregon" in tract.crs and tract.layout.may_cut(tract.places).tolist() == [True, False]
    assert abs(tract.places[1] - tract.places[0]) == pytest.approx(30.48)


def as_it_is(folder, polygon, code, name="b.gpkg"):
    pyogrio.raw.write(folder / name, shapely.to_wkb([polygon]), [], [], crs=f"EPSG:{code}", geometry_type="Polygon")
    return folder / name


def test_layers_on_different_datums_leave_the_stands_system_to_the_user(tmp_path):
    x, y, etrs89, wgs84, ed50 = 500_000, 5_600_000, 25832, 32632, 23032
    (stand := tmp_path / "s.csv").write_text(f"x,y,dbh_cm\n{x},{y},20\n{x + 30},{y},20\n")
    avoid = as_it_is(tmp_path, shapely.Point(x, y).buffer(5), etrs89, "a.gpkg")
    wide = shapely.Point(x, y).buffer(400)
    with pytest.raises(InputError, match=r"b.gpkg \(ED50.*a.gpkg \(ETRS89.*--crs"):
        load_tract(stand, boundary=as_it_is(tmp_path, wide, ed50), avoid=avoid)
    for code, crs in ((ed50, f"EPSG:{etrs89}"), (wgs84, None)):
        tract = load_tract(stand, boundary=as_it_is(tmp_path, wide, code, f"{code}.gpkg"), avoid=avoid, crs=crs)
        assert tract.layout.may_cut(tract.places).tolist() == [False, True]


@pytest.mark.parametrize("code", [3006, 3857, 2263])
def test_a_system_that_was_left_on_plain_metres_is_not_taken(tmp_path, code):
    (stand := tmp_path / "s.csv").write_text("x,y,dbh_cm\n5,5,20\n25,5,20\n")
    tract = load_tract(stand, boundary=as_it_is(tmp_path, shapely.box(0, 0, 20, 10), code))
    assert tract.crs is None and tract.layout.may_cut(tract.places).tolist() == [True, False]


@pytest.mark.parametrize("code", [3006, 4326, 3857])
def test_a_boundary_is_filled_as_the_figures_say(tmp_path, code):
    figures = "stems=900, dbh=17,5 cm; Spruce=70%, pine=30%"
    tract = load_tract(boundary=save(tmp_path / "b.gpkg", [BOUNDARY], code), generate=figures)
    assert len(tract.stand) == pytest.approx(0.09 * BOUNDARY.area, abs=1) and tract.layout.may_cut(tract.places).all()
    assert tract.stand.dbh.mean() == pytest.approx(0.175)
    assert np.mean(np.array(tract.stand.species) == "pine") == pytest.approx(0.3, abs=0.002)


def test_a_closed_line_a_crossed_outline_and_a_hole_are_boundaries(tmp_path):
    bow_tie = shapely.Polygon([(0, 0), (40, 40), (40, 0), (0, 40)])
    holed = shapely.box(0, 0, 40, 40).difference(shapely.box(10, 10, 20, 20))
    for number, (shape, area) in enumerate([(shapely.box(0, 0, 30, 40).boundary, 1200), (bow_tie, 800), (holed, 1500)]):
        tract = load_tract(boundary=save(tmp_path / f"{number}.gpkg", [shape]))
        assert tract.layout.boundary.shape.area == pytest.approx(area) and len(tract.stand) == round(0.07 * area)


def test_one_file_can_hold_all_the_layers_and_a_stream_can_be_a_line(tmp_path):
    save(job := tmp_path / "job.gpkg", [shapely.LineString([(20, -10), (20, 10)])], layer="Avoid")
    save(job, [BOUNDARY], layer="boundary")
    layout = load_tract(boundary=job, avoid=job).layout
    assert layout.boundary.shape.area == pytest.approx(BOUNDARY.area)
    assert layout.avoid.shape.area == pytest.approx(20 * 4 + np.pi * 4, rel=0.01)


def test_plain_metres_in_geojson(tmp_path):
    (path := tmp_path / "b.geojson").write_text(json.dumps(shapely.box(0, 0, 20, 10).__geo_interface__))
    with pytest.raises(InputError, match="--crs local"):
        load_tract(boundary=path)
    assert len(load_tract(boundary=path, crs="local").stand) == 14
    (tmp_path / "s.csv").write_text("x,y,dbh_cm\n5,5,20\n25,5,20\n")
    tract = load_tract(tmp_path / "s.csv", boundary=path)
    assert tract.layout.may_cut(tract.places).tolist() == [True, False]


def test_what_does_not_fit_names_its_cause(tmp_path):
    stand = tree_list(tmp_path / "s.csv", TREES)
    cases = {
        "--crs": {"boundary": save(tmp_path / "degrees.geojson", [BOUNDARY], 4326)},
        "No tree of the stand is inside": {"boundary": save(tmp_path / "off.gpkg", [shapely.box(300, 0, 340, 40)])},
        "encloses no ground": {"boundary": save(tmp_path / "point.gpkg", [shapely.Point(0, 0)])},
        "nothing near": {"avoid": save(tmp_path / "far.gpkg", [shapely.box(9000, 0, 9040, 40)])},
        "has no lines": {"roads": save(tmp_path / "area.gpkg", [BOUNDARY])},
        "not a GeoPackage": {"avoid": stand},
        "no --stand": {"boundary": tmp_path / "area.gpkg", "generate": "stems=100"},
    }
    for cause, given in cases.items():
        with pytest.raises(InputError, match=cause):
            load_tract(stand, **given)


@pytest.mark.parametrize(
    "words", ["900", "stems=9", "dbh=0.2", "oak=5", "spruce=70,pine=70", "stems=4000,dbh=50", "dbh=9,dbh=20"]
)
def test_wrong_figures_are_refused(words):
    with pytest.raises(InputError, match="--generate"):
        read_figures(words)


def test_a_share_in_any_spelling():
    assert [read_share(given) for given in ("30%", " 30 %", "30", 30, 0.3, "0,3")] == pytest.approx([0.3] * 6)
    for given in ("0.3%", "100%", "much", "nan", -30):
        with pytest.raises(InputError, match="--thin"):
            read_share(given)


def test_a_feature_that_cannot_be_read_is_not_passed_over(tmp_path):
    path = save(tmp_path / "a.geojson", [BOUNDARY, STREAM.boundary])
    path.write_text(path.read_text().replace("LineString", "Line String"))
    with pytest.raises(InputError, match="feature 2 has no shape"):
        load_tract(boundary=path)


def test_all_files_and_layers_to_avoid_are_united_and_a_closed_line_is_an_area(tmp_path):
    save(both := tmp_path / "both.gpkg", [shapely.box(0, 0, 10, 10)], layer="wet")
    save(both, [shapely.box(20, 0, 30, 10)], 32633, layer="streams")
    save(both, [BOUNDARY], layer="boundary")
    pond = save(tmp_path / "pond.shp", [shapely.LineString(shapely.box(50, 20, 80, 50).exterior)])
    area = load_tract(boundary=both, avoid=[both, pond]).layout.avoid.shape.area
    assert area == pytest.approx(200 + 900 + 120 * 2 + np.pi * 4, abs=1)


def test_a_boundary_of_a_polygon_and_a_closed_line_has_both(tmp_path):
    shapes = [shapely.box(0, 0, 30, 20), shapely.LineString(shapely.box(50, 0, 70, 20).exterior)]
    assert load_tract(boundary=save(tmp_path / "b.geojson", shapes, 4326)).layout.boundary.shape.area == pytest.approx(
        1000, rel=0.01
    )


def test_degrees_that_are_not_declared_are_pointed_out(tmp_path):
    path = save(tmp_path / "b.shp", [BOUNDARY], 4326)
    path.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match="--crs EPSG:4326"):
        load_tract(boundary=path)
    assert len(load_tract(boundary=path, crs="EPSG:4326").stand) == pytest.approx(0.07 * BOUNDARY.area, abs=2)


def test_species_that_are_not_named_share_what_is_left():
    assert read_figures("pine=30").shares == pytest.approx((0.55, 0.3, 0.15))
    assert read_figures("spruce=0.6,pine=0.4").shares == pytest.approx((0.6, 0.4, 0))
    assert read_figures("spruce=33,pine=33,birch=33").shares == pytest.approx([1 / 3] * 3)


def test_soil_in_megapascals_and_a_raster_with_a_few_odd_cells(tmp_path):
    tract = load_tract(tree_list(tmp_path / "s.csv", [(0, 0, 20), (10, 0, 20), (20, 0, 20)]))
    assert with_soil(tract, "0.6MPa").soil.cone_indices.item() == 600
    raster = grid(tmp_path / "g.asc", lambda x, y: np.select([abs(x) < 2, abs(x - 10) < 2], [0, 20], 900))
    assert with_soil(tract, raster).soil.cone_index_at(tract.stand.x, tract.stand.y).tolist() == [1500, 50, 900]
    with pytest.raises(InputError, match="1 MPa is"):
        with_soil(tract, grid(tmp_path / "mpa.asc", lambda x, y: 0.9 + 0 * x))


def test_a_geopackage_is_no_table_whatever_its_header_holds(tmp_path):
    (path := tmp_path / "site.gpkg").touch()
    with protecting():
        check_expendable(path, b"SQLite format 3\x00\x10\x00,\x01;\t", b"SQLite format 3\x00\x10\x00\x01")
        with pytest.raises(InputError, match="another kind"):
            check_expendable(path, b"SQLi,te\n", b"SQLite format 3\x00")
