"""Plans, as GDAL reads them and as Shapely measures them."""

import math
import shutil

import numpy as np
import pyogrio
import pytest
import shapely

from jobs import BOUNDARY, EAST, NORTH, STREAM, grid, placed, read, save, tree_list
from worksite.app.harvest_inputs import HarvestInputs
from worksite.app.planning import machines_for
from worksite.cli.main import main
from worksite.errors import InputError
from worksite.forest.centre_line import CentreLine, evenly
from worksite.forest.tract import load_tract
from worksite.site.planning.job import plan_job

RADIUS, REACH = 6.99, 10.04  # m, of the built-in forwarder and harvester


def plan(out, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["plan", *map(str, arguments), "--out", str(out)])
    assert stop.value.code == 0
    return read(out / "plan.gpkg", "roads")[0]


def lines_of(tract):
    shift = complex(tract.offset[0] - EAST, tract.offset[1] - NORTH)
    return [shapely.linestrings(np.c_[(k.points + shift).real, (k.points + shift).imag]) for k in tract.layout.network]


def tightest(line):
    """The least radius of a circle through three points, 1 m apart."""
    points = shapely.get_coordinates(line) @ [1, 1j]
    a, b, c = points[:-4], points[2:-2], points[4:]
    twice_area = np.abs(((b - a).conj() * (c - a)).imag)
    return (abs(a - b) * abs(b - c) * abs(c - a) / np.maximum(2 * twice_area, 1e-9)).min(initial=np.inf)


@pytest.fixture(scope="module")
def thinning(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thinning")
    given = ["--boundary", save(folder / "b.shp", [BOUNDARY]), "--avoid", save(folder / "a.geojson", [STREAM], 4326)]
    given += ["--generate", "stems=1200,dbh=16", "--thin", "30%"]
    return folder, given, plan(folder / "plan", *given, "--landing", f"{EAST - 25},{NORTH + 20}")


def test_the_network_joins_the_landing_and_can_be_driven(thinning):
    folder, _, roads = thinning
    assert read(folder / "plan" / "plan.gpkg", "roads")[2] == "EPSG:3006"
    assert roads[0].coords[0] == pytest.approx((EAST - 25, NORTH + 20), abs=0.01)
    for number, road in enumerate(roads[1:], 1):
        assert shapely.distance(shapely.Point(road.coords[0]), roads[:number]).min() < 0.05
    assert min(map(tightest, roads)) > RADIUS
    assert shapely.distance(roads, placed(STREAM)).min() > 2.0
    assert (folder / "plan" / "plan.png").read_bytes().startswith(b"\x89PNG")


def test_a_thinning_takes_its_share_from_below_with_the_road_trees(thinning):
    folder, _, roads = thinning
    trees, fields, _ = read(folder / "plan" / "plan.gpkg", "trees")
    dbh, outcome, apart = fields["dbh_cm"], fields["outcome"], shapely.distance(trees, shapely.multilinestrings(roads))
    is_wet, is_cut = shapely.intersects(trees, placed(STREAM)), np.isin(outcome, ("road", "cut"))
    counted = ~is_wet & (dbh >= 8)
    assert np.sum(dbh[is_cut] ** 2) / np.sum(dbh[counted] ** 2) == pytest.approx(0.3, abs=0.002)
    assert is_wet.any() and not is_cut[is_wet].any() and is_cut[counted & (apart < 1.95)].all()
    assert dbh[outcome == "cut"].max() <= dbh[counted & ~is_cut & (apart < 8.5)].min()
    assert apart[counted].max() < REACH + 0.1
    assert 1 / 20 < shapely.length(shapely.intersection(roads, placed(BOUNDARY))).sum() / BOUNDARY.area < 1.3 / 20


def test_a_plan_that_is_read_back_is_the_same(thinning):
    folder, given, roads = thinning
    again = plan(folder / "again", *given, "--roads", folder / "plan" / "plan.gpkg")
    assert shapely.hausdorff_distance(shapely.multilinestrings(roads), shapely.multilinestrings(again)) < 0.6
    with pytest.raises(SystemExit) as stop:
        main(["plan", *map(str, given), "--out", str(folder / "plan")])
    assert stop.value.code == 2


def test_a_harvest_that_follows_a_plan_thins_as_that_does(thinning):
    path = thinning[0] / "plan" / "plan.gpkg"
    fields, work = read(path, "trees")[1], HarvestInputs(roads=path).load()
    stand, marked = work.origin.tract.stand, np.isin(fields["outcome"], ("road", "cut"))
    assert 100 * stand.dbh == pytest.approx(fields["dbh_cm"], abs=0.01) and (stand.cut == marked).mean() > 0.98
    assert work.named["thin"] == "30%" and "Took --thin 30% from the plan." in work.origin.tract.notes
    assert HarvestInputs(roads=path, thin="40%").following_plan()[0].thin == "40%"


@pytest.mark.parametrize(("field", "value"), [("thin", "a third"), ("generate", "stems=0")])
def test_a_plan_whose_kept_option_was_spoilt_is_named(thinning, tmp_path, field, value):
    path = shutil.copy(thinning[0] / "plan" / "plan.gpkg", tmp_path / "edited.gpkg")
    shapes, fields, system = read(path, "landing")
    fields[field][:] = value
    layer = {"layer": "landing", "crs": system, "geometry_type": shapes[0].geom_type}
    pyogrio.raw.write(path, shapely.to_wkb(shapes), list(fields.values()), list(fields), **layer)
    with pytest.raises(InputError, match=f"edited.gpkg, in the field {field} of its layer landing: --{field}"):
        HarvestInputs(roads=path).following_plan()
    assert HarvestInputs(roads=path, thin="40%", generate="stems=500").following_plan()[0].thin == "40%"


def test_a_stand_that_is_marked_by_hand_keeps_its_marks_on_a_plans_roads(thinning, tmp_path):
    (stand := tmp_path / "s.csv").write_text(
        f"x,y,dbh_cm,cut\n{EAST + 9},{NORTH + 9},20,1\n{EAST + 20},{NORTH + 9},20,0\n"
    )
    given, tract = HarvestInputs(stand, roads=thinning[0] / "plan" / "plan.gpkg").following_plan()
    assert given.thin is None and given.generate is None and tract.stand.cut.tolist() == [True, False]


def test_roads_keep_to_the_slopes_and_a_cliff_top_is_shown_as_out_of_reach(tmp_path):
    def height(x, y):
        return math.tan(math.radians(20)) * np.clip(x, 0, 60) + 12 * (np.hypot(x - 60, y - 60) < 22)

    trees = [(x, y, 20) for x in range(0, 61, 6) for y in range(0, 61, 6)]
    given = ["--stand", tree_list(tmp_path / "s.csv", trees), "--terrain", grid(tmp_path / "g.asc", height)]
    roads = plan(tmp_path / "plan", *given)
    for road in roads:
        points = shapely.get_coordinates(road) @ [1, 1j] - complex(EAST, NORTH)
        steps = np.diff(points)[(points.real[1:] > 3) & (points.real[1:] < 57)]
        across = np.degrees(np.arctan(math.tan(math.radians(20)) * np.abs(steps.imag / np.abs(steps))))
        assert across.max(initial=0) < 16 and np.abs(points - 60 - 60j).min() > 23
    outcome = read(tmp_path / "plan" / "plan.gpkg", "trees")[1]["outcome"]
    from_top = np.array([math.hypot(x - 60, y - 60) for x, y, _ in trees])
    assert (outcome[from_top < 13] == "unreached").all() and (outcome[from_top > 22] != "unreached").all()


def test_the_way_from_the_landing_goes_round_soft_ground(tmp_path):
    trees = [(x, y, 20) for x in range(100, 121, 5) for y in range(-10, 11, 5)]
    given = ["--stand", tree_list(tmp_path / "s.csv", trees), "--landing", f"{EAST},{NORTH}"]
    soil = grid(tmp_path / "soil.asc", lambda x, y: np.where(np.hypot(x - 50, y) < 20, 250.0, 1500.0))
    bog = placed(shapely.Point(50, 0).buffer(17))
    assert shapely.intersects(plan(tmp_path / "firm", *given), bog).any()
    assert not shapely.intersects(plan(tmp_path / "soft", *given, "--soil", soil), bog).any()


DRAWN = {
    "a T and a crossing": [[(-30, 0), (90, 0)], [(20, 0), (20, 60)], [(60, -40), (60, 60)]],
    "drawn backwards, with a corner": [[(-30, 0), (40, 0), (40, 30)], [(90, 50), (40, 30)]],
    "a loop": [[(-30, 0), (80, 0), (80, 50), (10, 50), (10, 0)]],
    "a short crossing": [[(-30, 0), (80, 0)], [(20, 0), (20, 40)], [(40, -20), (38, 4)]],
    "apart": [[(-30, 0), (80, 0)], [(20, 30), (80, 50)]],
}


@pytest.mark.parametrize("name", DRAWN)
def test_drawn_roads_are_joined_by_bends_that_can_be_driven(tmp_path, name):
    drawn = list(map(shapely.LineString, DRAWN[name]))
    stand = tree_list(tmp_path / "s.csv", [(x, y, 20) for x in range(0, 81, 20) for y in (5, 25, 45)])
    roads = lines_of(plan_job(load_tract(stand, roads=save(tmp_path / "r.gpkg", drawn)), machines_for(None)))
    wanted = shapely.points(shapely.get_coordinates(shapely.segmentize(drawn, 1.0)))
    apart = shapely.distance(wanted, shapely.multilinestrings(roads))
    assert np.median(apart) < 0.1 and apart.max() < 7 and min(map(tightest, roads)) > 0.97 * RADIUS
    assert shapely.length(roads).sum() < shapely.length(drawn).sum() + (50 if name == "apart" else 25)


def test_impossible_jobs_name_their_cause(tmp_path):
    given = HarvestInputs(boundary=save(tmp_path / "b.gpkg", [BOUNDARY]), avoid=save(tmp_path / "a.gpkg", [STREAM]))
    wet = placed(STREAM).representative_point().coords[0]
    cases = {
        "within 2 m of an avoided area": {
            "roads": save(tmp_path / "r.gpkg", [shapely.LineString([(-30, 60), (120, 60)])])
        },
        "landing .* is in an avoided area": {"landing": wet},
        "roads alone take": {"thin": "10%"},
        "--road-spacing must be": {"road_spacing": 0.0},
    }
    for cause, more in cases.items():
        with pytest.raises(InputError, match=cause):
            given._replace(**more).load()


def test_coordinates_along_a_circle():
    line = CentreLine(evenly(20 * np.exp(1j * np.linspace(0, 3, 600))))
    angles, radii = np.random.default_rng(0).uniform((0.1, 14), (2.9, 26), (50, 2)).T
    points, expected = radii * np.exp(1j * angles), 20 * angles + 1j * (20 - radii)
    assert line.local(points) == pytest.approx(expected, abs=0.1)
    assert line.world(expected) == pytest.approx(points, abs=0.01)
