"""The cab's keys, its page for joysticks, and its panels in a small window."""

from itertools import combinations

import pytest

from browser_rig import pads
from cab_rig import Cab, served, until
from worksite.training.exercise_file import load_exercise

BOXES = """[...document.querySelectorAll("header, #displays > div > *")].filter((each) => each.checkVisibility())
  .map((each) => [each.id, each.getBoundingClientRect().toJSON(), each.scrollHeight - each.clientHeight])"""


def test_keys_that_must_do_nothing_and_bindings_that_are_refused_or_swapped(open_tab):
    cab = Cab(exercise=load_exercise("processing"))
    with served(cab) as (server, live, _):
        tab = open_tab(server.url)
        tab.keys.press("g")
        tab.page.dispatch_event("[data-action='lift+'][data-device=key]", "click")
        for key in ("Control", "Alt", "Tab"):
            tab.keys.press(key)
            assert "Press another key" in tab.text("#rebound")
        tab.keys.press("k")
        assert tab.text("#rebound") == "Raise is now on K. That was in use, so they are swapped: Lower is now on I."
        tab.keys.press("Escape")
        tab.keys.press("p")
        tab.wait("worksite.link.state.paused")
        tab.keys.press("t")
        tab.keys.press("p")
        tab.wait("!worksite.link.state.paused")
        tab.keys.press("o")
        tab.keys.press("o")
        assert "a pass will not count" in tab.text("#notice")
        tab.keys.down("k")
        until(lambda: cab.controls["lift"] > 0)
        assert not (cab.controls["grip"] or cab.controls["tilt_down"] or cab.seat.scores["automatic_s"])
        tab.keys.press("u")  # Any other press withdraws the question.
        tab.keys.press("Enter")
        assert live.request is None
        tab.keys.press("Enter")
        until(lambda: live.request == "finish")


def test_a_worn_stick_is_calibrated_chosen_and_reversed(open_tab):
    cab = Cab()
    with served(cab) as (server, _, _):
        tab = open_tab(server.url, pads("", "") + "pads[1].axes[2] = 0.2;")
        tab.click("Joystick axes")
        tab.page.get_by_label("Swing left", exact=True).select_option("Stick 2, axis 3")
        tab.click("Calibrate")
        for end in (-0.5, 0.7, 0.2):
            tab(f"pads[1].axes[2] = {end}; worksite.presentation.hands.pads.poll()")
        tab.click("Done")
        assert tab.text("#rebound") == "1 axis is calibrated."
        tab.click("Reverse: Swing left")
        tab.page.reload()
        tab.wait_for_picture()
        for position, lever in ((0.7, 1), (0.2, 0), (-0.5, -1), (0.45, ((0.5 - 0.12) / 0.88) ** 1.6)):
            tab(f"pads[1].axes[2] = {position}")
            until(lambda lever=lever: cab.controls["slew"] == pytest.approx(lever, abs=0.006))


def test_no_panel_covers_another_at_960_by_600(open_tab):
    cab = Cab(exercise=load_exercise("thinning"))
    assert cab.follow_hints(lambda: len(cab.forest.logs) == 5)
    cab.simulation.send_worker(0)
    assert cab.go(20, lambda: "person" in cab.status)
    with served(cab) as (server, _, _):
        tab = open_tab(server.url)
        tab.page.set_viewport_size({"width": 960, "height": 600})
        tab.keys.press("Escape")
        tab("worksite.frame.say('Two lines\\nof a notice'), worksite.presentation.update(0)")
        boxes = tab(BOXES)
        assert {"lesson", "hint", "warning", "cut-logs", "legend", "plan", "dashboard"} <= {name for name, *_ in boxes}
        for name, box, hidden in boxes:
            assert box["left"] >= 0 and box["right"] <= 960 and box["bottom"] <= 600 and hidden <= 1, name
        for (one, a, _), (other, b, _) in combinations(boxes, 2):
            gaps = a["left"] - b["right"], b["left"] - a["right"], a["top"] - b["bottom"], b["top"] - a["bottom"]
            assert max(gaps) >= 0, (one, other)
