"""Real robots, running worlds, scenes and recordings."""

import os

import numpy as np
import pytest

import worksite as ws
from robots import URDFS
from worksite.app.draw_sources import source_of
from worksite.drawing.subject import CREASE_ANGLE
from worksite.model.parts import flattened
from worksite.scene.simulation import Run
from worksite.scene.world_simulation import WorldSimulation

# Between them they have every kind of mesh file, and none at all. The rest take two minutes.
QUICK = [
    "allegro_left_hand",
    "bolt",
    "hyq_no_sensors",
    "pr2",
    "quadruped",
    "romeo_laas_small",
    "simple_humanoid_classical",
]


def extent(drawing, link):
    points = np.concatenate([line for line, name in zip(drawing.visible, drawing.links, strict=True) if name == link])
    return np.array([points.min(axis=0), points.max(axis=0)])


@pytest.mark.parametrize("name", URDFS if os.environ.get("WORKSITE_DRAWING_SEEDS") else QUICK)
def test_every_real_robot_is_drawn_to_its_edges(name):
    machine = ws.load_machine(URDFS[name])
    drawing, source = ws.draw(machine), source_of(machine)
    poses, on_page = source.poses(None), drawing.picture.camera.on_page
    polyhedra = source.subject(CREASE_ANGLE, True, poses, None).polyhedra
    frames = [(polyhedron.mesh.vertices, poses[polyhedron.link] @ polyhedron.pose) for polyhedron in polyhedra]
    solid = on_page(np.concatenate([points @ frame[:3, :3].T + frame[:3, 3] for points, frame in frames]))
    ink = on_page(np.concatenate(drawing.visible))
    assert np.abs([ink.min(0) - solid.min(0), ink.max(0) - solid.max(0)]).max() < 1e-3 * np.ptp(solid, axis=0).max()
    has_shapes = any(list(flattened(link.looks)) for link in machine.links)
    assert any("stick figure" in warning for warning in source.warnings) != has_shapes


def falling():
    world = ws.World(dt=0.01)
    world.add_body(ws.Plane(), static=True, name="ground")
    return world, world.add_body(ws.Box((1, 1, 1)), position=(0, 0, 9), name="crate")


def test_a_world_is_drawn_as_it_is_now():
    world, crate = falling()
    arm = world.add_machine(ws.load_machine("puma"), position=(2, 2, 0))
    arm.set_target([1, 0.5, -1, 0, 0, 0])
    for _ in range(3):
        world.step(30)
        drawing, alone = ws.draw(world, axes=True), ws.draw(arm.machine, arm.q)
        assert extent(drawing, "crate").mean(axis=0) == pytest.approx(crate.position, abs=1e-3)
        assert extent(drawing, "flange") == pytest.approx(extent(alone, "flange") + np.array([2, 2, 0]), abs=0.01)
    world.remove(crate)
    world.add_machine(arm.machine, name="other")
    assert {"ground", "puma/base", "other/base"} <= set(ws.draw(world).links)
    assert "crate" not in ws.draw(world).links


def test_the_ground_follows_what_stands_on_it_and_has_no_heavy_contour():
    world, crate = falling()
    for x in (0, 50):
        crate.set_pose((x, 0, 0.5))
        drawing = ws.draw(world)
        assert x - 1 < extent(drawing, "ground")[0, 0] < x - 0.5
        assert {link for link, heavy in zip(drawing.links, drawing._data()["contour"], strict=True) if heavy} == {
            "crate"
        }


def test_a_box_round_the_eye_is_left_out():
    world, _ = falling()
    world.add_body(ws.Sphere(0.3), position=(3, 0, 9), name="ball")
    assert set(ws.draw(world, eye=(0, 0, 9), target=(3, 0, 9)).links) == {"ball"}


def test_an_empty_world_is_refused():
    with pytest.raises(ws.InputError, match="nothing to draw"):
        ws.draw(ws.World())


def test_a_scene_is_run_up_to_the_time(tmp_path):
    text = 'version = 1\n[world]\ndt = 0.001\n[[bodies]]\nname = "crate"\nshape = "box"\nsize = [1, 1, 1]\n'
    (tmp_path / "drop.toml").write_text(text, encoding="utf-8")
    tops = [extent(ws.draw(tmp_path / "drop.toml", time=time), "crate")[1, 2] for time in (None, 1)]
    assert tops == pytest.approx([0.5, 0.5 - 9.81 / 2], abs=0.01)


def test_a_recording_is_drawn_at_the_time(tmp_path):
    run = Run(WorldSimulation(falling()[0], "Drop"))
    run.record(tmp_path / "drop.wsr", {"kind": "python"}, print)
    for _ in range(100):
        run.tick()
    run.close("finished")
    tops = [extent(ws.draw(tmp_path / "drop.wsr", time=time), "crate")[1, 2] for time in (0, 0.5, None)]
    assert tops == pytest.approx(9.5 - 9.81 / 2 * np.array([0, 0.5, 1]) ** 2, abs=0.15)
    with pytest.raises(ws.InputError, match="runs from 0 to 1"):
        ws.draw(tmp_path / "drop.wsr", time=2)
