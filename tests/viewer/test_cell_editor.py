"""`worksite view --edit`, and `worksite program --view`."""

import math
import signal

import pytest

import worksite as ws
from browser_rig import command
from cab_rig import PATIENCE
from cells import at, box, cell

PROGRAM = '# Kept.\n[[programs]]\nsteps = [{ joint = "taught" }]\n[frames]\ntaught = { parent = "table" }\n'


def finish(tab, process):
    tab.click("Finish")
    tab.click("Finish? Press again")
    return process.wait(PATIENCE)


def test_a_user_moves_a_body_jogs_teaches_and_saves(open_tab, tmp_path):
    scene = cell(tmp_path, box("table", (0.3, 0.3, 0.1), (0.5, 0, 0.05), static=True), PROGRAM)
    start = scene.build().robots[0].link("tcp").position
    with command("view", "cell.toml", "--edit", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        tab.page.get_by_label("Object").select_option("table")
        tab.page.get_by_label("y", exact=True).fill("250")
        tab.keys.press("Enter")
        tab.wait("worksite.stage.status.placings[1][1] === 0.25")
        for label in ("+x", "+x", "−z", "+rz"):
            tab.click(label)
        for name, kind in (("taught", "frame"), ("<b>rest", "pose")):
            tab.page.get_by_label("Name").fill(name)
            tab.click(f"Teach {kind}")
        tab.wait("document.querySelector('#places').textContent.includes('<b>rest')")
        tab.click("Check program")
        tab.wait("document.querySelector('#captions').textContent.includes('No problems')")
        tab.click("Save")
        tab.wait("document.querySelector('#captions').textContent.includes('Saved')")
        tab.click("+y")
        tab.wait("worksite.stage.status.changed")
        assert finish(tab, process) == 0
    assert "# Kept." in (tmp_path / "cell.toml").read_text(encoding="utf-8")
    for name, moved in (("cell.toml", 0), ("cell-edit1.toml", 0.01)):
        scene = ws.load_scene(tmp_path / name)
        world = scene.build()
        assert world.body("table").position == pytest.approx([0.5, 0.25, 0.05])
        assert world.robots[0].link("tcp").position - start == pytest.approx([0.02, moved, -0.01], abs=1e-5)
    program = ws.Program(start="<b>rest")
    program.joint("taught")
    report = ws.check_program(scene, program)
    assert report.q[-1] == pytest.approx(report.q[0], abs=1e-4)


@pytest.mark.parametrize("ending", [name for name in ("SIGHUP", "SIGKILL") if hasattr(signal, name)])
def test_mistakes_are_refused_or_undone_and_teaching_outlasts_the_terminal(open_tab, tmp_path, ending):
    def refused(cause):
        tab.wait(f"document.querySelector('#captions').textContent.includes('{cause}')")
        assert not tab("worksite.stage.status.changed") and tab("worksite.stage.status.frames") == frames

    def teach(name):
        tab.page.get_by_label("Name").fill(name)
        tab.click("Teach frame")

    with command("view", "palletising", "--edit", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        tab.wait("document.querySelector('#places').textContent.includes('pick')")
        frames, tools, placings = (tab(f"worksite.stage.status.{key}") for key in ("frames", "tools", "placings"))
        row = tab.page.locator("#places .tools", has=tab.page.get_by_text("pick", exact=True))
        row.get_by_text("Delete").click()
        refused("pick was not deleted")
        teach("pallet")
        refused("lies on the body pallet")

        tab.page.get_by_label("Name").fill("typed")
        row.get_by_text("Go").click()
        tab.click("Teach frame")
        tab.wait("'typed' in worksite.stage.status.frames")
        tab.page.get_by_label("Object").select_option("pallet")
        tab.page.get_by_label("y", exact=True).fill("900")
        tab.keys.press("Enter")
        tab.wait("worksite.stage.status.placings.some((placing) => placing[1] === 0.9)")
        tab.click("Undo")
        tab.keys.press("Control+z")
        tab.click("Undo")
        tab.wait("!worksite.stage.status.undo")
        assert [tab(f"worksite.stage.status.{key}") for key in ("frames", "tools", "placings")] == [
            frames,
            tools,
            placings,
        ]
        assert not tab("worksite.stage.status.changed") and not list(tmp_path.glob("*.toml"))
        tab.click("Redo")
        tab.click("Redo")
        tab.wait("'typed' in worksite.stage.status.frames")
        process.send_signal(getattr(signal, ending))
        process.wait(PATIENCE)
        tab.page.close()
    assert "typed = " in (tmp_path / "palletising-edit1.toml").read_text(encoding="utf-8")
    assert ws.load_scene(tmp_path / "palletising-edit1.toml").build().body("pallet").position[1] != 0.9


def test_a_watched_program_shows_its_problem_and_gives_the_same_report(open_tab, tmp_path):
    cell(tmp_path)
    program = ws.Program()
    program.joint(at(0.5, 0, -0.01))
    program.save(tmp_path / "p.toml")
    with command("program", "cell.toml", "--program", "p.toml", "--view", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        tab.wait("document.querySelector('#captions .problems').textContent.includes('puma.tool hits ground')")
        assert finish(tab, process) == 1
        cycle = ws.check_program(tmp_path / "cell.toml", program).cycle_time_s
        assert math.isclose(float(process.stdout.readline().split()[2]), cycle)


def test_a_watched_check_shows_its_result_and_leads_to_the_editor(open_tab, tmp_path):
    cell(tmp_path, "[[programs]]\nsteps = [{ wait = 0.5 }]\n")
    with command("program", "cell.toml", "--view", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        tab.wait("document.querySelector('#captions').textContent.includes('No problems')")
        assert "Cycle time: 0.50 s" in tab.text("#captions")
        tab.click("Edit the cell")
        tab.page.wait_for_selector("#editor", state="attached")  # in the page that it leads to
        tab.wait("document.body.innerText.includes('In control')")
        tab.click("Check program")
        tab.wait("document.querySelector('#captions').textContent.startsWith('Cycle time: 0.50 s')")
        assert finish(tab, process) == 0 and "No problems" in process.stdout.read()
