"""A replay that cannot be played says so."""

import json

import pytest

from cab_rig import PATIENCE, Cab
from worksite.recording import blocks
from worksite.recording.frames import with_length
from worksite.recording.reader import Recording
from worksite.viewer.page import stand_alone_page


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path, cab = tmp_path_factory.mktemp("run") / blocks.FILE_NAME, Cab()
    cab.job.record(path)
    cab.go(1)
    cab.run.close("finished")
    return Recording(path)


def cut_in_script(recording):
    page = stand_alone_page(recording.for_viewing())
    return page[: page.index("</script>") - 1000]


def cut_in_recording(recording):
    return stand_alone_page(recording.for_viewing())[:-1000]


def changed_byte(recording):
    data = bytearray(recording.for_viewing())
    data[100] ^= 1
    return stand_alone_page(bytes(data))


def wrong_later_frames(recording):
    (first, *later), poses = zip(*recording.frames(), strict=True)
    heads = json.dumps([first, *(head | {"status": {}} for head in later)]).encode()
    frames = with_length(heads) + with_length(b"[]") + blocks.to_planes(b"".join(each.tobytes() for each in poses))
    scene = blocks.pack_block(blocks.SCENE, json.dumps(recording.scene).encode())
    opening = blocks.OPENING.pack(blocks.SIGNATURE, blocks.VERSION)
    return stand_alone_page(opening + scene + blocks.pack_block(blocks.FRAMES, frames))


@pytest.mark.parametrize("damaged", [cut_in_script, cut_in_recording, changed_byte, wrong_later_frames])
def test_it_leaves_one_message(browser, recording, tmp_path, damaged):
    (tmp_path / "run.html").write_text(damaged(recording), encoding="utf-8")
    with browser.new_page(viewport={"width": 320, "height": 200}) as page:
        page.goto((tmp_path / "run.html").as_uri())
        page.get_by_text("cut short" if damaged is cut_in_script else "is damaged").wait_for(timeout=1000 * PATIENCE)
        assert page.inner_text("body") == page.inner_text("#waiting") and "replay --html" in page.inner_text("body")
