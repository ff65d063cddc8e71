"""The forwarder's exercises: passed by honest work, and not by any short cut."""

import re
from pathlib import Path

import pytest

import worksite as ws
from by_hand import Hand
from rig import run_exercise
from worksite.forest.plane import facing, flat
from worksite.forest.set_out import lay_pile
from worksite.site.timber_places import BUNK
from worksite.training.exercise_file import COURSE, course, load_exercise

NAMES = [each.name for each in course() if each.is_forwarding]


def hand_at(exercise):
    return Hand(ws.Site(exercise=exercise).seats[0])


def changed(folder, name, **keys):
    """A built-in exercise with its own marks, and other work."""
    text = (COURSE / f"{name}.toml").read_text(encoding="utf-8")
    for key, value in keys.items():
        text = re.sub(rf"^{key} = (\[\n.*?\n\]|[^\n]*)", f"{key} = {value}", text, flags=re.M | re.S)
    (folder / "own.toml").write_text(text, encoding="utf-8")
    return folder / "own.toml"


def failed(hand):
    verdict = hand.do(hand.hold(3)).seat.assessment.verdict("finished")
    assert verdict.attempted and verdict.passed == (not verdict.failed)
    return verdict.failed


def shove(hand, logs, place, along=1j):
    """As the most skilful pushing could leave them."""
    lay_pile(hand.site.forest, list(map(hand.site.forest.stem, logs)), place, along)


def test_the_course_has_seven():
    assert NAMES == ["one-log", "bundle", "full-load", "two-products", "stacking", "loaded-slope", "whole-job"]


@pytest.mark.parametrize("name", NAMES)
def test_the_automatic_operator_passes(name):
    result = run_exercise(load_exercise(name), seconds=2400)
    assert result.ended == "finished" and result.verdict.passed, result.verdict.reasons()


@pytest.mark.parametrize("name", NAMES)
def test_doing_nothing_is_no_attempt_and_a_twitch_of_a_lever_fails(name):
    hand = hand_at(name)
    hand.site.step(50)
    assert hand.seat.assessment.verdict("finished").word == "not attempted"
    assert {"bunk_logs", "logs_left", "gates_left"} & set(failed(hand.do(hand.hold(1, lift=0.2))))


@pytest.mark.parametrize("name", ["one-log", "bundle"])
def test_logs_must_be_laid_down_and_let_go(name):
    hand = hand_at(name)
    hand.do(hand.take(*hand.lying()))
    state, along = hand.site.save_state(), facing(hand.machine.rear)
    assert failed(hand.do(hand.put(hand.bunk, along, gently=False))) == ["dropped_logs"]
    hand.site.restore_state(state)
    assert "bunk_logs" in failed(hand.do(hand.move(hand.bunk, hand.high, along), hand.lower(hand.bunk, along)))
    assert failed(hand.do(hand.open_to(1.1), hand.rise())) == []


def test_a_verdict_is_final():
    hand = hand_at("one-log")
    assert failed(hand.do(hand.load(*hand.lying()))) == []
    scores = hand.seat.scores
    assert failed(hand.do(hand.unload(hand.bunk + 5j, gently=False))) == [] and hand.seat.scores == scores


def test_a_log_left_at_the_landing_is_not_loaded(tmp_path):
    hand = hand_at(changed(tmp_path, "one-log", landing="[8, -14]"))
    hand.do(hand.take(*hand.lying()), hand.put(hand.bunk + 5j, 1))
    assert hand.site.logs[0].place == "landing" and failed(hand) == ["bunk_logs"] and not hand.seat.assessment.final


def test_one_log_at_a_time_is_no_bundle(tmp_path):
    spots = ((7, -9), (3, -9), (7, -19), (3, -19))
    singles = ", ".join(f"{{ at = [{x}, {y}], heading_deg = 90, logs = 1 }}" for x, y in spots)
    hand = hand_at(changed(tmp_path, "bundle", piles=f"[{singles}]"))
    hand.do(*(hand.load(place, 1j) for place in hand.site.whereabouts().logs.places))
    assert set(failed(hand)) - {"time_s"} == {"most_logs_in_grapple"}


def test_a_log_across_the_bunk_is_not_in_it():
    hand = hand_at("one-log")
    assert failed(hand.do(hand.take(*hand.lying()), hand.put(hand.bunk, 1j))) in (["overhanging_logs"], ["bunk_logs"])


def test_a_ragged_load_fails(tmp_path):
    piles = "[{ at = [-3, -9], heading_deg = 90, logs = 4 }, { at = [-3, -19], heading_deg = 90, logs = 4 }]"
    hand = hand_at(changed(tmp_path, "full-load", piles=piles))
    hand.do(hand.load(hand.bunk + 0.75 + 5j, 1j), hand.take(hand.bunk + 0.75 - 5j, 1j), hand.put(hand.bunk - 1.1, 1))
    assert "load_unevenness_m" in failed(hand)


@pytest.mark.parametrize("name", ["two-products", "whole-job"])
def test_logs_that_are_pushed_to_the_landing_have_not_arrived(name):
    hand = hand_at(name)
    logs, landing = hand.site.whereabouts().logs, hand.site.landing
    for lot in landing.lots:
        own = [hand.site.forest.tally.assortments[kind].label == lot.label for kind in logs.kinds]
        middle = complex(landing.world((lot.start + lot.end) / 2 + 6j * lot.side))
        shove(hand, logs.numbers[own].tolist(), middle, 1j * landing.direction)
    assert "logs_left" in failed(hand.do(hand.hold(1, lift=0.2))) and hand.seat.scores["volume_m3"] == 0


TWO_PILES = """[
  { at = [-3, -9], heading_deg = 90, logs = 2, product = "Spruce sawlog" },
  { at = [-3, -19], heading_deg = 90, logs = 3, product = "Spruce pulpwood" },
]"""


def test_two_products_in_one_heap_fail_and_so_do_piles_that_never_were_in_the_bunk(tmp_path):
    hand = hand_at(changed(tmp_path, "two-products", piles=TWO_PILES, landing="[0, -14]"))
    left, right = hand.bunk + 0.75 + 5j, hand.bunk + 0.75 - 5j
    state = hand.site.save_state()
    assert failed(hand.do(hand.take(left, 1j), hand.put(left, 1j), hand.take(right, 1j), hand.put(right, 1j))) == [
        "grapple_m3"
    ]
    hand.site.restore_state(state)
    assert "missorted_logs" in failed(
        hand.do(hand.take(right, 1j), hand.put(left, 1j), hand.take(left, 1j), hand.put(left, 1j))
    )
    assert hand.seat.scores["missorted_logs"] == 3


def test_a_load_that_is_thrown_off_or_dropped_is_not_stacked(tmp_path):
    hand = hand_at("stacking")
    hand.do(hand.hold(1, lift=0.2))
    shove(hand, hand.machine.bunk.load(), hand.bunk - 6j)
    assert failed(hand.do(hand.hold(5))) == ["dropped_logs"] and hand.seat.scores["dropped_logs"] == 20
    hand = hand_at(changed(tmp_path, "stacking", load='[{ logs = 2, product = "Spruce sawlog" }]'))
    state = hand.site.save_state()
    assert "dropped_logs" in failed(hand.do(hand.unload(hand.bunk - 5j, gently=False)))
    hand.site.restore_state(state)
    assert failed(hand.do(hand.unload(hand.bunk - 5j))) == []


def test_the_slope_is_passed_smoothly_and_not_with_hard_stops_or_short_or_lightened():
    hand = hand_at("loaded-slope")
    gates, state = hand.site.tract.layout.gates, hand.site.save_state()
    assert failed(hand.do(*map(hand.drive, gates[:3]))) == ["gates_left", "least_tipping_margin"]
    hand.site.restore_state(state)
    assert failed(hand.do(hand.drive(*gates, speed=0.55), hand.hold(3))) == []
    hand.site.restore_state(state)
    hand.do(hand.hold(1, lift=0.2))
    shove(hand, hand.machine.bunk.load()[-3:], flat(hand.machine.pillar.position) + 5.5j, 1)
    assert {"bunk_logs", "dropped_logs"} <= set(failed(hand.do(hand.hold(3))))
    assert "most_logs_in_grapple" in failed(hand.do(hand.load(*hand.lying())))


def test_the_manuals_own_exercise_is_set_out(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "training.md").read_text(encoding="utf-8")
    (tmp_path / "own.toml").write_text(manual.split("```toml")[2].split("```")[0], encoding="utf-8")
    site = ws.Site(exercise=tmp_path / "own.toml")
    assert sorted((log.place, log.species, log.product) for log in site.logs) == [
        *[("bunk", "pine", "Sawlog")] * 4,
        *[("forest", "spruce", "Pulpwood")] * 5,
    ]
    assert (site.whereabouts().places == BUNK).sum() == site.seats[0].scores["bunk_logs"]


OWN = 'version = 1\n[exercise]\ngoal = "Go"\nstart = [0, -20]\ntrees = [{ at = [12, 3], dbh_cm = 30 },\n'
OWN += "{ at = [0, 0], dbh_cm = 30, cut = false }]\n"
PILE = "piles = [{ at = [0, -14], logs = 2 }]\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PILE.replace("2 }", "20 }"), "give only"),
        (PILE.replace("2 }", '2, product = "Spruce sawlogs" }'), "Did you mean 'Spruce sawlog'"),
        (PILE.replace("-14", "0"), "pile 1"),
        (PILE.replace("0, -14", "-3, -19"), "pile 1"),
        (PILE.replace("-14", "-400"), "off the ground"),
        (PILE + "marks = { stump_height_m = { at_most = 1 } }", "a forwarder has no such score"),
        ("marks = { loads = { at_least = 1 } }", "a harvester has no such score"),
        ("landing = [30, 30]", "need piles or a load"),
        ("load = [{ logs = 2 }]\nstays_loaded = true", "nothing to do"),
        (PILE + '[[machines]]\nmodel = "harvester"', "is no forwarder"),
    ],
    ids=range(10),
)
def test_an_instructor_is_told_what_is_wrong(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(OWN + text)
    with pytest.raises(ws.InputError, match=cause):
        ws.Site(exercise=tmp_path / "own.toml")
