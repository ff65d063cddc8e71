"""A stored site holds all that its machines are made from."""

import pickle
import shutil

import pytest
import trimesh

import worksite as ws
from worksite.app.replay import verify
from worksite.model.machine_file import BUILT_IN
from worksite.recording.reader import Recording

ENGINE = 'shape = "box", size = [2.7, 1.5, 1.2],'


@pytest.mark.parametrize(
    "part",
    [
        'file = "../shop/meshes/engine.stl"',
        'file = "{folder}/shop/meshes/engine.stl"',
        'file = "package://shop/meshes/engine.stl"',
        'file = "../shop/meshes/engine.stl", taper = [0.8]',
        'file = "../shop/meshes/engine.gltf"',
    ],
)
def test_meshes_are_kept_however_they_are_named(tmp_path, part):
    folder, box = tmp_path / "mine", trimesh.creation.box((2.7, 1.2, 1.2))
    for each in ("shop/meshes", "machines"):
        (folder / each).mkdir(parents=True)
    box.export(folder / "shop/meshes/engine.stl")
    for name, contents in trimesh.exchange.gltf.export_gltf(box).items():
        (folder / "shop/meshes" / name.replace("model.gltf", "engine.gltf")).write_bytes(contents)
    text = (BUILT_IN / "harvester.toml").read_text(encoding="utf-8")
    assert ENGINE in text
    mine = text.replace(ENGINE, f'shape = "mesh", {part.format(folder=folder.as_posix())},')
    (folder / "machines/mine.toml").write_text(mine, encoding="utf-8")
    site = ws.Site(generated_trees=3)
    seat = site.add(folder / "machines/mine.toml")
    site.step(20)
    run, state = site.write(tmp_path / "run"), pickle.dumps(site.save_state())
    shutil.rmtree(folder)
    assert ws.Site.load(run).seats[0].position == pytest.approx(seat.position)
    assert verify(Recording(run)).state_hash == site.state_hash
    (other := ws.Site(generated_trees=3)).restore_state(pickle.loads(state))
    for each in (site, other):
        each.step(20)
    assert other.state_hash == site.state_hash
