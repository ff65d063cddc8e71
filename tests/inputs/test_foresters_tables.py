"""Tree lists as foresters keep them. Distances are checked against geodesics, and places against pyproj's."""

import csv
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod, Transformer

from worksite.errors import InputError
from worksite.forest.stands.reader import read_stand


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "plot.csv"

    def read(text, **options):
        path.write_text(text.replace("|", "\n"), encoding="utf-8")
        return read_stand(path, **options)

    return read


def places(stand):
    return np.column_stack([stand.x, stand.y])


@pytest.mark.parametrize(
    "text",
    [
        "xRel,yRel,D|0,10,20|20,0,25|0,-5,30",
        "Baum_X,Baum_Y,BHD|0,10,20|20,0,25|0,-5,30",
        "local east,local north,dbh|0,10,20|20,0,25|0,-5,30",
        "WKT,dbh|POINT (0 10),20|Point Z (20 0 131.5),25|MULTIPOINT ((0 -5)),30",
        "Azimuth;Distance;DBH|0;10;20|90;20;25|180;5;30",
        "Azimut (gon);Entfernung (cm);BHD|0;1000;20|100;2000;25|200;500;30",
        "Azimut;Distanz;BHD|400;10;20|100;20;25|200;5;30",
        "bearing,hdist,dbh|360°,10 m,20|90°,20 m,25|180°,5 m,30",
        "plot,x,y,azimuth,distance,dbh|a,0,5,0,5,20|a,0,5,180,0,NA|b,20,-5,0,5,25|b,20,-5,270,20,30|a,0,5,9,1,",
        "x,y,azimuth,distance,dbh|0,10,3,3,20|20,0,4,4,25|0,-5,5,5,30",
        "x,y,azimuth,distance,dbh|,,0,10,20|,,90,20,25|,,180,5,30",
    ],
)
def test_positions_in_every_form(read, text):
    stand = read(text)
    assert places(stand) == pytest.approx(np.array([[0, 10], [20, 0], [0, -5]])) and not stand.placed


@settings(max_examples=25, deadline=None, derandomize=True)
@given(lon=st.floats(-180, 180), lat=st.floats(-60, 71), bearing=st.floats(0, 360))
def test_degrees_give_true_distances_anywhere(read, lon, lat, bearing):
    east, north, _ = Geod(ellps="WGS84").fwd(lon, lat, bearing, 50)
    stand = read(f"Latitude,Longitude,dbh|{lat:.9f},{lon:.9f},20|{north:.9f},{east:.9f},20")
    assert math.dist(*places(stand)) == pytest.approx(50, rel=1.1e-3)
    assert "UTM" in stand.system.name and stand.system.name in " ".join(stand.notes)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("lat;lon;dbh|60,1;-15,25;20", {}),
        ("lat;lon;dbh|60°06'00\"N;15°15'00\"W;20", {}),
        ("lat;lon;dbh|N 60 6.0;W 15 15.0;20", {}),
        ("GPS lat;GPS long;dbh|60.1° N;15.25° W;20", {}),
        ("X,Y,dbh|-15.25,60.1,20", {"crs": "epsg:4326"}),
        ("a,b,dbh|60.1,-15.25,20", {"columns": {"lat": "a", "lon": "b"}}),
        ("lat,lon,dbh|60.1,-15.25,20", {"columns": {"y": "lat", "x": "lon"}}),
        ("geom,dbh|SRID=4326;POINT(-15.25 60.1),20", {}),
    ],
)
def test_degrees_in_every_spelling(read, text, options):
    expected = Transformer.from_crs(4326, 32628, always_xy=True).transform(-15.25, 60.1)
    assert places(read(text, **options))[0] == pytest.approx(expected, abs=1e-3)


def test_crs_names_a_table_s_system(read):
    kept = read("x,y,dbh|511125,6662569,20", crs="EPSG:3006")
    assert places(kept).tolist() == [[511125, 6662569]] and "EPSG:3006" in kept.system.name
    assert places(read("lat,lon,dbh|60,15,20", crs="3006"))[0] == pytest.approx([500000, 6651411.19], abs=0.01)
    for heading in ("x,y", "x_ft,y_ft"):
        feet = read(f"{heading},dbh_cm|1640000,400000,20", crs="EPSG:2927")
        assert places(feet)[0] == pytest.approx(np.array([1640000, 400000]) * 1200 / 3937, abs=1e-3)
    stretched = read("x,y,dbh|1669792,8399738,20|1669892,8399738,20", crs="EPSG:3857")
    assert math.dist(*places(stretched)) == pytest.approx(50.1, abs=0.1)  # at 60° north


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("u,v,dbh|3.5,4.2,20|8.1,6.7,25|12.9,3.9,30", "'u', 'v'"),
        ("x1,y1,x2,y2,dbh|1,2,3,4,20", "'x1', 'y1', 'x2', 'y2'"),
        ("x (px),y (px),dbh|1,2,20", r"'x \(px\)'"),
        ("r,theta,dbh|3,45,20", "'theta'"),
        ("azimuth,slope dist,dbh|30,4,20", "'azimuth', 'slope dist'"),
        ("Koordinaten;BHD|3512 5412;20", "'Koordinaten'"),
        ("where;dbh|60.10003, 15.20006;20", "'where'"),
        ("Länge;Breite;BHD|11,5;48,1;20", "'Breite'"),
        ("lat,dbh|60.1,20", "'lat'"),
        ("row,col,dbh|1,1,20|1,2,21", "'row', 'col'"),
        ("x,y,dbh" + "|511125,6662569,20" * 12, "'x', 'y' give many trees one place"),
        ("plot,lat,lon,dbh" + "|1,60.1,15.2,20" * 4 + "|2,60.101,15.2,20" * 4, "'lon', 'lat' give many"),
        ("x,y,lon,lat,dbh|1,2,15,60,20|,,15.0001,60,20", "'lon', 'lat' locate the tree of line 3"),
    ],
)
def test_trees_are_not_placed_at_random_past_what_may_be_positions(read, text, named):
    with pytest.raises(InputError, match=f"{named}.*--columns x=,y="):
        read(text)
    assert read(text, columns={"x": "", "y": ""}).placed


@pytest.mark.parametrize(
    "text",
    [
        "id,dbh,h,age,volume|11,20,18.2,61,0.27|14,25,20.1,75,0.48|19,31,23.3,68,0.81",
        "n,dbh,quality,damage|1,20,1,0|2,25,3,2|3,31,2,1",
        "x,y,dbh|0,0,20|0,0,25|0,0,30",
        "x,y,dbh|,,20|,,25|,,30",
    ],
)
def test_a_list_without_positions_is_placed(read, text):
    assert len(stand := read(text)) == 3 and stand.placed


def test_the_us_inventory(read):
    stand = read(
        "PLT_CN,SUBP,TREE,STATUSCD,STANDING_DEAD_CD,SPCD,DIA,HT,AZIMUTH,DIST,TPA_UNADJ|"
        "7,1,1,1,,73,10.0,70,90,10,6.018|7,2,1,2,1,93,8.0,60,0,20,6.018|7,3,1,1,,746,2.0,20,0,5,74.965|"
        "7,1,2,3,,108,9,60,10,5,|7,1,3,2,0,108,9,60,20,5,|7,1,4,0,,108,9,60,30,5,"
    )
    assert stand.species == ("pine", "spruce", "birch")
    assert stand.dbh == pytest.approx([0.254, 0.2032, 0.0508]) and stand.height == pytest.approx(
        [21.336, 18.288, 6.096]
    )
    assert places(stand) / 0.3048 == pytest.approx(np.array([[10, 0], [0, 140], [60 * 3**0.5 + 12, -55]]))


@pytest.mark.parametrize(
    "text",
    [
        "DBH;Height|12.0\";82'",
        "DBH;Height|12″;81′ 12″",
        "DBH;Height|12 inches;82 ft.",
        "DBH (\");Height (')|12;82",
        "DBH;Height|in.;feet|12;82",
        "dbh_in;height|12;82",
        "dbh;dbh_unit;height;height unit|12;in;82;feet",
        "SPCD;DIA;HT|93;12;82",
        "radius_cm;h|15.24;24.9936",
        "Stem radius;h|0.1524;24.9936",
        "girth (cm);h|95.75574;24.9936",
        "dbh class (in);h_ft|10-14;82",
    ],
)
def test_sizes_in_every_form(read, text):
    stand = read(text)
    assert [*stand.dbh, *stand.height] == pytest.approx([0.3048, 24.9936])


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("status", "alive,STUMP,dead,removed"),
        ("Tree status", 'top missing,"dead, fallen",standing dead,Cut'),
        ("Zustand", "lebend,Stock,tot,entnommen"),
        ("remarks", "stump sprout,stump,,harvested"),
        ("stump", "no,yes,,1"),
        ("species", "gran,stubbe,tall,stump"),
        ("STATUSCD", "1,3,2,0"),
    ],
)
def test_stumps_and_removed_trees_are_no_trees(read, column, cells):
    text = f"x;y;dbh_cm;{column}" + "".join(f"|{5 * k};1;20;{cell}" for k, cell in enumerate(next(csv.reader([cells]))))
    assert read(text).row.tolist() == [1, 3]
    assert len(read(text, columns={"status": ""})) == 4


def test_a_plot_that_was_measured_again_is_taken_as_last_seen(read):
    stand = read("tree,year,x,y,dbh|1,2010,0,0,20|2,2010,5,0,22|1,2020,0,0,24|3,2020,9,0,8")
    assert stand.dbh.tolist() == [0.24, 0.08]
    assert len(read("tree,year,x,y,dbh|1,1950,0,0,20|2,1970,5,0,22")) == 2


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("species,dbh_cm,count|spruce,20,40|spruce,30,25|pine,25,30|pine,35,0", {}),
        ("Trädslag;Diameterklass;Antal|gran;18-22;40|gran;28–32;25|tall;23-27;30", {}),
        ("dbh_cm,Spruce,Pine,Total|20,40,,40|25,0,30,30|30,25,-,25", {}),
        ("species,dbh_cm,n|spruce,20,40|spruce,30,25|pine,25,30", {"columns": {"count": "n"}}),
        ("species,dbh_cm,stems/ha|spruce,20,40.3|spruce,30,24.9|pine,25,29.8", {}),
    ],
)
def test_a_count_for_each_diameter_class(read, text, options):
    stand = read(text, **options)
    assert Counter(zip(stand.species, stand.dbh.round(3), strict=True)) == {
        ("spruce", 0.2): 40,
        ("spruce", 0.3): 25,
        ("pine", 0.25): 30,
    }
    assert len(set(stand.row)) == 95


def test_stems_per_hectare_stand_on_a_hectare(read):
    stand = read("dbh_cm,N/ha|10,1200|15,600")
    assert len(stand) == 1800 and np.ptp(places(stand), axis=0) == pytest.approx([100, 100], rel=0.02)
    assert len(read("dbh_cm,stems_ha|10,850|15,850")) == 2


@pytest.mark.parametrize(
    ("heading", "cells", "expected", "options"),
    [
        ("treslag", "1 2 3 10 11 20 21 29 30 32", "sssppppp" + "bb", {}),
        ("treslag", "1 1", "ss", {}),
        ("treslag", "1 2 3", "spb", {"species": {"1": "gran", "2": "pine", "3.0": "birch"}}),
        ("puulaji", "1 2 3 5 8 9 12 14 30", "psbbsbpps", {}),
        ("trädslag", "1 2 3", "psb", {}),
        ("SPCD", "12 70 73 97 131 202 375 802", "sppspsbb", {}),
        ("species", "7 GR", "bp", {"species": {"7": "birch", "gr": "pine"}}),
        ("Genus,Species", "Pinus,sylvestris Betula,pendula Picea,abies Populus,alba Larix, ,spruce", "pbsbps", {}),
    ],
)
def test_species_by_number_and_by_genus(read, heading, cells, expected, options):
    stand = read(f"dbh_cm,{heading}" + "".join(f"|20,{cell}" for cell in cells.split()), **options)
    assert "".join(species[0] for species in stand.species) == expected


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("dbh,treslag|20,1|20,2|20,3", {}, "forest plans and another in Norway's national.*--species 1=NAME,2=NAME,3="),
        ("dbh,species|20,1|20,2", {}, "which country's list.*--species 1=NAME,2=NAME"),
        ("dbh,puulaji|20,1|20,77", {}, "not known in Finland.*--species 77=NAME"),
        ("dbh,species|20,1", {"species": {"1": "cod"}}, "'cod' is not a species"),
        ("dbh,status|20,1|20,0", {}, "'0', '1' in 'status'"),
        ("dbh,status|20,cut|20,keep", {}, "--columns cut=status,status="),
        ("dbh,status|20,alive|20,pniak", {}, "'pniak' in 'status'"),
        ("SPCD,DBH|73,10", {}, "--dbh-unit"),
        ("DIA|10", {}, "--dbh-unit"),
        ("dbh,Height (yd)|20,20", {}, "unit of 'Height"),
        ("dbh,dbh_unit|20,cm|8,in", {}, "several units"),
        ("dbh_class,found|20,30|25,22", {}, "'found' may count"),
        ("dbh,status|20,stump", {}, "only stumps"),
        ("dbh,n|20,40|25,12", {}, "'n' may count"),
        ("x,y,dbh,count|1,2,20,412|5,2,20,377", {}, "'count' may count"),
        ("dbh,count|20,1e9", {}, "to 200,000"),
        ("dbh,count|20,3|25,", {}, "line 3.*not a number of trees"),
        ("dbh,height_ft|12,82", {}, "--dbh-unit"),
        ("dbh_in,height|12,38", {}, "feet or in metres"),
        ("azimuth,distance,dbh|10,850,20", {}, "distance=NAME:cm"),
        ("azimuth,distance,dbh|450,8,20", {}, "more than a full turn"),
        ("azimuth,distance,dbh" + "|0.5,8,20|1.5,3,20|3.1,8,20" * 2, {}, "radians"),
        ("plot,azimuth,distance,dbh|1,10,8,20|2,50,3,20", {}, "would overlap.*--plot"),
        ("plot,x,y,dbh" + "".join(f"|{k % 2},{k * 7 % 20},{k * 11 % 19},20" for k in range(20)), {}, "would overlap"),
        ('wkt,dbh|"POLYGON ((0 0, 1 0, 1 1, 0 0))",20', {}, "not one point"),
        ("x,y,dbh|15.2001,60.1,20|15.2002,60.1001,20", {}, "--crs EPSG:4326"),
        ("x,y,dbh|6662569,511125,20", {"crs": "EPSG:3006"}, "swapped"),
        ("x,y,dbh|1,2,20", {"crs": "EPSG:0"}, "--crs: 'EPSG:0' is not"),
        ("lat,lon,dbh|95,15,20", {}, "do not lie where"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_the_file_does_not_show_is_asked(read, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **options)


@pytest.mark.parametrize("row", [",,25", "5,,25", "NA,7,25"])
def test_no_tree_is_drawn_among_those_that_were_measured(read, row):
    text = f"x,y,dbh|100,100,20|{row}|120,130,20"
    with pytest.raises(InputError, match="1 of 3 trees lack a position in 'x' and 'y': line 3"):
        read(text)
    assert read(text, columns={"x": "", "y": ""}).placed


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("dbh,широта,долгота|25,60.1001,30.1|30,60.1002,30.1002", "'широта', 'долгота'"),
        ("dbh,R,H2|20,4500001,5400002|25,4500011,5400012|27,4500005,5400022", "'R', 'H2'"),
        ("dbh,A,B|20,1,2|25,5,7|27,8,3", "'A', 'B'"),
        ("dbh,u,v|20,1.5,2.2|25,15.1,7.3|27,,|31,8.2,30.4", "'u', 'v'"),
        ("dbh,NGR|20,NT 25731 73512|25,NT 25741 73522", "'NGR'"),
        ("dbh,where|20,12;14|25,3;18|27,22;5", "'where'"),
        ("dbh,azymut,odległość|25,20,3|30,200,8", "'azymut'"),
    ],
)
def test_positions_are_known_by_their_cells_in_any_language(read, text, named):
    with pytest.raises(InputError, match=f"{named} may hold positions"):
        read(text, columns={"height": ""})


def test_a_german_grid_s_short_names(read):
    assert places(read("BHD;RW;HW|20;4500001;5400002")).tolist() == [[4500001, 5400002]]


@pytest.mark.parametrize(
    ("heading", "standing", "gone"),
    [
        ("notes", "next to a stump", "old stump"),
        ("notes", "marked cut", "removed in 2019"),
        ("species", "pine", "Stump (spruce)"),
        ("Zustand", "stehendes Totholz", "liegendes Totholz"),
        ("condition", "live", "cut"),
        ("live_dead", "D", "Stump"),
        ("standing", "yes", "no"),
        ("year_removed", "", "2015"),
    ],
)
def test_a_tree_that_is_gone_is_left_out_however_that_is_said(read, heading, standing, gone):
    assert read(f"dbh_cm,{heading}|20,{standing}|25,{gone}").dbh.tolist() == [0.2]


def test_species_are_found_under_any_heading(read):
    stand = read("site,what,dbh|Oak Hill,pine,20|Oak Hill,spruce,21|Oak Hill,birch,27")
    assert stand.species == ("pine", "spruce", "birch")
    assert read("gen,sp,dbh|Pinus,nigra,20|Populus,nigra,20").species == ("pine", "birch")


def test_whole_numbers_beside_even_classes_are_asked_about(read):
    with pytest.raises(InputError, match="'total' may count"):
        read("dbh,total|10,30|20,12|30,4")
    assert len(read("dbh,total|10,30|20,12|30,4", columns={"count": "total"})) == 46
    assert len(read("dbh,age|10,30|20,52|30,84")) == 3
