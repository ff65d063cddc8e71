"""Following one machine of several, live and in a replay, in real Chromium."""

import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

from cab_rig import Cab, served, until
from rig import tract_of

RELEASED = Path(__file__).parent.parent / "recording" / "samples" / "version-1.wsr"
APART = ((0, 0, 0.24, 20), (7, 3, 0.2, 18), (70, 0, 0.3, 22), (70, 60, 0.2, 18), (0, 60, 0.26, 20))
OTHER_ON_MAP = """(() => {
  const { data } = document.querySelector("#minimap").getContext("2d").getImageData(0, 0, 320, 320);
  return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xffe6c79c).length;
})()"""


def worksite(*arguments, cwd):
    subprocess.run([sys.executable, "-m", "worksite", *map(str, arguments)], cwd=cwd, capture_output=True, check=True)


def nearest_to_camera(tab):
    """The number of the machine, by the things' own poses."""
    tab("worksite.presentation.update(0)")
    eye = tab("worksite.view.camera.position.toArray()")
    frames = tab("""[...worksite.stage.actors.values()].filter(({ thing }) => thing.name === "front_frame")
        .map(({ thing, position }) => [thing.machine ?? 0, position.toArray()])""")
    return min(frames, key=lambda frame: math.dist(frame[1], eye))[0]


def test_a_driver_who_watches_another_machine_keeps_their_own_controls(open_tab):
    cab = Cab(tract_of(*APART), machines=2)
    with served(cab) as (server, _, _):
        tab = open_tab(server.url)
        assert tab.text("[data-action=follow][data-device=key]") == "V"
        tab.click("Start driving")
        assert (nearest_to_camera(tab), tab.page.is_hidden("#elsewhere")) == (0, True)
        tab.keys.press("v")
        tab.wait("document.querySelector('#activity').textContent.startsWith('harvester 2 · Operator')")
        assert (nearest_to_camera(tab), tab.text("#hint")) == (1, "")
        assert tab.page.is_visible("text=Watching harvester 2. Your controls still work your own machine.")
        tab.keys.press("g")
        until(lambda: cab.controls["grip"])
        tab.wait("worksite.stage.status.head.opening < 0.2")
        assert tab.text("#head-state") == "Open"  # the other's
        tab.click("Machine 2 of 2")
        tab.wait("document.querySelector('#head-state').textContent === 'Shut'")
        assert (nearest_to_camera(tab), tab.page.is_hidden("#elsewhere")) == (0, True)


def test_a_replay_follows_either_machine_with_its_own_scores(open_tab, tmp_path):
    rows = "".join(f"{x},{y},{100 * dbh},{height}\n" for x, y, dbh, height in APART)
    (tmp_path / "plot.csv").write_text(f"x,y,dbh_cm,height\n{rows}")
    worksite("harvest", "--auto", "--machines", 2, "--stand", "plot.csv", "--trees", 3, "--out", "run", cwd=tmp_path)
    worksite("replay", "run", "--html", "run.html", cwd=tmp_path)
    machines = json.loads((tmp_path / "run" / "report.json").read_text())["machines"]
    tab = open_tab((tmp_path / "run.html").as_uri())
    tab("worksite.player.seek(Infinity)")
    tab.wait("document.querySelector('#site-trees').textContent === 'All machines: 3/3 trees'")
    for number, machine in enumerate(machines):
        tab.wait(f"document.querySelector('#follow').textContent === 'Machine {number + 1} of 2'")
        assert (nearest_to_camera(tab), int(tab.text("#trees"))) == (number, machine["scores"]["trees"])
        assert float(tab.text("#volume")) == pytest.approx(machine["scores"]["volume_m3"], abs=0.006)
        assert tab.page.is_hidden("#elsewhere")
        tab.wait(f"{OTHER_ON_MAP} > 300")  # pixels
        tab.keys.press("v")


def test_a_released_recording_plays_with_nothing_else_to_follow(open_tab, tmp_path):
    worksite("replay", RELEASED, "--html", "run.html", cwd=tmp_path)
    tab = open_tab((tmp_path / "run.html").as_uri())
    tab.keys.press("v")
    tab.click("16×")
    tab.wait("!worksite.player.playing")
    assert (nearest_to_camera(tab), tab.page.locator("#follow").count(), tab(OTHER_ON_MAP)) == (0, 0, 0)
    assert tab("worksite.stage.time") > 0
