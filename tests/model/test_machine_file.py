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
        ("version = 1\n", "version = 2\n", "version 2"),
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
        ('type = "fixed"', 'type = "ball"', "revolute"),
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


def test_a_joint_that_moves_no_mass_is_refused_before_it_changes_the_world(tmp_path):
    (tmp_path / "m.toml").write_text(TEXT.replace('type = "fixed"', 'type = "revolute"'), encoding="utf-8")
    world = ws.World()
    with pytest.raises(ws.InputError, match="'tool' moves no mass"):
        world.add_machine(ws.load_machine(tmp_path / "m.toml"))
    assert world.raycast((0, 0, 5), (0, 0, -1)) is None


def test_an_unknown_name_lists_the_built_in_machines():
    with pytest.raises(ws.InputError, match="Did you mean 'harvester'"):
        ws.load_machine("harvestor")
