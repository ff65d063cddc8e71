"""Wheels on soil, against the published laws."""

import gzip
import json
import math
import pickle

import numpy as np
import pytest

import worksite as ws
from rig import FAR_TREE, Script, job_on, site_on, tract_of
from soil_rig import TRACK, Lane, reference_rut, ruts_and_laws
from worksite.forest.soil import RUT_CELL
from worksite.model.machine_file import BUILT_IN


@pytest.mark.parametrize("cone_index", [300, 500, 1000])
def test_ruts_deepen_as_the_laws_say(cone_index):
    for depth, law in ruts_and_laws(cone_index).values():
        assert depth == pytest.approx(law, rel=0.2)


def test_the_laws_as_written_here_give_their_published_example():
    assert [round(1000 * reference_rut(kpa, 40, 1, b=0.71)) for kpa in (300, 500, 1000)] == [130, 69, 29]


def test_a_rut_is_as_wide_as_the_tyre_and_the_machine_and_a_ball_go_down_into_it():
    lane, hard = Lane("peat"), Lane(20_000)
    assert hard.seat.position[2] - lane.seat.position[2] == pytest.approx(reference_rut(350, 30, 1), rel=0.3)
    lane.drive_to(16)
    across = np.arange(0, 2.5, 0.02)
    depths = np.array([lane.rut(8, left) for left in across])
    assert 0.02 * depths.sum() / depths.max() == pytest.approx(0.7, abs=RUT_CELL / 2)
    assert (depths @ across / depths.sum(), lane.rut(8, 0)) == pytest.approx((TRACK, 0), abs=0.05)
    lane.seat.set_controls(drive=0)
    at = (8 + TRACK * 1j) * lane.way
    ball = lane.site.world.add_body(ws.Sphere(0.05), position=(at.real, at.imag, 0.1))
    lane.site.step(200)
    assert ball.position[2] == pytest.approx(0.05 - lane.rut(8), abs=0.01)


def test_soft_ground_costs_fuel_and_the_wheels_slip():
    def drive(soil):
        lane = Lane(soil)
        lane.drive_to(3)
        wheel, diesel = lane.seat.machine.joint("front_left_wheel_1"), lane.seat.machine.hydraulics.row.diesel
        start, turned, fuel = lane.place.real, wheel.q, diesel.fuel
        lane.drive_to(12)
        distance = lane.place.real - start
        return (diesel.fuel - fuel) / distance, 1 - distance / (0.67 * (wheel.q - turned))

    (fuels, slips) = zip(*map(drive, ("firm", "soft", "peat")), strict=True)
    assert fuels[0] * 1.2 < fuels[1] < fuels[2] / 1.2
    assert slips[0] + 0.005 < slips[1] < slips[2] - 0.02 < 0.2


@pytest.mark.parametrize(("share", "climbs"), [(0.7, True), (1.3, False)])
def test_it_climbs_no_more_than_the_law_of_traction_allows(share, climbs):
    numeric = (0.224 * 1.34 / reference_rut(500, 30, 1)) ** 0.8
    lane = Lane(500, heading=0.0, slope=share * (0.817 - 3.2 / (numeric + 1.91)) + 0j)
    lane.seat.set_controls(drive=0.4)
    lane.site.step(1200)
    assert (lane.place.real > 3) == climbs


def test_a_rut_draws_a_wheel_on_its_wall_in():
    def drift(has_rut):
        lane = Lane("soft", heading=0.0)
        for end in (28, 0) * 3 if has_rut else ():
            lane.drive_to(end, lever=1.0)
        lane.drive_to(-12)
        lane.seat.set_controls(drive=0)
        second = lane.site.add("harvester", (8, 0.4), 0.0)
        second.set_controls(drive=0.7)
        lane.site.step(1200)
        return 0.4 - second.position[1]

    assert abs(drift(False)) < 0.02 and 0.2 < drift(True) < 0.6


def test_slash_on_the_road_protects_it():
    lane = Lane("soft", heading=0.0)
    for x in np.arange(14, 22, 0.5):
        for y in np.arange(-2.5, 2.6, 0.5):
            lane.site.forest.slash.lay(x, y, 0.0, 1.0, 1.0, 5.0)  # 20 kg/m²
    lane.drive_to(26)
    assert lane.rut(18) / lane.rut(8) == pytest.approx(reference_rut(900, 30, 4) / reference_rut(600, 30, 4), rel=0.1)


def test_bogie_tracks_cut_less_and_go_where_wheels_bog_down(tmp_path):
    text = (BUILT_IN / "harvester.toml").read_text("utf-8")
    (path := tmp_path / "tracked.toml").write_text(text.replace("brake_torque =", "track_width = 0.85\nbrake_torque ="))
    lanes = [Lane(soil, machine) for soil in ("soft", 220) for machine in ("harvester", path)]
    for lane in lanes:
        lane.drive_to(14)
    assert 0.5 < lanes[1].rut(8) / lanes[0].rut(8) < 0.7
    assert [lane.seat.ended for lane in lanes] == [None, None, "bogged", None]


def test_bogging_down_ends_a_run_and_a_resumed_machine_is_towed_out(tmp_path):
    job = job_on(tract_of(FAR_TREE, soil=150), operator=Script((60, {"drive": 1})), seconds=60)
    job.record(tmp_path / "recording.wsr")
    result = job.run()
    assert (result.ended, result.machines[0].ended) == ("bogged", "bogged") and result.simulated_s < 15
    site = ws.Site.load(tmp_path)
    work, wrecks = site.work.with_wrecks_taken_off()
    assert site.seats[0].ended == "bogged" and len(wrecks) == 1 and "towed out" in work.notes[-1]


def test_spinning_against_a_tree_on_firm_ground_is_no_bogging():
    site = site_on(tract_of((30, 0, 0.9, 30)))
    seat = site.add("harvester", (22, 0), 0.0)
    seat.set_controls(drive=0.6)
    site.step(2500)
    assert seat.position[0] < 29 and seat.ended is None


@pytest.mark.parametrize(("is_boxed_in", "ended"), [(False, None), (True, "bogged")])
def test_one_that_is_stopped_in_an_old_rut_has_bogged_only_if_it_cannot_back_out(is_boxed_in, ended):
    lane = Lane("soft", heading=0.0)
    for end in (10, 0) * 12 + (5,):
        lane.drive_to(end, 1.0)
    assert lane.rut(5) > 0.16
    lane.seat.set_controls(drive=0)
    lane.site.step(200)
    for ahead in (7.2, -4.8)[: 1 + is_boxed_in]:
        lane.site.world.add_body(ws.Box((1, 6, 8)), position=(lane.place.real + ahead, 0, 0), static=True)
    lane.seat.set_controls(drive=0.4)
    lane.site.step(1500)
    assert lane.place.real < 10 and lane.seat.ended is None
    lane.drive_to(-3, 0.4)
    assert (lane.seat.ended, lane.place.real <= -3) == (ended, not is_boxed_in)


def test_one_that_stalls_on_a_slope_of_peat_can_back_down_it():
    lane = Lane("peat", heading=0.0, slope=0.2 + 0j)
    lane.seat.set_controls(drive=0.7)
    lane.site.step(1200)
    assert lane.place.real < 2 and lane.rut(lane.place.real - 2.9) > 0.15
    lane.drive_to(-6)
    assert lane.place.real <= -6 and lane.seat.ended is None


@pytest.mark.parametrize(("soil", "slope"), [(250, 0.05), (220, 0.1), (180, 0.15)])
def test_one_that_barely_can_back_down_a_slope_has_not_bogged(soil, slope):
    lane = Lane(soil, heading=0.0, slope=slope + 0j)
    lane.seat.set_controls(drive=0.7)
    lane.site.step(1000)
    lane.drive_to(-5, 0.7)
    assert lane.place.real <= -5 and lane.seat.ended is None


@pytest.mark.parametrize("machine", ["harvester", "forwarder"])
def test_one_on_its_belly_has_bogged_though_its_last_wheels_are_on_firm_ground(machine, tmp_path):
    header = "ncols 161\nnrows 161\nxllcenter -80\nyllcenter -80\ncellsize 1"
    strengths = np.tile(np.where(abs(np.arange(-80, 81) - 20) < 14, 60, 1500), (161, 1))
    np.savetxt(tmp_path / "mire.asc", strengths, "%d", header=header, comments="")
    lane = Lane(tmp_path / "mire.asc", machine, heading=0.0)
    lane.seat.set_controls(drive=0.7)
    lane.site.step(2500)
    stopped_at = lane.place.real
    assert lane.seat.ended == "bogged"
    lane.seat.set_controls(drive=-0.7)
    lane.site.step(1000)
    assert lane.place.real == pytest.approx(stopped_at, abs=0.1)


def test_ruts_are_kept_by_saved_states_and_by_the_site_file(tmp_path):
    def open_site():
        return ws.Site(seed=3, generated_trees=3, soil="soft")

    site = open_site()
    seat = site.add()
    seat.set_controls(drive=0.8)
    site.step(600)
    x, y = np.meshgrid(*(at + np.arange(-12, 12, 0.3) for at in seat.position[:2]))
    state, ruts = site.save_state(), site.rut_depth(x, y)
    site.step(400)
    later = site.state_hash
    assert site.rut_depth(x, y).sum() > 1.2 * ruts.sum() > 0
    for each, saved in ((site, state), (open_site(), pickle.loads(pickle.dumps(state)))):
        each.restore_state(saved)
        assert (each.rut_depth(x, y) == ruts).all()
        each.step(400)
        assert each.state_hash == later
    with pytest.raises(ws.InputError, match="soil"):
        ws.Site(seed=3, generated_trees=3).restore_state(state)

    seat.set_controls(drive=0)
    site.step(300)
    (path := tmp_path / "site.wss").write_bytes(gzip.compress(json.dumps(site.document()).encode()))
    again = ws.Site.load(path)
    assert (again.rut_depth(x, y) == site.rut_depth(x, y)).all() and again.cone_index(0, 0) == 600
    again.step(20)
    assert again.seats[0].position == pytest.approx(seat.position, abs=0.01)
    assert ws.Site.load(path, soil="peat").cone_index(0, 0) == 350


def write_raster(path, values, corner, cell):
    header = f"ncols {len(values[0])}\nnrows {len(values)}\nxllcorner {corner[0]}\nyllcorner {corner[1]}\n"
    rows = "\n".join(" ".join(map(str, row)) for row in values)
    path.write_text(f"{header}cellsize {cell}\nNODATA_value -9999\n{rows}\n")
    return path


@pytest.fixture
def stand(tmp_path):
    (path := tmp_path / "plot.csv").write_text("x,y,dbh_cm\n1005,2005,20\n1035,2005,22\n1005,2035,25\n1035,2035,21\n")
    return path


def test_a_raster_gives_the_cone_index_in_the_inputs_coordinates(stand, tmp_path):
    raster = write_raster(tmp_path / "ci.asc", [[400, -9999], [900, 2000]], (1000, 2000), 20)
    site = ws.Site(stand, soil=raster)
    found = site.cone_index([1019.9, 1020.1, 1019.9, 1030, 990], [2019.9, 2019.9, 2020.1, 2030, 2010])
    assert found.tolist() == [900, 2000, 400, 1500, 1500]
    assert any("under 1 trees, where ci.asc has no data" in note for note in site.tract.notes)
    seats = [site.add("harvester", (1010, y), 0.0) for y in (2012, 2028)]
    site.step(200)
    firmer, softer = (site.rut_depth(np.arange(1005, 1015, 0.1), k.position[1] + TRACK).max() for k in seats)
    assert softer / firmer == pytest.approx((900 / 400) ** 1.25, rel=0.25)


def test_a_raster_in_another_system_is_put_in_its_place(stand, tmp_path):
    import rasterio
    from pyproj import Transformer

    stand.write_text("x,y,dbh_cm\n400005,6900005,20\n400095,6900005,22\n")
    east, north = Transformer.from_crs(3067, 4326, always_xy=True).transform(400050, 6900005)
    placed = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.01, 0, east - 0.01, 0, -0.01, north + 0.005)}
    with rasterio.open(tmp_path / "ci.tif", "w", "GTiff", 2, 1, 1, dtype="float32", **placed) as file:
        file.write(np.array([[[300, 1200]]], np.float32))
    site = ws.Site(stand, crs="EPSG:3067", soil=tmp_path / "ci.tif")
    assert site.cone_index([400047, 400053], 6900005).tolist() == [300, 1200]


@pytest.mark.parametrize(
    ("given", "kpa"), [("Peat", 350), (" SOFT ", 600), ("750", 750), ("750 kPa", 750), (820.5, 820.5)]
)
def test_a_soil_is_named_as_people_write_it(given, kpa):
    assert tract_of(FAR_TREE, soil=given).soil.cone_index_at(0, 0) == kpa


@pytest.mark.parametrize(
    ("given", "words"),
    [
        *(("mud", "firm, normal, soft, peat"), ("", "firm, normal"), (True, "firm"), ([1], "firm")),
        *((0.6, "1 MPa is"), (math.nan, "must be from"), (-5, "must be from"), ("none.tif", "none.tif")),
        *(([[0.4, 1.2]], "1 MPa is"), ([[-9999, -9999]], "no cone index under any tree")),
    ],
)
def test_a_wrong_soil_is_one_clear_error(given, words, stand, tmp_path):
    if np.ndim(given) == 2:
        given = write_raster(tmp_path / "ci.asc", given * 2, (1000, 2000), 20)
    with pytest.raises(ws.InputError, match=words):
        ws.Site(stand, soil=given)
