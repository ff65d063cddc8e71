"""Recordings whose checksums hold, and whose contents do not."""

import copy
import json
import random

import pytest

import simulations
from fuzzing import changed
from worksite.app.replay import figures_at
from worksite.cli.main import main
from worksite.errors import InputError
from worksite.recording import blocks
from worksite.recording.frames import to_base64, with_length
from worksite.recording.reader import Recording

KINDS = ("harvest", "scene", "walk", "cell", "touch")


def recorded(kind, folder):
    """The parts of a short run."""
    run, record, messages = getattr(simulations, kind)(folder)
    record(folder / "sound.wsr")
    for message in messages:
        run.simulation.take(run.simulation.check(message))
        for _ in range(4):
            run.tick()
    run.close("finished")
    recording = Recording(folder / "sound.wsr")
    heads, poses = zip(*recording.frames(), strict=True)
    parts = {"scene": recording.scene, "setup": recording.setup, "heads": list(heads)}
    return parts | {"journal": [*map(list, recording.journal())], "poses": b"".join(each.tobytes() for each in poses)}


def written(parts, path):
    scene, setup, heads, journal = (json.dumps(parts[key]).encode() for key in ("scene", "setup", "heads", "journal"))
    frames = with_length(heads) + with_length(journal) + blocks.to_planes(parts["poses"])
    contents = {blocks.SCENE: scene, blocks.SETUP: setup, blocks.FRAMES: frames, blocks.END: b"{}"}
    opening = blocks.OPENING.pack(blocks.SIGNATURE, blocks.VERSION)
    path.write_bytes(opening + b"".join(blocks.pack_block(*block) for block in contents.items()))
    return path


def replay(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["replay", *map(str, arguments)])
    return stop.value.code


def exit_after_change(parts, key, rng, folder):
    path = written(parts | {key: changed(parts[key], rng)}, folder / "wrong.wsr")
    if key in ("setup", "journal"):
        return replay(path, "--verify")
    try:
        figures_at(path)
    except InputError:
        return 2
    return replay(path, "--html", folder / "wrong.html")


@pytest.fixture(scope="module")
def harvest(tmp_path_factory):
    return recorded("harvest", tmp_path_factory.mktemp("harvest"))


@pytest.mark.parametrize("kind", KINDS)
def test_wrong_contents_end_in_a_verdict_or_a_message(kind, tmp_path, request):
    parts, rng = request.getfixturevalue(kind) if kind == "harvest" else recorded(kind, tmp_path), random.Random(kind)
    assert replay(written(parts, tmp_path / "same.wsr"), "--verify") == 0
    exits = {exit_after_change(parts, key, rng, tmp_path) for key in ("scene", "setup", "heads", "journal") * 3}
    assert 2 in exits and exits <= {0, 1, 2}


@pytest.mark.parametrize(
    ("section", "wrong", "cause"),
    [
        ("stand", {"x": to_base64([0], "<f8")}, "not of one length"),
        ("stand", {"height": to_base64([20, 1e12], "<f8")}, "height is out of range"),
        ("terrain", {"cell": 0}, "cell is out of range"),
    ],
)
def test_a_wrong_site_never_reaches_the_physics(harvest, tmp_path, capsys, section, wrong, cause):
    setup = copy.deepcopy(harvest["setup"])
    setup["site"]["tract"][section] |= wrong
    assert replay(written(harvest | {"setup": setup}, tmp_path / "wrong.wsr"), "--verify") == 2
    assert cause in capsys.readouterr().err


def test_a_journal_cannot_ask_for_years_of_steps(harvest, tmp_path, capsys):
    heads = [*harvest["heads"], {"time": 1e11, "poses": 0, "status": {}}]
    endless = harvest | {"heads": heads, "journal": [*harvest["journal"], [10**12, "hash", ""]]}
    assert replay(written(endless, tmp_path / "endless.wsr"), "--verify") == 2
    assert "without a hash" in capsys.readouterr().err
