import pickle
from pathlib import Path

import numpy as np
import pytest

import worksite as ws

SAMPLE = Path(__file__).parents[1] / "samples" / "machine-v1.toml"
TEXT = SAMPLE.read_text(encoding="utf-8")


def test_the_version_1_sample_opens_whole():
    machine = ws.load_machine(SAMPLE)
    assert (machine.name, machine.mass) == ("gantry", pytest.approx(515))
    assert machine.joint_names == ("shoulder", "slide", "flag")
    assert machine.link_pose([np.pi / 2, 0.3, 0], "tool")[:3, 3] == pytest.approx([0, 0, 4.7])
    assert pickle.loads(pickle.dumps(machine)).link_names == machine.link_names


def test_a_part_is_placed_relative_to_its_parent():
    world = ws.World()
    world.add_machine(ws.load_machine(SAMPLE))
    assert world.raycast((-0.07, 0, 5), (0, 0, -1)).position[2] == pytest.approx(2.2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_reads_as_windows_saves_it(tmp_path, encoding):
    path = tmp_path / "måskin.toml"
    path.write_bytes(TEXT.replace("gantry", "portál").replace("\n", "\r\n").encode(encoding))
    assert ws.load_machine(path).name == "portál"


def test_links_may_come_before_their_parents(tmp_path):
    head, *links = TEXT.split("[[links]]")
    (tmp_path / "m.toml").write_text("[[links]]".join([head, *(link + "\n" for link in reversed(links))]))
    assert ws.load_machine(tmp_path / "m.toml").link_pose([0, 0, 0], "tool")[0, 3] == pytest.approx(2.2)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1\n", "version = 3\n", "version 3"),
        ("version = 1\n", "", "no version"),
        ("mass = 10", "mass = 10,5", "not valid TOML.*line"),
        ("mass = 10", 'mass = "10"', r"links\['arm'\].mass: .*number"),
        ("mass = 10", "mass = nan", r"links\['arm'\].mass"),
        ("effort = 400", "efort = 400", r"links\['arm'\].joint.efort: unknown key. Did you mean 'effort'"),
        ('parent = "arm"', 'parent = "Arm"', "Did you mean 'arm'"),
        ('name = "arm"\nparent = "post"', 'name = "arm"\nparent = "tool"', "circle: arm, slide, tool"),
        ('name = "flag"\nparent = "post"', 'name = "flag"', "exactly one link"),
        ('name = "tool"', 'name = "flag"', "2 links are named 'flag'"),
        ('name = "shoulder"', 'name = "slide"', "2 joints are named"),
        ("limits = [-1, 1]", "limits = [1, -1]", "lower limit"),
        ("start = 0.1", "start = 0.7", "outside the limits"),
        ("axis = [1, 0, 0]", "axis = [0, 0, 0]", "axis must not be zero"),
        ('type = "fixed"', 'type = "fixed", effort = 1', "a fixed joint has none"),
        ('type = "fixed"', 'type = "screw"', "revolute"),
        ("radius = 0.08", "radius = 0.08, length = 1", "a sphere takes radius"),
        ('parent = "foot"', 'parent = "hand"', "no earlier part"),
        ('0.1], material = "steel"', '0.1], material = "stel"', "Did you mean 'steel'"),
        ("inertia = [0.01, 3, 3]", "inertia = [0.01, 1, 3]", "no body has it"),
        pytest.param("mass = 10", "mass = " + "[" * 5000, "nested too deeply", id="nesting"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, old, new, words):
    assert old in TEXT
    (tmp_path / "m.toml").write_text(TEXT.replace(old, new, 1), encoding="utf-8")
    with pytest.raises(ws.InputError, match=rf"m\.toml.*{words}"):
        ws.load_machine(tmp_path / "m.toml")


def test_a_joint_that_moves_no_mass_is_given_a_little_with_a_warning(tmp_path):
    (tmp_path / "m.toml").write_text(TEXT.replace('type = "fixed"', 'type = "revolute"'), encoding="utf-8")
    world = ws.World()
    with pytest.warns(UserWarning, match="no mass or no inertia.*: tool"):
        robot = world.add_machine(ws.load_machine(tmp_path / "m.toml"))
    world.step(10)
    assert 0 < robot.link("tool").mass < 0.002 * robot.machine.mass


def test_an_unknown_name_lists_the_built_in_machines():
    with pytest.raises(ws.InputError, match="Did you mean 'harvester'"):
        ws.load_machine("harvestor")


LINKAGE = SAMPLE.with_name("linkage-v1.toml")


def test_the_sample_of_shapes_colours_mimics_and_loops_opens_whole():
    machine = ws.load_machine(LINKAGE)
    frame, crank, coupler, _ = machine.links
    assert machine.joint_names == ("crank", "rocker")
    assert (frame.mass.mass, crank.mass.mass, coupler.mass.mass) == pytest.approx((500 + np.pi, 80 * np.pi, 5))
    assert [part.colour for part in frame.parts + crank.parts] == [(0, 0, 1, 1), (1, 0, 0, 128 / 255), (1, 0.8, 0, 1)]
    assert isinstance(frame.looks[0].shape, ws.Revolution)
    assert (coupler.joint.start, coupler.joint.lower, coupler.joint.upper) == (-0.5, -2, 1)
    assert (*machine.loops[0].anchor_b, *machine.loops[0].axis_b) == pytest.approx((1, 0, 0, 0, 1, 0))


def test_a_mesh_is_found_beside_the_file(tmp_path):
    (tmp_path / "tip.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n")
    part = '{ shape = "mesh", file = "tip.obj", scale = 0.1 }'
    (tmp_path / "m.toml").write_text(f'version = 1\nname = "m"\n[[links]]\nname = "a"\nparts = [{part}]')
    assert ws.load_machine(tmp_path / "m.toml").mass == pytest.approx(1 / 6)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"#ffcc00"', '"gold"', r"materials.brass.colour: Give \"#rrggbb"),
        ('joint = "crank"', 'joint = "crunk"', "Did you mean 'crank'"),
        ('joint = "crank"', 'joint = "coupler"', "in a circle"),
        ("mimic = {", "effort = 1, mimic = {", "Set it on 'crank'"),
        ('to = "coupler"', 'to = "rod"', r"loops\['pin'\].to: no link is named 'rod'"),
        ("chamfer = 0.1", "chamfer = 0.7", r"links\['frame'\].visuals\[1\]: a chamfer of 0.7 m is too large"),
        ('"capsule", radius = 0.02, length = 1', '"mesh", file = "gone.stl"', "gone.stl was not found"),
    ],
)
def test_a_fault_in_the_linkage_is_named(tmp_path, old, new, words):
    (tmp_path / "m.toml").write_text(LINKAGE.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    with pytest.raises(ws.InputError, match=words):
        ws.load_machine(tmp_path / "m.toml")


def test_the_puma_follows_its_denavit_hartenberg_table():
    puma, q, pose = ws.load_machine("puma"), np.random.default_rng(0).uniform(-2, 2, 6), np.eye(4)
    table = [(0.67183, 0, 1), (0, 0.4318, 0), (0.15005, 0.0203, -1), (0.4318, 0, 1), (0, 0, -1), (0, 0, 0)]
    for c, s, (d, a, sine) in zip(np.cos(q), np.sin(q), table, strict=True):
        cosine = 1 - abs(sine)
        pose @= [
            [c, -s * cosine, s * sine, a * c],
            [s, c * cosine, -c * sine, a * s],
            [0, sine, cosine, d],
            [0, 0, 0, 1],
        ]
    assert puma.link_pose(q, "flange") == pytest.approx(pose, abs=1e-12)
    holding = puma.inverse_dynamics([0, np.pi / 4, np.pi, 0, np.pi / 4, 0], np.zeros(6), np.zeros(6))
    assert holding == pytest.approx([0, 31.6399, 6.0351, 0, 0.0283, 0], abs=1e-4)  # the Robotics Toolbox's figures
