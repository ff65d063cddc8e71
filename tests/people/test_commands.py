"""`worksite path` and `worksite walk`, and the files that they read."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
import shapely
from lxml import etree

import worksite as ws
from worksite.cli.main import main
from worksite.navigation.map_file import read_map

MAP = "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (3 2, 6 2, 6 7, 3 7, 3 2))"
PEOPLE = "x,y,goal_x,goal_y,speed\n1,5,9,5.5,1.5\n9,1,1,9,\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("map.wkt").write_text(MAP)
    Path("people.csv").write_text(PEOPLE)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return stop.value.code, *capsys.readouterr()

    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_one_path_and_its_picture(run):
    code, out, _ = run("path map.wkt --from 3,5 --to 8,5 -o path.svg")
    (row,) = rows(out)
    assert (code, row["length"]) == (0, "7.828427125")
    assert shapely.from_wkt(row["path"]).equals(shapely.LineString([(3, 5), (3, 7), (6, 7), (8, 5)]))
    assert {"area", "free", "graph", "paths"} <= set(etree.parse("path.svg").xpath("//@id"))


@pytest.mark.parametrize(
    "text",
    [
        "sx,sy,gx,gy\n1.5,5,8,5\n1,1,4,4\n",
        "\ufeffQueries\r\n\r\nGX;GY;SX;SY\r\n8;5;1,5;5\r\n;;;\r\n4;4;1;1\r\n",
        "Start X (cm)\tStart Y (cm)\tgoal_x\tgoal_y\n150\t500\t8\t5\n100\t100\t4\t4\n",
    ],
)
def test_queries_however_they_were_saved(run, text):
    Path("q.csv").write_bytes(text.encode())
    code, out, err = run("path map.wkt --queries q.csv")
    assert [float(row["length"]) for row in rows(out)] == pytest.approx([2.5 + 3 + 8**0.5, np.inf])
    assert code == 0 and "goal is inside an obstacle" in err


@pytest.mark.parametrize("line", ["path {} --from 1,5 --to 8,5", "walk {} --people people.csv --seconds 0"])
def test_a_polygon_within_another_is_not_passed_over_in_silence(run, line):
    Path("two.wkt").write_text("POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))\nPOLYGON ((3 2, 6 2, 6 7, 3 7, 3 2))")
    Path("island.wkt").write_text(MAP + "\nPOLYGON ((4 3, 5 3, 5 4, 4 3))")
    assert "1 of its 2 polygons lie within another" in run(line.format("two.wkt"))[2]
    assert "within another" not in run(line.format("island.wkt"))[2]


def test_maps_however_they_were_saved(tmp_path):
    area = shapely.from_wkt(MAP)
    floor, hole = (shapely.geometry.mapping(shapely.Polygon(ring)) for ring in shapely.get_rings(area))
    features = [{"geometry": floor, "properties": None}, {"geometry": hole, "properties": {"Role": "Obstacle"}}]
    for text in (
        "\ufeff# ground floor\r\nSRID=3067;" + MAP.lower().replace(", ", ",\r\n"),
        f'id,WKT\n1,"{shapely.force_3d(area).wkt}"\n',
        f"GEOMETRYCOLLECTION (POINT (1 1), {MAP})",
        shapely.to_geojson(area),
        json.dumps({"type": "FeatureCollection", "features": features}),
    ):
        (path := tmp_path / "map").write_bytes(text.encode())
        assert read_map(path).equals(area)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MAP[:-9], "cut off"),
        (MAP.replace("10 10", "10,5 10"), "decimal points"),
        (MAP.replace("0 0), ", "0 0)), "), "outside any POLYGON"),
        (MAP.replace("10 10", "nan 10"), "not a number"),
        ("LINESTRING (0 0, 1 1)", "thickness"),
        ("POLYGON EMPTY", "no walkable area"),
        ("GEOMETRYCOLLECTION (" * 5000, "nested"),
        ("[" * 100_000, "nested"),
        ('{"type": "Polygon", "coordinates": [[1, 2]]}', "not valid GeoJSON"),
        ("POLYGON ((24.9 60.1, 24.901 60.1, 24.9 60.101, 24.9 60.1))", "longitude"),
        ("x,y\n1,2\n", "neither WKT nor GeoJSON"),
    ],
    ids=range(11),
)
def test_bad_maps(run, text, cause):
    Path("bad.wkt").write_text(text)
    code, out, err = run("path bad.wkt --from 1,1 --to 2,2")
    assert (code, out) == (2, "") and "bad.wkt" in err and cause in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("path map.wkt --from 1,1", "Give either --from"),
        ("path map.wkt --from 1 --to 2,2", "is not X,Y"),
        ("path map.wkt --from 1,1 --to 2,2 --radius -1", "--radius must be 0 or more"),
        ("path map.wkt --from 1,1 --to 2,2 -o a.gif", ".svg"),
        ("walk map.wkt", "needs --people"),
        ("walk puma", "no [[people]]"),
        ("walk map.wkt --people people.csv --csv people.csv", "would be lost"),
        ("walk map.wkt --people people.csv --seconds nan", "--seconds"),
    ],
)
def test_bad_options(run, line, cause):
    code, _, err = run(line)
    assert code == 2 and cause in err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("4,4,1,1,1", "start (4, 4) is inside"),
        ("1,1,4,4,1", "goal (4, 4)"),
        ("1,1,2,2,90", "speed"),
        ("1,,2,2,1", "'y'"),
    ],
)
def test_bad_people(run, row, cause):
    Path("people.csv").write_text(PEOPLE + row)
    code, _, err = run("walk map.wkt --people people.csv")
    assert code == 2 and "people.csv, line 4" in err and cause in err


@pytest.mark.parametrize("leave", ["", "--leave"])
def test_tracks(run, leave):
    code, out, _ = run(f"walk map.wkt --people people.csv --seconds 15 --csv t.csv {leave}")
    tracks = np.genfromtxt("t.csv", delimiter=",", names=True)
    assert code == 0 and out.startswith("2 of 2 arrived")
    assert tracks.dtype.names == ("id", "frame", "t", "x", "y", "heading")
    first = tracks[tracks["id"] == 1]
    assert first["t"] == pytest.approx(first["frame"] / 20) and (first["t"][-1] < 8 if leave else len(first) == 301)
    assert np.hypot(np.diff(first["x"]), np.diff(first["y"])).max() * 20 == pytest.approx(1.5, abs=0.01)
    assert (first["x"][-1], first["y"][-1]) == pytest.approx((9, 5.5), abs=0.2 if leave else 0.05)


def test_someone_without_a_way_is_named(run):
    Path("people.csv").write_text("x,y,goal_x,goal_y,radius\n1.5,1.5,8,8,1.55\n8,8,8,2,0.2\n")
    assert "No way to the goal was found for id 1." in run("walk map.wkt --people people.csv")[1]
    Path("people.csv").write_text("id,x,y,goal_x,goal_y,radius\n17,1.5,1.5,8,8,1.55\n1,8,8,8,2,0.2\n")
    assert "No way to the goal was found for id 17." in run("walk map.wkt --people people.csv --seconds 1")[1]


def test_other_commands_take_a_scene_with_people(run):
    state = dict(map(str.split, run("simulate leaving-the-hut --seconds 8")[1].splitlines()))
    assert float(state["door.hinge.q"]) > 1.5
    assert float(rows(run("path leaving-the-hut --from -3,1 --to 3,3 --radius 0.2")[1])[0]["length"]) > 7
    before, after = (np.concatenate(ws.draw("round-table", time=time).visible) for time in (0, 2))
    assert before[:, 2].max() > 1.85 and np.ptp(after[:, 0]) < np.ptp(before[:, 0]) - 3
