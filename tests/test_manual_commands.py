"""The manual's commands, run as they are written, in a folder and a locale that Windows users would recognise."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import urllib.request
from multiprocessing import get_context
from pathlib import Path

import pytest
from typer.main import get_command

from scenes import falling_height
from worksite.cli.main import _app

ROOT = Path(__file__).parents[1]
PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
NEED_NOTHING = ("draw puma", "draw harvester", "draw palletising", "exercises")
# A file that is opened with no encoding is an error, wherever we do it.
STRICT = {"PYTHONWARNDEFAULTENCODING": "1", "PYTHONWARNINGS": "default::EncodingWarning", "PYTHONIOENCODING": "cp1252"}


def commands_of(page):
    text = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
    return [
        shlex.split(line, comments=True)[1:] for line in re.findall(r"^worksite .*(?:\n +\[.*)*", text, re.MULTILINE)
    ]


def is_in_browser(words):
    drives = words[0] in ("harvest", "forward") and "--auto" not in words
    return drives or words[0] in ("view", "replay", "class") or "--view" in words or "mouse" in words


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "Skog på Åland 森" / "examples")
    return tmp_path / "Skog på Åland 森"


def run(words, folder):
    command, settings = [sys.executable, "-m", "worksite", *words], {"cwd": folder, "env": os.environ | STRICT}
    if not is_in_browser(words):
        done = subprocess.run(command, capture_output=True, encoding="cp1252", **settings)
        assert done.returncode == 0 and not re.search(r"worksite\S*py:\d+: EncodingWarning", done.stderr), done.stderr
        return
    with subprocess.Popen([*command, "--no-browser"], stderr=subprocess.PIPE, encoding="cp1252", **settings) as server:
        try:
            said = []
            while not (found := re.search(r"http://\S+", "".join(said))):
                said.append(server.stderr.readline())
                assert said[-1], "".join(said)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
            assert b"<script" in direct.open(found[0], timeout=60).read()
        finally:
            server.kill()


def test_the_readme_from_top_to_bottom(folder):
    for words in commands_of(PAGES[0]):
        run(words, folder)
    assert "<svg" in (folder / "puma.svg").read_text(encoding="utf-8")
    assert len((folder / "out.csv").read_text(encoding="utf-8").splitlines()) == 502
    assert len((folder / "run-plot" / "trees.csv").read_text(encoding="utf-8").splitlines()) >= 15


def test_the_other_pages_commands_that_need_no_file_of_your_own(folder):
    chosen = [words for page in PAGES[1:] for words in commands_of(page) if " ".join(words).startswith(NEED_NOTHING)]
    for words in chosen:
        run(words, folder)
    assert {"puma.svg", "harvester.dxf", "cell.svg"} <= {path.name for path in folder.iterdir()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_flag_in_the_manual_exists(page):
    commands = get_command(_app).commands
    for name, *words in commands_of(page):
        known = {flag for option in commands[name].params for flag in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<![\w=,-])--?[a-z][a-z-]*", " ".join(words))) <= known


def test_a_spawned_process_gives_the_same_bits():
    with get_context("spawn").Pool(1) as pool:
        assert pool.apply(falling_height) == falling_height() == pytest.approx(0.15, abs=1e-3)
