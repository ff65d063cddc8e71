"""An exercise in real Chromium."""

import json

import pytest

from browser_rig import command
from cab_rig import PATIENCE

EXERCISE = """version = 1
name = "<b>Mine</b>"
[exercise]
goal = "<img src=x onerror=window.hacked=1>"
start = [0, 0]
targets = [[6.5, 1, 2]]
trees = [{ at = [20, 5], dbh_cm = 20, cut = false }]
marks = { tip_path_m = { at_most = 20 } }
"""


def test_the_cab_shows_the_goal_and_then_the_verdict(open_tab, tmp_path):
    (tmp_path / "mine.toml").write_text(EXERCISE)
    with command("harvest", "--exercise", "mine.toml", "--trainee", "Åsa", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        assert tab.text("#help h2") == "<b>Mine</b>" and not tab.page.is_visible("text=Grip it")
        assert tab("document.querySelector('#help .panel').getBoundingClientRect().bottom < innerHeight")
        tab.page.mouse.click(5, 200)
        assert tab.page.is_hidden("#help")
        tab.wait("document.querySelector('#lesson .mark b').textContent === '1'")
        assert tab.text("#lesson h2") == "<b>Mine</b>" and tab.text("#verdict") == "" and not tab("window.hacked")
        tab.page.wait_for_timeout(1000)
        tab.keys.press("o")
        tab.keys.press("Enter")
        tab.wait("document.querySelector('#verdict').textContent.startsWith('Passed.')")
        assert "does not count as your own pass" in tab.text("#verdict")
        tab.click("Finish")
        tab.click("Finish? Press again")
        tab.click("Close")
        assert "<b>Mine</b>: passed." in process.stdout.read() and process.wait(PATIENCE) == 0
        tab.page.close()
    report = json.loads((tmp_path / "run" / "report.json").read_text())
    assert report["trainee"] == "Åsa" and report["automatic_scores"]["targets_left"] == 0
    assert report["scores"]["automatic_s"] == pytest.approx(report["scores"]["time_s"]) and report["simulated_s"] > 1
    assert "The automatic operator drove for" in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
