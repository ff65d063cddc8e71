"""MJCF as files: what is refused, what is warned of, and the commands."""

import json
import pickle
import sys
from pathlib import Path

import pytest

import worksite as ws
from mjcf import GYMNASIUM, written
from worksite.batch.parcels import machine_parcel
from worksite.cli.main import main

SITES = '<site name="s"/><site name="t" pos="0 0 1"/>'
BODY = '<body name="a" {body}><joint name="j" {joint}/><geom name="g" size="0.1" {geom}/>' + SITES + "</body>"
PLAIN = BODY.format(body="", joint="", geom="")
STRING = '<tendon><spatial name="string" {}><site site="s"/><site site="t"/></spatial></tendon>'
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, words)))
        return stop.value.code, *capfd.readouterr()

    return run


def warnings_of(folder, rest="", body="", joint="", geom=""):
    floor = '<geom name="floor" type="plane" size="1 1 1"/>'
    return ws.load_machine(written(folder, floor + BODY.format(body=body, joint=joint, geom=geom), rest)).warnings


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"rest": '<option density="1.2" wind="1 0 0"/>'}, "fluid forces are left out: density, wind"),
        ({"rest": STRING.format('range="0 1"')}, "spatial tendons are left out: string"),
        ({"rest": '<actuator><motor name="jet" site="s"/></actuator>'}, "do nothing: jet"),
        ({"rest": '<actuator><adhesion name="cup" body="a" ctrlrange="0 1"/></actuator>'}, "do nothing: cup"),
        ({"rest": '<actuator><muscle name="m" joint="j" lengthrange="0 1"/></actuator>'}, "do nothing: m"),
        ({"rest": '<actuator><motor name="m" joint="j" delay="0.01" nsample="9"/></actuator>'}, "delays"),
        ({"rest": '<tendon><fixed armature="1"><joint joint="j" coef="1"/></fixed></tendon>'}, "armature"),
        ({"rest": '<equality><joint joint1="j" solref="0.5 1"/></equality>'}, "equalities are hard: equality0"),
        ({"rest": '<option fricmix="geometric"/>', "geom": 'friction="0.2"'}, "other friction"),
        ({"rest": '<option><flag override="enable"/></option>'}, "override"),
        ({"rest": '<contact><exclude body1="world" body2="a"/></contact>'}, "excluded: a"),
        ({"body": 'gravcomp="1"'}, "gravcomp is left out: a"),
        ({"joint": 'stiffness="1 0 3"'}, "springs are linear"),
        ({"joint": 'damping="0 2 0"'}, "linear damping"),
        ({"joint": 'range="0 1" margin="0.1"'}, "margins of limits"),
        ({"geom": 'margin="0.01"'}, "margins"),
        ({"geom": 'solref="-1000 0"'}, "do not bounce: g"),
        ({"geom": 'condim="4"'}, "torsional friction is left out: g"),
        (
            {"rest": '<actuator><motor joint="j"/><motor joint="j"/></actuator>', "joint": 'actuatorfrcrange="-1 1"'},
            "sum of several actuators",
        ),
    ],
)
def test_what_would_change_the_motion_is_named(tmp_path, given, words):
    (warning,) = warnings_of(tmp_path, **given)
    assert words in warning


@pytest.mark.parametrize(
    "given",
    [
        {"rest": '<option wind="1 0 0" integrator="RK4" cone="elliptic"/><sensor><jointpos joint="j"/></sensor>'},
        {"rest": STRING.format("")},
        {"rest": '<option><flag gravity="disable"/></option>', "body": 'gravcomp="1"'},
        {"rest": '<option><flag contact="disable"/></option>', "geom": 'margin="0.01" condim="6"'},
        {"geom": 'margin="0.01" contype="0" conaffinity="0"', "joint": 'solreflimit="1 1"'},
    ],
)
def test_what_changes_nothing_is_not(tmp_path, given):
    assert warnings_of(tmp_path, **given) == ()


def test_a_flex_is_named(tmp_path):
    cloth = (
        '<flexcomp name="cloth" type="grid" dim="2" count="2 2 1" spacing="1 1 1"><edge equality="true"/></flexcomp>'
    )
    assert "flexes are left out" in ws.load_machine(written(tmp_path, cloth)).warnings[0]


def test_actuators_that_do_nothing_keep_their_places(tmp_path):
    motors = '<motor name="jet" site="s"/><pid name="pid" joint="j" kp="1" kv="1"/><motor name="m" joint="j"/>'
    world = ws.load_scene(written(tmp_path, PLAIN, f"<actuator>{motors}</actuator>")).build()
    (robot,) = world.robots
    assert robot.machine.actuator_names == ("jet", "pid", "pid_2", "m")
    robot.set_control([5, 6, 7, 0.25])
    world.step()
    assert robot.qd[0] == pytest.approx(0.25 * world.dt / robot.mass_matrix()[0, 0])


@pytest.mark.parametrize(
    ("bodies", "rest", "words"),
    [
        ("<body><joint/></body>", "", "mass and inertia of moving bodies.*line 1"),
        ("<bdy/>", "", "unrecognized element.*bdy"),
        ("<body>", "", "line 1: this is not valid XML"),
        ('<geom size="0,1"/>', "", "cannot compile.*size"),
        ('<geom size="1" friction="nan"/>', "", "NaN"),
        ('<geom size="1" pos="1e99 0 0"/>', "", "geom_pos must be from -1e"),
        ('<body><joint damping="inf"/><geom size="1"/></body>', "", "damping must be from 0"),
        ('<geom name="g" size="1e-9"/>', "", "geom 'g'"),
        ('<geom name="g" size="1" friction="-1"/>', "", "friction"),
        ("", '<option timestep="-1"/>', "timestep|dt"),
        ("", '<include file="gone.xml"/>', "gone.xml"),
        ("", '<include file="model.xml"/>', "includes itself"),
        ("", '<asset><model name="m" file="model.xml"/></asset>', "includes itself"),
        ("", '<asset><mesh file="gone.stl"/></asset>', "gone.stl"),
        ('<replicate count="99999"><replicate count="99999"><site/></replicate></replicate>', "", "500,000 elements"),
        ('<replicate count="1001"><body/></replicate>', "", "1,000 bodies"),
        ("", '<asset><hfield name="h" nrow="40000" ncol="40000" size="1 1 1 1"/></asset>', "1,000,000 heights"),
        ("", '<asset><texture name="t" builtin="flat" width="30000"/></asset>', "pixels"),
        ("", '<size nkey="1000000000"/>', "10,000 keyframes"),
        ('<body><joint name="b" type="ball"/><geom size="1"/>' + PLAIN.replace('"j"', '"b_x"') + "</body>", "", "b_x"),
    ],
)
def test_a_bad_file_gets_one_clear_error(tmp_path, monkeypatch, capfd, bodies, rest, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ws.InputError, match=rf"model\.xml.*({words})"):
        ws.load_scene(written(tmp_path, bodies, rest))
    assert (capfd.readouterr(), [path.name for path in tmp_path.iterdir()]) == (("", ""), ["model.xml"])


@pytest.mark.parametrize("name", ["arm.mjcf", "ARM.XML", "arm.urdf", "arm", "Åland 森.xml"])
def test_it_is_known_by_its_root_element(tmp_path, name):
    text = f'<?xml version="1.0"?>\r\n<!-- <robot> -->\r\n<mujoco><worldbody>{PLAIN}</worldbody></mujoco>'
    (tmp_path / name).write_text(text, encoding="utf-8-sig")
    assert pickle.loads(pickle.dumps(ws.load_machine(tmp_path / name))).joint_names == ("j",)


def test_included_files_may_be_in_any_encoding_and_share_a_name(tmp_path):
    for side in ("vänster", "höger"):
        (tmp_path / side).mkdir()
        text = f'<mujoco><body name="{side}"><geom size="1"/></body></mujoco>'
        (tmp_path / side / "model.xml").write_text(text, encoding="utf-16")
    path = written(tmp_path, '<include file="vänster/model.xml"/><include file="./höger/model.xml"/>')
    assert ws.load_machine(path).link_names == ("world", "vänster", "höger")


@pytest.mark.parametrize("load", [ws.load_machine, ws.load_scene])
def test_arguments_for_urdf_are_refused(tmp_path, load):
    with pytest.raises(ws.InputError, match="no package path"):
        load(written(tmp_path, PLAIN), package_path=tmp_path)
    with pytest.raises(ws.InputError, match="only xacro"):
        load(written(tmp_path, PLAIN), xacro_args={"a": 1})


def test_without_mujoco_it_names_the_extra(tmp_path, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("worksite.model.mjcf.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(ws.InputError, match=r"worksite\[mjcf\]"):
        ws.load_machine(written(tmp_path, PLAIN))


@pytest.mark.parametrize("line", ["info", "simulate --seconds 0.1", "draw -o out.svg", "draw --time 0.1 -o out.svg"])
def test_the_commands_name_what_is_left_out(run, line):
    code, out, said = run(*line.split(), GYMNASIUM["swimmer"])
    assert (code, (out + said).count("fluid forces are left out")) == (0, 1)


def test_mujocos_own_warnings_leave_no_trace(run, tmp_path):
    assert run("info", GYMNASIUM["half_cheetah"])[::2] == (0, "")
    assert list(tmp_path.iterdir()) == []


def test_info_shows_bodies_with_all_their_joints(run):
    data = json.loads(run("info", GYMNASIUM["humanoid"], "--json")[1], parse_constant=pytest.fail)
    links = {link["name"]: link["parent"] for link in data["links"]}
    assert (len(links), links["right_thigh"], len(data["actuators"])) == (13, "pelvis", 17)
    assert all(links[joint["child"]] == joint["parent"] for joint in data["joints"])
    text = run("info", GYMNASIUM["humanoid"])[1]
    assert "kg, revolute joint abdomen_z, revolute joint abdomen_y)" in text
    assert "abdomen_y: 100 × abdomen_y, control -0.4 to 0.4" in text


def test_a_drawing_names_bodies_and_stands_in_the_files_pose(tmp_path):
    assert set(ws.draw(ws.load_machine(GYMNASIUM["hopper"])).links) == {"torso", "thigh", "leg", "foot"}
    bar = '<body><joint axis="0 1 0" ref="1"/><geom type="box" size="1 0.1 0.1"/></body>'
    turned, plain = (ws.load_machine(written(tmp_path, bar.replace('"1"/>', f'"{ref}"/>'))) for ref in (1, 0))
    assert ws.draw(turned).svg() == ws.draw(plain).svg()


def test_includes_and_assets_are_inputs(run, tmp_path):
    Path("meshes").mkdir()
    Path("meshes/t.obj").write_text(TETRAHEDRON)
    Path("assets.svg").write_text('<mujoco><compiler meshdir="meshes"/><asset><mesh file="t.obj"/></asset></mujoco>')
    written(tmp_path, '<body><joint/><geom type="mesh" mesh="t"/></body>', '<include file="assets.svg"/>')
    for target in ("assets.svg", "meshes/t.obj", "model.xml"):
        code, _, said = run("simulate", "model.xml", "--seconds", "0.01", "--csv", target)
        assert code != 0 and "is an input" in said
    assert set(machine_parcel(tmp_path, "model.xml").files) == {"model.xml", "assets.svg", "meshes/t.obj"}
