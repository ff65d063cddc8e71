"""The constructs that break other loaders, and bad files."""

import json
import math
import pickle

import numpy as np
import pytest
import trimesh

import worksite as ws
from worksite.cli.main import main
from worksite.geometry.mass import is_possible_inertia
from worksite.geometry.shapes import unit_density_mass
from worksite.model.tables import FREE
from worksite.model.urdf import expansion

LIMIT = '<limit lower="-2" upper="2" effort="5" velocity="3"/>'


def inertial(mass=1, moments=(1, 1, 1), origin=""):
    xx, yy, zz = moments
    inertia = f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/>'
    return f'<inertial>{origin}<mass value="{mass}"/>{inertia}</inertial>'


def limb(name, parent="base", kind="revolute", joint=LIMIT, link=None, axis="0 0 1"):
    ends = f'<parent link="{parent}"/><child link="{name}"/><axis xyz="{axis}"/>'
    body = inertial() if link is None else link
    return f'<link name="{name}">{body}</link><joint name="{name}" type="{kind}">{ends}{joint}</joint>'


def shown(geometry, more=""):
    return limb("a", link=f"<visual><geometry>{geometry}</geometry>{more}</visual>")


@pytest.fixture
def load(tmp_path):
    """Each argument is a line, from line 3 on."""

    def loaded(*lines, name="r.urdf", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(['<robot name="r">', '<link name="base"/>', *lines, "</robot>"]), encoding="utf-8")
        return ws.load_machine(path, **options)

    return loaded


def write_cube(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    trimesh.creation.box(bounds=[(0, 0, 0), (1, 2, 3)]).export(path)


def test_a_mimic_of_a_continuous_joint_keeps_count_of_its_turns(load):
    machine = load(limb("a", kind="continuous"), limb("b", joint='<mimic joint="a" multiplier="0.25"/>' + LIMIT))
    assert machine.joint_names == ("a",)
    assert machine.link_pose([2 * math.pi], "b")[:2, 0] == pytest.approx([0, 1])
    assert machine.mass_matrix([0]) == pytest.approx(1 + 0.25**2)
    assert machine.forward_dynamics([0], [0], [17]) == pytest.approx(16)


def test_mimics_may_come_before_their_driver_and_follow_each_other(load):
    machine = load(
        limb("c", kind="prismatic", joint='<mimic joint="b" multiplier="3" offset="0.1"/>' + LIMIT),
        limb("b", joint='<mimic joint="a" multiplier="-2" offset="0.5"/>' + LIMIT),
        limb("a"),
    )
    assert machine.link_pose([1], "c")[2, 3] == pytest.approx(3 * (-2 + 0.5) + 0.1)
    assert machine.inverse_dynamics([0], [0], [0]) == pytest.approx(-6 * 9.81)


def test_a_mimic_keeps_its_own_axis(load):
    machine = load(limb("a"), limb("b", kind="prismatic", axis="0 -2 0", joint='<mimic joint="a"/>' + LIMIT))
    assert machine.link_pose([0.3], "b")[:3, 3] == pytest.approx([0, -0.3, 0])
    assert machine.jacobian([0.3], "b")[:, 0] == pytest.approx([0, -1, 0, 0, 0, 0])


def test_rpy_on_an_inertial_turns_the_inertia_and_not_the_centre(load):
    origin = f'<origin xyz="0 2 0" rpy="{math.pi / 2} 0 0"/>'
    assert load(limb("a", link=inertial(1, (3, 4, 5), origin))).mass_matrix([0]) == pytest.approx(4 + 2**2)


def test_a_rotated_fixed_child_adds_its_turned_inertia(load):
    origin = f'<origin xyz="1 0 0" rpy="0 {math.pi / 2} 0"/>'
    machine = load(limb("a"), limb("b", "a", "fixed", origin, inertial(2, (3, 4, 5))))
    assert machine.mass_matrix([0]) == pytest.approx(1 + 3 + 2)


def test_a_link_without_an_inertial_is_massless(load):
    box = '<collision><geometry><box size="1 1 1"/></geometry></collision>'
    machine = load(limb("a", link=box), limb("b", "a", axis="1 0 0"))
    assert (machine.mass, machine.warnings) == (1, ())
    assert machine.forward_dynamics([0, 0], [0, 0], [2, 3]) == pytest.approx([2, 3])


def test_planar_and_floating_joints(load):
    machine = load(limb("a", kind="planar", axis="0 1 0", joint=""), limb("b", "a", "floating", ""))
    assert machine.joint_names == ("a_x", "a_y", "a_angle")
    pose = machine.link_pose([1, 2, 0.5], "b")
    assert (*pose[:3, 3], pose[0, 2]) == pytest.approx((1, 0, -2, math.sin(0.5)))
    assert machine.links[-1].joint.kind == FREE


def test_limits_damping_and_friction(load):
    more = '<limit lower="0.5" upper="2" effort="7" velocity="0"/><dynamics damping="0.3" friction="0.1"/>'
    joint = load(limb("a", joint=more)).links[1].joint
    assert (joint.lower, joint.start, joint.effort, joint.speed) == (0.5, 0.5, 7, math.inf)
    assert (joint.damping, joint.friction) == (0.3, 0.1)


def test_a_colour_may_be_defined_after_its_use(load):
    red = '<material name="red"><color rgba="1 0 0 0.5"/></material>'
    machine = load(shown('<sphere radius="1"/>', '<material name="red"/>'), red)
    assert (machine.links[1].parts, machine.links[1].looks[0].colour) == ((), (1, 0, 0, 0.5))


@pytest.mark.parametrize(("scale", "factors"), [("1 -1 1", (1, -1, 1)), ("0.001", (0.001,) * 3)])
def test_mesh_scales(load, tmp_path, scale, factors):
    write_cube(tmp_path / "cube.stl")
    machine = pickle.loads(pickle.dumps(load(shown(f'<mesh filename="cube.stl" scale="{scale}"/>'))))
    mesh = machine.links[1].looks[0].shape
    assert unit_density_mass(mesh).centre == pytest.approx(np.multiply(factors, (0.5, 1, 1.5)))
    assert trimesh.Trimesh(mesh.vertices, mesh.triangles).volume == pytest.approx(6 * abs(np.prod(factors)))


@pytest.mark.parametrize(
    ("mesh", "reference", "way"),
    [
        ("ws/arm/meshes/c.stl", "package://arm/meshes/c.stl", None),
        ("ws/arm/meshes/c.stl", "package:///arm/meshes/c.stl", None),
        ("ws/arm/meshes/c.stl", "package://arm_description/meshes/c.stl", None),
        ("ws/arm/Meshes/C.STL", r"..\meshes\c.stl", None),
        ("ws/hand/my meshes/c.stl", "package://hand/my%20meshes/c.stl", None),
        ("other/hand/c.stl", "package://hand/c.stl", "flag"),
        ("other/hand/c.stl", "package://hand/c.stl", "variable"),
        ("other/deep/down/repo/c.stl", "package://named/c.stl", "variable"),
        ("other/c.stl", "file://TMP/other/c.stl", None),
    ],
)
def test_meshes_are_found(load, tmp_path, monkeypatch, mesh, reference, way):
    write_cube(tmp_path / mesh)
    if "named" in reference:
        (tmp_path / mesh).with_name("package.xml").write_text("<package><name>named</name></package>")
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "other") if way == "variable" else "")
    line = shown(f'<mesh filename="{reference.replace("TMP", tmp_path.as_posix())}"/>')
    machine = load(line, name="ws/arm/urdf/r.urdf", package_path=[tmp_path / "other"] if way == "flag" else ())
    assert machine.warnings == ()
    assert len(machine.links[1].looks[0].shape.triangles) == 12


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (limb("a", link=inertial(1, (1, 1, 3))), "'a' has an impossible inertia.*from 1, 1, 3 to 1.5, 1.5, 3"),
        (limb("a", link=inertial(1, (-1, 1, 1))), "'a' has an impossible inertia"),
        (limb("a", link=inertial(-1)), "impossible mass -1 kg, so it was made massless"),
        (limb("a", joint='<mimic joint="nobody"/>' + LIMIT), "'a' mimics 'nobody'.*made independent"),
        (limb("a", joint=""), "no <limit>, so it was left unlimited"),
        (limb("a", joint=LIMIT + '<origin xzy="1 0 0"/>'), "Did you mean xyz"),
        (shown('<mesh filename="package://p/gone.stl"/>'), "'a' was left out.*gone.stl was not found.*--package-path"),
        (shown('<sphere radius="0"/>'), "left out: Sphere radius"),
    ],
)
def test_a_warning_names_the_thing_and_what_was_done(load, line, words):
    machine = load(line)
    (warning,) = machine.warnings
    with pytest.raises(ValueError, match=rf"r\.urdf, line 3: .*{words}"):
        raise ValueError(warning)
    assert machine.joint_names == ("a",)
    assert is_possible_inertia(machine.links[1].mass.inertia)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (limb("a", "bose"), "unknown parent link 'bose'. Did you mean 'base'"),
        (limb("a", "b") + limb("b", "a"), "run in a cycle: a, b"),
        (limb("a", "a"), "run in a cycle: a"),
        (limb("a") + '<joint name="j" type="fixed"><parent link="base"/><child link="a"/></joint>', "makes a cycle"),
        ('<link name="loose"/>', "but these are: base, loose"),
        ('<link name="base"/>', "another link is named 'base'"),
        (limb("a", kind="hinge"), "unknown type 'hinge'"),
        (limb("a", axis="0 0 0"), "must not be zero"),
        (limb("a", axis="0 0 one"), "must be 3 numbers, not '0 0 one'"),
        (limb("a", axis="0 1"), "must be 3 numbers"),
        (limb("a", link=inertial("nan")), "<mass value> must be a number"),
        (limb("a", link=inertial("1,250")), "with a decimal point"),
        (limb("a", joint='<mimic joint="b"/>') + limb("b", joint='<mimic joint="a"/>'), "circle: a, b"),
        ('<link name="a"></joint>', "not valid XML: mismatched tag"),
        ("<a>" * 200, "nested 100 deep"),
    ],
    ids=lambda value: value[-25:],
)
def test_an_error_gives_the_line(load, line, words):
    with pytest.raises(ws.InputError, match=rf"r\.urdf, line 3: .*{words}"):
        load(line)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("xyz", ["0,5 0 -1,5", "0.5, 0, -1.5", "0.5,0,-1.5", " .5\t0\n-15e-1 "])
def test_it_reads_as_people_save_it(tmp_path, encoding, xyz):
    arm = limb("å", kind="Revolute", joint=f'<Origin xyz="{xyz}"/>{LIMIT}')
    text = f'\n<?xml version="1.0" encoding="utf-8"?>\n<!-- a -- b -->\n<robot><link name="base"/>{arm}<x:y/></robot>'
    (tmp_path / "r.xml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert ws.load_machine(tmp_path / "r.xml").link_pose([0], "å")[:3, 3] == pytest.approx([0.5, 0, -1.5])


def test_entities_are_refused(tmp_path):
    (tmp_path / "r.urdf").write_text('<!DOCTYPE robot [<!ENTITY n "base">]><robot><link name="&n;"/></robot>')
    with pytest.raises(ws.InputError, match="line 1: XML entities"):
        ws.load_machine(tmp_path / "r.urdf")


def test_xacro_with_packages_macros_yaml_and_arguments(load, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "sizes.yaml").write_text("reach: 0.25")
    body = limb("${name}", joint='<origin xyz="${2 * x} $(arg side) 0"/>')
    (tmp_path / "parts" / "arm.xacro").write_text(
        f'<r>\n<xacro:macro name="arm" params="name x">{body}</xacro:macro></r>'
    )
    machine = load(
        '<xacro:arg name="side" default="1"/><xacro:include filename="$(find parts)/arm.xacro"/>',
        '<xacro:property name="file" value="$(find parts)/sizes.yaml"/>',
        """<xacro:arm name="a" x="${xacro.load_yaml(file)['reach']}"/>""",
        name="r.urdf.xacro",
        xacro_args={"side": -3},
    )
    assert machine.link_pose([0], "a")[:3, 3] == pytest.approx([0.5, -3, 0])
    assert "arm.xacro, line 2: joint 'a' has no <limit>" in machine.warnings[0]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('<link name="${nothing}"/>', "line 3: name 'nothing' is not defined"),
        ('<xacro:include filename="$(find gone)/a.xacro"/>', "line 3: the package 'gone' was not found"),
        ('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>', "line 3: .*without end"),
    ],
)
def test_xacro_errors_give_the_line(load, line, words):
    with pytest.raises(ws.InputError, match=words):
        load(line, name="r.xacro")


def test_xacro_is_stopped_at_its_time_limit(load, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_SECONDS", 0.01)
    with pytest.raises(ws.InputError, match="had not finished"):
        load(name="r.xacro")


def test_info_prints_text_and_json(load, tmp_path, capsys):
    load(shown('<box size="1 2 3"/>'), limb("b", "a", joint='<mimic joint="a" multiplier="2"/>'))
    for flags in ([], ["--json"]):
        with pytest.raises(SystemExit, match="0"):
            main(["info", str(tmp_path / "r.urdf"), *flags])
    text, _, data = capsys.readouterr().out.partition("{")
    assert all(words in text for words in ("visual box, 1 × 2 × 3", "-2 to 2 rad", "= 2 × a", "has no <limit>"))
    data = json.loads("{" + data)
    assert (data["joint_names"], data["mass"], data["joints"][1]["mimic"]["multiplier"]) == (["a"], 1, 2)
