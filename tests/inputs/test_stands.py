import csv
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from worksite.errors import InputError
from worksite.forest.stands.generator import generate_stand
from worksite.forest.stands.heights import fill_heights
from worksite.forest.stands.reader import read_stand
from worksite.forest.stands.spacing import separate
from worksite.timber.species import Species
from worksite.timber.species_names import assign_species
from worksite.timber.taper import Taper


@pytest.fixture
def read(tmp_path):
    def read(text, name="plot.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_stand(tmp_path / name, **options)

    return read


def least_gap(x, y, radius):
    first, second = np.triu_indices(len(x), 1)
    return (pdist(np.column_stack([x, y])) - radius[first] - radius[second]).min()


@pytest.mark.parametrize(
    ("name", "column", "unit", "species"),
    [
        ("spruces", "dbh_m", 1, {"spruce": 134}),
        ("longleaf", "dbh_cm", 0.01, {"pine": 584}),
        ("chablais", "d", 0.01, {"spruce": 52, "birch": 58}),
        ("bigwoods", "dbh", 0.01, {"birch": 1929}),
    ],
)
def test_real_stands(shared_data, name, column, unit, species):
    path = shared_data / "stands" / f"{name}.csv"
    stand = read_stand(path)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    rows = [rows[row - 1] for row in stand.row]
    assert Counter(stand.species) == species
    np.testing.assert_allclose(stand.dbh, [float(row[column]) * unit for row in rows])
    moves = np.abs(stand.x - [float(row.get("x") or row["gx"]) for row in rows])
    assert np.median(moves) == 0 and moves.max() < 1
    assert stand.height.min() > 1.3 and stand.height.max() < 35
    butts = np.array([Taper(*tree).diameter(0) for tree in zip(stand.species, stand.dbh, stand.height, strict=True)])
    assert least_gap(stand.x, stand.y, butts / 2) >= 0
    assert not any("unknown" in note for note in stand.notes)


@pytest.mark.parametrize(
    "text",
    [
        "X,Y,DBH (cm),Height [m],Species\n10,20,25.4,18,Scots pine",
        "Öst;Nord;Diameter mm;Höjd dm;Trädslag\n10;20;254;180;Tall",
        "x;y;d1,3;Pituus;Puulaji\n10;20;25,4;18;1",
        "Rechtswert;Hochwert;BHD in cm;Höhe;Baumart\n10;20;25,4;18;Waldkiefer",
        "coord_x;coord_y;Diamètre;Hauteur;Essence\n10;20;25,4;18;pin sylvestre",
        "E,N,dbh_in,ht,SPCD\n10,20,10,18,121",
        "x,y,d,h,n,s,e\n10,20,0.254,18,7,PISY,3",
        "x,y,dbh,h,treslag\nm,m,mm,m,\n10,20,254,18,10",
        "x_cm,y_cm,lat,lon,DbhCm,z,h,sp\n1000,2000,60.1,24.9,25.4,300,18,Pinus sylvestris L.",
        "x,y,dbh,height,species\n10,20,254 mm,18 m,pine",
    ],
)
def test_names_and_units(read, text):
    stand = read(text)
    assert [*stand.x, *stand.y, *stand.dbh, *stand.height] == pytest.approx([10, 20, 0.254, 18])
    assert stand.species == (Species.PINE,)


def test_options_settle_doubt(read):
    text = "A title\nu,v,dbh1,dbh2,top,h\n1,2,70,80,120,5\n"
    stand = read(text, columns={"x": "U", "y": "v", "dbh": "dbh2", "height": "top:dm"}, dbh_unit="mm")
    assert [*stand.dbh, *stand.height] == pytest.approx([0.08, 12])
    assert read("x,y,dbh,h\n1,2,20,5\n", columns={"height": ""}).height[0] > 15


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("x,y,size\n1,2,3", {}, "no column for dbh.*'size'.*--columns dbh=NAME"),
        ("x,y,dbh1,dbh2\n1,2,20,22", {}, "'dbh1' or 'dbh2'"),
        ("x,n,dbh\n1,2,20", {}, "not clear that 'n' holds y"),
        ("x,y,dbh\n1,2,80\n5,5,90", {}, "--dbh-unit"),
        ("x,y,dbh_cm\n1,2,0.2", {}, "too thin for cm"),
        ("x,y,dbh_cm\n1,2,20\n3,4,999", {}, "line 3.*over the limit"),
        ("x,y,dbh,h\n1,2,20,185", {}, "too much for metres"),
        ("x,y,dbh\n24.9001,60.1,20\n24.9002,60.1001,20", {}, "degrees"),
        ("x,y,dbh\n500000,6600000,20\n500004,6600004,20\n0,0,20", {}, "farthest is on line 4"),
        ("x,y,dbh\n" + "500,500,40\n" * 300 + "520,500,40", {}, "no room"),
        ("x,y,dbh\n1,2,NA", {}, "no row with a diameter"),
        ("x,y,dbh\n1,2,20", {"columns": {"dbh": "D"}}, "no column named 'D'"),
        ("x,y,dbh\n1,2,20", {"columns": {"size": "dbh"}}, "fields are x, y, "),
        ("x,y,dbh\n1,2,20", {"dbh_unit": "yd"}, "mm, cm, m, in"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals(read, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **options)


def test_left_out_rows_keep_their_numbers(read):
    stand = read("x,y,dbh,h\n0,0,20,0.5\n\n5,0,,\n7,0,20,\n9,0,-9999,\n15,0,30,21\n")
    assert stand.row.tolist() == [1, 3, 5]
    assert stand.height[0] > 10 and stand.height[2] == 21
    assert "Left out 2 of 5 rows with no diameter: lines 4, 6." in stand.notes


@pytest.mark.parametrize(("name", "species"), [("plot3_Pines", "pine"), ("björk", "birch"), ("tall_trees", "spruce")])
def test_species_from_the_file_name(read, name, species):
    stand = read("x,y,dbh\n0,0,20\n", f"{name}.csv")
    assert stand.species == (species,)
    assert any(f"assumed {species}" in note for note in stand.notes)


@pytest.mark.parametrize(
    ("labels", "species", "note"),
    [
        ("Picea abies;GRAN;kuusi;Épicéa commun;PICABI;Norway spruce", "spruce", "'PICABI' as spruce"),
        ("Abies alba;ABAL;TABA;Douglas-fir;Weißtanne", "spruce", "other conifers as spruce"),
        ("Larix decidua;Lärche;lehtikuusi", "pine", "other conifers as pine"),
        ("pin oak;FASY;Rotbuche;hêtre;LAUV;aubépine;black_cherry", "birch", "other broadleaves as birch"),
        ("BJØRK;hieskoivu;zzz;", "birch", "unknown species as birch: 'zzz' (1), blank (1)"),
    ],
)
def test_species_names(labels, species, note):
    found, notes = assign_species(labels.split(";"), {})
    assert set(found) == {species}
    assert len(notes) == 1 and note in notes[0]


def test_heights_recover_a_naslund_curve_despite_a_broken_top():
    dbh = np.linspace(0.08, 0.5, 40)
    true = 1.3 + (100 * dbh / (1.1 + 0.16 * 100 * dbh)) ** 2
    measured = np.where(np.arange(40) % 2, np.nan, true)
    measured[30] = 3.0
    np.testing.assert_allclose(fill_heights([Species.PINE] * 40, dbh, measured)[1::2], true[1::2])


def test_estimated_heights_against_measured_ones(shared_data):
    stand = read_stand(shared_data / "stands" / "chablais.csv")
    hidden = np.arange(len(stand)) % 2 == 0
    estimate = fill_heights(stand.species, stand.dbh, np.where(hidden, np.nan, stand.height))
    assert np.median(np.abs(estimate - stand.height)[hidden]) < 2


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.floats(0.005, 0.4)), min_size=2, max_size=20))
def test_separation(stems):
    x, y, radius = (np.array(stems) * [0.2, 0.2, 1]).T
    new_x, new_y = separate(x, y, radius)
    assert least_gap(new_x, new_y, radius) > -1e-12
    assert (new_x[radius.argmax()], new_y[radius.argmax()]) == (x[radius.argmax()], y[radius.argmax()])
    np.testing.assert_array_equal(separate(new_x, new_y, radius), (new_x, new_y))


def test_generated_stand():
    stand = generate_stand(3, 5000)
    points = np.column_stack([stand.x, stand.y])
    assert len(stand) / np.ptp(points, axis=0).prod() * 1e4 == pytest.approx(700, rel=0.02)
    assert KDTree(points).query(points, 2)[0][:, 1].min() >= 1.5
    assert stand.dbh.min() >= 0.08 and stand.dbh.max() <= 0.44 and stand.dbh.mean() == pytest.approx(0.22, abs=0.01)
    assert set(stand.species) == set(Species)
    np.testing.assert_array_equal(generate_stand(1).height, generate_stand(1).height)
    assert not np.array_equal(generate_stand(1).x, generate_stand(2).x)
