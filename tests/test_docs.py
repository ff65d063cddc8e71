"""The manual's examples run."""

import re
from pathlib import Path

import numpy as np
import pytest

import worksite as ws

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def run(page):
    names = {}
    exec(blocks(page, "python")[0], names)
    return names


def test_the_readme_splits_a_falling_log():
    names = run("README.md")
    assert (names["butt"].position[2], names["top"].position[2]) == pytest.approx((0.15, 0.15), abs=1e-3)


def test_the_python_page_slews_a_load():
    load = run("docs/python.md")["load"]
    assert np.arctan2(load.position[1], load.position[0] - 2.45) == pytest.approx(1.0, abs=0.1)


def test_the_machine_page_swings_a_pendulum(tmp_path):
    (tmp_path / "m.toml").write_text(blocks("docs/machines.md", "toml")[0], encoding="utf-8")
    world = ws.World(dt=0.001)
    robot = world.add_machine(ws.load_machine(tmp_path / "m.toml"))
    world.step(1071)  # half the period of a 1 m pendulum swinging through 1 rad
    assert robot.q[0] == pytest.approx(-1, abs=0.002)


def test_the_viewer_page_moves_a_robot(monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: None)
    assert run("docs/viewer.md")["robot"].q == pytest.approx([0.5] * 6, abs=0.02)


def test_links_lead_to_files():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_public_name_exists_and_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in ws.__all__ if getattr(ws, name).__name__ not in manual] == []


def test_the_touch_page_presses_on_a_box():
    assert run("docs/touch.md")["force"] == pytest.approx([0, 0, 2])
