"""An instructor and two trainees in their browsers, from joining to the class page."""

import json

from lxml import html

from browser_rig import Tab
from class_rig import COMPILING, Class
from manual import commands_of, run
from worksite.recording.reader import Recording

ASA, OLLI = "<img src=x onerror=hacked=1> Åsa", "Olli"
# Three cabs at once are too much for a renderer in software.
DRAW_NOTHING = """
for (const call of ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced", "clear"]) {
  WebGL2RenderingContext.prototype[call] = () => {};
}
"""


def press(within, label):
    within.get_by_role("button", name=label, exact=True).click()


def cab_of(tab):
    cab = tab.page.wait_for_selector(".fitted iframe", timeout=1000 * COMPILING).content_frame()
    cab.wait_for_function("() => globalThis.worksite?.stage.status && !document.querySelector('#waiting')")
    return cab


def hold(tab, cab, key, seat):
    """Until that seat's machine has worked for a second. Returns each machine's levers then."""
    statuses = "[worksite.stage.status, ...worksite.stage.status.others ?? []]"
    tab.keys.press("Escape")
    tab.keys.down(key)
    cab.wait_for_function(f"() => {statuses}[{seat}].clock >= 1 && Object.keys({statuses}[{seat}].levers).length")
    levers = cab.evaluate(f"{statuses}.map((status) => Object.keys(status.levers))")
    tab.keys.up(key)
    cab.wait_for_function(f"() => !Object.keys({statuses}[{seat}].levers).length")
    return levers


def test_two_trainees_share_a_site_and_the_class_page_scores_each(browser, tmp_path):
    with Class(tmp_path) as school, browser.new_context(viewport={"width": 480, "height": 300}) as context:
        tabs = instructor, asa, olli = [
            Tab(context, url, DRAW_NOTHING) for url in (school.instructors_url, *[school.joining_url] * 2)
        ]
        desk = instructor.page
        assert desk.text_content("#address") == school.joining_url and desk.is_visible("#invitation img")
        for tab, name in ((asa, ASA), (olli, OLLI)):
            tab.page.get_by_label("Your name").fill(name)
            press(tab.page, "Join")
            assert tab.text("#progress").startswith("0 of")

        press(desk, "New exercise")
        desk.click("#map", position={"x": 130, "y": 85})
        desk.get_by_label("Title").fill("One pine")
        press(desk, "Add to the course")
        press(desk.locator("article", has_text="One pine"), "Edit")
        desk.get_by_label("Time, s, at most").fill("99")
        press(desk, "Save the changes")
        assert "at most 99 s" in desk.locator("article:has-text('One pine'):has-text('99')").text_content()
        press(desk.locator("article", has_text="One pine"), "Assign to everyone")
        olli.page.wait_for_selector(".lead:has-text('Assigned by your instructor'):has-text('One pine')")

        press(desk, "Shared site")
        desk.get_by_label("Harvester", exact=True).select_option(ASA)
        desk.get_by_label("Forwarder", exact=True).select_option(OLLI)
        desk.get_by_label("Trees", exact=True).fill("6")
        desk.get_by_label("Trees felled beforehand").fill("1")
        press(desk, "Start the site")
        harvester, forwarder = cab_of(asa), cab_of(olli)
        assert forwarder.is_visible("#bunk-mass") and not harvester.is_visible("#bunk-mass")
        assert "Logs dropped or spilt: at most 2" in olli.text("#message")
        desk.wait_for_selector(".trainee:has-text('Olli'):has-text('Marks met')")
        assert hold(asa, harvester, "a", 0) == [["slew"], []]
        olli.page.reload()
        forwarder = cab_of(olli)
        assert hold(olli, forwarder, "a", 1) == [[], ["slew"]]

        desk.get_by_label("A line of text").fill("<b>Stop</b>")
        press(desk, "Send")
        press(desk, "Pause all")
        olli.page.wait_for_selector("#message:has-text('<b>Stop</b>')")
        harvester.wait_for_selector("#why:has-text('The instructor has paused')")
        press(desk, "Resume all")
        press(desk.locator(".trainee", has_text=OLLI), "Watch")
        watched = cab_of(instructor)
        assert watched.text_content("#role") == "Watching" and watched.is_visible("#bunk-mass")
        press(desk, "Back to everyone")

        for cab, tab, words in ((forwarder, olli, "You have finished"), (harvester, asa, "Shared site, harvester")):
            cab.evaluate("worksite.link.command('finish')")
            tab.page.wait_for_selector(f"text={words}")
        olli.page.wait_for_selector("text=Shared site, forwarder")
        assert "To pass ·" not in olli.text("#message") and olli.text("#outcome") == "Not passed"
        press(olli.page, "Replay")
        olli.page.wait_for_selector("figcaption:has-text('0:0')")
        press(desk, "Results")
        results = desk.wait_for_selector("#results iframe").content_frame()
        results.wait_for_selector("text=Trainees: 2")
        page = html.fromstring(results.content())
        assert [each.text for each in page.xpath("//h2[@id]")] == [ASA, OLLI] and len(
            page.xpath("//a[.='Replay']")
        ) == 2
        assert not any(tab("globalThis.hacked") or tab.errors for tab in tabs)
    (folder,) = (tmp_path / "runs").iterdir()
    machines = json.loads((folder / "report.json").read_bytes())["machines"]
    assert [(each["trainee"], "loads" in each["scores"]) for each in machines] == [(ASA, False), (OLLI, True)]
    assert ["volume_m3" in each["verdict"]["failed"] for each in machines] == [True, True]
    assert machines[0]["scores"]["time_s"] > machines[1]["scores"]["time_s"] >= 1
    assert {given["seat"] for _, kind, given in Recording(folder).journal() if kind == "input"} == {0, 1}


def test_the_instructors_walk_through(browser, tmp_path):
    preparing, (_, folder), reporting = commands_of("docs/first-class.md")
    run(preparing, tmp_path)
    with Class(tmp_path / folder) as school, browser.new_context(viewport={"width": 480, "height": 300}) as context:
        instructor, trainee = (Tab(context, url, DRAW_NOTHING) for url in (school.instructors_url, school.joining_url))
        desk = instructor.page
        trainee.page.get_by_label("Your name").fill(OLLI)
        press(trainee.page, "Join")
        desk.wait_for_selector(".trainee")
        desk.get_by_label("Exercise", exact=True).select_option(label="Crane targets")
        press(desk, "Start now")
        hold(trainee, cab := cab_of(trainee), "a", 0)
        for label in ("Watch", "Back to everyone", "Pause all", "Resume all"):
            press(desk, label)
        cab.evaluate("worksite.link.command('finish')")
        assert trainee.text("#outcome") == "Not passed"
        press(desk, "Results")
        desk.wait_for_selector("#results iframe").content_frame().wait_for_selector("text=Targets left")
    run(reporting, tmp_path)
    assert all(OLLI in (tmp_path / name).read_text(encoding="utf-8") for name in ("class.html", "class.csv"))


def test_hidden_fields_stop_no_form_and_a_question_stands_for_its_whole_time(browser, tmp_path):
    with Class(tmp_path) as school, browser.new_context() as context:
        desk = Tab(context, school.instructors_url, "").page
        press(desk, "Shared site")
        desk.get_by_label("Trees", exact=True).fill("")
        desk.get_by_label("Stand", exact=True).select_option(index=1)
        press(desk, "Start the site")
        desk.wait_for_selector("#toast:has-text('Put at least one trainee on the site')")
        desk.get_by_label("Stand", exact=True).select_option(index=0)
        desk.get_by_label("Trees", exact=True).fill("6")
        desk.evaluate("() => { WebSocket.prototype.send = (text) => globalThis.sent = JSON.parse(text) }")
        press(desk, "Start the site")
        assert desk.evaluate("[sent.trees, sent.seed, sent.stand ?? null]") == [6, 0, None]

        press(desk, "New exercise")
        desk.clock.install(time=0)
        desk.clock.pause_at(1000)
        for label, wait in (("Clear", 0), ("Sure?", 4500), ("Clear", 4000)):
            press(desk, label)
            desk.clock.run_for(wait)
        assert desk.get_by_role("button", name="Sure?").is_visible()
