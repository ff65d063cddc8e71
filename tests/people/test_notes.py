"""What `worksite path` and `worksite walk` say of their input, and keep of it."""

import csv
from pathlib import Path

import pytest

import worksite as ws
from worksite.cli.main import main

TWO_ROOMS = "POLYGON ((0 0, 4 0, 4 1.5, 6 1.5, 6 0, 10 0, 10 4, 6 4, 6 2.5, 4 2.5, 4 4, 0 4, 0 0))"
ISLAND = "POLYGON ((20 0, 24 0, 24 4, 20 4, 20 0))"


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("map.wkt").write_text(f"{TWO_ROOMS}\n{ISLAND}")

    def said(line):
        with pytest.raises(SystemExit, match="0"):
            main(line.split())
        return capsys.readouterr().err

    return said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("8,2 --radius 0.6", "too narrow"),
        ("8,2 --radius 25", "50 m wide fits nowhere"),
        ("22,2 --radius 0.1", "Walls part"),
    ],
)
def test_a_missing_path_has_its_cause(said, options, cause):
    assert cause in said(f"path map.wkt --from 2,2 --to {options}")


def test_a_scene_warns_of_a_polygon_within_another_in_its_map(said):
    Path("map.wkt").write_text(f"{TWO_ROOMS}\nPOLYGON ((1 1, 2 1, 2 2, 1 1))")
    Path("scene.toml").write_text('version = 1\nterrain = {}\nwalking.map = "map.wkt"')
    assert "lie within another" in ws.load_scene("scene.toml").warnings[0]
    assert said("path scene.toml --from 3,3 --to 8,2").count("lie within another") == 1


@pytest.mark.parametrize(("given", "ids"), [((70, 3), ["70", "3"]), (("Ann", 3), ["1", "2"]), ((3, 3), ["1", "2"])])
def test_the_tracks_keep_the_ids_of_a_people_file(said, given, ids):
    Path("people.csv").write_text("ID,x,y,goal_x,goal_y,pace\n{},1,1,3,3,1\n{},8,1,8,3,1\n".format(*given))
    notes = said("walk map.wkt --people people.csv --seconds 0 --csv tracks.csv")
    assert [row["id"] for row in csv.DictReader(Path("tracks.csv").read_text().splitlines())] == ids
    assert ("count people from 1" in notes) == (ids == ["1", "2"]) and "Not used: 'pace'" in notes
