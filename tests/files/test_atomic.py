import os
from pathlib import Path

import pytest

from worksite.errors import InputError
from worksite.files import atomic


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_replaces_and_leaves_no_draft(tmp_path):
    atomic.write_files({tmp_path / "a": "old"})
    atomic.write_files({tmp_path / "a": "å\n", tmp_path / "b": b"\0"})
    assert contents(tmp_path) == {"a": "å\n".encode(), "b": b"\0"}


def test_one_bad_target_leaves_all_as_they_were(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="a folder has that name"):
        atomic.write_files({tmp_path / "a": "new", tmp_path / "b": "new"})
    assert contents(tmp_path) == {"a": b"old"}


def test_a_file_held_by_another_program(tmp_path, monkeypatch):
    def held(self, target):
        raise PermissionError(13, "Access is denied")

    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", held)
    monkeypatch.setattr(atomic, "_RETRY_WAITS", (0.0,))
    with pytest.raises(InputError, match="another program holds it"):
        atomic.write_files({tmp_path / "a": "new"})
    assert contents(tmp_path) == {"a": b"old"}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs links and pipes")
def test_a_link_and_a_pipe_stay_what_they_are(tmp_path):
    real, link, pipe = (tmp_path / name for name in ("real", "link", "pipe"))
    link.symlink_to(real)
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    atomic.write_files({link: "one", pipe: "two"})
    assert (link.is_symlink(), real.read_text(), pipe.is_fifo(), os.read(reader, 9)) == (True, "one", True, b"two")
    os.close(reader)
