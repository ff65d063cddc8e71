"""The cab in real Chromium."""

import csv
import json
import subprocess
import sys

import pytest

from browser_rig import command, follow_hints, pads
from cab_rig import PATIENCE, Cab, served, until
from worksite.forest.tract import load_tract

MARKUP = "<img src=x onerror=window.hacked=1>&amp;"


def sit_down(tab):
    tab.click("Start driving")
    return tab


def test_a_first_tree_by_keys_alone_and_then_its_replay(open_tab, tmp_path):
    (tmp_path / "plot.csv").write_text("x,y,dbh_cm,height,species\n0,0,22,18,pine\n14,2,20,18,birch\n")
    with command("harvest", "--stand", "plot.csv", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        assert tab.page.is_visible("text=Your first tree")
        tab.keys.press("Escape")
        steps = follow_hints(tab, lambda: tab.text("#logs") == "1")
        assert {"drive", "reach", "grip", "fell", "tilt_down", "feed", "cut"} <= set(steps)
        species, volume = tab.text("#species"), tab.text("#volume")
        tab.click("Finish")
        tab.click("Finish? Press again")
        tab.click("Close")
        assert "Felled 1 tree: 1 log" in process.stdout.read() and process.wait(PATIENCE) == 0
        tab.wait("document.querySelector('#ending').textContent.includes('Results are in run')")
        tab.page.close()
    with (tmp_path / "run" / "logs.csv").open() as file:
        (log,) = csv.DictReader(file)
    assert (log["species"], f"{float(log['volume_m3']):.2f}") == (species.lower(), volume)
    assert min(abs(float(log["length_m"]) - length) for length in (3.7, 4, 4.3, 4.6, 4.9)) < 0.07  # as the wheel errs

    line = [sys.executable, "-m", "worksite", "replay", "run", "--verify", "--html", "run.html"]
    said = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert json.loads((tmp_path / "run" / "report.json").read_text())["state_hash"] in said
    tab = open_tab((tmp_path / "run.html").as_uri())
    things = tab("worksite.stage.actors.size")  # It is playing, so the first ruts may be among them.
    tab.click("16×")
    tab.wait("!worksite.player.playing")
    assert (tab.text("#logs"), tab.text("#volume")) == ("1", volume) and tab("worksite.stage.actors.size") > things
    tab.page.get_by_label("Time").fill("0")
    tab.wait(f"worksite.stage.actors.size <= {things} && document.querySelector('#logs').textContent === '0'")


def test_a_gamepad_and_two_joysticks_move_the_crane(open_tab):
    cab = Cab()
    with served(cab) as (server, _, _):
        tab, start = sit_down(open_tab(server.url, pads("standard"))), cab.machine.tip.position
        tab("pads[0].axes = [0.1, -0.1, 0, 1]")  # The left stick is within its dead zone.
        until(lambda: cab.machine.tip.position.z > start.z + 0.5)
        assert (cab.controls["lift"], cab.controls["slew"], cab.controls["reach"]) == (1, 0, 0)
        tab("pads[0].axes = [-0.6, 0, 0, 0]; pads[0].buttons[5] = { value: 1 }")
        until(lambda: cab.controls["grip"] and 0.2 < cab.controls["slew"] < 0.6 and cab.controls["lift"] == 0)
        tab(pads("", "") + "pads[0].axes[1] = -1; pads[1].axes[0] = 1")
        until(lambda: (cab.controls["reach"], cab.controls["rotator"], cab.controls["slew"]) == (1, -1, 0))
        tab("dispatchEvent(new Event('blur'))")
        until(lambda: (cab.controls["reach"], cab.controls["rotator"]) == (0, 0))


def test_a_throttle_that_rests_off_centre_moves_nothing(open_tab):
    cab = Cab()
    with served(cab) as (server, _, _):
        throttle = "pads[1].id = 'throttle'; pads[1].axes = [1, -1, 1, 1];"
        tab = sit_down(open_tab(server.url, pads("", "") + throttle))
        tab("pads[0].axes = [0, -1, 1, 1]")
        until(lambda: cab.controls["reach"] == 1)
        assert (cab.controls["lift"], cab.controls["rotator"]) == (0, 0)


def test_a_dropped_link_centres_the_controls_and_a_reload_resumes(open_tab):
    cab = Cab(title=MARKUP)
    with served(cab) as (server, _, _):
        tab = sit_down(open_tab(server.url))
        assert (tab.text("#title"), tab.page.title(), tab("window.hacked")) == (MARKUP, f"{MARKUP} · Worksite", None)
        tab.keys.press("g")
        tab.keys.down("i")
        assert until(lambda: cab.controls["lift"]) <= 0.6
        until(lambda: cab.controls["lift"] == 0.6)
        tab("worksite.link.socket.close()")
        until(lambda: cab.controls["lift"] == 0)
        tab.wait("worksite.link.driving")
        before = cab.site.time
        tab.page.reload()
        tab.wait_for_picture()
        assert (tab.text("#role"), tab.text("#head-state")) == ("In control", "Shut")
        assert tab("worksite.stage.time") > before and cab.controls["lift"] == 0
        tab.keys.press("o")
        tab.wait("document.querySelector('#activity').textContent.startsWith('Operator')")
        tab.keys.press("o")
        tab.wait("document.querySelector('#notice').textContent === 'You have the controls.'")
        tab.keys.press("p")
        tab.wait("document.querySelector('#hint').dataset.step === 'paused'")


def test_the_saw_is_heard_unless_muted(open_tab):
    listen = """const connect = AudioNode.prototype.connect;
    AudioNode.prototype.connect = function (to) {
      if (to instanceof AudioDestinationNode) connect.call(this, globalThis.ear = new AnalyserNode(this.context));
      return connect.call(this, to);
    };
    globalThis.loudness = (hertz) => {
      const bins = new Float32Array(ear.frequencyBinCount);
      const at = Math.round(hertz * ear.fftSize / ear.context.sampleRate);
      ear.getFloatFrequencyData(bins);
      return Math.max(...bins.subarray(at - 1, at + 2));
    };"""
    with served(Cab()) as (server, _, _):
        tab = sit_down(open_tab(server.url, listen))
        tab.keys.press("Shift")
        tab.wait("loudness(46) > -45 && loudness(1560) < -70")  # dB: the engine, and the chain's fourth harmonic
        tab.keys.down("Space")
        tab.wait("loudness(1560) > -55")
        tab.keys.press("m")
        tab.wait("loudness(46) < -100 && loudness(1560) < -100")


def test_a_new_key_is_remembered_in_the_next_run_on_another_port(open_tab):
    with served(Cab()) as (first, _, _), served(cab := Cab()) as (second, _, _):
        tab = open_tab(first.url)
        tab.page.dispatch_event("[data-action='lift+'][data-device=key]", "click")
        tab.keys.press("r")
        tab.page.close()
        tab = open_tab(second.url)
        assert tab.page.is_hidden("#help")
        tab.keys.down("r")
        until(lambda: cab.controls["lift"] > 0)


def test_restart_keeps_the_first_run_and_starts_another(open_tab, tmp_path):
    (tmp_path / "plot.csv").write_text("x,y,dbh_cm\n0,0,22\n")
    with command("harvest", "--stand", "plot.csv", cwd=tmp_path) as (_, url):
        tab = sit_down(open_tab(url))
        tab.keys.press("g")
        tab.wait("worksite.stage.status.head.opening < 0.2")
        tab.click("Restart")
        tab.click("Restart? Press again")
        tab.wait("worksite.stage.status.head.opening > 0.8 && worksite.link.driving")
    assert (tmp_path / "run" / "report.json").exists() and (tmp_path / "run-2" / "recording.wsr").exists()


def test_five_thousand_trees_take_under_200_draw_calls_from_every_camera(open_tab):
    with served(Cab(load_tract(generated_trees=5000))) as (server, _, _):
        tab = open_tab(server.watchers_url)
        assert tab.text("#role") == "Watching" and tab("worksite.stage.actors.size") > 5000
        for key, camera in enumerate(["cab", "chase", "head", "orbit", "map"], 1):
            tab.keys.press(str(key))
            calls = tab("worksite.presentation.update(0), drawNow(), worksite.view.renderer.info.render.calls")
            assert (tab("worksite.presentation.cameras.name"), calls) == (camera, pytest.approx(55, abs=45))
