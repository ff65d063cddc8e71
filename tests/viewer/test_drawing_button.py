"""The page's Drawing button, live and in a replay."""

import urllib.error
import urllib.request
from xml.etree import ElementTree

import numpy as np
import pytest

from browser_rig import command
from cab_rig import PATIENCE

SCENE = 'version = 1\n[[bodies]]\nname = "ball"\nshape = "sphere"\nradius = 1\nstatic = true\n'


def saved_ball(tab):
    """The ball's radius over the picture's height: in the saved drawing, and by the page's camera."""
    with tab.page.expect_download(timeout=120_000) as download:
        tab.click("Drawing")
    root = ElementTree.parse(download.value.path()).getroot()
    outline = root.find("*[@id='ball']/*").get("d").replace("-", " -").replace("l", " ")[1:]
    points = np.cumsum(np.array(outline.split(), dtype=float).reshape(-1, 2), axis=0)
    distance, fov = tab("[-worksite.view.camera.matrixWorldInverse.elements[14], worksite.view.camera.fov]")
    seen = np.tan(np.arcsin(1 / distance)) / np.tan(np.radians(fov / 2))
    across = tab("worksite.view.camera.position.clone().setScalar(0).project(worksite.view.camera).x")
    left, _, width, _ = map(float, root.get("viewBox").split())
    assert (points[:, 0].min() + points[:, 0].max()) / 2 - left == pytest.approx(width * (1 + across) / 2, rel=0.03)
    return np.ptp(points[:, 1]) / float(root.get("viewBox").split()[3]), seen


def test_the_button_saves_the_view(open_tab, tmp_path):
    (tmp_path / "ball.toml").write_text(SCENE, encoding="utf-8")
    with command("view", "ball.toml", "--record", "ball.wsr", cwd=tmp_path) as (process, url):
        tab = open_tab(url)
        drawn, seen = saved_ball(tab)
        assert drawn == pytest.approx(seen, rel=0.01)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for address, code in ((url.replace("/?", "/drawing?eye=1,2&"), 400), (url.split("?")[0] + "drawing", 403)):
            with pytest.raises(urllib.error.HTTPError) as refusal:
                direct.open(address)
            assert refusal.value.code == code
        tab.click("Finish")
        tab.click("Finish? Press again")
        assert process.wait(PATIENCE) == 0
    with command("replay", "ball.wsr", cwd=tmp_path) as (_, url):
        drawn, seen = saved_ball(open_tab(url))
        assert drawn == pytest.approx(seen, rel=0.01)
