"""A run's answers on ruts and cost, against sums by hand and against GDAL."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import rasterio

import worksite as ws
from soil_rig import Lane, reference_rut
from worksite.cli.main import main
from worksite.recording.frames import from_base64
from worksite.recording.reader import Recording
from worksite.site.costs import read_rates, usual_rates

TESTS = Path(__file__).parents[1]
RATES = TESTS / "samples" / "costs-v1.toml"


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([*map(str, arguments), "--auto"])
    assert stop.value.code == 0
    return json.loads((arguments[-1] / "report.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    (folder / "plot.csv").write_text("x,y,dbh_cm,species\n400005,6900005,17,spruce\n400012,6900011,16,spruce\n")
    inputs = ("--stand", folder / "plot.csv", "--crs", "EPSG:3067", "--soil", "soft", "--costs", RATES)
    harvest = run("harvest", *inputs, "--out", folder / "h")
    return folder, harvest, run("forward", folder / "h", "--loads", 1, "--out", folder / "f")


def by_hand(scores, rate, utilisation):
    return (scores["time_s"] / 3600 / utilisation * rate + 16 * scores["fuel_l"]) / scores["volume_m3"]


def test_a_forwarded_run_keeps_the_rates_and_the_soil_and_costs_both_machines(job):
    folder, harvest, haul = job
    first, second = by_hand(harvest["scores"], 1200, 0.75), by_hand(haul["scores"], 900, 0.9)
    assert harvest["scores"]["cost_per_m3"] == pytest.approx(first, rel=1e-4)
    assert haul["forwarding_scores"]["cost_per_m3"] == pytest.approx(second, rel=1e-4)
    assert haul["scores"]["cost_per_m3"] == pytest.approx(first + second, rel=1e-4)
    assert [(line["kind"], line["earlier"]) for line in haul["cost"]["machines"]] == [
        ("harvester", True),
        ("forwarder", False),
    ]
    page = (folder / "f" / "report.html").read_text("utf-8")
    assert f"{first:,.2f} SEK + {second:,.2f} SEK = {first + second:,.2f} SEK for each m³" in page
    assert haul["inputs"]["soil"] == "soft" and haul["scores"]["rut_max_m"] >= harvest["scores"]["rut_max_m"] > 0.05


def test_forwarding_in_two_runs_costs_both(job):
    folder, harvest, first = job
    second = run("forward", folder / "f", "--seconds", 20, "--out", folder / "g")
    both = {key: first["scores"][key] + second["scores"][key] for key in ("time_s", "fuel_l", "volume_m3")}
    expected = by_hand(harvest["scores"], 1200, 0.75) + by_hand(both, 900, 0.9)
    assert second["scores"]["cost_per_m3"] == pytest.approx(expected, rel=1e-4)


def test_gdal_finds_the_ruts_under_the_wheels(job):
    folder, harvest, _ = job
    with (folder / "h" / "trace.csv").open(encoding="utf-8") as file:
        x, y, yaw = np.array([[float(row[key]) for key in ("x", "y", "yaw")] for row in csv.DictReader(file)]).T
    wheels = x + 1j * y + (-2 + 1.15j) * np.exp(1j * yaw)
    with rasterio.open(folder / "h" / "ruts.tif") as raster:
        depths = raster.read(1)
        assert raster.crs.to_epsg() == 3067 and depths.max() == pytest.approx(harvest["scores"]["rut_max_m"], abs=1e-6)
        assert np.median(list(raster.sample(zip(wheels.real, wheels.imag, strict=True)))) > 0.03
        east, north = raster.xy(*np.indices(depths.shape).reshape(2, -1))
    assert ws.Site.load(folder / "h").rut_depth(east, north) == pytest.approx(depths.ravel(), abs=1e-6)


def test_the_scores_survey_the_road():
    """Half of it is driven once, and half three times."""
    lane = Lane(550)
    assert (lane.seat.scores["rut_mean_m"], lane.seat.scores["cost_per_m3"]) == (None, None)
    for end in (60, 30, 60):
        lane.drive_to(end, lever=1.0)
    once, thrice, scores = reference_rut(550, 30, 4), reference_rut(550, 30, 12), lane.seat.scores
    assert once < 0.1 < thrice
    assert scores["rut_mean_m"] == pytest.approx((once + thrice) / 2, rel=0.1)
    assert scores["rut_max_m"] == pytest.approx(thrice, rel=0.15)
    assert scores["rut_over_10cm_percent"] == pytest.approx(50, abs=6)


def test_the_manual_shows_the_built_in_rates(tmp_path):
    manual = (TESTS.parent / "docs" / "costs.md").read_text("utf-8")
    (tmp_path / "mine.toml").write_text(manual.split("```toml")[1].split("```")[0], "utf-8")
    assert read_rates(tmp_path / "mine.toml") == usual_rates()


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.75", "75", "harvester.utilisation"),
        ("fuel_price = 16", "", "fuel_price"),
        ("1200", "-1", "hourly_rate"),
        ("hourly_rate = 900", "hourly = 900", "forwarder.hourly"),
        ("version = 1", "version = 2", "version"),
    ],
)
def test_wrong_rates_are_one_clear_error(old, new, words, tmp_path):
    (tmp_path / "mine.toml").write_text(RATES.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(ws.InputError, match=rf"mine\.toml.*{words}"):
        ws.Site(costs=tmp_path / "mine.toml")


def test_a_replay_ends_with_the_ruts_that_the_site_has(job):
    folder, *_ = job
    recording, site = Recording(folder / "f"), ws.Site.load(folder / "f")
    moment, shown = recording.at(recording.duration), 0.0
    for number, thing in moment.things.items():
        if tile := thing.get("ruts"):
            corner = moment.poses[number]["position"][:2] + np.array(site.tract.offset[:2])
            x, y = np.meshgrid(*(at + tile["cell"] * np.arange(16) for at in corner))
            depths = tile["step"] * from_base64(tile["depths"], "|u1").reshape(16, 16)
            assert depths == pytest.approx(site.rut_depth(x, y), abs=tile["step"])
            shown = max(shown, depths.max())
    assert shown > 0.05
