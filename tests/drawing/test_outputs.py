"""Views, options and file formats, through the command and the Python call."""

import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pytest
import trimesh
from ezdxf import bbox
from PIL import Image

import worksite as ws
from worksite.cli.main import main

SVG = "{http://www.w3.org/2000/svg}"
BRICK = ws.Box((0.4, 0.2, 0.1))
PUMA = ws.load_machine("puma")
SEEN_LINKS = {"base", "shoulder", "upper_arm", "forearm", "wrist", "hand", "flange"}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(["draw", *line.split()])
        return stop.value.code or 0, *capsys.readouterr()

    return run


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def paths(svg, kind):
    """As arrays of page points, in mm with y down."""
    found = " ".join(p.get("d") for p in ElementTree.fromstring(svg).iter(f"{SVG}path") if p.get("class") == kind)
    steps = (np.array(re.findall(r"-?\d+", each), dtype=float).reshape(-1, 2) for each in found.split("M")[1:])
    return [np.cumsum(each, axis=0) / 100 for each in steps]


def same(one, other):
    return len(one) == len(other) and all(
        a.shape == b.shape and np.allclose(a, b, atol=1e-8) for a, b in zip(map(np.array, one), other, strict=True)
    )


@pytest.mark.parametrize(
    ("view", "right", "up"),
    [
        ("front", (0, 1, 0), (0, 0, 1)),
        ("back", (0, -1, 0), (0, 0, 1)),
        ("left", (-1, 0, 0), (0, 0, 1)),
        ("Right", (1, 0, 0), (0, 0, 1)),
        ("top", (1, 0, 0), (0, 1, 0)),
        ("iso", np.array([1, 1, 0]) / math.sqrt(2), np.array([-1, 1, 2]) / math.sqrt(6)),
        ("0,-3,0", (1, 0, 0), (0, 0, 1)),
    ],
)
def test_each_view_shows_the_world_the_right_way_round_and_to_scale(view, right, up):
    drawing = ws.draw(PUMA, view=view, scale="1:10")
    page = np.concatenate(paths(drawing.svg(), "contour") + paths(drawing.svg(), "visible")) * (1, -1)
    world = 100 * np.concatenate(drawing.visible) @ np.transpose([right, up])
    page, world = page - page.min(axis=0), world - world.min(axis=0)
    assert np.linalg.norm(page[:, None] - world, axis=2).min(axis=1).max() < 0.03


def test_svg_has_a_group_for_each_link_and_a_heavier_contour(run, tmp_path):
    assert run("puma -o p.svg") == (0, "", "")
    svg = (tmp_path / "p.svg").read_text(encoding="utf-8")
    root = ElementTree.fromstring(svg)
    assert {group.get("id") for group in root.findall(f"{SVG}g")} == SEEN_LINKS
    widths = {path.get("class"): float(path.get("stroke-width")) for path in root.iter(f"{SVG}path")}
    assert widths["contour"] > 2 * widths["visible"]
    assert run("puma")[1] == svg


def test_json_holds_the_lines_of_the_python_call(run, tmp_path):
    assert run("puma --joints joint2=0,5,joint3=-90deg --view -1,2,1 --hidden -o p.JSON")[0] == 0
    data = json.loads((tmp_path / "p.JSON").read_text(encoding="utf-8"))
    drawing = ws.draw(PUMA, [0, 0.5, -math.pi / 2, 0, 0, 0], (-1, 2, 1), hidden=True)
    assert same(data["visible"], drawing.visible)
    assert same(data["hidden"], drawing.hidden)
    assert (data["version"], data["links"]) == (1, drawing.links)
    flange = np.concatenate(
        [line for line, link in zip(data["visible"], data["links"], strict=True) if link == "flange"]
    )
    tool = PUMA.link_pose([0, 0.5, -math.pi / 2, 0, 0, 0], "tool0")[:3, 3]
    assert np.linalg.norm(flange - tool, axis=1).max() < 0.03


def test_dxf_is_at_true_size_with_layers(tmp_path):
    ws.draw(BRICK, view="top", labels=True, style="shaded").save(tmp_path / "b.dxf")
    document = ezdxf.readfile(tmp_path / "b.dxf")
    assert not document.audit().has_errors
    assert document.units == ezdxf.units.MM
    space = document.modelspace()
    assert {each.dxf.layer for each in space} == {"CONTOUR", "FACES", "LEADER", "TEXT"}
    assert tuple(bbox.extents(space.query('*[layer=="CONTOUR"]')).size)[:2] == pytest.approx((400, 200), abs=0.02)


def test_pdf_and_png_have_the_size_of_the_page(tmp_path):
    drawing = ws.draw(BRICK, view="top", scale=0.25, style="shaded")
    drawing.save(tmp_path / "b.pdf")
    drawing.save(tmp_path / "b.png", dpi=254)
    pdf = (tmp_path / "b.pdf").read_bytes()
    box = [float(word) * 25.4 / 72 for word in re.search(rb"/MediaBox \[(.*?)\]", pdf)[1].split()]
    assert box == pytest.approx([0, 0, 108, 58], abs=0.02)
    assert b"/Subtype /Image" not in pdf
    pixels = np.array(Image.open(tmp_path / "b.png").convert("L"))
    assert pixels.shape == pytest.approx((580, 1080), abs=1)
    assert (pixels[10, 540], pixels[40, 540]) == (255, 0)
    assert 100 < pixels[60:520, 60:1020].min() == pixels[60:520, 60:1020].max() < 240  # with no seam


def test_a_sheet_lines_its_views_up_at_the_stated_scale():
    svg = ws.draw(BRICK, sheet=True).svg()
    assert {"Scale 1:5", "Top", "Front", "Right", "Isometric"} <= set(texts(svg))
    outlines = {tuple(np.ptp(line, axis=0).round()): line.min(axis=0) for line in paths(svg, "contour")}
    top, right, front = outlines[80, 40], outlines[80, 20], outlines[40, 20]
    assert (top[0], right[1]) == pytest.approx((right[0], front[1]), abs=0.02)
    assert top[1] < right[1] and right[0] < front[0]
    assert 'width="420.00mm"' in ws.draw(BRICK, sheet=True, paper="a3", scale="1:4").svg()


def test_labels_point_at_their_links_and_axes_run_through_their_joints():
    q = [0.3, 0.5, -1, 0, 0.5, 0]
    drawing = ws.draw(PUMA, q, "right", labels=True, axes=True, scale=0.1)
    assert {"base", "upper_arm", "forearm", "joint1"} <= set(texts(drawing.svg()))
    world, picture = ws.World(), drawing.picture
    robot = world.add_machine(PUMA, q=q)
    for link, spot in picture.spots.items():
        hit = world.raycast(picture.camera.in_world(spot) - (0, 5, 0), (0, 1, 0))
        assert hit.body is robot.link(PUMA.link_names[link])
    middles = np.array([line.mean(axis=0) for line in paths(drawing.svg(), "axis")]) * (1, -1)
    joints = 100 * np.array([PUMA.link_pose(q, name)[[0, 2], 3] for name in PUMA.link_names[1:7]])
    assert middles - middles[0] == pytest.approx(joints - joints[0], abs=0.03)


def test_a_ghost_shows_only_where_the_machine_does_not_cover_it():
    def ghosted(pose):
        return paths(ws.draw(PUMA, {"joint3": -1}, "right", ghosts=[pose], scale=0.1).svg(), "ghost")

    assert ghosted({"joint3": -1}) == []
    assert np.ptp(np.concatenate(ghosted({"joint2": 1.2})), axis=0).max() > 50


def test_perspective_shrinks_what_is_further_off():
    svg = ws.draw(
        ws.Box((2, 1, 1)), eye=(3, 0, 0), target=(0, 0, 0), fov=math.pi / 2, aspect=1, size=120, hidden=True
    ).svg()
    near, far = np.concatenate(paths(svg, "contour")), np.concatenate(paths(svg, "hidden"))
    assert np.abs(near - 60).max() == pytest.approx(60 * 0.5 / 2, abs=0.02)
    assert np.abs(far - 60).max(axis=1).min() == pytest.approx(60 * 0.5 / 4, abs=0.02)


def test_joints_that_are_not_given_are_zero_within_their_limits(tmp_path):
    (tmp_path / "slide.urdf").write_text(
        """<robot name="slide"><link name="a"/>
        <link name="b"><visual><geometry><box size="1 1 1"/></geometry></visual></link>
        <joint name="j" type="prismatic"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/>
        <limit lower="2" upper="3" effort="1" velocity="1"/></joint></robot>""",
        encoding="utf-8",
    )
    assert np.concatenate(ws.draw(tmp_path / "slide.urdf").visible)[:, 2].min() == pytest.approx(1.5)


def test_names_stay_text(tmp_path):
    world, name = ws.World(), '<script>$x^2$ & "%%c"\x01'
    world.add_body(BRICK, name=name)
    drawing = ws.draw(world, labels=True, style="shaded")
    assert texts(drawing.svg()) == [name[:-1] + "?"]
    assert not list(ElementTree.fromstring(drawing.svg()).iter(f"{SVG}script"))
    for kind in ("pdf", "png", "dxf"):
        drawing.save(tmp_path / f"n.{kind}", dpi=30)
    assert "<script>" in ezdxf.readfile(tmp_path / "n.dxf").modelspace().query("TEXT")[0].dxf.text


def test_it_shows_itself_in_a_notebook():
    drawing = ws.draw(PUMA)
    assert same(paths(drawing._repr_svg_(), "contour"), paths(drawing.svg(), "contour"))
    assert repr(drawing) == f"<Drawing of {len(drawing.visible)} visible lines>"


def test_threads_may_draw_one_machine_at_once():
    poses = np.random.default_rng(0).uniform(-1, 1, (12, 6))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda q: ws.draw(PUMA, q).svg(), poses))
    assert together == [ws.draw("puma", q).svg() for q in poses]


def test_a_mesh_file_is_drawn(run, tmp_path):
    trimesh.creation.box((1, 2, 3)).export(tmp_path / "Part.STL", "stl")
    assert run("Part.STL -o p.json")[0] == 0
    lines = json.loads((tmp_path / "p.json").read_text(encoding="utf-8"))["visible"]
    assert sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines) == pytest.approx(18, abs=0.01)


def test_stats_give_each_level_beside_all_faces(run):
    code, table, _ = run("puma --stats")
    assert code == 0
    assert all(level in table for level in ("Primitive:", "Link:", "Robot:", "Exact clipping"))
    made, everything = (
        int(n.replace(",", "")) for n in re.search(r"Faces: (\S+) tests, against (\S+)", table).groups()
    )
    faces = ws.draw(PUMA, style="shaded").stats["faces"]["items"]
    assert 10 * made < everything == faces * (faces - 1) // 2


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pumma", "puma"),
        ("none.urdf", "none.urdf"),
        ("puma --joints joint7=1", "joint6"),
        ("puma --joints joint1", "NAME=VALUE"),
        ("puma --joints joint1=nan", "joint1"),
        ("puma --joints joint1=1,joint1=2", "twice"),
        ("puma --view side", "front"),
        ("puma --view 0,0,0", "view"),
        ("puma --view 1,2", "view"),
        ("puma --style wire", "shaded"),
        ("puma --time 1", "takes no time"),
        ("puma --sheet --scale 1:1", "1:20"),
        ("puma --sheet --perspective", "perspective"),
        ("puma --scale big", "1:10"),
        ("puma --scale 100:1", "smaller scale"),
        ("puma --eye 1,1,1 --target 1,1,1", "apart"),
        ("puma --eye 1,1", "eye"),
        ("puma --perspective --fov 0", "fov"),
        ("puma --crease 0", "crease"),
        ("puma -o p.png --dpi 100000", "dpi"),
        ("puma -o p.jpg", ".svg"),
        ("puma -o nowhere/p.svg", "nowhere"),
        ("parallel-mechanism --joints a=1", "not a machine"),
        ("parallel-mechanism --time 1e9", "limit"),
        (". --time 1", "recording.wsr"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(run, tmp_path, line, words):
    (tmp_path / "old.svg").write_text("old", encoding="utf-8")
    code, out, error = run(f"{line} -o old.svg")
    assert (code, out) == (2, "")
    assert words in error
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["old"]


def test_the_manual_s_example_runs():
    page, names = (Path(__file__).parents[2] / "docs" / "drawing.md").read_text(encoding="utf-8"), {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert paths(names["text"], "hidden")
    assert set(names["now"].links) <= SEEN_LINKS


@pytest.mark.parametrize("option", ["--paper A3", "--fov 60", "--near 1", "--aspect 2", "--view top --sheet"])
def test_an_option_that_does_nothing_says_so(run, option):
    code, _, said = run(f"puma {option}")
    assert code == 0 and f"{option.split()[0]} does nothing" in said


def test_a_loop_that_is_drawn_open_gets_a_warning(run):
    linkage = Path(ws.__file__).parent / "scene" / "scenes" / "machines" / "double-four-bar.toml"
    Path("bars.toml").write_bytes(linkage.read_bytes())
    assert "open by" not in run("bars.toml")[2]
    assert "open by" in run(f"bars.toml --joints {ws.load_machine(linkage).joint_names[0]}=0.5")[2]


def test_a_sliding_joint_takes_no_degrees(run):
    Path("crane.toml").write_bytes((Path(__file__).parents[1] / "samples" / "machine-v1.toml").read_bytes())
    code, _, said = run("crane.toml --joints shoulder=2deg,slide=2deg")
    assert code == 2 and "slide slides, so give it in metres" in said


def test_a_run_that_was_cut_off_says_which_moment_is_drawn(run):
    sample = Path(__file__).parents[1] / "recording" / "samples" / "version-1.wsr"
    Path("cut.wsr").write_bytes(sample.read_bytes()[:-5])
    code, _, said = run("cut.wsr")
    assert code == 0 and "no proper end" in said
