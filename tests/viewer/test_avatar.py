"""An avatar, steered from the page."""

import re
from pathlib import Path

from browser_rig import command
from cab_rig import PATIENCE
from worksite.app.replay import verify
from worksite.recording.reader import Recording

PELVIS = "[...worksite.stage.actors.values()].find(({ thing }) => thing.name === 'you/pelvis').position"


def test_keys_walk_it_and_the_recording_verifies(open_tab, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "people.md").read_text(encoding="utf-8")
    (tmp_path / "hall.toml").write_text(re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)[0])
    with command("view", "hall.toml", "--record", "hall.wsr", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        assert tab.text("#avatar").startswith("Walk you with")
        tab.keys.down("w")
        tab.wait(f"{PELVIS}.x < -3.6 && {PELVIS}.y > -1.3")
        tab.keys.up("w")
        assert "fitter: " in tab.text("#captions")
        tab.click("Finish")
        tab.click("Finish? Press again")
        assert process.wait(PATIENCE) == 0
    verdict = verify(Recording(tmp_path / "hall.wsr"))
    assert verdict.differed_at is None and verdict.agreed_until > 0.5


def test_the_yard_has_an_avatar_and_only_its_driver_is_told_how_to_steer(open_tab, tmp_path):
    with command("walk", "yard", "--view", cwd=tmp_path) as (_, url):
        driver, watcher = open_tab(url), open_tab(url)
        for words in ("text=Walk visitor", "text=Drag a body"):
            assert driver.page.is_visible(words) and watcher.page.is_hidden(words)
