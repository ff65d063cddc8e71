"""Sweeps over soils, thinnings and forwarders, against the same jobs done from Python."""

import math
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import worksite as ws
from worksite.batch.curves import draw_curves
from worksite.batch.plan import Plan
from worksite.batch.tracts import tract_for
from worksite.batch.worker import carry_out
from worksite.errors import InputError

ROOT = Path(__file__).parents[2]


def plan_of(folder, text):
    (folder / "plan.toml").write_text(f"version = 1\n{text}", "utf-8")
    return Plan(folder / "plan.toml")


def row_of(plan, order):
    return carry_out(order, {role: plan.parcels[digest] for role, digest in order.digests.items()})


def test_every_combination_is_a_run_of_its_own(tmp_path):
    (tmp_path / "wet.asc").write_text("ncols 2\nnrows 2\nxllcorner -99\nyllcorner -99\ncellsize 99\n400 400\n400 400\n")
    lists = 'soils = ["soft", 800, "wet.asc"]\nroad_spacings = [15, 25]\nthinnings = ["none", "30%"]\n'
    plan = plan_of(tmp_path, f'{lists}forwarders = ["none", "forwarder"]\nsettings.skill = ["novice", "expert"]')
    assert len({order.key for order in plan.orders}) == 48
    assert list(plan.orders[0].labels)[5:] == ["soil", "road_spacing", "thinning", "forwarder", "settings.skill"]
    soils = [tract_for(order, {"soil": tmp_path / "wet.asc"} if order.digests else {}) for order in plan.orders[::16]]
    assert [tract.soil.cone_index_at(0, 0) for tract in soils] == [600, 800, 400]


def test_a_run_is_the_same_as_from_python(tmp_path):
    job = 'soils = ["soft"]\nroad_spacings = [24]\nthinnings = ["45%"]\nseconds = 30'
    plan = plan_of(tmp_path, f"stands = [{{ generated_trees = 60 }}]\n{job}")
    site = ws.Site(generated_trees=60, soil="soft", road_spacing=24, thin="45%")
    site.add().automatic()
    site.step(3000)
    row = row_of(plan, plan.orders[0])
    assert (row["ended"], row["state_hash"]) == ("time", site.state_hash)


def test_a_forwarder_adds_its_scores_and_its_cost(tmp_path):
    stands = 'stands = [{ generate = "stems=400,dbh=14,spruce=100", generated_trees = 2 }]\n'
    rates = (ROOT / "tests" / "samples" / "costs-v1.toml").as_posix()
    plan = plan_of(tmp_path, f'{stands}forwarders = ["none", "forwarder"]\nloads = 1\ncosts = "{rates}"')
    alone, both = (row_of(plan, order) for order in plan.orders)
    assert alone["cost_per_m3"] == pytest.approx(
        (alone["time_s"] / 3600 / 0.75 * 1200 + 16 * alone["fuel_l"]) / (2 * alone["stem_m3"]), rel=1e-4
    )
    assert (both["ended"], both["forwarding.loads"], both["time_s"]) == ("finished", 1, alone["time_s"])
    assert both["cost_per_m3"] == pytest.approx(alone["cost_per_m3"] + both["forwarding.cost_per_m3"], rel=1e-4)


def test_the_example_fills_its_stands_as_asked():
    order = Plan(ROOT / "examples" / "cost.toml").orders[-1]
    stand = tract_for(order, {}).stand
    west, south, east, north = stand.bounds
    assert (len(stand), stand.dbh.mean()) == (10, pytest.approx(0.28))
    assert 0.8 < math.sqrt((east - west) * (north - south) / (10 / 500 * 10_000)) < 1


def test_a_curve_goes_through_the_means_of_its_seeds():
    runs = [("big", 2, 4), ("big", 4, 6), ("small", 1, 9), ("small", 1, 11)]
    rows = [{"stand": k, "soil": soil, "x": x, "y": y * soil} for k, x, y in runs for soil in (1, 2)]
    draw_curves(panel := Figure().subplots(), rows, ["stand", "soil"], "x", "y")
    curves = {line.get_label(): line.get_xydata().tolist() for line in panel.lines[::2]}
    assert curves == {"soil 1": [[1, 10], [3, 5]], "soil 2": [[1, 20], [3, 10]]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('soils = ["mud"]', "soils: The soil must be"),
        ('soils = ["none"]', "soils: The soil must be"),
        ('soils = ["soft", "soft"]', "two are the same"),
        ('thinnings = ["300%"]', "thinnings: "),
        ("road_spacings = [2]", "road_spacings"),
        ("loads = 2", "needs forwarders"),
        ('compare = "forwarding.loads"', "needs forwarders"),
        ('against = "stem"', "stem_m3"),
        ('stands = [{ generate = "dbh=500" }]', "dbh must be"),
        ('stands = [{ generate = "dbh=20", terrain = "a.asc" }]', "needs a boundary"),
    ],
)
def test_a_wrong_plan_is_refused_before_any_run(text, words, tmp_path):
    with pytest.raises(InputError, match=words):
        plan_of(tmp_path, text)


def test_curves_are_named_as_the_plan_has_them():
    runs = [(stand, soil) for stand in (1, 2) for soil in (600.0, "firm")]
    rows = [{"stand": stand, "soil": soil, "forwarder": "forwarder", "x": stand, "y": 1} for stand, soil in runs]
    draw_curves(panel := Figure().subplots(), rows, ["stand", "soil", "forwarder"], "x", "y")
    assert panel.get_legend_handles_labels()[1] == ["soil 600, with forwarder", "soil firm, with forwarder"]
