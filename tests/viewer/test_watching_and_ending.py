"""What a watcher is told, and how a run ends in the page."""

import re
from urllib.parse import urlsplit

from browser_rig import command
from cab_rig import PATIENCE, Client
from class_rig import SHORT, work
from processes import kill_with_children
from worksite.viewer.server import Address, Server, fixed


def test_the_page_opens_before_anything_is_compiled_and_shows_how_that_goes(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKSITE_CACHE", str(cache := tmp_path / "cache"))
    with command("harvest", cwd=tmp_path) as (process, url), browser.new_page() as page:
        assert not list(cache.glob("*"))
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(url)
        page.wait_for_function("() => document.querySelector('#waiting progress')?.value > 0")
        assert "Compiling" in page.text_content("#waiting")
        kill_with_children(process)
        page.wait_for_selector("#waiting:has-text('lost')")


def test_a_run_ends_in_the_page_and_is_tried_again(open_tab, tmp_path):
    (tmp_path / "short.toml").write_text(SHORT)
    with command("harvest", "--exercise", "short.toml", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        tab.keys.press("Escape")
        tab.keys.down("a")
        tab.wait("worksite.stage.status.clock >= 1")
        tab.keys.up("a")
        tab("worksite.link.command('finish')")
        tab.page.wait_for_selector("text=Saving…")
        assert tab.text("#outcome") == "Not passed" and "Targets left1 ✗none0" in tab.text("#ending table")
        with tab.page.expect_popup() as report:
            tab.click("Report")
        assert "Not passed." in report.value.text_content(".verdict")
        report.value.close()
        tab.click("Try again")
        tab.wait("worksite.link.ending === null && worksite.stage.status.clock === 0")
        tab("worksite.link.command('finish')")
        tab.page.wait_for_selector("#outcome:has-text('Not attempted')")
        tab.click("Close")
        assert process.wait(PATIENCE) == 0
    assert len(list(tmp_path.glob("run*/report.json"))) == 2


def test_a_watcher_is_told_why_nothing_moves_and_that_the_address_is_old(open_tab, tmp_path):
    (tmp_path / "short.toml").write_text(SHORT)
    with command("harvest", "--exercise", "short.toml", cwd=tmp_path) as (process, url):
        tab = open_tab(re.search(r"http://\S+", process.stderr.readline())[0])
        assert "until a driver" in tab.text("#why")
        tab.keys.press("p")
        assert "You are watching" in tab.text("#notice")
        assert not {"Auto", "Pause", "Restart", "Finish"} & set(tab.page.locator("button:visible").all_text_contents())
        with Client(url) as driver:
            driver.read_until(lambda: driver.head)
            work(driver, 1, slew=0.1)
            tab.page.wait_for_selector("#why", state="hidden")
            driver.send(type="command", name="pause")
            tab.page.wait_for_selector("#why:has-text('The driver has paused')")
        tab.page.wait_for_selector("#why:has-text('Nobody is at the controls')")
    with Server(Address(port=urlsplit(url).port, browser=False)) as server:
        server.start([fixed("/", "", "text/html")])
        tab.page.wait_for_selector("#curtain:has-text('out of date')")
