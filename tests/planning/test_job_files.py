"""Boundaries, avoided areas and figures, as users give them."""

import json

import numpy as np
import pytest
import shapely

from jobs import BOUNDARY, EAST, NORTH, STREAM, save, tree_list
from worksite.errors import InputError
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


@pytest.mark.parametrize("words", ["900", "stems=9", "dbh=0.2", "oak=5", "pine=0", "stems=4000,dbh=50", "dbh=9,dbh=20"])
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
