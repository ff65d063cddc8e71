"""Machines at work on a planned job, and the map layers that they leave."""

import csv

import numpy as np
import pytest
import shapely

import worksite as ws
from jobs import EAST, NORTH, placed, read, save, tree_list
from rig import outcome
from worksite.app.site_result import result_of
from worksite.operators.forwarding.passes import Pass
from worksite.operators.forwarding.routes import Destination, Router

POND = shapely.box(12, -9, 20, 9)
TREES = [(0, 3, 16), (16, 0, 16), (30, 2, 18), (31, -5, 15), (44, 0, 20)]  # one in the pond, and one over the boundary


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The folder, and every place where a wheel has been."""
    folder, wheels = tmp_path_factory.mktemp("job"), []
    areas = {"boundary": shapely.box(-5, -25, 38, 25), "avoid": POND}
    files = {name: save(folder / f"{name}.geojson", [shape], 4326) for name, shape in areas.items()}
    site = ws.Site(tree_list(folder / "s.csv", TREES), crs="EPSG:3006", landing=(EAST - 25, NORTH), **files)
    (seat := site.add()).automatic()
    bodies = [seat.machine.assembly.engine.skeleton.links[wheel.link].body for wheel in seat.machine.carrier.row.wheels]
    while not seat.ended and site.time < 600:
        site.step(25)
        wheels += [np.add(site.engine.bodies[body].position, site.tract.offset)[:2] for body in bodies]
    assert seat.ended == "finished"
    return site.write(folder / "run"), shapely.points(wheels)


def test_it_drives_round_the_pond_and_cuts_only_what_it_may(run):
    folder, wheels = run
    assert 0.4 < shapely.distance(wheels, placed(POND)).min() < 6
    trees, fields, _ = read(folder / "site.gpkg", "trees")
    assert fields["outcome"].tolist() == ["felled", "standing", "felled", "felled", "standing"]
    assert shapely.get_coordinates(trees) == pytest.approx(np.array(TREES)[:, :2] + (EAST, NORTH), abs=1e-6)


def test_the_layers_lie_where_the_tables_say(run):
    folder, wheels = run
    (logs, fields, _), (roads, _, _), (tracks, _, _) = layers = [
        read(folder / "site.gpkg", k) for k in ("logs", "roads", "tracks")
    ]
    assert {crs for *_, crs in layers} == {"EPSG:3006"}
    with (folder / "logs.csv").open(encoding="utf-8-sig") as file:
        rows = np.array([[float(row[k]) for k in ("x", "y", "length_m", "volume_m3")] for row in csv.DictReader(file)])
    assert shapely.get_coordinates(shapely.centroid(logs)) == pytest.approx(rows[:, :2], abs=2e-3)
    assert shapely.length(logs) == pytest.approx(rows[:, 2], rel=0.1) and fields["volume_m3"] == pytest.approx(
        rows[:, 3]
    )
    assert shapely.distance(wheels, tracks[0]).max() < 4
    assert shapely.multilinestrings(roads).buffer(3.0).contains(tracks[0])


def test_a_stored_job_keeps_its_plan_and_a_forwarder_keeps_out_of_the_pond(run):
    site = ws.Site.load(run[0])
    assert site.seats[0].roads.is_network and site.forest.may_cut.tolist() == [True, False, True, True, False]
    seat, shift = (
        site.add("forwarder", (EAST + 16, NORTH - 35), np.pi / 2),
        complex(EAST, NORTH) - complex(*site.tract.offset[:2]),
    )
    router = Router(site, seat.machine, seat.roads)
    route = outcome(router.route(Destination(shift + 16 + 35j), np.empty(0, complex), []))
    way = route.points - shift
    assert route.is_whole and 2 < shapely.LineString(np.c_[way.real, way.imag]).distance(POND) < 6


def test_a_tree_that_a_forwarder_knocks_over_is_damaged_and_not_felled(tmp_path):
    site = ws.Site(tree_list(tmp_path / "s.csv", [(0, 0, 9), (0, 40, 20)]), crs="EPSG:3006")
    seat = site.add("forwarder", (EAST - 10, NORTH), 0.0)
    seat.set_controls(drive=1.0)
    site.step(1200)
    assert not site.forest.standing[0] and not result_of(site, "finished").felled
    fields = read(site.write(tmp_path / "run") / "site.gpkg", "trees")[1]
    assert fields["outcome"].tolist() == ["damaged", "standing"] and fields["reason"][0].startswith("knocked over")


@pytest.mark.parametrize("is_clear_cut", [True, False])
def test_a_harvester_that_has_finished_leaves_the_roads_to_the_forwarder(tmp_path, is_clear_cut):
    """Its last logs lie ahead of it, at a dead end. In the second case trees stay on both sides of the road."""
    trees = [(x, y, 22, x == 30) for x in (6, 12, 18, 24, 30) for y in (-5, 5) if x == 30 or not is_clear_cut]
    rows = "".join(f"{EAST + x},{NORTH + y},{dbh},{int(marked)}\n" for x, y, dbh, marked in trees)
    (tmp_path / "stand.csv").write_text("x,y,dbh_cm,cut\n" + rows)
    roads = save(tmp_path / "roads.gpkg", [shapely.LineString([(-40, 0), (34, 0)])])
    site = ws.Site(tmp_path / "stand.csv", roads=roads, crs="EPSG:3006")
    harvester, forwarder = site.add("harvester"), site.add("forwarder")
    for seat in site.seats:
        seat.automatic()
    while not forwarder.ended and site.time < 2500:
        site.step(500)
    assert (harvester.ended, forwarder.ended, harvester.scores["trees"]) == ("finished", "finished", 2)
    assert shapely.Point(harvester.position[:2]).distance(placed(shapely.LineString([(-40, 0), (34, 0)]))) > 4
    assert forwarder.scores["volume_m3"] == pytest.approx(harvester.scores["volume_m3"], rel=0.02)


def test_a_forwarder_stops_short_of_where_a_road_is_not_yet_cut(tmp_path):
    trees = [(x, y, 22, y == 0) for x in range(0, 64, 4) for y in (-9, -6, -3, 0, 3, 6, 9)]
    rows = "".join(f"{EAST + x},{NORTH + y},{dbh},{int(marked)}\n" for x, y, dbh, marked in trees)
    (tmp_path / "stand.csv").write_text("x,y,dbh_cm,cut\n" + rows)
    roads = save(tmp_path / "roads.gpkg", [shapely.LineString([(-40, 0), (64, 0)])])
    site = ws.Site(tmp_path / "stand.csv", roads=roads, crs="EPSG:3006")
    machine, (road,) = (seat := site.add("forwarder")).machine, seat.roads.roads
    first_tree = complex(EAST, NORTH) - complex(*site.tract.offset[:2])
    near, far = (Pass(road).destination(first_tree - back, machine, site.forest).place - first_tree for back in (8, 30))
    nose = max(wheel.x for wheel in machine.dimensions.wheels.values()) - machine.dimensions.pillar.x
    assert -8 <= near.real < -nose - 1 and -30 + 10 < far.real < -10
