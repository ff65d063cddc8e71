"""Whatever is done to a file, it is read or refused with one short message."""

import random

import numpy as np
import pytest
import trimesh

import worksite as ws
from fuzzing import ROUNDS, damaged
from readers import READERS, furnish
from worksite.errors import InputError


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", READERS)
def test_damage_gives_a_result_or_a_message(tmp_path, name):
    reader, rng, messages = READERS[name], random.Random(name), []
    furnish(tmp_path)
    for _ in range(50 * ROUNDS):
        try:
            reader.result(tmp_path, damaged(reader.text.encode(), rng))
        except InputError as error:
            messages.append(str(error).replace(str(tmp_path), ""))
    assert messages
    assert [message for message in messages if "given." not in message or len(message) > 1500] == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "obj", "ply", "glb", "dae"])
def test_a_damaged_mesh_gives_a_result_or_a_message(tmp_path, kind):
    whole, rng, refused = trimesh.creation.icosphere(1).export(file_type=kind), random.Random(kind), 0
    for number in range(60):
        path = tmp_path / f"{number}.{kind[:3]}"
        path.write_bytes(damaged(whole.encode() if isinstance(whole, str) else whole, rng))
        try:
            assert np.isfinite(ws.load_mesh(path).vertices).all()
        except InputError as error:
            refused += path.name in str(error)
    assert refused


def test_a_flat_vertex_is_refused(tmp_path):
    (tmp_path / "flat.obj").write_text("v 0 0\nv 1 0\nv 0 1\nf 1 2 3\n")
    with pytest.raises(InputError, match="three coordinates"):
        ws.load_mesh(tmp_path / "flat.obj")


@pytest.mark.parametrize("stem", ["a\0b", "a" * 300], ids=["zero", "long"])
def test_an_impossible_name_is_refused(tmp_path, stem):
    for name in READERS.keys() - {"report"}:  # Reports are found by listing folders.
        with pytest.raises(InputError):
            READERS[name].read(tmp_path / f"{stem}{READERS[name].suffix}")


@pytest.mark.parametrize("name", ["a\\u0000b", "a" * 300, "/"], ids=["zero", "long", "root"])
def test_a_plan_that_names_an_impossible_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=r"given\.toml"):
        READERS["sweep"].result(tmp_path, f'version = 1\nprices = ["{name}"]')
